"""Cues that a proposal is one whole object, and not a part, a group or a piece of background."""

from collections.abc import Sequence

import cv2
import numpy as np

from mmec.geometry import Array, Image
from mmec.regions.detectors import Detection
from mmec.regions.proposals import Proposal
from mmec.regions.sam import Grid

_LEAST, _MOST = 0.02, 0.97  # Scores beyond these say no more.


def cues(
    image: Image, grid: Grid, proposals: Sequence[Proposal], detections: Sequence[Detection]
) -> dict[str, Array]:
    """Each cue, for every proposal."""
    masks = np.array([proposal.mask for proposal in proposals])
    cells = masks.sum(axis=(1, 2))
    boxes = np.array([proposal.box for proposal in proposals])
    return {
        "bias": np.ones(len(proposals)),
        "quality": np.array([proposal.quality for proposal in proposals]),
        "stability": np.array([proposal.stability for proposal in proposals]),
        "cut_off": _cut_off(image, grid, masks),
        "ragged": np.maximum(1 - 2 * cells * grid.cell_px.prod() / _areas(boxes), 0),
        "speck": np.maximum(np.log(20 / cells), 0),
        "detail": _detail(image, grid, masks),
        **_detected(boxes, [each for each in detections if each.score > each.person]),
    }


def _detected(boxes: Array, things: Sequence[Detection]) -> dict[str, Array]:
    """How sure the detector is of this box, of one round it, and of one inside it."""
    seen = np.reshape([each.box for each in things], (-1, 4))
    scores = np.clip([each.score for each in things], _LEAST, _MOST)
    evidence = np.log(scores / (1 - scores) * (1 - _LEAST) / _LEAST)
    shared = _shared(boxes, seen)
    own, theirs = _areas(boxes)[:, None], _areas(seen) + 1e-9
    iou = shared / (own + theirs - shared)
    same = (evidence * np.clip((iou - 0.3) / 0.4, 0, 1)).max(axis=1, initial=0)
    other = evidence * (iou < 0.55)
    around = (other * (shared > 0.8 * own) * (theirs < 25 * own)).max(axis=1, initial=0)
    inside = (other * (shared > 0.8 * theirs) * (own < 25 * theirs)).max(axis=1, initial=0)
    return {
        "detected": same,
        "box_fits": (iou * (evidence > 0.5 * same[:, None])).max(axis=1, initial=0),
        "part": np.maximum(around - same + 1, 0) * (around > 0),
        "group": np.maximum(inside - same + 1, 0) * (inside > 0),
    }


def _shared(first: Array, second: Array) -> Array:
    """The area that each of the `first` boxes shares with each of the `second`."""
    sides = np.minimum(first[:, None, 2:], second[:, 2:]) - np.maximum(
        first[:, None, :2], second[:, :2]
    )
    areas: Array = np.maximum(sides, 0).prod(axis=2)
    return areas


def _areas(boxes: Array) -> Array:
    areas: Array = (boxes[:, 2:] - boxes[:, :2]).prod(axis=1)
    return areas


def _cut_off(image: Image, grid: Grid, masks: Array) -> Array:
    """Sides that touch the view's edge. The picture's own counts half: real things cross it."""
    touching = np.array([masks[:, 0], masks[:, -1], masks[:, :, 0], masks[:, :, -1]]).any(axis=2)
    x1, y1, x2, y2 = grid.area
    inner = [y1 > 0, y2 < image.shape[0], x1 > 0, x2 < image.shape[1]]
    sides: Array = np.where(inner, 1, 0.5) @ touching
    return sides


def _detail(image: Image, grid: Grid, masks: Array) -> Array:
    """Colours vary within an object, and hardly within a piece of wall, table or shadow."""
    small = cv2.resize(grid.area.cut(image), (grid.cells,) * 2, interpolation=cv2.INTER_AREA)
    colours = cv2.cvtColor(small, cv2.COLOR_BGR2Lab)
    spread = np.array(
        [cv2.meanStdDev(colours, mask=mask.view(np.uint8))[1].sum() for mask in masks]
    )
    detail: Array = np.log((spread + 3) / 30).clip(max=0.5)
    return detail
