"""Which gesture an utterance goes with. People point before, during and after they speak."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from mmec.dialog.settings import DialogSettings

_FADE_S = 3.0
_MEANT_S = 0.5  # A shorter hold may be a pause on the way to the object.
_CONVINCING = 0.45
_PLAUSIBLE, _SUSTAINED_S, _RAISED_S = 0.35, 1.0, 4.0


@dataclass(frozen=True)
class HoldSpan:
    """When a hold was seen, on the same clock as the utterances, and its gesture's score."""

    id: int
    start_s: float
    end_s: float
    score: float


def pair(
    holds: Iterable[HoldSpan], spoken_s: float, now_s: float, settings: DialogSettings
) -> HoldSpan | None:
    """The hold that goes with the utterance, or None while a better one may still come.

    A clear, recent hold is taken at once. So is a less clear one that began with the utterance
    and has lasted, as a resting hand's does not. Any other is taken after `after_s`.
    """

    def merit(hold: HoldSpan) -> float:
        faded = math.exp(-max(spoken_s - hold.end_s, 0) / _FADE_S)
        return hold.score * faded * min((hold.end_s - hold.start_s) / _MEANT_S, 1) ** 2

    def deliberate(hold: HoldSpan) -> bool:
        sustained = hold.end_s - hold.start_s >= _SUSTAINED_S
        return sustained and spoken_s - hold.start_s <= _RAISED_S and merit(hold) >= _PLAUSIBLE

    recent = [hold for hold in holds if spoken_s - hold.end_s <= settings.before_s]
    best = max(recent, key=merit, default=None)
    overdue = now_s - spoken_s >= settings.after_s
    if best and (merit(best) >= _CONVINCING or deliberate(best) or overdue):
        return best
    return None
