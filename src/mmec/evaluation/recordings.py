"""The vision work on each excerpt of a recording, which all cases on it share."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path
from time import perf_counter

from mmec.errors import InputError
from mmec.evaluation.cases import Case
from mmec.evaluation.key_frames import Snapshot, read_key_frames
from mmec.pipeline.pipeline import Look, Pipeline
from mmec.pipeline.take import Take
from mmec.pointing.hold import Hold


@dataclass
class Recording:
    """One excerpt, tracked once. Only the frames of the hold last asked for are kept.

    `seconds` is what each of those took.
    """

    pipeline: Pipeline
    take: Take
    keys: dict[int, Snapshot]
    tracking_s: float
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
    """The cases on each excerpt, with its recording or with why that cannot be read."""
    cameras: dict[tuple[Path, str | None], list[Case]] = defaultdict(list)
    for case in cases:
        cameras[case.path, case.line.image_topic].append(case)
    for (path, topic), together in cameras.items():
        # Key frames are counted from the start, so all of one camera's are read in one pass.
        numbers = {case.line.key_frame for case in together if case.line.key_frame is not None}
        keys = cache(partial(read_key_frames, path, topic, numbers))
        for excerpt in dict.fromkeys(case.excerpt for case in together):
            sharing = [case for case in together if case.excerpt == excerpt]
            try:
                snapshots, began = keys(), perf_counter()
                take = pipeline.watch(path, excerpt)
                yield sharing, Recording(pipeline, take, snapshots, perf_counter() - began)
            except InputError as error:
                yield sharing, error
