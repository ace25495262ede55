"""Grounding and teaching on photos, videos and bags, with the models in this process."""

import math
from dataclasses import replace
from functools import cached_property, lru_cache
from itertools import count
from pathlib import Path

from mmec.errors import InputError
from mmec.geometry import Array, Box, Image
from mmec.media.sources import frames
from mmec.media.stream import Excerpt
from mmec.memory.looks import crop_file
from mmec.memory.names import checked_key
from mmec.memory.store import Store
from mmec.pipeline.models import Models
from mmec.pipeline.presets import PRESETS, Preset
from mmec.pipeline.recording import Recording
from mmec.reference.grounding import Grounding
from mmec.reference.inventory import Inventory
from mmec.reference.picture import Sight
from mmec.reference.settings import ReferenceSettings
from mmec.regions.survey import main_object
from mmec.runtime.settings import RuntimeSettings
from mmec.scene.perception import Perception
from mmec.scene.scene import Scene

_KEPT_FILES = 8
_WHOLE = Excerpt()


class Files(Models):
    """Each model loads when it is first needed, and the last few files' objects are kept."""

    def __init__(
        self,
        store: Store | None,
        runtime: RuntimeSettings,
        settings: ReferenceSettings,
        preset: Preset = PRESETS["default"],
    ) -> None:
        super().__init__(replace(preset, reference=settings), runtime, store)
        self._recordings = lru_cache(_KEPT_FILES)(self._read)
        self._with_regions = lru_cache(_KEPT_FILES)(self._find_regions)

    @cached_property
    def vision(self) -> Perception:
        return self.new_vision()

    def new_vision(self) -> Perception:
        """With a scene of its own, for another recording."""
        return Perception(self.finder, Scene(count(1)))

    def ground(
        self, path: Path, text: str, excerpt: Excerpt = _WHOLE, pointing: bool = True
    ) -> tuple[Grounding, Sight]:
        """In the middle of the clearest hold or, if nobody points, in the last frame."""
        expression = self.grounder.parser.parse(text, self.memory.names())
        sight, inventory = self._recordings(path, excerpt, _version(path))
        if not pointing:
            sight = Sight(sight.frame)
        elif expression.is_deictic:
            sight = self._with_regions(sight)
        grounding, things = self.grounder.in_picture(expression, sight, inventory, self.memory)
        mount, points = sight.frame.mount, dict[int, Array]()
        if sight.frame.depth is not None:  # A point needs a mask.
            inventory.outline(sight.frame, [things[index] for index, _ in grounding.candidates])
        for index, _ in grounding.candidates:
            point = things[index].segment.measured(sight.frame, boxed=False).point
            points |= {} if point is None else {index: mount.own_point(point)}
        boxes = [mount.own_box(thing.box) for thing in things]
        return replace(grounding, objects=list(boxes), points=points), sight

    def teach(self, name: str, path: Path, box: Box | None = None) -> Box:
        """Learn the object in `box`, or else the main one, of the first frame. Returns its box."""
        checked_key(name)
        frame = next(frames(path))
        if box:
            segment = self.vision.outline(frame.image, [_inside(box, frame.image)])[0]
        elif main := main_object(self.new_vision().survey(frame), frame.size):
            segment = main
        else:
            raise InputError(f"No object stands out in {path}. Mark it with --box.")
        self.memory.teach(name, [crop_file(frame.image, segment)])
        return segment.box

    def _read(self, path: Path, excerpt: Excerpt, version: object) -> tuple[Sight, Inventory]:
        inventory = Inventory(self.new_vision(), self.memory.encoder)
        recording = Recording(self, path, excerpt)
        gestures = recording.clearest.spread if recording.clearest else {}
        hold = [(frame, gestures[frame.stamp_s]) for frame in recording.frames(gestures)]
        frame = hold[len(hold) // 2][0] if hold else recording.frame_at(math.inf, with_depth=True)
        return Sight(frame, hold), inventory

    def _find_regions(self, sight: Sight) -> Sight:
        if not sight.gesture:
            return sight
        return replace(sight, regions=self.finder.find(sight.frame, sight.gesture))


def _version(path: Path) -> object:
    """Differs once the file has been written again."""
    try:
        status = path.stat()
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read {path}: {getattr(error, 'strerror', error)}.") from error
    return status.st_mtime_ns, status.st_size


def _inside(box: Box, image: Image) -> Box:
    height, width = image.shape[:2]
    inside = box.intersection(Box(0, 0, width, height))
    if not (inside.width >= 4 and inside.height >= 4):
        raise InputError(
            f"The box {list(box)} must be X1 Y1 X2 Y2, with at least 4 by 4 pixels inside the "
            f"picture, which is {width} by {height}."
        )
    return inside
