"""The scene graph of a picture."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from mmec.geometry import Array, Image
from mmec.media.motion import Motion
from mmec.media.stream import Frame
from mmec.media.view import View
from mmec.memory.memory import Memory
from mmec.pointing.gesture import Gesture
from mmec.reference.colors import color_shares
from mmec.reference.inventory import Inventory, Thing
from mmec.reference.language import lexicon
from mmec.reference.language.expression import Kind
from mmec.reference.name_fit import NameFit, everyday_chances, name_fit
from mmec.reference.naming import Naming
from mmec.reference.reasoning.density import ground_density
from mmec.reference.reasoning.graph import SceneGraph, Viewer, known
from mmec.reference.support import arm_track
from mmec.reference.words import Words
from mmec.regions import fan
from mmec.regions.region import SAME_OBJECT_IOU, Region
from mmec.regions.survey import cells_of
from mmec.space.support import find_support

_GRID = 96
_FORESHORTENING = 1.5  # A step away from the camera looks shorter than one to the side.


@dataclass(frozen=True, eq=False)
class Sight:
    """A frame, and what the person did: a few frames of a `hold`, and the `regions` in its fan.

    The objects with the `excluded` ids are not meant, though they may be landmarks.
    """

    frame: Frame
    hold: Sequence[tuple[Frame, Gesture]] = ()
    regions: Sequence[Region] = ()
    excluded: Sequence[int] = ()

    @property
    def gesture(self) -> Gesture | None:
        return self.hold[len(self.hold) // 2][1] if self.hold else None

    def without_gesture(self) -> "Sight":
        return Sight(self.frame, excluded=self.excluded)

    def as_pointed(self, deictic: bool) -> "Sight":
        """A gesture holds only in the view in which it was made. If the camera has moved since,
        words that need the gesture are grounded in that view, and others without it."""
        if not self.hold or Motion(View(self.hold[0][0]), View(self.frame)).still:
            return self
        first = replace(self, frame=self.hold[0][0], hold=self.hold[:1])
        return first if deictic else self.without_gesture()


@dataclass(frozen=True)
class Senses:
    inventory: Inventory
    memory: Memory
    naming: Naming
    words: Words
    name_weights: Mapping[str, float]


def with_regions(things: Sequence[Thing], regions: Sequence[Region]) -> list[Thing]:
    """The fan was searched more closely than the rest, so it may hold more objects."""
    best = max((region.prior for region in regions), default=0.0)
    return [*things] + [
        Thing(
            replace(region, objectness=0.2 + 0.7 * region.prior / best),
            region.feature if region.feature.any() else None,
        )
        for region in regions
        if region.prior > 0.15 * best
        and all(region.box.iou(thing.box) <= SAME_OBJECT_IOU for thing in things)
    ]


class PictureGraph(SceneGraph):
    """With depth, objects stand on the supporting plane. Without, the picture's plane serves.

    `names` has the fit of each noun that was asked for.
    """

    def __init__(self, sight: Sight, things: Sequence[Thing], senses: Senses) -> None:
        self.things, self._image, self._senses = things, sight.frame.image, senses
        self.names: dict[str, NameFit] = {}
        self._frame = frame = sight.frame
        support = find_support(frame)
        self._boxes = boxes = np.array([thing.box for thing in things])
        self._sides = np.maximum(boxes[:, 2:] - boxes[:, :2], 1)
        if support and frame.intrinsics:
            points = np.array([support.locate(frame, thing.segment.anchor) for thing in things])
            super().__init__(points[:, :2], points[:, 2])
            ranges = np.linalg.norm(points - (0, 0, support.height), axis=1)
            self._sides = self._sides * ranges[:, None] / frame.intrinsics.fx
        else:
            forward = _FORESHORTENING * (2 * frame.size[1] - boxes[:, 3])
            left = (frame.size[0] - boxes[:, 0] - boxes[:, 2]) / 2
            super().__init__(np.column_stack([forward, left]), -boxes[:, [1, 3]].mean(axis=1))
        self.radius = self._sides[:, 0] / 2
        self.prior = np.array([thing.segment.objectness for thing in things])
        masks = np.array([_painted(thing, frame.image) for thing in things], np.float32)
        cells = masks.sum(axis=(1, 2))
        shared = masks.reshape(len(masks), -1) @ masks.reshape(len(masks), -1).T
        smaller, larger = np.minimum(cells, cells[:, None]), np.maximum(cells, cells[:, None])
        self.nested = (shared > 0.7 * smaller) & (larger < 12 * smaller)
        np.fill_diagonal(self.nested, False)
        if gesture := sight.gesture:
            x, y = np.clip(gesture.person / frame.size * _GRID, 0, _GRID - 1).astype(int).T
            self.prior = self.prior * np.where(masks[:, y, x].any(axis=1), 0.1, 1)
            self.pointing = self._in_the_picture(sight, gesture)
            if gesture.eye_ray.any():  # Somebody in view is taken to face the camera.
                self.me = Viewer(self.ground.mean(axis=0) * (2, 1), math.pi)
            if support:
                self._add_track(*arm_track(sight.hold, support))
        elif sight.regions:  # A tap on a display.
            self.pointing = self._pointed_at(sight.regions) + 1e-5

    def evidence(self, kind: Kind, word: str, name: str) -> Array:
        senses = self._senses
        if kind is Kind.NAME:
            return known(self._named(word))
        if kind is Kind.SIZE:
            return known(np.full(len(self.things), 0.9))  # Only relative size can be seen.
        if kind is not Kind.COLOR:
            return known(senses.naming.quality(word, name, self._features()))
        color = senses.words.nearest("color", word)
        fit = np.array([each[color] / max(each.values()) for each in self._colors]) ** 1.5
        if lexicon.meanings("name", name):  # Then the features are there anyway.
            fit = 0.65 * fit + 0.35 * senses.naming.color(color, self._features()) ** 2
        return known(0.98 * fit)

    def extent(self, axis: str) -> Array:
        width, height = self._sides.T
        filling = np.array([thing.segment.mask.mean() for thing in self.things])
        sizes = {"big": np.sqrt(width * height * filling), "tall": height, "wide": width}
        extents: Array = 2 * np.log(sizes.get(axis, np.hypot(width, height)))
        return extents

    def supports(self) -> Array:
        """The foot of i lies within the box of j, which is larger."""
        x1, y1, x2, y2 = self._boxes.T
        x, y, slack = ((x1 + x2) / 2)[:, None], y2[:, None], 0.25 * (y2 - y1)[:, None]
        areas = (x2 - x1) * (y2 - y1)
        inside = (x1 < x) & (x < x2) & (y1 - slack < y) & (y < y2 + slack)
        return np.where(inside & (areas > areas[:, None]), 0.99, 0.05)

    def _named(self, word: str) -> Array:
        senses, things = self._senses, self.things
        if word not in self.names:
            self.names[word] = name_fit(
                word,
                senses.memory,
                lambda: senses.inventory.looks(self._image, things),
                lambda noun: everyday_chances(
                    noun, things, self._features, senses.naming, senses.name_weights
                ),
            )
        return self.names[word].chances

    @cached_property
    def _colors(self) -> list[dict[str, float]]:
        return [color_shares(self._image, thing.segment) for thing in self.things]

    def _features(self) -> Array:
        return self._senses.inventory.features(self._frame, self.things)

    def _in_the_picture(self, sight: Sight, gesture: Gesture) -> Array:
        aimed = fan.likelihood(gesture, np.array([thing.box.center for thing in self.things]))
        likelihood: Array = self._pointed_at(sight.regions) + 0.05 * aimed + 1e-5
        return likelihood

    def _pointed_at(self, regions: Sequence[Region]) -> Array:
        same = [[r for r in regions if r.box.iou(t.box) > SAME_OBJECT_IOU] for t in self.things]
        return np.array([max((region.prior for region in each), default=0.0) for each in same])

    def _add_track(self, heads: Array, wrists: Array) -> None:
        density = ground_density(heads, wrists, np.column_stack([self.ground, self.height]))
        if density is not None and self.pointing is not None:
            self.pointing = (self.pointing * density) ** 0.5
            x, y, _ = (wrists - heads).mean(axis=0)
            self.speaker = self.me = Viewer(heads.mean(axis=0)[:2], math.atan2(y, x))


def _painted(thing: Thing, image: Image) -> Array:
    """The thing's mask on a grid over the whole picture."""
    grid = np.zeros((_GRID, _GRID), np.uint8)
    part = cells_of(thing.box, image, _GRID).cut(grid)
    part[:] = cv2.resize(thing.segment.mask.astype(np.uint8), part.shape[::-1])
    return grid
