"""The recent gestures, and which of them have been used."""

from collections.abc import Collection
from dataclasses import replace

from mmec.dialog.pairing import HoldSpan, accompanies, overdue, pair
from mmec.dialog.robot import Sample
from mmec.dialog.settings import DialogSettings

_TAP_S = 1.0  # A tap on a display counts as a clear hold this long.


class HoldLog:
    def __init__(self, settings: DialogSettings) -> None:
        self._settings = settings
        self._spans: dict[int, HoldSpan] = {}
        self._taps: dict[int, Sample] = {}
        self._spent: set[int] = set()
        self._tapped = 0

    def see(self, hold_id: int, duration_s: float, score: float, now_s: float) -> None:
        span = self._spans.get(hold_id) or HoldSpan(hold_id, now_s - duration_s, now_s, score)
        self._spans[hold_id] = replace(span, end_s=now_s, score=score)
        oldest_s = now_s - self._settings.before_s - self._settings.timeout_s
        self._spans = {key: each for key, each in self._spans.items() if each.end_s >= oldest_s}
        self._taps = {key: each for key, each in self._taps.items() if key in self._spans}
        self._spent.intersection_update(self._spans)

    def tap(self, sample: Sample, now_s: float) -> None:
        """The one region of `sample` was chosen on a display. Taps have negative ids."""
        self.spend()
        self._tapped -= 1
        self.see(self._tapped, _TAP_S, 1.0, now_s)
        self._taps[self._tapped] = sample

    def tapped(self, hold_id: int) -> Sample | None:
        return self._taps.get(hold_id)

    def choose(self, spoken_s: float, now_s: float, tried: Collection[int] = ()) -> int | None:
        """The hold that goes with an utterance.

        One that has been used serves again only if it still goes on, and no other has come.
        """
        untried = [span for span in self._spans.values() if span.id not in tried]
        fresh = [span for span in untried if span.id not in self._spent]
        span = pair(fresh, spoken_s, now_s, self._settings)
        if overdue(spoken_s, now_s, self._settings) and not (span and span.convincing):
            again = [each for each in untried if each.id > 0 and each.lasts_until(spoken_s)]
            span = pair([*fresh, *again], spoken_s, now_s, self._settings)
        return span.id if span else None

    def unused(self, since_s: float) -> int | None:
        """The newest clear hold that has not been used, and that lasted until then."""
        spans = [span for span in self._spans.values() if span.id not in self._spent]
        return next((s.id for s in spans[::-1] if s.convincing and s.lasts_until(since_s)), None)

    def clear(self, spoken_s: float) -> list[HoldSpan]:
        """The clear holds that have not been used and may go with the words, in their order."""
        since_s = spoken_s - self._settings.before_s
        spans = [span for span in self._spans.values() if span.id not in self._spent]
        return [span for span in spans if span.intended and span.lasts_until(since_s)]

    def any_with(self, spoken_s: float) -> bool:
        """Whether a gesture that has not been used may go with words that need none."""
        return any(
            accompanies(s, spoken_s) for s in self._spans.values() if s.id not in self._spent
        )

    def spend(self, last: int | None = None) -> None:
        """Mark every hold so far as used, or those up to the one with the id `last`."""
        for hold_id in self._spans:
            self._spent.add(hold_id)
            if hold_id == last:
                break

    def dismiss(self, hold_id: int) -> None:
        """Mark only this one as used."""
        self._spent.add(hold_id)
