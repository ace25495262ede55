"""The recent holds, and their regions."""

from dataclasses import replace

from mmec.dialog.pairing import HoldSpan, pair
from mmec.dialog.robot import Sample
from mmec.dialog.settings import DialogSettings

_ONGOING_S = 0.3  # A hold that was seen this shortly before an utterance had not ended.
_SAMPLED_HOLDS = 8
_SAMPLES = 3


class HoldLog:
    def __init__(self, settings: DialogSettings) -> None:
        self._settings = settings
        self._spans: dict[int, HoldSpan] = {}
        self._samples: dict[int, list[Sample]] = {}
        self._spent: set[int] = set()

    def see(self, hold_id: int, duration_s: float, score: float, now_s: float) -> None:
        span = self._spans.get(hold_id) or HoldSpan(hold_id, now_s - duration_s, now_s, score)
        self._spans[hold_id] = replace(span, end_s=now_s, score=score)
        oldest_s = now_s - self._settings.before_s - self._settings.timeout_s
        self._spans = {key: each for key, each in self._spans.items() if each.end_s >= oldest_s}
        self._spent.intersection_update(self._spans)

    def add_sample(self, hold_id: int, sample: Sample) -> None:
        self._samples[hold_id] = [*self._samples.pop(hold_id, []), sample][-_SAMPLES:]
        if len(self._samples) > _SAMPLED_HOLDS:
            del self._samples[next(iter(self._samples))]

    def samples(self, hold_id: int) -> list[Sample]:
        return self._samples.get(hold_id, [])

    def choose(self, spoken_s: float, now_s: float, tried: set[int]) -> int | None:
        """The hold that goes with a correction. One that has ended serves only one."""
        fresh = [
            span
            for span in self._spans.values()
            if span.id not in tried
            and (span.id not in self._spent or span.end_s >= spoken_s - _ONGOING_S)
        ]
        span = pair(fresh, spoken_s, now_s, self._settings)
        return span.id if span else None

    def spend(self) -> None:
        """Rule out every hold so far for later corrections, unless it is still going on then."""
        self._spent.update(self._spans)
