"""Which gesture an utterance goes with. People point before, during and after they speak."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from mmec.dialog.settings import DialogSettings

_FADE_S = 3.0
_MEANT_S = 0.5  # A shorter hold may be a pause on the way to the object.
_CONVINCING = 0.45
_PLAUSIBLE, _SUSTAINED_S, _RAISED_S = 0.35, 1.0, 4.0
_ONGOING_S = 0.3  # A hold that was seen this shortly before a moment had not ended.
_RAISING_S = 1.2  # From the words until an arm that rises with them is seen to hold still.


@dataclass(frozen=True)
class HoldSpan:
    """When a hold was seen, on the same clock as the utterances, and its gesture's score."""

    id: int
    start_s: float
    end_s: float
    score: float

    def lasts_until(self, time_s: float) -> bool:
        return self.end_s >= time_s - _ONGOING_S

    @property
    def clarity(self) -> float:
        return self.score * min((self.end_s - self.start_s) / _MEANT_S, 1) ** 2

    @property
    def convincing(self) -> bool:
        return self.clarity >= _CONVINCING

    @property
    def intended(self) -> bool:
        """Clear or, if less so, held for as long as people hold a gesture."""
        sustained = _SUSTAINED_S <= self.end_s - self.start_s <= _RAISED_S
        return self.convincing or (sustained and self.score >= _PLAUSIBLE)

    def merit(self, spoken_s: float) -> float:
        return self.clarity * math.exp(-max(spoken_s - self.end_s, 0) / _FADE_S)


def accompanies(hold: HoldSpan, spoken_s: float) -> bool:
    """Whether the hold is clear and recent, or a hand was raised for the words."""
    raised = hold.lasts_until(spoken_s) and spoken_s - hold.start_s <= _RAISED_S
    return (hold.convincing and hold.merit(spoken_s) >= _PLAUSIBLE) or (
        raised and hold.score >= _PLAUSIBLE
    )


def overdue(spoken_s: float, now_s: float, settings: DialogSettings) -> bool:
    """True by the time that a wait of `after_s` ends, however that was rounded."""
    return now_s - spoken_s > settings.after_s - 1e-3


def pair(
    holds: Iterable[HoldSpan], spoken_s: float, now_s: float, settings: DialogSettings
) -> HoldSpan | None:
    """The hold that goes with the utterance, or None while a better one may still come.

    The newest clear hold that lasts into the words is taken at once. So is a less clear one that
    began with them and has lasted, as a resting hand's does not. A clear one that ended before the
    words beats those, but waits a moment for the arm to rise again. Any other is taken after
    `after_s`.
    """

    def merit(hold: HoldSpan) -> float:
        return hold.merit(spoken_s)

    def deliberate(hold: HoldSpan) -> bool:
        sustained = hold.end_s - hold.start_s >= _SUSTAINED_S
        return sustained and spoken_s - hold.start_s <= _RAISED_S and merit(hold) >= _PLAUSIBLE

    recent = [hold for hold in holds if spoken_s - hold.end_s <= settings.before_s]
    if not recent:
        return None
    clear = [hold for hold in recent if hold.convincing and hold.lasts_until(spoken_s)]
    likeliest = max(recent, key=lambda hold: (hold.convincing, merit(hold)))
    best = max(clear, key=lambda hold: hold.start_s, default=likeliest)
    if overdue(spoken_s, now_s, settings):
        return best
    newer = [hold for hold in recent if hold.start_s > best.start_s and hold.lasts_until(now_s)]
    settling = any(hold.score >= _CONVINCING for hold in newer)
    early = not best.lasts_until(spoken_s) and now_s - spoken_s < _RAISING_S
    sure = bool(clear) or merit(best) >= _CONVINCING or deliberate(best)
    return best if sure and not (settling or early) else None
