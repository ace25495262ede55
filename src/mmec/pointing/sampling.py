"""Which frames of a hold get regions: the paper's four strategies, and a quicker one."""

from enum import StrEnum
from statistics import median_low

from mmec.media.stream import Frame
from mmec.pointing.hold import FIRST_S, Hold


class Strategy(StrEnum):
    """The middle frame or all frames, of the whole hold or of its first second; or the first
    frame that is known to be in a hold."""

    MIDDLE = "middle"
    FIRST_MIDDLE = "first_middle"
    AVERAGED = "averaged"
    FIRST_AVERAGED = "first_averaged"
    ONSET = "onset"


_LIVE = {
    Strategy.ONSET: [0.0],
    Strategy.FIRST_MIDDLE: [0.5],
    Strategy.FIRST_AVERAGED: [0.2, 0.5, 0.9],
}


def sample_stamps(hold: Hold, strategy: Strategy, stride: int) -> list[float]:
    """The frames to use of a hold that is over. Averaging takes every `stride`-th one."""
    stamps = list(hold.gestures)
    first = [stamp for stamp in stamps if stamp - hold.start_s < FIRST_S]
    offset = (len(first) - 1) // 2 % stride  # So that the strategies share their frames.
    return {
        Strategy.MIDDLE: [median_low(stamps)],
        Strategy.FIRST_MIDDLE: [median_low(first)],
        Strategy.AVERAGED: stamps[offset::stride],
        Strategy.FIRST_AVERAGED: first[offset::stride],
        Strategy.ONSET: [hold.onset_s or hold.start_s],
    }[strategy]


class LiveSampler:
    """Picks frames while the hold lasts, so that regions are ready when the sentence ends.

    It takes the frames that a full first second would give, or the middle one of a hold that
    ends before any of them.
    """

    def __init__(self, strategy: Strategy) -> None:
        self._schedule = [part * FIRST_S for part in _LIVE[strategy]]
        self._hold: Hold | None = None
        self._due: list[float] = []
        self._unsampled: list[Frame] = []

    def update(self, frame: Frame, hold: Hold | None) -> tuple[Hold, Frame] | None:
        """The hold and frame to sample now, if any."""
        sample = None
        if hold is not self._hold:
            if self._hold and self._unsampled:
                middle_s = self._hold.start_s + self._hold.duration_s / 2
                sample = self._hold, min(self._unsampled, key=lambda f: abs(f.stamp_s - middle_s))
            self._hold, self._due, self._unsampled = hold, list(self._schedule), []
        if hold and self._due and frame.stamp_s in hold.gestures:
            if not sample and hold.duration_s >= self._due[0]:
                self._due, self._unsampled = [t for t in self._due if t > hold.duration_s], []
                return hold, frame
            if self._due == self._schedule and all(
                f.stamp_s < frame.stamp_s for f in self._unsampled
            ):
                self._unsampled.append(frame)
        return sample
