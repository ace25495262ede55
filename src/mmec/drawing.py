"""Pictures of a gesture and its candidates."""

from collections.abc import Sequence

import cv2
import numpy as np

from mmec.geometry import Array, Box, Image
from mmec.pointing.gesture import Gesture

Color = tuple[int, int, int]
RAY: Color = (255, 200, 0)
CHOICE: Color = (60, 220, 60)
OTHER: Color = (0, 200, 255)


def draw(
    image: Image, gesture: Gesture | None, boxes: Sequence[Box], chosen: int | None = None
) -> Image:
    """A copy of `image` with the ray, its fan and the boxes, numbered from 1."""
    canvas = image.copy()
    if gesture:
        reach = float(np.hypot(image.shape[0], image.shape[1]))
        heading = np.arctan2(gesture.ray[1], gesture.ray[0])
        angles = heading + np.linspace(-2, 2, 9) * gesture.spread_rad
        ends = gesture.tip + reach * np.column_stack([np.cos(angles), np.sin(angles)])
        cv2.fillPoly(canvas, [np.vstack([gesture.tip, ends]).astype(np.int32)], RAY, cv2.LINE_AA)
        canvas = cv2.addWeighted(canvas, 0.15, image, 0.85, 0)
        cv2.line(canvas, _pixel(gesture.tip), _pixel(ends[4]), RAY, _pen(image), cv2.LINE_AA)
    for index in sorted(range(len(boxes)), key=lambda index: (index == chosen, -index)):
        outline(canvas, boxes[index], CHOICE if index == chosen else OTHER, str(index + 1))
    return canvas


def outline(canvas: Image, box: Box, color: Color, caption: str = "") -> None:
    """Draw one box on `canvas`, in place. The caption must be ASCII."""
    pen = _pen(canvas)
    x1, y1, x2, y2 = box.rounded()
    cv2.rectangle(canvas, (x1, y1), (x2, y2), color, pen)
    corner = (x1, max(y1 - 2 * pen, 8 * pen))
    for ink, width in [((0, 0, 0), 2 * pen), (color, max(pen // 2, 1))]:
        cv2.putText(
            canvas, caption, corner, cv2.FONT_HERSHEY_SIMPLEX, pen / 4, ink, width, cv2.LINE_AA
        )


def _pen(image: Image) -> int:
    return max(2, round(max(image.shape) / 400))


def _pixel(point: Array) -> tuple[int, int]:
    return round(point[0]), round(point[1])


def close_up(image: Image, *boxes: Box) -> Image:
    """The boxes, outlined, with enough round them to tell an object from its look-alikes."""
    canvas = image.copy()
    for each in boxes:
        outline(canvas, each.grown(2 * _pen(image)), CHOICE)
    box = Box.around(np.reshape(boxes, (-1, 2)))
    return box.grown(max(0.5 * max(box.width, box.height), 0.06 * max(image.shape))).cut(canvas)
