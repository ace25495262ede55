"""The scene's objects as grounding needs them: each with what the networks make of it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Protocol

import numpy as np

from mmec.geometry import Array, Box, Image
from mmec.media.stream import Frame
from mmec.media.view import View
from mmec.memory.looks import LookEncoder
from mmec.memory.spotting import spots
from mmec.reference.language import lexicon
from mmec.regions import owl
from mmec.regions.region import Region
from mmec.scene.scene import MAX_OBJECTS

_SPOTTED_NAMES = 32


class Vision(Protocol):
    """The scene and its networks: `Perception`, which may be in another process."""

    def shown(self, frame: Frame, ids: Sequence[int] | None = None) -> list[Region]: ...

    def survey(self, frame: Frame) -> list[Region]: ...

    def seek(self, frame: Frame, names: Sequence[str]) -> list[Region]: ...

    def spot(self, frame: Frame, boxes: Sequence[Box], close: bool = False) -> list[Region]: ...

    def outline(self, image: Image, boxes: Sequence[Box]) -> list[Region]: ...

    def describe(self, frame: Frame, region: Region) -> Array: ...


@dataclass(eq=False)
class Thing:
    """Its SigLIP `feature` and its DINOv2 `look` are computed when they are first needed.

    `sought` has the detector's score for each noun under which it has been found.
    """

    segment: Region
    feature: Array | None = None
    look: Array | None = None
    sought: dict[str, float] = field(default_factory=dict)

    @property
    def box(self) -> Box:
        return self.segment.box

    @property
    def region(self) -> Region:
        return self.segment if self.feature is None else replace(self.segment, feature=self.feature)

    def may_be(self, name: str) -> bool:
        """Whether the detector's guess fits `name`."""
        return (lexicon.agreement("name", name, self.segment.guess) or 0) >= lexicon.SYNONYM

    @property
    def described(self) -> bool:
        return self.feature is not None or self.look is not None


@lru_cache(maxsize=1024)
def detector_names(noun: str) -> tuple[str, ...]:
    """Those of the detector's names that mean the noun, or that it covers, as "fruit" does."""
    meant = lexicon.meanings("name", noun).union(
        *(lexicon.meanings("name", member) for member in lexicon.members(noun))
    )
    return tuple(
        name
        for name, kind in owl.names().items()
        if kind != "person"
        and (name == lexicon.stem(noun) or meant & lexicon.meanings("name", name))
    )


class Inventory:
    """`like(crop)` is an inventory of only the few things with that cut-out's colours."""

    def __init__(self, vision: Vision, encoder: LookEncoder) -> None:
        self._vision, self._encoder = vision, encoder
        self._thing: Callable[[int], Thing] = lru_cache(2 * MAX_OBJECTS)(
            lambda _: Thing(Region(Box(0, 0, 0, 0), (0, 0)))
        )
        self._ids_of: Callable[[str], list[int]] = lru_cache(_SPOTTED_NAMES)(lambda _: [])
        self.like: Callable[[bytes], Spotted] = lru_cache(_SPOTTED_NAMES)(
            lambda crop: Spotted(self, vision, crop)
        )

    def unchanged(self, frame: Frame) -> list[Thing]:
        """The known things that the frame still shows. This runs no network."""
        return self.things(self._vision.shown(frame))

    def update(self, frame: Frame) -> list[Thing]:
        """All things in the picture."""
        return self.things(self._vision.survey(frame))

    def seek(self, frame: Frame, noun: str) -> list[Thing]:
        """The few things that the detector finds likeliest to be a `noun`, best first."""
        regions = self._vision.seek(frame, names) if (names := detector_names(noun)) else []
        for region in regions[::-1]:
            self._thing(region.id).sought[noun] = region.prior
        self._ids_of(noun)[:] = [region.id for region in regions]
        return self.things([replace(region, prior=0.0) for region in regions])

    def sought(self, frame: Frame, noun: str) -> list[Thing]:
        """Those of the last `seek` that the frame still shows. This runs no network."""
        ids = self._ids_of(noun)
        return self.things(self._vision.shown(frame, ids)) if ids else []

    def outline(self, frame: Frame, things: Sequence[Thing]) -> None:
        """Give a mask to those that have none, where SAM finds one."""
        if bare := [thing.box for thing in things if not thing.segment.outlined]:
            self.things(self._vision.spot(frame, bare, close=True))

    def things(self, regions: Sequence[Region]) -> list[Thing]:
        """What is known of an object stays with its id."""
        things = [self._thing(region.id) for region in regions]
        for thing, region in zip(things, regions, strict=True):
            thing.segment = region
            thing.feature = region.feature if region.feature.any() else thing.feature
        return list(dict.fromkeys(things))

    def features(self, frame: Frame, things: Sequence[Thing]) -> Array:
        for thing in things:
            if thing.feature is None:
                thing.feature = self._vision.describe(frame, thing.segment)
        return np.array([thing.feature for thing in things])

    def looks(self, image: Image, things: Sequence[Thing]) -> Array:
        for thing in things:
            if thing.look is None:
                thing.look = self._encoder.of_segment(image, thing.segment)
        return np.array([thing.look for thing in things])


class Spotted:
    """The things that have a cut-out's colours. A picture is searched only once."""

    def __init__(self, inventory: Inventory, vision: Vision, crop: bytes) -> None:
        self._inventory, self._vision, self._crop = inventory, vision, crop
        self._ids: list[int] = []
        self._searched: Array | None = None

    def unchanged(self, frame: Frame) -> list[Thing]:
        return self._inventory.things(self._vision.shown(frame, self._ids) if self._ids else [])

    def update(self, frame: Frame) -> list[Thing]:
        things, view = self.unchanged(frame), View(frame)
        if self._searched is None or view.differs(self._searched):
            boxes = spots(frame.image, self._crop)
            boxes = [box for box in boxes if not any(t.box.contains(box.center) for t in things)]
            found = self._vision.spot(frame, boxes) if boxes else []
            things += [each for each in self._inventory.things(found) if each not in things]
            self._ids, self._searched = [thing.segment.id for thing in things], view.thumbnail
        return things
