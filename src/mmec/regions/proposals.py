"""Class-agnostic proposals: SAM's masks for points and boxes on the things in the fan."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from mmec.geometry import Array, Box, Point
from mmec.pointing.gesture import Gesture
from mmec.regions import fan
from mmec.regions.detectors import Detection
from mmec.regions.region import Region
from mmec.regions.sam import BOX_END, BOX_START, FOREGROUND, View

_ROUNDS = 2
_MIN_CELLS = 4
_BOXES = 4
_LEAST_BOX_MERIT = 0.01


@dataclass(frozen=True, eq=False)
class Proposal:
    """`mask` is on the view's grid. `quality` is SAM's own estimate of the mask's IoU, and
    `stability` the share of the mask that stays when its threshold moves. `level` is 0 for the
    widest of a prompt's three masks."""

    box: Box
    anchor: Point
    mask: Array
    quality: float
    stability: float
    level: int

    def region(self) -> Region:
        x, y, width, height = cv2.boundingRect(self.mask.view(np.uint8))
        return Region(self.box, self.anchor, mask=self.mask[y : y + height, x : x + width].copy())


def person_mask(view: View, gesture: Gesture) -> Array:
    """The person who points, as far as the view shows them."""
    points = np.array([point for point in gesture.person if view.area.contains(point)])
    if not len(points):
        return np.zeros((view.cells, view.cells), dtype=bool)
    logits, quality = view.decode(points[None], np.full((1, len(points)), FOREGROUND))
    masks = logits[0] > 0
    # The widest reading that SAM believes in: sleeve and body as well as the hand.
    believed = quality[0] > min(0.7, quality[0].max() - 0.01)
    mask: Array = masks[np.argmax(masks.sum(axis=(1, 2)) * believed)]
    return mask


def from_boxes(view: View, gesture: Gesture, detections: Sequence[Detection]) -> list[Proposal]:
    """A mask for each of the few detections that are most likely real and pointed at."""
    merits = {
        each.box: each.score * fan.box_likelihood(gesture, each.box)
        for each in sorted(detections, key=lambda each: each.score)
    }
    boxes: list[Box] = []
    for box in sorted(merits, key=lambda box: -merits[box]):
        if merits[box] > _LEAST_BOX_MERIT and all(box.iou(other) < 0.5 for other in boxes):
            boxes.append(box)
    if not (boxes := boxes[:_BOXES]):
        return []
    corners = np.reshape(boxes, (-1, 2, 2))
    outputs = view.decode(corners, np.tile([BOX_START, BOX_END], (len(boxes), 1)))
    proposals = []
    for index, box in enumerate(boxes):
        readings = masks_to_proposals(view, *(output[index, None] for output in outputs))
        proposals += sorted(readings, key=lambda each: -each.quality * each.box.iou(box))[:1]
    return proposals


def from_points(view: View, gesture: Gesture, person: Array, prompts: int) -> list[Proposal]:
    """Prompt in rounds, each where the fan holds something unlike all that was prompted so far."""
    cells = len(view.looks)
    points = view.grid(cells).reshape(-1, 2)
    looks = view.looks.reshape(len(points), -1)
    distance = fan.polar(gesture, points)[1]
    wanted = np.sqrt(fan.likelihood(gesture, points)) / (1 + distance / 4) ** 0.5
    wanted *= 1 - 0.9 * shrunk(person, cells)
    novelty = np.ones(len(points))
    proposals: list[Proposal] = []
    for batch in np.array_split(np.arange(prompts), min(_ROUNDS, prompts)):
        chosen = []
        for _ in batch:
            chosen.append(int(np.argmax(wanted * novelty)))
            novelty = np.minimum(novelty, np.sqrt(np.abs(1 - looks @ looks[chosen[-1]])))
        outputs = view.decode(points[chosen, None], np.full((len(chosen), 1), FOREGROUND))
        found = masks_to_proposals(view, *outputs)
        for proposal in found:
            if proposal.quality > 0.8 and proposal.mask.mean() < 0.05:
                wanted *= 1 - 0.3 * shrunk(proposal.mask, cells)
        proposals += found
    return proposals


def masks_to_proposals(view: View, logits: Array, quality: Array) -> list[Proposal]:
    proposals = []
    for prompt, level in np.ndindex(quality.shape):
        logit = logits[prompt, level]
        mask = _without_specks(logit > 0)
        if np.count_nonzero(mask) < _MIN_CELLS:
            continue
        x, y, width, height = cv2.boundingRect(mask.view(np.uint8))
        box = Box.around(view.to_picture(np.array([[x, y], [x + width, y + height]])))
        depth = cv2.distanceTransform(np.pad(mask, 1).view(np.uint8), cv2.DIST_L2, 3)
        anchor = view.to_picture(np.array(cv2.minMaxLoc(depth)[3]) - 0.5)
        stability = np.count_nonzero(logit > 1) / np.count_nonzero(logit > -1)
        proposals.append(
            Proposal(
                box,
                (anchor[0], anchor[1]),
                mask,
                float(quality[prompt, level]),
                stability,
                level,
            )
        )
    return proposals


def shrunk(mask: Array, cells: int) -> Array:
    """The mask's share of each cell of a square grid, row by row."""
    shares = cv2.resize(mask.astype(np.float32), (cells, cells), interpolation=cv2.INTER_AREA)
    return shares.ravel()


def _without_specks(mask: Array) -> Array:
    _, labels, stats, _ = cv2.connectedComponentsWithStats(mask.view(np.uint8))
    areas = stats[:, cv2.CC_STAT_AREA]
    areas[0] = 0
    kept: Array = (areas > 0.15 * areas.max())[labels]
    return kept
