"""When each recent frame was taken, on the host's clock, where it looked and what it showed."""

from collections import deque
from typing import NamedTuple

import cv2
import numpy as np

from mmec.geometry import Array, Image
from mmec.laser.kinematics import View
from mmec.laser.place import Thumbnail
from mmec.media.mount import Mount
from mmec.media.stream import Frame

_HISTORY = 18_000  # Ten minutes at 30 frames a second.
_HISTORY_BYTES = 16 << 20  # About a minute in which every frame differs from the last.
_NEW_LEVELS, _NEW_PIXELS = 12, 16
_LIVELY_FRAMES = 15


class Shot(NamedTuple):
    """`taken_s` errs on the early side. `view` is None if the camera was turning."""

    stamp_s: float
    taken_s: float
    view: View | None
    mount: Mount
    jpeg: Array
    """Its thumbnail. Frames that look the same share one."""

    @property
    def thumbnail(self) -> Thumbnail:
        assert self.view
        grey = cv2.imdecode(self.jpeg, cv2.IMREAD_GRAYSCALE)
        assert grey is not None
        camera = self.view.camera.resized(*grey.shape[::-1])
        return Thumbnail(grey, View(camera, self.view.rotation))


class FrameLog:
    """Stamps only name frames here, so the camera's clock may be off, slow or start again."""

    def __init__(self) -> None:
        self._shots: deque[Shot] = deque()
        self._grey: Array = np.zeros(0)
        self._bytes = 0

    @property
    def newest(self) -> Shot | None:
        return self._shots[-1] if self._shots else None

    def add(self, frame: Frame, taken_s: float, view: View, known: bool) -> bool:
        """Record a frame, whose `view` may be not `known`. False if it repeats the last stamp."""
        shots, stamp_s = self._shots, frame.stamp_s
        if shots and stamp_s == shots[-1].stamp_s:
            return False
        if shots and (stamp_s < shots[-1].stamp_s or frame.turns != shots[-1].mount.turns):
            shots.clear()
            self._bytes = 0
        grey = Thumbnail.of(frame.image, view).grey
        if shots and not _differ(grey, self._grey):
            jpeg = shots[-1].jpeg
        else:
            jpeg, self._grey = cv2.imencode(".jpg", grey, [cv2.IMWRITE_JPEG_QUALITY, 85])[1], grey
            self._bytes += jpeg.size
        shots.append(Shot(stamp_s, taken_s, view if known else None, frame.mount, jpeg))
        while len(shots) > _HISTORY or self._bytes > _HISTORY_BYTES:
            oldest = shots.popleft().jpeg
            self._bytes -= 0 if oldest is shots[0].jpeg else oldest.size
        return True

    def no_later_than(self, stamp_s: float, within_s: float) -> Shot | None:
        """The frame with this stamp or, if that one was dropped, the last before it."""
        shot = next((shot for shot in reversed(self._shots) if shot.stamp_s <= stamp_s), None)
        return shot if shot and stamp_s - shot.stamp_s <= within_s else None

    def nearest(self, stamp_s: float, within_s: float) -> Shot | None:
        shot = min(self._shots, key=lambda shot: abs(shot.stamp_s - stamp_s), default=None)
        return shot if shot and abs(shot.stamp_s - stamp_s) <= within_s else None


def _differ(first: Array, second: Array) -> bool:
    if first.shape != second.shape:
        return True
    return np.count_nonzero(cv2.absdiff(first, second) > _NEW_LEVELS) >= _NEW_PIXELS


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
