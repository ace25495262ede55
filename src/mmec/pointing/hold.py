"""The hold: a gesture that stays steady for long enough to be meant."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field

from mmec.geometry import angle_between
from mmec.pointing.gesture import Gesture, averaged
from mmec.pointing.settings import PointingSettings

FIRST_S = 1.0
"""The start of a hold that the online strategies use: the paper's 30 frames, at 30 frames/s."""
_RECORDED_S = 20.0  # A longer hold goes on, but its later frames are not kept.
_GAP_S = 0.25  # The tracker may lose a hand for this long.
_SMOOTHING_S = 0.5
_MAX_TURN_RAD = math.radians(30)
_LOYALTY = 0.2  # Another arm must score this much more to take over.


@dataclass(eq=False)
class Hold:
    """`gestures` maps each frame's stamp to its gesture, in order of time.

    `onset_s` is the stamp of the frame in which it had lasted long enough to count.
    """

    id: int
    start_s: float
    end_s: float
    gestures: dict[float, Gesture] = field(default_factory=dict)
    total_score: float = 0.0
    onset_s: float | None = None

    @property
    def duration_s(self) -> float:
        return self.end_s - self.start_s

    @property
    def score(self) -> float:
        return self.total_score / len(self.gestures)

    def add(self, stamp_s: float, gesture: Gesture) -> None:
        self.end_s = stamp_s
        if self.duration_s <= _RECORDED_S and stamp_s not in self.gestures:
            self.gestures[stamp_s] = gesture
            self.total_score += gesture.score

    def gesture_at(self, stamp_s: float) -> Gesture:
        """The gesture in one frame, steadied by the frames just before it."""
        return averaged([g for t, g in self.gestures.items() if 0 <= stamp_s - t <= _SMOOTHING_S])


class HoldDetector:
    """Turns each frame's gestures into holds, which take their ids from `ids`."""

    def __init__(self, settings: PointingSettings, ids: Iterator[int]) -> None:
        self._settings = settings
        self._ids = ids
        self._hold: Hold | None = None
        self._anchor: Gesture | None = None
        self._previous_s = -math.inf

    def update(self, stamp_s: float, gestures: list[Gesture]) -> Hold | None:
        """The hold that is under way, once it has lasted long enough."""
        gestures = [gesture for gesture in gestures if gesture.score >= self._settings.min_score]
        hold = self._hold
        same = next((gesture for gesture in gestures if self._continues(gesture)), None)
        # Frames that were dropped or skipped are no evidence that the hand moved.
        missed = hold and self._previous_s > hold.end_s and stamp_s - hold.end_s > _GAP_S
        if hold and (stamp_s < hold.end_s or missed):
            hold = None
        self._previous_s = stamp_s
        established = hold and hold.duration_s >= self._settings.hold_s
        if hold and same and same.score >= gestures[0].score - _LOYALTY:
            hold.add(stamp_s, same)
            self._anchor = self._anchor if established else same
        elif gestures and not established:
            hold, self._anchor = Hold(next(self._ids), stamp_s, stamp_s), gestures[0]
            hold.add(stamp_s, gestures[0])
        self._hold = hold
        if not hold or hold.duration_s < self._settings.hold_s:
            return None
        if hold.onset_s is None:
            hold.onset_s = hold.end_s
        return hold

    def _continues(self, gesture: Gesture) -> bool:
        if not (self._hold and self._anchor):
            return False
        # Until the hold is established, the hand must also stay near where it first stopped.
        young = self._hold.duration_s < self._settings.hold_s
        anchor = self._hold.gestures[self._hold.start_s] if young else self._anchor
        limit = self._settings.steady_hands * (0.6 if young else 1)
        turn = angle_between(gesture.ray, anchor.ray)
        return gesture.hands_apart(anchor) <= limit and turn <= _MAX_TURN_RAD
