"""How much of an object has each of the basic colours."""

import cv2
import numpy as np

from mmec.geometry import Array, Image, sigmoid
from mmec.regions.region import Region

_HUES = {"red": (342, 14), "orange": (14, 40), "yellow": (40, 68), "green": (68, 175)}
_HUES |= {"blue": (175, 252), "purple": (252, 305), "pink": (305, 342)}  # from and to, in degrees
_SIDE = 20


def color_shares(image: Image, segment: Region) -> dict[str, float]:
    patch = cv2.resize(segment.box.cut(image), (_SIDE, _SIDE), interpolation=cv2.INTER_AREA)
    weights = cv2.blur(cv2.resize(segment.mask.astype(np.float32), (_SIDE, _SIDE)), (3, 3)) ** 2
    hsv = cv2.cvtColor(patch.astype(np.float32) / 255, cv2.COLOR_BGR2HSV)
    hue, saturation, value = hsv.transpose(2, 0, 1)
    # People judge lightness against the surroundings.
    value = value / np.clip(np.percentile(image[::16, ::16].max(axis=2), 95) / 240, 0.4, 1)
    vivid = _over(saturation, 0.25, 0.04) * _over(saturation * value, 0.09, 0.02)
    pixels = {name: vivid * _within(hue, *hues) for name, hues in _HUES.items()}
    dull = 1 - _over(value, 0.62, 0.06) * _over(saturation, 0.55, 0.06)
    pale = _over(value, 0.5, 0.06) * _over(-saturation, -0.52, 0.05)
    pixels["brown"] = pixels["orange"] * dull + 0.4 * pixels["red"] * dull * (hue < 180)
    pixels["orange"] = pixels["orange"] * (1 - 0.8 * dull)
    pixels["pink"] = pixels["pink"] + pixels["red"] * pale
    pixels["red"] = pixels["red"] * (1 - 0.8 * pale)
    pixels["black"] = (1 - vivid) * _over(-value, -0.28, 0.05)
    pixels["white"] = (1 - vivid) * _over(value, 0.66, 0.06)
    pixels["gray"] = (1 - vivid) * _over(value, 0.24, 0.05) * _over(-value, -0.72, 0.06)
    return {
        name: float(np.average(share, weights=weights + 1e-9)) for name, share in pixels.items()
    }


def _over(values: Array, threshold: float, softness: float) -> Array:
    shares: Array = sigmoid((values - threshold) / softness)
    return shares


def _within(hue: Array, start: float, end: float) -> Array:
    half = (end - start) % 360 / 2
    return _over(-np.abs((hue - start - half + 180) % 360 - 180), -half, 2.5)
