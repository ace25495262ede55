"""Every object in a picture: the detectors' boxes, as SAM outlines them."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from mmec.geometry import Array, Box, Image, sigmoid
from mmec.media.view import differ, thumbnail
from mmec.regions import wholeness
from mmec.regions.detectors import Detection, Detector, things_among
from mmec.regions.look import Look
from mmec.regions.people import people_mask, without_people
from mmec.regions.proposals import Proposal, from_detections, outlined
from mmec.regions.region import Region
from mmec.regions.sam import Grid, Sam, View
from mmec.regions.seeking import likeliest
from mmec.regions.weights import Weights, weighed
from mmec.runtime.priority import Priority

MAX_SEGMENTS = 22
TWIN_IOU = 0.7
_PROMPTS, _BATCH = 36, 4
_MIN_OBJECTNESS = 0.12
_FILLS_IOU = 0.4
_LEAST_MARGIN_PX = 32
_LEAST_BARE, _BARE = 0.3, 0.45  # The least score of a bare box, and its objectness at most.


class Surveyor:
    """Each run of a network gives way to whatever comes first in `priority`.

    `look` holds all that the last survey outlined.
    """

    def __init__(self, sam: Sam, detector: Detector, priority: Priority | None = None) -> None:
        self._sam, self._detector, self._priority = sam, detector, priority or Priority()
        self._weights = Weights.load()
        self._last: tuple[Image, View] | None = None
        self.look: Look | None = None
        self._detected: tuple[Image, list[Detection]] | None = None

    def survey(self, image: Image, changed: Array | None = None) -> list[Region]:
        """The likeliest objects first. `changed`, a coarse mask, limits where to prompt.

        After at most `MAX_SEGMENTS` with an outline come bare boxes that have a guess.
        """
        view, detections = self._view(image), self._detections(image)
        things = [each for each in things_among(detections) if touches(changed, each.box, image)]
        people = self._priority.last(lambda: people_mask(view, detections, None))
        proposals: list[Proposal] = []
        for start in range(0, min(len(things), _PROMPTS), _BATCH):
            proposals += self._priority.last(
                partial(from_detections, view, things[start : start + _BATCH])
            )
        proposals = without_people(proposals, view, people, detections)
        self.look = Look(Grid(view.area, view.cells), detections, proposals)
        if not proposals:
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

    def seek(self, image: Image, names: Collection[str]) -> list[Region]:
        """See `likeliest`. There are none beside a further detector, whose classes come first."""
        if self._detected and self._detected[0].shape == image.shape:
            earlier = self._detected[0]
            image = image if differ(thumbnail(image), thumbnail(earlier)) else earlier
        detections = self._detections(image)
        alone = all(each.logits is not None for each in detections)
        return likeliest(detections, names) if alone else []

    def outline(self, image: Image, boxes: Sequence[Box], close: bool = False) -> list[Region]:
        """The object in each box; the whole box where SAM finds none that fills it.

        A `close` look takes in only the boxes and their surroundings, for finer masks.
        """
        view, regions = self._close_view(image, boxes) if close else self._view(image), []
        for box in boxes:
            [best] = self._priority.last(partial(outlined, view, [box]))
            fills = best is not None and best.box.iou(box) > _FILLS_IOU
            regions.append(best.region() if best and fills else Region(box, box.center))
        return regions

    def _detections(self, image: Image) -> list[Detection]:
        """A survey often follows a search for a noun in the same picture."""
        if not (self._detected and np.array_equal(self._detected[0], image)):
            found = self._priority.last(lambda: self._detector(image, survey=True))
            self._detected = image.copy(), found
        return self._detected[1]

    def _close_view(self, image: Image, boxes: Sequence[Box]) -> View:
        grown = [box.grown(max(box.width, box.height, _LEAST_MARGIN_PX)) for box in boxes]
        area = Box.around(np.reshape(grown, (-1, 2))).intersection(Box(0, 0, *image.shape[1::-1]))
        return self._priority.last(lambda: self._sam.view(image, area))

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
