"""The simulated camera: where it looks, and what its sensors do to a clean picture."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from mmec.geometry import Array, Image, Intrinsics, unit

DISPARITY_STEP = 0.00285
"""Of the depth sensor, in 1/m: like a Kinect's, its steps grow with the square of the distance."""


@dataclass(frozen=True, eq=False)
class Camera:
    """The rows of `rotation` are the optical frame's axes, in the world."""

    intrinsics: Intrinsics
    position: Array
    rotation: Array

    @classmethod
    def looking_at(
        cls, intrinsics: Intrinsics, position: Array, point: Array, roll: float = 0.0
    ) -> "Camera":
        return cls(intrinsics, position, axes_along(point - position, np.array([roll, 0, 1.0])))

    @property
    def place(self) -> bytes:
        """The same for cameras that stand and look alike."""
        return bytes(np.vstack([self.rotation, self.position]).round(9) + 0.0)

    def optical(self, points: Array) -> Array:
        return np.asarray((points - self.position) @ self.rotation.T)

    def pixels(self, points: Array) -> Array:
        seen = self.optical(points) @ self.intrinsics.matrix.T
        return np.asarray(seen[..., :2] / np.maximum(seen[..., 2:], 1e-3))

    def sees(self, points: Array, margin_px: float) -> bool:
        pixels = self.pixels(points)
        size = np.array([self.intrinsics.width, self.intrinsics.height])
        return bool(((pixels > margin_px) & (pixels < size - margin_px)).all())


def axes_along(forward: Array, up: Array) -> Array:
    """Rows: right, down and forward."""
    right = unit(np.cross(forward, up))
    return np.stack([right, np.cross(unit(forward), right), unit(forward)])


class Sensor:
    """Adds a lens's dark corners, and noise with a deviation of `noise` grey levels."""

    def __init__(self, intrinsics: Intrinsics, noise: float, rng: Generator) -> None:
        height, width = intrinsics.height, intrinsics.width
        x, y = np.meshgrid(np.linspace(-1, 1, width), np.linspace(-1, 1, height))
        self._vignette = np.dstack([255 * (1 - 0.09 * (x**2 + y**2))] * 3).astype(np.uint8)
        grain = rng.normal(0, noise, (2 * height, width, 1)).repeat(3, axis=2)
        self._grain, self._rng = np.rint(grain).astype(np.int8), rng

    def expose(self, image: Image, rng: Generator | None = None) -> Image:
        row = (rng or self._rng).integers(len(image))
        dimmed = cv2.multiply(image, self._vignette, scale=1 / 255)
        return cv2.add(dimmed, self._grain[row : row + len(image)], dtype=cv2.CV_8U)

    @staticmethod
    def measure(depth_m: Array) -> Array:
        """Depth as the sensor reports it: uint16, in millimetres."""
        steps = np.rint(1 / (depth_m * DISPARITY_STEP))
        return np.asarray(np.rint(1000 / (steps * DISPARITY_STEP)), dtype=np.uint16)
