"""What a stereo depth camera makes of the true distances."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from mmec.geometry import Array, Image

_BASELINE_M = 0.05
_NEAREST_M = 0.28
_GRAZING = 7.0  # The tangent of 82°, beyond which too little light comes back from a surface.
_DARK = 28  # In grey levels.


@dataclass(frozen=True)
class DepthFlaws:
    """Of one camera.

    `noise_m` is the deviation at 1 m, and grows with the square of the distance; a RealSense has
    about 0.0023. `window_px` is the side of the patches that are matched, in which a finger gets
    lost. `shift_px` is the error of the alignment with colour. With `filled`, the driver has
    smeared its holes shut. Pixels are those of a picture 640 wide.
    """

    noise_m: float = 0.003
    window_px: int = 5
    shift_px: tuple[float, float] = (1.0, 0.0)
    filled: bool = False

    @classmethod
    def random(cls, rng: Generator) -> "DepthFlaws":
        x, y = rng.normal(0, (1.2, 0.6))
        return cls(rng.uniform(0.0015, 0.005), int(rng.choice([3, 5])), (x, y), rng.random() < 0.4)

    def spoil(self, depth_m: Array, image: Image, fx: float, rng: Generator) -> Array:
        """In metres, with 0 in the holes."""
        scale = depth_m.shape[1] / 640
        true = (1 / depth_m).astype(np.float32)
        nearness = cv2.medianBlur(true, self.window_px)
        # What is in front grows a little, and its edge trails off into what lies behind.
        grown = cv2.dilate(nearness, np.ones((3, 3), np.uint8))
        nearness = np.where(_blots(true, 6 * scale, rng) > 0, grown, nearness)
        nearness = cv2.GaussianBlur(nearness, (0, 0), (2.0 if self.filled else 0.6) * scale)
        noise = 0.6 * _blots(true, 30 * scale, rng) + 0.8 * _blots(true, 6 * scale, rng)
        measured = 1 / np.maximum(nearness + self.noise_m * noise, 0.02)
        if not self.filled:
            measured[_holes(true, image, fx, _blots(true, 5 * scale, rng))] = 0
        shift = np.column_stack([np.eye(2), np.multiply(self.shift_px, scale)])
        size = depth_m.shape[::-1]
        return cv2.warpAffine(measured, shift, size, None, cv2.INTER_NEAREST, cv2.BORDER_REPLICATE)


def _holes(nearness: Array, image: Image, fx: float, chance: Array) -> Array:
    """Where the second lens cannot see, and some of what is steep or dark."""
    column = np.arange(nearness.shape[1]) - _BASELINE_M * fx * nearness  # In the second lens.
    hidden = column > np.minimum.accumulate(column[:, ::-1], axis=1)[:, ::-1] + 0.5
    slope = fx * np.hypot(*np.gradient(nearness)) / nearness
    weak = (slope > _GRAZING) | (image.max(axis=2) < _DARK)
    return np.asarray(hidden | (weak & (chance > 0)) | (chance > 2.6) | (nearness > 1 / _NEAREST_M))


def _blots(like: Array, side_px: float, rng: Generator) -> Array:
    """Smooth noise with a deviation of about 1."""
    coarse = rng.standard_normal([int(side / side_px) + 2 for side in like.shape], np.float32)
    return 1.15 * cv2.resize(coarse, like.shape[::-1], interpolation=cv2.INTER_CUBIC)
