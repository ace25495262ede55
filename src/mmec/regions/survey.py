"""Every object in a picture: SAM's masks for prompts spread over all that looks different."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from mmec.geometry import Array, Box, Image
from mmec.regions.detectors import Detection, Detector
from mmec.regions.proposals import Proposal, masks_to_proposals, shrunk
from mmec.regions.region import Region
from mmec.regions.sam import BOX_END, BOX_START, FOREGROUND, Sam, View
from mmec.runtime.priority import Priority

PROMPTS = 40
MAX_SEGMENTS = 22
_BATCH = 4
_SMALL_PROMPTS, _LEAST_CONTRAST = 10, 35
TWIN_IOU = 0.7
_MIN_OBJECTNESS = 0.12
_MIN_DETECTION = 0.4
_GUESSED = 0.6  # The objectness of a box that only the detector found.


class Surveyor:
    """Each run of a network gives way to whatever comes first in `priority`."""

    def __init__(self, sam: Sam, detector: Detector, priority: Priority | None = None) -> None:
        self._sam, self._detector, self._priority = sam, detector, priority or Priority()
        self._last: tuple[Image, View] | None = None

    def survey(self, image: Image, changed: Array | None = None) -> list[Region]:
        """The likeliest objects first. `changed`, a coarse mask, limits where to prompt.

        After at most `MAX_SEGMENTS` with an outline come bare boxes that have a guess.
        """
        view = self._view(image)
        detections = self._priority.last(lambda: self._detector(image, survey=True))
        detections.sort(key=lambda each: -each.score)
        proposals = self._explore(view, changed)
        proposals += self._small_things(view, image, proposals, changed)
        wanted = [each.box for each in detections if each.score > _MIN_DETECTION]
        for box in [box for box in wanted if touches(changed, box, image)][:MAX_SEGMENTS]:
            if all(box.iou(each.box) < TWIN_IOU or each.quality < 0.5 for each in proposals):
                proposals += self._in_box(view, box)
        segments = _whole_objects(proposals, detections)
        return segments + _overlooked(detections, segments)

    def outline(self, image: Image, boxes: Sequence[Box]) -> list[Region]:
        """The object in each box; the whole box where SAM finds none that fills it."""
        view = self._view(image)
        found = [(box, self._in_box(view, box)) for box in boxes]
        return [best[0].region() if best else Region(box, box.center) for box, best in found]

    def _in_box(self, view: View, box: Box) -> list[Proposal]:
        corners, labels = np.reshape(box, (1, 2, 2)), np.array([[BOX_START, BOX_END]])
        found = [each for each in self._decode(view, corners, labels) if each.box.iou(box) > 0.4]
        return sorted(found, key=lambda each: -each.quality - 2 * each.box.iou(box))[:1]

    def _view(self, image: Image) -> View:
        """A survey often follows an outline of the same picture."""
        if not (self._last and np.array_equal(self._last[0], image)):
            whole = Box(0, 0, image.shape[1], image.shape[0])
            self._last = image.copy(), self._priority.last(lambda: self._sam.view(image, whole))
        return self._last[1]

    def _decode(self, view: View, points: Array, labels: Array) -> list[Proposal]:
        return masks_to_proposals(view, *self._priority.last(lambda: view.decode(points, labels)))

    def _explore(self, view: View, changed: Array | None) -> list[Proposal]:
        """Prompt where the picture is least like anything that was prompted so far."""
        cells = len(view.looks)
        looks = view.looks.reshape(cells * cells, -1)
        points = view.grid(cells).reshape(-1, 2)
        wanted = np.pad(np.ones((cells - 2,) * 2), 1, constant_values=0.5).ravel()
        prompts = PROMPTS
        if changed is not None:
            wanted *= shrunk(changed, cells) > 0.3
            prompts = min(PROMPTS, 2 * _BATCH + np.count_nonzero(wanted) // 12)
        novelty = 1 - looks @ looks[0]
        proposals: list[Proposal] = []
        for _ in range(prompts // _BATCH):
            chosen: list[int] = []
            while len(chosen) < _BATCH and (wanted * novelty).max() > 1e-3:
                chosen.append(int(np.argmax(wanted * novelty)))
                novelty = np.minimum(novelty, 1 - looks @ looks[chosen[-1]])
            if not chosen:
                break
            found = self._decode(view, points[chosen, None], np.full((len(chosen), 1), FOREGROUND))
            explained = [shrunk(each.mask, cells) for each in found if each.quality > 0.8]
            wanted *= 1 - 0.35 * np.max([0 * wanted, *explained], axis=0)
            proposals += found
        return proposals

    def _small_things(
        self, view: View, image: Image, found: list[Proposal], changed: Array | None
    ) -> list[Proposal]:
        """Prompt at what stands out from its surroundings and has no mask yet, such as a fork."""
        size = (view.cells,) * 2
        colors = cv2.cvtColor(
            cv2.resize(image, size, interpolation=cv2.INTER_AREA), cv2.COLOR_BGR2Lab
        )
        contrast = cv2.absdiff(colors, cv2.medianBlur(colors, 15)).sum(axis=2, dtype=np.float32)
        _, blobs, stats, _ = cv2.connectedComponentsWithStats(
            (contrast > _LEAST_CONTRAST).view(np.uint8)
        )
        explained: Array = np.zeros(size, np.uint8)
        for each in found:
            if each.quality > 0.5 and each.mask.mean() < 0.04:
                explained |= cv2.dilate(each.mask.view(np.uint8), np.ones((3, 3)))
        contrast *= 1 - explained
        if changed is not None:
            contrast *= shrunk(changed, view.cells).reshape(size)
        # An outline of something large is long, and a speck is faint.
        small = stats[:, [cv2.CC_STAT_WIDTH, cv2.CC_STAT_HEIGHT]].max(axis=1) < view.cells / 4
        merits = (
            np.bincount(blobs.ravel(), contrast.ravel()) / stats[:, cv2.CC_STAT_AREA].clip(1) ** 0.7
        )
        best = [i for i in np.argsort(-merits) if small[i] and merits[i] > 2 * _LEAST_CONTRAST]
        core = contrast * cv2.blur(contrast, (3, 3))
        points = [cv2.minMaxLoc(core * (blobs == i))[3] for i in best[:_SMALL_PROMPTS]]
        prompts = view.to_picture(np.reshape(points, (-1, 1, 2)) + 0.5)
        return self._decode(view, prompts, np.full((len(points), 1), FOREGROUND)) if points else []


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


def _whole_objects(proposals: list[Proposal], detections: Sequence[Detection]) -> list[Region]:
    """SAM doubts its masks of large objects, so other prompts and the detector vouch for them."""
    groups: list[list[Proposal]] = []
    for proposal in sorted(proposals, key=lambda each: -each.quality - 0.5 * each.stability):
        group = next((each for each in groups if each[0].box.iou(proposal.box) > TWIN_IOU), None)
        group.append(proposal) if group else groups.append([proposal])
    if not groups:
        return []
    kept = [group[0] for group in groups]
    seen = [_detection(proposal.box, detections) for proposal in kept]
    detected = np.array([detection.score for detection in seen])
    own = np.array([(each.quality - 0.45) / 0.45 * min(each.stability / 0.8, 1) for each in kept])
    agreed = np.array([sum(p.stability for p in group if not p.level) - 0.8 for group in groups])
    sure = 1 - (1 - 0.85 * own.clip(0, 1)) * (1 - 0.85 * (agreed / 2).clip(0, 1)) * (1 - detected)
    grids = np.array([proposal.mask for proposal in kept])
    edges = grids[:, :2], grids[:, -2:], grids[:, :, :2], grids[:, :, -2:]
    sides = np.sum([edge.any(axis=(1, 2)) for edge in edges], axis=0)
    alone = sure * np.maximum(np.array([1, 0.5, 0.15, 0.08, 0.05])[sides], detected * 0.9**sides)
    masks = grids.reshape(len(kept), -1).astype(np.float32)
    cells = masks.sum(axis=1)
    # within[i, j]: i lies in j. It may be a thing on j, if it is far smaller or was detected.
    within = (masks @ masks.T > 0.8 * cells[:, None]) & (cells > cells[:, None])
    weight = np.where(cells < 40 * cells[:, None], 0.9, 0.7) * (1 - 0.85 * detected[:, None])
    objectness = alone * (1 - (within * weight * alone).max(axis=1))
    merit = objectness * np.minimum(cells / 16, 1)
    best = [i for i in np.argsort(-merit)[:MAX_SEGMENTS] if merit[i] > _MIN_OBJECTNESS]
    return [
        replace(
            kept[i].region(),
            objectness=float(objectness[i]),
            name=seen[i].name,
            guess=seen[i].guess,
        )
        for i in best
    ]


def _overlooked(detections: Sequence[Detection], segments: Sequence[Region]) -> list[Region]:
    """What the detector has a guess for, though SAM made no whole object of it."""
    found: list[Region] = []
    for box, _, _, guess in detections:
        others = (each for each in (*segments, *found) if each.guess == guess)
        if guess and box.area > 4 and all(box.iou(each.box) < 0.5 for each in others):
            found.append(Region(box, box.center, objectness=_GUESSED, guess=guess))
    return found[:MAX_SEGMENTS]


def _detection(box: Box, detections: Sequence[Detection]) -> Detection:
    fitting = (each for each in detections if each.box.iou(box) > 0.6)
    return max(fitting, key=lambda each: each.score, default=Detection(box, 0.0))
