"""The hold: a gesture that stays steady for long enough to be meant."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from mmec.geometry import Array, angle_between
from mmec.pointing.gesture import Gesture, averaged
from mmec.pointing.settings import PointingSettings

FIRST_S = 1.0
"""The start of a hold that the online strategies use: the paper's 30 frames, at 30 frames/s."""
_RECORDED_S = 20.0  # A longer hold goes on, but its later frames are not kept.
_GAP_S = 0.25  # The tracker may lose a hand for this long.
_SMOOTHING_S = 0.5
_MAX_TURN_RAD = math.radians(30)
_NEW_AIM_RAD, _NEW_AIM_S = math.radians(5), 0.4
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
        self._anchor: Gesture | None = None  # Where the hand stopped, as the newest frame has it.
        self._aim: Array | None = None
        self._recent: dict[float, Gesture] = {}
        self._previous_s = -math.inf

    @property
    def watching(self) -> Gesture | None:
        """The gesture whose steadiness is being judged."""
        return self._anchor if self._hold else None

    def camera_moved(self, shift: Array) -> None:
        """What stood still at the fingertip has shifted by so many pixels."""
        if self._anchor:
            self._anchor = replace(self._anchor, tip=self._anchor.tip + shift)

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
        established = hold and hold.onset_s is not None
        if hold and same and same.score >= gestures[0].score - _LOYALTY:
            hold.add(stamp_s, same)
            if established and self._aims_anew(stamp_s, same):
                hold = self._begin(self._recent)
        elif gestures and not established:
            hold = self._begin({stamp_s: gestures[0]})
        self._hold = hold
        if not hold or hold.duration_s < self._settings.hold_s:
            return None
        if hold.onset_s is None:
            hold.onset_s, self._anchor = hold.end_s, hold.gestures.get(hold.end_s, self._anchor)
            self._aim = hold.gesture_at(max(hold.gestures)).ray
        return hold

    def _begin(self, gestures: dict[float, Gesture]) -> Hold:
        hold = Hold(next(self._ids), min(gestures), min(gestures))
        for stamp_s, gesture in gestures.items():
            hold.add(stamp_s, gesture)
        self._anchor, self._recent = gesture, {}
        return hold

    def _aims_anew(self, stamp_s: float, gesture: Gesture) -> bool:
        """Whether the ray has come to rest a little to one side, as when aimed at a neighbour."""
        assert self._aim is not None
        if angle_between(gesture.ray, self._aim) < _NEW_AIM_RAD:
            self._recent = {}
            return False
        steady = all(
            angle_between(gesture.ray, g.ray) < _NEW_AIM_RAD / 2 for g in self._recent.values()
        )
        self._recent = (self._recent if steady else {}) | {stamp_s: gesture}
        return stamp_s - min(self._recent) >= max(_NEW_AIM_S, self._settings.hold_s)

    def _continues(self, gesture: Gesture) -> bool:
        if not (self._hold and self._anchor):
            return False
        # Until the hold is established, the hand must stay nearer to where it first stopped.
        limit = self._settings.steady_hands * (0.6 if self._hold.onset_s is None else 1)
        turn = angle_between(gesture.ray, self._anchor.ray)
        return gesture.hands_apart(self._anchor) <= limit and turn <= _MAX_TURN_RAD
