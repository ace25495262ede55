"""Every object in a picture: the detectors' boxes, as SAM outlines them."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from mmec.geometry import Array, Box, Image, sigmoid
from mmec.regions import wholeness
from mmec.regions.detectors import Detector, things_among
from mmec.regions.people import people_mask, without_people
from mmec.regions.proposals import Proposal, from_detections, outlined
from mmec.regions.region import Region
from mmec.regions.sam import Sam, View
from mmec.regions.weights import Weights, weighed
from mmec.runtime.priority import Priority

MAX_SEGMENTS = 22
TWIN_IOU = 0.7
_PROMPTS, _BATCH = 36, 4
_MIN_OBJECTNESS = 0.12
_FILLS_IOU = 0.4
_LEAST_BARE, _BARE = 0.3, 0.45  # The least score of a bare box, and its objectness at most.


class Surveyor:
    """Each run of a network gives way to whatever comes first in `priority`."""

    def __init__(self, sam: Sam, detector: Detector, priority: Priority | None = None) -> None:
        self._sam, self._detector, self._priority = sam, detector, priority or Priority()
        self._weights = Weights.load()
        self._last: tuple[Image, View] | None = None

    def survey(self, image: Image, changed: Array | None = None) -> list[Region]:
        """The likeliest objects first. `changed`, a coarse mask, limits where to prompt.

        After at most `MAX_SEGMENTS` with an outline come bare boxes that have a guess.
        """
        view = self._view(image)
        detections = self._priority.last(lambda: self._detector(image, survey=True))
        things = [each for each in things_among(detections) if touches(changed, each.box, image)]
        people = self._priority.last(lambda: people_mask(view, detections, None))
        proposals: list[Proposal] = []
        for start in range(0, min(len(things), _PROMPTS), _BATCH):
            proposals += self._priority.last(
                partial(from_detections, view, things[start : start + _BATCH])
            )
        if not (proposals := without_people(proposals, view, people, detections)):
            return []
        cues = wholeness.cues(image, view, proposals, detections)
        objectness = sigmoid(weighed(self._weights.whole, cues))
        kept: list[Proposal] = []
        segments: list[Region] = []
        for index in np.argsort(-objectness)[: np.count_nonzero(objectness > _MIN_OBJECTNESS)]:
            new, whole = proposals[index], float(objectness[index])
            if len(kept) < MAX_SEGMENTS and not any(_repeats(new, whole, old) for old in kept):
                kept.append(new)
                segments.append(replace(new.region(), objectness=whole))
        return segments + _overlooked(proposals, segments)

    def outline(self, image: Image, boxes: Sequence[Box]) -> list[Region]:
        """The object in each box; the whole box where SAM finds none that fills it."""
        view, regions = self._view(image), []
        for box in boxes:
            [best] = self._priority.last(partial(outlined, view, [box]))
            fills = best is not None and best.box.iou(box) > _FILLS_IOU
            regions.append(best.region() if best and fills else Region(box, box.center))
        return regions

    def _view(self, image: Image) -> View:
        """A survey often follows an outline of the same picture."""
        if not (self._last and np.array_equal(self._last[0], image)):
            whole = Box(0, 0, image.shape[1], image.shape[0])
            self._last = image.copy(), self._priority.last(lambda: self._sam.view(image, whole))
        return self._last[1]


def cells_of(box: Box, image: Image, cells: int) -> Box:
    """The box on a square grid that is stretched over the picture."""
    return Box(*(np.divide(box, image.shape[1::-1] * 2) * cells))


def touches(changed: Array | None, box: Box, image: Image) -> bool:
    """Whether the box has a cell of the coarse mask `changed`. None is the whole picture."""
    return changed is None or bool(cells_of(box, image, len(changed)).cut(changed).any())


def main_object(segments: Sequence[Region], size: tuple[int, int]) -> Region | None:
    """What a photo of `size` (width, height) was taken of: whole, large and central."""
    area = size[0] * size[1]

    def merit(segment: Region) -> float:
        off_centre = np.linalg.norm(np.divide(segment.box.center, size) - 0.5)
        share = min(segment.box.area * segment.mask.mean() / area, 0.2)
        share *= 1.001 - min(segment.box.area / area, 1) ** 4  # Not the whole picture.
        return float(segment.objectness**2 * share**0.5 * np.exp(-((off_centre / 0.3) ** 2)))

    return max((each for each in segments if each.outlined), key=merit, default=None)


def _repeats(new: Proposal, objectness: float, old: Proposal) -> bool:
    """Whether it is the same object, or a mere part of it."""
    part = objectness < 0.4 and old.mask[new.mask].mean() > 0.8 and old.box.area < 25 * new.box.area
    return part or new.box.iou(old.box) >= TWIN_IOU


def _overlooked(proposals: Sequence[Proposal], segments: Sequence[Region]) -> list[Region]:
    """What the detector has a guess for, though SAM made no whole object of it."""
    found: list[Region] = []
    for seen in (each.seen for each in proposals if each.seen and each.seen.score > _LEAST_BARE):
        part = any(
            seen.box.intersection(r.box).area > 0.9 * seen.box.area > r.box.area / 8
            for r in segments
        )
        if not part and all(seen.box.iou(each.box) < 0.5 for each in (*segments, *found)):
            found.append(
                Region(seen.box, seen.box.center, objectness=_BARE * seen.score, guess=seen.guess)
            )
    return found
