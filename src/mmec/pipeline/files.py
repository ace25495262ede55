"""Grounding and teaching on photos, videos and bags, with the models in this process."""

from dataclasses import replace
from functools import cached_property, lru_cache
from pathlib import Path

from mmec.errors import InputError
from mmec.geometry import Box, Image
from mmec.media.sources import frames
from mmec.media.stream import Excerpt
from mmec.memory.looks import LookEncoder, crop_file
from mmec.memory.memory import Memory
from mmec.memory.names import checked_key
from mmec.memory.store import Store
from mmec.pipeline.pipeline import Pipeline
from mmec.reference.grounder import Grounder
from mmec.reference.grounding import Grounding
from mmec.reference.inventory import Inventory, OwnVision
from mmec.reference.picture import Sight
from mmec.reference.settings import ReferenceSettings
from mmec.regions.survey import main_object
from mmec.runtime.settings import RuntimeSettings

_HOLD_FRAMES = 5
_KEPT_FILES = 8
_WHOLE = Excerpt()


class Files:
    """Each model loads when it is first needed, and the last few files' objects are kept."""

    def __init__(self, store: Store, runtime: RuntimeSettings, settings: ReferenceSettings) -> None:
        self._runtime, self._settings = runtime, settings
        self._pipeline = Pipeline(runtime=runtime)
        self.memory = Memory(store, LookEncoder(settings.look_model, runtime))
        self._recordings = lru_cache(_KEPT_FILES)(self._read)
        self._with_regions = lru_cache(_KEPT_FILES)(self._find_regions)

    @cached_property
    def grounder(self) -> Grounder:
        return Grounder(self._settings, self._runtime)

    @cached_property
    def vision(self) -> OwnVision:
        return OwnVision(self._pipeline.finder)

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
        return self.grounder.in_picture(expression, sight, inventory, self.memory)[0], sight

    def teach(self, name: str, path: Path, box: Box | None = None) -> Box:
        """Learn the object in `box`, or else the main one, of the first frame. Returns its box."""
        checked_key(name)
        frame = next(frames(path))
        if box:
            segment = self.vision.outline(frame.image, [_inside(box, frame.image)])[0]
        elif main := main_object(self.vision.survey(frame.image), frame.size):
            segment = main
        else:
            raise InputError(f"No object stands out in {path}. Mark it with --box.")
        self.memory.teach(name, [crop_file(frame.image, segment)])
        return segment.box

    def _read(self, path: Path, excerpt: Excerpt, version: object) -> tuple[Sight, Inventory]:
        inventory = Inventory(self.vision, self.memory.encoder)
        take = self._pipeline.watch(path, excerpt)
        stamps = list(take.longest.gestures) if take.longest else []
        wanted = set(stamps[:: len(stamps) // _HOLD_FRAMES + 1])
        start_s = min(wanted, default=excerpt.start_s + take.duration_s) - 0.5
        end_s = max(wanted, default=excerpt.end_s) + 0.02
        hold = []
        for frame in frames(path, replace(excerpt, start_s=max(start_s, 0), end_s=end_s)):
            if take.longest and frame.stamp_s in wanted:
                wanted.remove(frame.stamp_s)
                hold.append((frame, take.longest.gesture_at(frame.stamp_s)))
        return Sight(hold[len(hold) // 2][0] if hold else frame, hold), inventory

    def _find_regions(self, sight: Sight) -> Sight:
        if not sight.gesture:
            return sight
        return replace(sight, regions=self._pipeline.finder.find(sight.frame, sight.gesture))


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
