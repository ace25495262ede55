"""Proposals: SAM's masks for boxes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from mmec.geometry import Array, Box, Point
from mmec.regions.detectors import Detection
from mmec.regions.region import Region
from mmec.regions.sam import BOX_END, BOX_START, View

_MIN_CELLS = 4


@dataclass(frozen=True, eq=False)
class Proposal:
    """`mask` is on the view's grid. `quality` is SAM's own estimate of the mask's IoU, and
    `stability` the share of the mask that stays when its threshold moves. `seen` is the detection
    whose box was the prompt."""

    box: Box
    anchor: Point
    mask: Array
    quality: float
    stability: float
    seen: Detection | None = None

    def region(self) -> Region:
        x, y, width, height = cv2.boundingRect(self.mask.view(np.uint8))
        mask = self.mask[y : y + height, x : x + width].copy()
        name, guess = (self.seen.name, self.seen.guess) if self.seen else ("", "")
        return Region(self.box, self.anchor, mask=mask, name=name, guess=guess)


def outlined(view: View, boxes: Sequence[Box]) -> list[Proposal | None]:
    """The mask that best fills each box, if SAM finds any."""
    if not boxes:
        return []
    labels = np.tile([BOX_START, BOX_END], (len(boxes), 1))
    best = []
    for box, *outputs in zip(
        boxes, *view.decode(np.reshape(boxes, (-1, 2, 2)), labels), strict=True
    ):
        readings = filter(None, (_proposal(view, *each) for each in zip(*outputs, strict=True)))
        best.append(
            max(readings, key=lambda each: each.quality + 2 * each.box.iou(box), default=None)
        )
    return best


def from_detections(view: View, detections: Sequence[Detection]) -> list[Proposal]:
    found = outlined(view, [each.box for each in detections])
    return [replace(each, seen=seen) for each, seen in zip(found, detections, strict=True) if each]


def _proposal(view: View, logits: Array, quality: float) -> Proposal | None:
    mask = _without_specks(logits > 0)
    if np.count_nonzero(mask) < _MIN_CELLS:
        return None
    x, y, width, height = cv2.boundingRect(mask.view(np.uint8))
    box = Box.around(view.to_picture(np.array([[x, y], [x + width, y + height]])))
    depth = cv2.distanceTransform(np.pad(mask, 1).view(np.uint8), cv2.DIST_L2, 3)
    anchor = view.to_picture(np.array(cv2.minMaxLoc(depth)[3]) - 0.5)
    stability = np.count_nonzero(logits > 1) / np.count_nonzero(logits > -1)
    return Proposal(box, (anchor[0], anchor[1]), mask, float(quality), stability)


def _without_specks(mask: Array) -> Array:
    _, labels, stats, _ = cv2.connectedComponentsWithStats(mask.view(np.uint8))
    areas = stats[:, cv2.CC_STAT_AREA]
    areas[0] = 0
    kept: Array = (areas > 0.15 * areas.max())[labels]
    return kept
