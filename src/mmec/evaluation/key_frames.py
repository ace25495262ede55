"""A target's box holds in its key frame. If the camera moves, the box must follow the scene."""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import cv2
import numpy as np

from mmec.geometry import Array, Box, Image
from mmec.media.encodings import decode_picture, encode_jpeg
from mmec.media.sources import frames
from mmec.media.stream import Excerpt

SIDE_PX = 480
_MIN_POINTS = 12
_STILL_PX = 1.5


@dataclass(frozen=True)
class Snapshot:
    """A frame, kept small. `scale` takes the frame's pixels to the snapshot's."""

    jpeg: bytes
    scale: float

    @classmethod
    def of(cls, image: Image, side_px: int = SIDE_PX) -> "Snapshot":
        scale = min(side_px / max(image.shape), 1.0)
        size = [max(round(side * scale), 1) for side in image.shape[1::-1]]
        return cls(encode_jpeg(cv2.resize(image, size, interpolation=cv2.INTER_AREA)), scale)

    @property
    def image(self) -> Image:
        return decode_picture(self.jpeg)

    def carry(self, box: Box, image: Image) -> Box:
        """Where `box`, in this frame's full-size pixels, lies in another frame."""
        motion = _motion(self.image, Snapshot.of(image).image)
        if motion is None:
            return box
        center = np.array(box.center) * self.scale
        moved = motion @ np.append(center, 1)
        if np.linalg.norm(moved - center) < _STILL_PX:
            return box
        half = np.array([box.width, box.height]) / 2 * np.hypot(*motion[0, :2])
        return Box.around(moved / self.scale + np.array([-half, half]))


def read_key_frames(
    path: Path, image_topic: str | None, numbers: Collection[int]
) -> dict[int, Snapshot]:
    """Those of the frames, counted from 0 at the recording's start, that exist."""
    whole = frames(path, Excerpt(image_topic=image_topic, with_depth=False))
    needed = enumerate(islice(whole, max(numbers, default=-1) + 1))
    return {number: Snapshot.of(frame.image) for number, frame in needed if number in numbers}


def _motion(first: Image, second: Image) -> Array | None:
    """The shift, turn and zoom that most of the scene's corners agree on, if there is one."""
    before, after = (cv2.cvtColor(image, cv2.COLOR_BGR2GRAY) for image in (first, second))
    corners = cv2.goodFeaturesToTrack(before, 300, 0.01, 12)
    if before.shape != after.shape or corners is None or len(corners) < _MIN_POINTS:
        return None
    followed, _, _ = cv2.calcOpticalFlowPyrLK(before, after, corners, corners.copy(), maxLevel=4)
    motion, agreeing = cv2.estimateAffinePartial2D(corners, followed, ransacReprojThreshold=2)
    return motion if motion is not None and agreeing.mean() > 0.5 else None
