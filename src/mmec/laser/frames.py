"""When each recent frame was taken, on the host's clock, and where the camera was looking."""

from collections import deque
from typing import NamedTuple

import numpy as np

from mmec.geometry import Image
from mmec.laser.kinematics import View

_HISTORY = 18_000  # Ten minutes at 30 frames a second.
_LIVELY_FRAMES = 15


class Shot(NamedTuple):
    """`taken_s` errs on the early side. `view` is None if the camera was turning."""

    stamp_s: float
    taken_s: float
    view: View | None


class FrameLog:
    """Stamps only name frames here, so the camera's clock may be off, slow or start again."""

    def __init__(self) -> None:
        self._shots: deque[Shot] = deque(maxlen=_HISTORY)

    @property
    def newest(self) -> Shot | None:
        return self._shots[-1] if self._shots else None

    def add(self, shot: Shot) -> bool:
        """Record a frame. False if it repeats the last stamp, and so is nothing new."""
        if self._shots and shot.stamp_s == self._shots[-1].stamp_s:
            return False
        if self._shots and shot.stamp_s < self._shots[-1].stamp_s:
            self._shots.clear()
        self._shots.append(shot)
        return True

    def no_later_than(self, stamp_s: float, within_s: float) -> Shot | None:
        """The frame with this stamp or, if that one was dropped, the last before it."""
        shot = next((shot for shot in reversed(self._shots) if shot.stamp_s <= stamp_s), None)
        return shot if shot and stamp_s - shot.stamp_s <= within_s else None

    def nearest(self, stamp_s: float, within_s: float) -> Shot | None:
        shot = min(self._shots, key=lambda shot: abs(shot.stamp_s - stamp_s), default=None)
        return shot if shot and abs(shot.stamp_s - stamp_s) <= within_s else None


class FreezeCheck:
    """Spots a driver that puts new stamps on an old picture.

    A sensor's noise makes every picture differ. A source that never had any, such as a renderer,
    is judged by its stamps alone.
    """

    def __init__(self) -> None:
        self._last: Image | None = None
        self._changes = 0

    def is_frozen(self, image: Image, at_rest: bool) -> bool:
        same = self._last is not None and np.array_equal(image[::4], self._last[::4])
        self._last = image
        if self._changes < _LIVELY_FRAMES:
            self._changes = self._changes + 1 if at_rest and not same else 0
            return False
        return same
