"""Video files and camera devices."""

import time
from collections.abc import Iterator
from pathlib import Path

import cv2

from mmec.errors import InputError
from mmec.media.encodings import check_size
from mmec.media.stream import Excerpt, Frame, Pace

_SEEK_MARGIN_S = 2.0  # Seeking lands only near the time asked for.
_BUFFERS = 2  # With one, the driver drops every other frame.
_OTHER_CLOCK_S = 60.0


def read_video(path: Path, excerpt: Excerpt) -> Iterator[Frame]:
    """The frames as they are displayed, each stamped with its own presentation time."""
    capture = cv2.VideoCapture(str(path.resolve()), cv2.CAP_FFMPEG)
    try:
        if not capture.isOpened():
            raise InputError("It is no photo, video or bag that mmec can read.")
        capture.set(cv2.CAP_PROP_ORIENTATION_AUTO, 1)  # Some releases have it off.
        width, height = (
            capture.get(cv2.CAP_PROP_FRAME_WIDTH),
            capture.get(cv2.CAP_PROP_FRAME_HEIGHT),
        )
        check_size(int(width), int(height))
        if excerpt.start_s > _SEEK_MARGIN_S:
            capture.set(cv2.CAP_PROP_POS_MSEC, (excerpt.start_s - _SEEK_MARGIN_S) * 1000)
        pace = Pace(excerpt.rate_hz)
        while capture.grab():
            stamp_s = capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
            if stamp_s > excerpt.end_s:
                return
            if stamp_s >= excerpt.start_s and pace.admits(stamp_s):
                frame = Frame(capture.retrieve()[1], stamp_s, up_is_known=excerpt.turns is not None)
                yield frame.turned(excerpt.turns or 0)
    finally:
        capture.release()


def read_device(path: str, width: int, height: int, rate_hz: float) -> Iterator[Frame]:
    """Frames of a Video4Linux camera, stamped with their time of capture, until it fails."""
    capture = cv2.VideoCapture(path, cv2.CAP_V4L2)
    try:
        capture.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))
        capture.set(cv2.CAP_PROP_FRAME_WIDTH, width)
        capture.set(cv2.CAP_PROP_FRAME_HEIGHT, height)
        capture.set(cv2.CAP_PROP_FPS, rate_hz)
        capture.set(cv2.CAP_PROP_BUFFERSIZE, _BUFFERS)
        while capture.grab():
            stamp_s = time.time() - _age_s(capture)
            decoded, image = capture.retrieve()
            if decoded:
                yield Frame(image, stamp_s)
    finally:
        capture.release()
    found = ", ".join(sorted(map(str, Path("/dev").glob("video*")))) or "none"
    raise InputError(
        f"The camera {path} gives no picture. Is it plugged in and free, and are you in the "
        f"group 'video'? Cameras found: {found}."
    )


def _age_s(capture: cv2.VideoCapture) -> float:
    """How long the grabbed frame lay in the driver's queue, by the driver's monotonic stamp.

    A stamp that is of another clock tells nothing, so the frame counts as old as a full queue.
    """
    age_s = time.monotonic() - capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
    if -0.05 < age_s < _OTHER_CLOCK_S:
        return max(age_s, 0.0)
    return _BUFFERS / max(capture.get(cv2.CAP_PROP_FPS), 5.0)
