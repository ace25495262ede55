"""Turned squares of a picture, cut out for the landmark networks."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from mmec.geometry import Array, Image


@dataclass(frozen=True, eq=False)
class Window:
    """A square of side `size` round `center`, whose top faces along the unit vector `up`."""

    center: Array
    size: float
    up: Array

    @classmethod
    def upright(cls, center: Array, size: float) -> "Window":
        return cls(center, size, np.array([0.0, -1.0]))

    @property
    def axes(self) -> Array:
        """Rows: the window's right and its down, as unit vectors in the picture."""
        return np.array([[-self.up[1], self.up[0]], -self.up])

    def to_picture(self, points: Array) -> Array:
        """From the window's coordinates, 0 to 1, to pixels."""
        pixels: Array = self.center + (points - 0.5) @ self.axes * self.size
        return pixels


class Pyramid:
    """A picture, with halved copies made as needed so that large windows do not alias."""

    def __init__(self, image: Image) -> None:
        self._levels = [image]
        self.size = np.array(image.shape[1::-1], dtype=float)
        self.whole = Window.upright(self.size / 2, self.size.max())

    def cut(self, window: Window, side_px: int) -> Array:
        """The window as RGB from 0 to 1: shape (1, side_px, side_px, 3), black off the picture."""
        level = min(int(math.log2(max(window.size / side_px / 0.75, 1))), 6)
        while len(self._levels) <= level:
            self._levels.append(cv2.pyrDown(self._levels[-1]))
        first_pixel = window.to_picture(np.full(2, 0.5 / side_px)) - 0.5
        matrix = np.column_stack([window.axes.T * window.size / side_px, first_pixel]) / 2**level
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        patch = cv2.warpAffine(self._levels[level], matrix, (side_px, side_px), flags=flags)
        return cv2.cvtColor(patch, cv2.COLOR_BGR2RGB)[None] * np.float32(1 / 255)

    def shows(self, points: Array) -> Array:
        inside: Array = ((points >= 0) & (points < self.size)).all(axis=-1)
        return inside
