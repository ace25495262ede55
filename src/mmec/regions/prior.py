"""The pointing prior: how likely each proposal is a whole object that is pointed at."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from mmec.geometry import Array, Image
from mmec.pointing.gesture import Gesture
from mmec.regions import fan
from mmec.regions.detectors import Detection
from mmec.regions.proposals import Proposal
from mmec.regions.sam import View

WEIGHTS = {
    "aim": 1.5,
    "far": -2.0,
    "odd_size": -0.5,
    "quality": 4.5,
    "stability": 2.5,
    "on_person": -4.0,
    "beside_person": -2.5,
    "cut_off": -1.5,
    "ragged": -2.0,
    "detail": 2.5,
    "upright": 1.0,
    "in_front": 1.2,
    "detected": 1.2,
}
"""Log-odds for each cue."""
_NONE_OF_THEM = 3.0  # The log-odds that the object has no proposal.
_DUPLICATE_IOU = 0.75


def merge(proposals: Sequence[Proposal]) -> list[Proposal]:
    """The best of each group of near-duplicates."""
    kept: list[Proposal] = []
    for proposal in sorted(proposals, key=lambda each: -each.quality - 0.5 * each.stability):
        if all(proposal.box.iou(other.box) <= _DUPLICATE_IOU for other in kept):
            kept.append(proposal)
    return kept


def cues(
    image: Image,
    view: View,
    gesture: Gesture,
    person: Array,
    proposals: Sequence[Proposal],
    detections: Sequence[Detection],
) -> dict[str, Array]:
    """Each of `WEIGHTS`' cues, for every proposal."""
    grids = np.array([proposal.mask for proposal in proposals])
    cells = grids.sum(axis=(1, 2))
    means = grids.reshape(len(grids), -1) / cells[:, None].astype(np.float32)  # Over each mask.
    points = view.grid(view.cells).reshape(-1, 2)
    centres = means @ points
    aimed = 0.5 * means @ fan.likelihood(gesture, points) + 0.5 * fan.likelihood(gesture, centres)
    quality = np.array([proposal.quality for proposal in proposals])
    width, height = np.array([(each.box.width, each.box.height) for each in proposals]).T
    on_person = means @ person.ravel()
    return {
        "aim": np.log(aimed + 1e-3),
        # People sight along the arm at far things, and aim with the finger alone at near ones.
        "far": np.log1p(fan.polar(gesture, centres)[1] / (2.0 if gesture.eye_ray.any() else 0.5)),
        "odd_size": (np.log(np.sqrt(width * height) / gesture.hand_px) / 0.8) ** 2,
        "quality": quality,
        "stability": np.array([proposal.stability for proposal in proposals]),
        "on_person": on_person,
        "beside_person": _beside(person, grids),
        "cut_off": _cut_off(image, view, grids),
        "ragged": np.maximum(1 - 2 * cells * view.cell_px.prod() / (width * height), 0),
        "detail": _detail(image, view, means),
        "upright": np.log(height / width).clip(max=0.7),
        "in_front": _in_front(grids, means, (quality > 0.7) & (on_person < 0.3)),
        "detected": np.array([_detected(proposal, detections) for proposal in proposals]),
    }


def probabilities(cues: dict[str, Array]) -> Array:
    """They add up to less than 1: the object may have no proposal."""
    odds = np.exp(np.sum([WEIGHTS[name] * values for name, values in cues.items()], axis=0))
    shares: Array = odds / (odds.sum() + math.exp(_NONE_OF_THEM))
    return shares


def _beside(person: Array, grids: Array) -> Array:
    """The share of each outline that the person makes: arms cut the background into pieces."""
    near = cv2.dilate(person.view(np.uint8), np.ones((7, 7))) > 0
    outlines = [cv2.dilate(grid.view(np.uint8), np.ones((3, 3))) > grid for grid in grids]
    return np.array([near[outline].sum() / max(outline.sum(), 1) for outline in outlines])


def _cut_off(image: Image, view: View, grids: Array) -> Array:
    """Sides that touch the view's edge. The picture's own counts half: real things cross it."""
    touching = np.array([grids[:, 0], grids[:, -1], grids[:, :, 0], grids[:, :, -1]]).any(axis=2)
    x1, y1, x2, y2 = view.area
    inner = [y1 > 0, y2 < image.shape[0], x1 > 0, x2 < image.shape[1]]
    sides: Array = np.where(inner, 1, 0.5) @ touching
    return sides


def _detail(image: Image, view: View, means: Array) -> Array:
    """Colours vary within an object, and hardly within a piece of wall, table or shadow."""
    small = cv2.resize(view.area.cut(image), (view.cells,) * 2, interpolation=cv2.INTER_AREA)
    colours = cv2.cvtColor(small, cv2.COLOR_BGR2Lab).reshape(-1, 3).astype(np.float32) - 128
    spread = np.sqrt(np.abs(means @ colours**2 - (means @ colours) ** 2)).sum(axis=1)
    detail: Array = np.log((spread + 3) / 30).clip(max=0.5)
    return detail


def _in_front(grids: Array, means: Array, backdrops: Array) -> Array:
    """How far each proposal fills a hole or a notch in one of the `backdrops`."""
    in_front = np.zeros(len(grids))
    for grid in grids[backdrops]:
        hull = np.zeros(grid.shape, np.uint8)
        cv2.fillConvexPoly(hull, cv2.convexHull(cv2.findNonZero(grid.view(np.uint8))), (1,))
        fills = (means @ (hull > grid).ravel()) * (means @ grid.ravel() < 0.15)
        in_front = np.maximum(in_front, np.minimum(2 * fills, 1))
    return in_front


def _detected(proposal: Proposal, detections: Sequence[Detection]) -> float:
    # Detectors give 0.99 to most real things, and 0.8 to many that are none.
    fits = (d.score**12 * min(proposal.box.iou(d.box) / 0.4 - 1, 1) for d in detections)
    return max([0.0, *fits])
