"""A photo, video or bag, tracked once: its words and its holds. Frames are read again as needed."""

import logging
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from time import perf_counter

from mmec.errors import InputError
from mmec.geometry import Array
from mmec.media.sources import events, is_photo
from mmec.media.stream import Excerpt, Frame, RobotChoice, Utterance
from mmec.media.transforms import TransformTree
from mmec.media.view import View
from mmec.pipeline.models import Models
from mmec.pointing.cues import POINTING
from mmec.pointing.frame_log import DEPTH_S
from mmec.pointing.gesture import Gesture
from mmec.pointing.hold import Hold
from mmec.pointing.posture import Posture, explained
from mmec.pointing.sampling import Strategy, sample_stamps
from mmec.pointing.watcher import Watcher
from mmec.regions.region import Region
from mmec.voice.track import has_track, transcribe_file

_log = logging.getLogger("mmec")
_TRACK_HZ = 30  # The paper's rate, by which `stride` counts. Frames beyond it are not decoded.
_FOLLOW_HZ = 5
_KEPT_FRAMES = 8
_HOLD_FRAMES = 5


@dataclass(frozen=True, eq=False)
class PastHold:
    """`sampled` holds each strategy's frames, by their stamps, and `spread` a few from all over.

    One that is `unfinished` still goes on in the recording's last frame.
    """

    id: int
    start_s: float
    onset_s: float
    end_s: float
    score: float
    sampled: dict[Strategy, dict[float, Gesture]]
    spread: dict[float, Gesture]
    unfinished: bool

    @property
    def weight(self) -> float:
        return self.score**3 * min(self.end_s - self.start_s, 3.0)


@dataclass(frozen=True, eq=False)
class Pointed:
    """One frame of a hold, with its regions and the seconds that finding them took."""

    frame: Frame
    gesture: Gesture
    regions: Sequence[Region]
    seconds: float


class Recording:
    """With `listen`, a sound track gives utterances too. Averaging takes every `stride`-th frame.

    `pointing` says whether anybody clearly points, whatever was said.
    """

    def __init__(
        self, models: Models, path: Path, excerpt: Excerpt, listen: bool = False, stride: int = 10
    ) -> None:
        self._models, self.path, self._stride = models, path, stride
        source = models.preset.source
        self._excerpt = replace(
            excerpt,
            image_topic=excerpt.image_topic or source.bag_image_topic,
            depth_topic=excerpt.depth_topic or source.bag_depth_topic,
            rate_hz=min(excerpt.rate_hz, _TRACK_HZ),
            turns=models.preset.camera.turns if excerpt.turns is None else excerpt.turns,
        )
        heard = transcribe_file(path, models.runtime) if listen and has_track(path) else []
        self._heard = [each for each in heard if excerpt.start_s <= each.stamp_s <= excerpt.end_s]
        self._frames: dict[float, tuple[Frame, TransformTree]] = {}
        self._pointed: dict[tuple[int, float], Pointed] = {}
        began = perf_counter()
        if turns := self._track():
            _log.warning("%s: %s", path, explained(turns))
            self._excerpt = replace(self._excerpt, turns=turns)
            self._track()
        self.tracking_s = perf_counter() - began

    @property
    def clearest(self) -> PastHold | None:
        """The clearest and longest hold, for words that come with no time."""
        return max(self.holds, key=lambda hold: hold.weight, default=None)

    def frame_at(self, time_s: float, with_depth: bool = False) -> Frame:
        """The newest by then or, `with_depth`, one just before it if only that has depth."""
        last = max(bisect_right(self.stamps, time_s + 1e-6), 1)
        [frame] = self.frames([self.stamps[last - 1]])
        if with_depth and frame.depth is None and frame.intrinsics:
            earlier = self.stamps[bisect_right(self.stamps, frame.stamp_s - DEPTH_S) : last - 1]
            return next((f for f in self.frames(earlier)[::-1] if f.depth is not None), frame)
        return frame

    def frames(self, stamps: Iterable[float]) -> list[Frame]:
        """The same stamp gives the same object, for as long as it is among the last few."""
        stamps = list(stamps)
        found = {stamp: self._frames[stamp] for stamp in stamps if stamp in self._frames}
        if missing := set(stamps) - found.keys():
            tree = TransformTree()
            for frame in self._read(min(missing), max(missing), tree):
                if frame.stamp_s in missing:
                    found.setdefault(frame.stamp_s, (frame, tree))
            if missing - found.keys():
                raise InputError(f"Cannot read {self.path}: seeking in it misses frames.")
        kept = {stamp: each for stamp, each in self._frames.items() if stamp not in found} | found
        self._frames = dict(list(kept.items())[-_KEPT_FRAMES:])
        return [found[stamp][0] for stamp in stamps]

    def between(self, start_s: float, end_s: float) -> Iterator[Frame]:
        """Enough frames to follow objects from one moment to the other, without those two."""
        if end_s - start_s > 1.5 / _FOLLOW_HZ:
            for frame in self._read(start_s, end_s, TransformTree(), _FOLLOW_HZ):
                if start_s < frame.stamp_s < end_s:
                    yield frame

    def matrix_to(self, target: str, frame: Frame) -> Array:
        """From the frame's view to a tf frame. Raises `TransformError`."""
        if target:
            self.frames([frame.stamp_s])
        tree = self._frames[frame.stamp_s][1] if target else TransformTree()
        return frame.mount.matrix_to(target, frame.frame_id, frame.header_ns, tree)

    def pointed(self, hold: PastHold, strategy: Strategy) -> list[Pointed]:
        """The strategies of one hold share their frames' regions."""
        gestures = hold.sampled[strategy]
        self._pointed = {key: each for key, each in self._pointed.items() if key[0] == hold.id}
        for frame in self.frames(t for t in gestures if (hold.id, t) not in self._pointed):
            began, gesture = perf_counter(), gestures[frame.stamp_s]
            regions = self._models.finder.find(frame, gesture)
            found = Pointed(frame, gesture, regions, perf_counter() - began)
            self._pointed[hold.id, frame.stamp_s] = found
        return [self._pointed[hold.id, stamp] for stamp in gestures]

    def _read(
        self, start_s: float, end_s: float, tree: TransformTree, rate_hz: float = float("inf")
    ) -> Iterator[Frame]:
        part = {"start_s": max(start_s - 0.1, 0), "end_s": end_s + 0.02, "rate_hz": rate_hz}
        for event in events(self.path, replace(self._excerpt, **part), tree):  # type: ignore[arg-type]
            if isinstance(event, Frame):
                yield event

    def _track(self) -> int:
        """Gives up once people are seen to be sideways, with the turns that stand them upright."""
        self.utterances = list(self._heard)
        self.choices: list[RobotChoice] = []
        self.holds: list[PastHold] = []
        self.pointing = False
        self.stamps: list[float] = []
        posture, photo = Posture(self._models.tracker.bodies), is_photo(self.path)
        settings = self._models.preset.pointing
        settings = replace(settings, hold_s=0.0) if photo else settings
        watcher = Watcher(self._models.tracker, settings, count(1))
        current: Hold | None = None
        tree = TransformTree()
        for event in events(self.path, self._excerpt, tree):
            if isinstance(event, Utterance):
                self.utterances.append(event)
            elif isinstance(event, RobotChoice):
                self.choices.append(event)
            else:
                posture.update(event)
                if posture.turns and (photo or posture.is_final):
                    break
                self.stamps.append(event.stamp_s)
                self._frames = {event.stamp_s: (event, tree)}
                hold = watcher.update(View(event))[1]
                if current and hold is not current:
                    self._keep(current, unfinished=False)
                current = hold
                self.pointing |= bool(hold and hold.score >= POINTING)
        if current:
            self._keep(current, unfinished=current.end_s == self.stamps[-1])
        self.stamps.sort()
        self.utterances.sort(key=lambda each: each.stamp_s)
        return posture.turns

    def _keep(self, hold: Hold, unfinished: bool) -> None:
        """Only the gestures that can be asked for stay, so that memory does not grow with a bag."""

        def at(stamps: Iterable[float]) -> dict[float, Gesture]:
            return {stamp: hold.gesture_at(stamp) for stamp in stamps}

        sampled = {each: at(sample_stamps(hold, each, self._stride)) for each in Strategy}
        stamps = [each for each in hold.gestures if each >= (hold.onset_s or hold.start_s)]
        spread = at(stamps[:: len(stamps) // _HOLD_FRAMES + 1])
        times = hold.start_s, hold.onset_s or hold.start_s, hold.end_s
        self.holds.append(PastHold(hold.id, *times, hold.score, sampled, spread, unfinished))
