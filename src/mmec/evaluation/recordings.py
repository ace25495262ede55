"""The vision work on each excerpt of a recording, which all cases on it share."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from time import perf_counter

from mmec.errors import InputError
from mmec.evaluation.cases import Case
from mmec.evaluation.key_frames import Snapshot, read_key_frames
from mmec.media.stream import Excerpt
from mmec.pipeline.pipeline import Look, Pipeline
from mmec.pipeline.take import Take, watch
from mmec.pointing.hold import Hold
from mmec.pointing.tracker import Tracker

_LANES = 2


@dataclass
class Recording:
    """One excerpt, tracked once. Only the frames of the hold last asked for are kept.

    `seconds` is what each of those took.
    """

    pipeline: Pipeline
    take: Take
    keys: dict[int, Snapshot]
    tracking_s: float = 0.0
    seconds: dict[float, float] = field(default_factory=dict)
    _hold: Hold | None = None
    _looks: dict[float, Look] = field(default_factory=dict)

    def key_frame(self, case: Case) -> Snapshot | None:
        number = case.line.key_frame
        if number is not None and number not in self.keys:
            raise InputError(f"{case.path} ends before its key_frame, {number}.")
        return None if number is None else self.keys[number]

    def looks(self, hold: Hold, stamps: Sequence[float]) -> dict[float, Look]:
        if hold is not self._hold:
            self._hold, self._looks, self.seconds = hold, {}, {}
        if missing := [stamp for stamp in stamps if stamp not in self._looks]:
            began = perf_counter()
            for look in self.pipeline.look(self.take, hold, missing):
                self._looks[look.frame.stamp_s] = look
            self.seconds |= dict.fromkeys(missing, (perf_counter() - began) / len(missing))
            if not all(stamp in self._looks for stamp in missing):
                raise InputError(f"Cannot read {self.take.path}: seeking in it misses frames.")
        return {stamp: self._looks[stamp] for stamp in stamps}


def recordings(
    pipeline: Pipeline, cases: Iterable[Case]
) -> Iterator[tuple[list[Case], Recording | InputError]]:
    """The cases on each excerpt, with its recording or with why that cannot be read.

    Tracking has no use for a second thread, so two excerpts are tracked at a time.
    """
    excerpts: dict[tuple[Path, Excerpt], list[Case]] = defaultdict(list)
    numbers: dict[tuple[Path, str | None], set[int]] = defaultdict(set)
    for case in cases:
        excerpts[case.path, case.excerpt].append(case)
        if case.line.key_frame is not None:
            numbers[case.path, case.excerpt.image_topic].add(case.line.key_frame)
    # Key frames are counted from the start, so all of one camera's are read in one pass.
    keys = lru_cache(_LANES)(lambda path, topic: read_key_frames(path, topic, numbers[path, topic]))

    def track(together: list[Case], tracker: Tracker) -> Recording | InputError:
        path, excerpt = together[0].path, together[0].excerpt
        try:
            take = watch(path, excerpt, tracker, pipeline.preset)
            return Recording(pipeline, take, keys(path, excerpt.image_topic))
        except InputError as error:
            return error

    groups = sorted(excerpts.values(), key=lambda together: together[0].path)
    trackers = [Tracker(pipeline.preset.pointing, threads=1) for _ in groups[:_LANES]]
    for first in range(0, len(groups), _LANES):
        batch, began = groups[first : first + _LANES], perf_counter()
        with ThreadPoolExecutor(_LANES) as lanes:
            results = list(lanes.map(track, batch, trackers))
        share_s = (perf_counter() - began) / len(batch)
        for together, result in zip(batch, results, strict=True):
            if isinstance(result, Recording):
                result.tracking_s = share_s
            yield together, result
