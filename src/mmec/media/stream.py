"""What every source yields."""

from dataclasses import dataclass

import numpy as np

from mmec.geometry import Array, Box, Image, Intrinsics, Point


@dataclass(frozen=True, eq=False)
class Frame:
    """One picture. `depth` is aligned with it: float32, in metres, 0 where unknown."""

    image: Image
    stamp_s: float
    depth: Array | None = None
    intrinsics: Intrinsics | None = None

    @property
    def size(self) -> tuple[int, int]:
        """Width and height, in pixels."""
        return self.image.shape[1], self.image.shape[0]

    def locate(self, pixel: Point) -> Array | None:
        """The point seen at `pixel`, in the camera's optical frame; None without depth there."""
        if self.depth is None or self.intrinsics is None:
            return None
        x, y = np.multiply(pixel, self.depth.shape[::-1]) / self.size
        around = Box(x, y, x + 1, y + 1).grown(2).cut(self.depth)
        known = around[around > 0]
        return self.intrinsics.unproject(pixel, float(np.median(known))) if known.size else None


@dataclass(frozen=True)
class Utterance:
    """What the person said, and when, on the same clock as the frames."""

    text: str
    stamp_s: float


@dataclass(frozen=True)
class Excerpt:
    """Which part of a recording to read. Times count from its start.

    `image_topic` chooses among a bag's cameras. Without `with_depth`, frames carry none.
    """

    start_s: float = 0.0
    end_s: float = float("inf")
    image_topic: str | None = None
    with_depth: bool = True


def info_topic(image_topic: str) -> str:
    """The `camera_info` topic that lies beside an image topic."""
    folder, slash, _ = image_topic.removesuffix("/compressed").rpartition("/")
    return f"{folder}{slash}camera_info"
