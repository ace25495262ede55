"""A target's box holds in its key frame. If the camera moves, the box must follow the scene."""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import cv2
import numpy as np

from mmec.geometry import Box, Image
from mmec.media.encodings import decode_picture, encode_jpeg
from mmec.media.motion import Motion
from mmec.media.sources import frames
from mmec.media.stream import Excerpt, Frame
from mmec.media.view import View

SIDE_PX = 480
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
        motion = Motion(View(Frame(self.image, 0.0)), View(Frame(image, 0.0)))
        (x, y), (x1, y1, x2, y2) = box.center, box
        middles = np.array([(x1, y), (x, y1), (x2, y), (x, y2)])  # Corners would grow in a roll.
        moved = None if motion.still else motion.carry(middles * self.scale)
        if moved is None or not np.isfinite(moved).all():
            return box
        still = np.abs(moved - middles).max() * self.scale < _STILL_PX
        return box if still else Box.around(moved)


def read_key_frames(
    path: Path, image_topic: str | None, numbers: Collection[int]
) -> dict[int, Snapshot]:
    """Those of the frames, counted from 0 at the recording's start, that exist."""
    whole = frames(path, Excerpt(image_topic=image_topic, with_depth=False))
    needed = enumerate(islice(whole, max(numbers, default=-1) + 1))
    return {number: Snapshot.of(frame.image) for number, frame in needed if number in numbers}
