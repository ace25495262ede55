"""The recent frames, for whoever needs the one of a stamp or a hold, within a bound on memory."""

import threading

from mmec.media.stream import Frame
from mmec.media.view import View
from mmec.pointing.gesture import Gesture
from mmec.pointing.hold import Hold
from mmec.pointing.tracker import HAND_PERIOD_S

KEPT_S = 60.0
_MAX_PIXELS, _LEAST_FRAMES = 12_000_000, 6
_HOLDS, _HOLD_FRAMES, _APART_S = 4, 3, 0.4
DEPTH_S = 0.4
"""A frame with depth counts as the newest, if no later one has depth and it is at most this old."""


class FrameLog:
    """Of frames that look the same, only the first and the newest are kept. Any thread may read."""

    def __init__(self) -> None:
        self._frames: list[Frame] = []
        self._changed: View | None = None
        self._holds: dict[int, list[tuple[Frame, Gesture]]] = {}
        self._served: list[Frame] = []
        self._lock = threading.Lock()
        self.hold_id = 0

    def add(self, view: View, hold: Hold | None) -> bool:
        """True if the frame shows something else than the last one that did."""
        frame = view.frame
        self.hold_id = hold.id if hold else 0
        if hold and frame.stamp_s in hold.gestures:
            self._add_to_hold(frame, hold)
        if self._frames and 0 <= frame.stamp_s - self._frames[-1].stamp_s < HAND_PERIOD_S:
            return False  # The tracker has not looked at it either.
        last = self._changed
        changed = not last or last.frame.size != frame.size or view.differs(last.thumbnail)
        with self._lock:
            frames = [each for each in self._frames if each.stamp_s < frame.stamp_s]
            if not changed and frames and self._changed and frames[-1] is not self._changed.frame:
                frames.pop()
            self._changed = view if changed else self._changed
            self._frames = _thinned([*frames, frame])
        return changed

    def newest(self) -> Frame | None:
        with self._lock:
            recent = [
                f for f in self._frames[::-1] if self._frames[-1].stamp_s - f.stamp_s < DEPTH_S
            ]
            frame = next((each for each in recent if each.depth is not None), [*recent, None][0])
            if frame and frame not in self._served:  # Another node may ask for it by its stamp.
                self._served = [*self._served[-1:], frame]
            return frame

    def at(self, stamp_s: float) -> Frame | None:
        """The nearest in time; None for a stamp that is too old, or on another clock."""
        with self._lock:
            held = [frame for hold in self._holds.values() for frame, _ in hold]
            frames = [*self._frames, *self._served, *held]
            if not self._frames or abs(self._frames[-1].stamp_s - stamp_s) > KEPT_S:
                return next((each for each in frames if each.stamp_s == stamp_s), None)
            return min(frames, key=lambda each: abs(each.stamp_s - stamp_s))

    def of_hold(self, hold_id: int) -> list[tuple[Frame, Gesture]]:
        """A few frames, the hold's first among them."""
        return self._holds.get(hold_id, [])

    def _add_to_hold(self, frame: Frame, hold: Hold) -> None:
        kept = self._holds.get(hold.id, [])
        if not kept or (
            len(kept) < _HOLD_FRAMES and frame.stamp_s - kept[-1][0].stamp_s > _APART_S
        ):
            holds = self._holds | {hold.id: [*kept, (frame, hold.gesture_at(frame.stamp_s))]}
            self._holds = dict(list(holds.items())[-_HOLDS:])


def _thinned(frames: list[Frame]) -> list[Frame]:
    """The older the frames, the further apart."""
    newest = frames[-1]
    while len(frames) > 2 and newest.stamp_s - frames[1].stamp_s > KEPT_S:
        del frames[0]
    while len(frames) > max(_MAX_PIXELS // (newest.size[0] * newest.size[1]), _LEAST_FRAMES):
        gaps = [
            (after.stamp_s - before.stamp_s) / (newest.stamp_s - before.stamp_s + 1)
            for before, after in zip(frames, frames[2:], strict=False)
        ]
        del frames[1 + gaps.index(min(gaps))]
    return frames
