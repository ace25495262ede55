"""From a camera's frames to gestures and holds, whether or not the camera rests."""

from collections.abc import Iterator

import numpy as np

from mmec.geometry import Array
from mmec.media.motion import Motion
from mmec.media.view import View
from mmec.pointing.gesture import Gesture
from mmec.pointing.hold import Hold, HoldDetector
from mmec.pointing.settings import PointingSettings
from mmec.pointing.tracker import Tracker

_SLIPPED_HANDS = 0.1  # Until a fingertip has moved this far, it does not matter why.


class Watcher:
    def __init__(self, tracker: Tracker, settings: PointingSettings, ids: Iterator[int]) -> None:
        self._tracker, self._holds = tracker, HoldDetector(settings, ids)
        self._gestures: list[Gesture] = []
        self._anchor: Gesture | None = None
        self._view: View | None = None  # The one that the anchor lies in.
        tracker.reset()

    def update(self, view: View) -> tuple[list[Gesture], Hold | None]:
        """The frame's gestures, the likeliest first, and the hold that is under way."""
        gestures = self._tracker.update(view.frame, view)
        watched = self._holds.watching
        slipped = watched and all(each.hands_apart(watched) > _SLIPPED_HANDS for each in gestures)
        if gestures is not self._gestures and watched and slipped and self._view:
            tip = Motion(self._view, view, _round(watched)).carry(watched.tip[None])
            if tip is not None and np.isfinite(tip).all():
                self._holds.camera_moved(tip[0] - watched.tip)
            self._view = view
        hold = self._holds.update(view.frame.stamp_s, gestures)
        now = self._holds.watching
        if now is not self._anchor and any(now is each for each in gestures):
            self._view = view
        self._gestures, self._anchor = gestures, now
        return gestures, hold


def _round(gesture: Gesture) -> Array:
    """Points that enclose the person, who says nothing about the camera."""
    corners = gesture.hand_px * np.array([[-1, -1], [-1, 1], [1, -1], [1, 1]])
    return np.reshape(np.vstack([gesture.person, gesture.tip])[:, None] + corners, (-1, 2))
