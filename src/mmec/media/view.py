"""A frame, prepared for comparison with others. Each part is computed when it is first needed."""

import math
from functools import cached_property, reduce

import cv2
import numpy as np

from mmec.geometry import Array, Image
from mmec.media.stream import Frame

_GREY_PX = 480
_THUMBNAIL = (160, 120)
_CHANGED_LEVELS, _CHANGED_CELLS = 12, 4
_LANDMARKS = 800


class View:
    def __init__(self, frame: Frame) -> None:
        self.frame = frame
        self.grey_scale = min(_GREY_PX / max(frame.size), 1.0)
        self._halvings = [frame.image]

    @cached_property
    def thumbnail(self) -> Array:
        return thumbnail(self.frame.image)

    @cached_property
    def grey(self) -> Array:
        size = [max(round(side * self.grey_scale), 1) for side in self.frame.size]
        return cv2.cvtColor(
            cv2.resize(self._halved(1 / self.grey_scale)[0], size), cv2.COLOR_BGR2GRAY
        )

    @cached_property
    def landmarks(self) -> tuple[Array, Array | None]:
        """Corners that can be known again from another place: their pixels and descriptors."""
        orb = cv2.ORB.create(_LANDMARKS, nlevels=6, edgeThreshold=16, fastThreshold=6)
        corners, descriptors = orb.detectAndCompute(self.grey, np.ones_like(self.grey))
        return np.reshape([each.pt for each in corners], (-1, 2)) / self.grey_scale, descriptors

    def differs(self, thumbnail: Array) -> bool:
        return differ(self.thumbnail, thumbnail)

    def patch(self, to_pixels: Array, size: tuple[int, int]) -> Image:
        """The picture on a grid of `size`, which the 2 by 3 matrix `to_pixels` lays on it."""
        image, factor = self._halved(math.sqrt(abs(np.linalg.det(to_pixels[:, :2]))))
        matrix = to_pixels.astype(float)
        matrix[:, 2] += matrix[:, :2].sum(axis=1) / 2 - 0.5  # OpenCV counts from pixels' centres.
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(image, matrix / factor, size, None, flags, cv2.BORDER_REPLICATE)

    def _halved(self, shrinking: float) -> tuple[Image, int]:
        """The copy from which the picture can be shrunk that much without aliasing."""
        level = int(math.log2(max(shrinking / 0.8, 1)))
        while len(self._halvings) <= level:
            self._halvings.append(cv2.pyrDown(self._halvings[-1]))
        return self._halvings[level], 2**level


def thumbnail(image: Image) -> Array:
    """Small, and of one size whatever the picture's."""
    return cv2.pyrDown(cv2.resize(image, np.multiply(_THUMBNAIL, 2).tolist()))


def differing(first: Image, second: Image, levels: int = _CHANGED_LEVELS) -> Array:
    """Where two small pictures differ by more than a camera's noise."""
    apart = cv2.absdiff(first, second)
    changed: Array = reduce(cv2.max, cv2.split(apart)) > levels
    return changed


def differ(first: Image, second: Image) -> bool:
    return bool(np.count_nonzero(differing(first, second)) >= _CHANGED_CELLS)
