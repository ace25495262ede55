"""The objects in view, kept between commands and looked for again only where it changed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Protocol

import cv2
import numpy as np

from mmec.geometry import Array, Box, Image
from mmec.memory.looks import LookEncoder
from mmec.memory.spotting import spots
from mmec.reference.language import lexicon
from mmec.regions.finder import RegionFinder
from mmec.regions.region import Region
from mmec.regions.survey import TWIN_IOU, Surveyor, cells_of, touches

_CELLS = 64
_CHANGED_LEVELS = 16
_STALE_SHARE = 0.15
_SPOTTED_NAMES = 32


class Vision(Protocol):
    """SAM and SigLIP's image tower, which may be in another process."""

    def survey(self, image: Image, changed: Array | None) -> list[Region]: ...

    def outline(self, image: Image, boxes: Sequence[Box]) -> list[Region]: ...

    def describe(self, image: Image, box: Box) -> Array: ...


class OwnVision(Surveyor):
    """The models of a `RegionFinder` in this process."""

    def __init__(self, finder: RegionFinder) -> None:
        super().__init__(finder.sam, finder.detector)
        self._encoder = finder.encoder

    def describe(self, image: Image, box: Box) -> Array:
        feature: Array = self._encoder.encode(image, [box])[0]
        return feature


@dataclass(eq=False)
class Thing:
    """Its SigLIP `feature` and its DINOv2 `look` are computed when they are first needed."""

    segment: Region
    feature: Array | None = None
    look: Array | None = None

    @property
    def box(self) -> Box:
        return self.segment.box

    def may_be(self, name: str) -> bool:
        """Whether the detector's guess fits `name`."""
        return (lexicon.agreement("name", name, self.segment.guess) or 0) >= lexicon.SYNONYM

    @property
    def described(self) -> bool:
        return self.feature is not None or self.look is not None


class Inventory:
    """`like(crop)` is an inventory of only the few things with that cut-out's colours."""

    def __init__(
        self,
        vision: Vision,
        encoder: LookEncoder,
        survey: Callable[[Image, Array | None], list[Region]] | None = None,
    ) -> None:
        self._vision, self._encoder, self._survey = vision, encoder, survey or vision.survey
        self.like: Callable[[bytes], Inventory] = lru_cache(_SPOTTED_NAMES)(
            lambda crop: Inventory(vision, encoder, partial(_spot, vision, crop))
        )
        self._things: list[Thing] = []
        self._seen: Array | None = None
        self._shape: tuple[int, ...] = ()

    def unchanged(self, image: Image) -> list[Thing]:
        """The known things that are still as they were. This runs no model."""
        changed = self._changed(image)
        if changed is None:
            return []
        return [each for each in self._things if _share(changed, each, image) < _STALE_SHARE]

    def update(self, image: Image) -> list[Thing]:
        """All things in the picture."""
        changed, kept = self._changed(image), self.unchanged(image)
        if changed is not None and len(kept) == len(self._things) and changed.sum() < 3:
            return kept
        if changed is not None:
            for thing in set(self._things) - set(kept):
                cells_of(thing.box, image, _CELLS).cut(changed)[:] = True
            changed = cv2.dilate(changed.view(np.uint8), np.ones((3, 3), np.uint8)) > 0
        found = [Thing(segment) for segment in self._survey(image, changed)]
        if changed is not None:
            found = [each for each in found if _share(changed, each, image) > _STALE_SHARE]
        kept += [new for new in found if all(new.box.iou(old.box) < TWIN_IOU for old in kept)]
        self._things, self._seen, self._shape = kept, _thumbnail(image), image.shape
        return kept

    def features(self, image: Image, things: Sequence[Thing]) -> Array:
        for thing in things:
            if thing.feature is None:
                thing.feature = self._vision.describe(image, thing.box)
        return np.array([thing.feature for thing in things])

    def looks(self, image: Image, things: Sequence[Thing]) -> Array:
        for thing in things:
            if thing.look is None:
                thing.look = self._encoder.of_segment(image, thing.segment)
        return np.array([thing.look for thing in things])

    def _changed(self, image: Image) -> Array | None:
        """A coarse mask; None if the picture is another altogether."""
        if self._seen is None or image.shape != self._shape:
            return None
        changed: Array = cv2.absdiff(_thumbnail(image), self._seen).max(axis=2) > _CHANGED_LEVELS
        return changed if changed.mean() < 0.5 else None


def _spot(vision: Vision, crop: bytes, image: Image, changed: Array | None) -> list[Region]:
    boxes = [box for box in spots(image, crop) if touches(changed, box, image)]
    return [each for each in vision.outline(image, boxes) if each.outlined] if boxes else []


def _thumbnail(image: Image) -> Array:
    return cv2.resize(image, (_CELLS, _CELLS), interpolation=cv2.INTER_AREA)


def _share(changed: Array, thing: Thing, image: Image) -> float:
    """How much of the thing's mask lies in changed cells."""
    mask = thing.segment.mask
    cells = cells_of(thing.box, image, _CELLS).cut(changed).astype(np.float32)
    return float(cv2.resize(cells, mask.shape[::-1], interpolation=cv2.INTER_AREA)[mask].mean())
