"""A grounding as a picture: one panel for each step, with the probabilities after it."""

from collections.abc import Sequence

import cv2
import numpy as np

from mmec.drawing import CHOICE, OTHER, draw, outline
from mmec.geometry import Array, Box, Image
from mmec.reference.grounding import Grounding, meaning
from mmec.reference.picture import Sight
from mmec.reference.reasoning.oracle import Scene

_PANEL_PX = 640
_COLUMNS = 3


def of_picture(grounding: Grounding, sight: Sight) -> Image:
    boxes = [each for each in grounding.objects if isinstance(each, Box)]
    return _panels(grounding, draw(sight.frame.image, sight.gesture, []), boxes)


def of_scene(grounding: Grounding, scene: Scene) -> Image:
    """From above, with the robot's +x upward."""
    marks = [(each.name or str(each.id), each.position) for each in scene.objects]
    marks += [("robot", (0, 0, 0))] + [("speaker", s.position) for s in [scene.speaker] if s]
    places = -np.array([position[1::-1] for _, position in marks])
    places -= (places.min(axis=0) + places.max(axis=0)) / 2
    pixels = (0.5 + 0.42 * places / max(np.abs(places).max(), 0.1)) * _PANEL_PX
    canvas = np.full((_PANEL_PX, _PANEL_PX, 3), 70, np.uint8)
    for (name, _), (x, y) in zip(marks, pixels.astype(int).tolist(), strict=True):
        cv2.circle(canvas, (x, y), 5, (255, 255, 255), -1, cv2.LINE_AA)
        _write(canvas, name, (x + 16, y + 5), 0.45)
    boxes = [Box(x, y, x, y).grown(12) for x, y in pixels[: len(scene.objects)]]
    return _panels(grounding, canvas, boxes)


def _panels(grounding: Grounding, image: Image, boxes: Sequence[Box]) -> Image:
    scores = np.zeros(len(boxes))
    for index, score in grounding.candidates:
        scores[index] = score
    steps = [(f"{step.kind.value}: {meaning(step)}", after) for step, after in grounding.trace]
    steps.append(("answer" if grounding.candidates else "nothing fits", scores))
    panels = [_panel(image, boxes, f"{n}. {title}", p) for n, (title, p) in enumerate(steps, 1)]
    columns = min(len(panels), _COLUMNS)
    panels += [0 * panels[0]] * (-len(panels) % columns)
    return np.vstack([np.hstack(panels[i : i + columns]) for i in range(0, len(panels), columns)])


def _panel(image: Image, boxes: Sequence[Box], title: str, probabilities: Array) -> Image:
    scale = _PANEL_PX / max(image.shape[:2])
    size = [max(round(side * scale), 1) for side in image.shape[1::-1]]
    canvas = cv2.resize(image, size, interpolation=cv2.INTER_AREA)
    for index in np.argsort(probabilities):
        if (share := probabilities[index]) > 0.02:
            color = CHOICE if share == probabilities.max() else OTHER
            outline(canvas, Box(*np.multiply(boxes[index], scale)), color, f"{share:.2f}")
    canvas = cv2.copyMakeBorder(canvas, 32, 2, 2, 2, cv2.BORDER_CONSTANT)
    _write(canvas, title, (8, 22), 0.6)
    return canvas


def _write(canvas: Image, text: str, corner: tuple[int, int], size: float) -> None:
    plain = text.encode("ascii", "replace").decode()
    cv2.putText(canvas, plain, corner, cv2.FONT_HERSHEY_SIMPLEX, size, (255,) * 3, 1, cv2.LINE_AA)
