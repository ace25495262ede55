"""What the laser reads from pictures: its dot, shake and darkness."""

import math

import cv2
import numpy as np

from mmec.geometry import Array, Box, Image, Point

_DOT_CONTRAST = 12.0  # Grey levels above its surroundings, after smoothing.
_DOT_RAD = math.radians(0.2)
_THUMBNAIL = (160, 120)


def find_dot(dark: Image, lit: Image, window: Box, focal_px: float) -> Point | None:
    """The one small spot in `window` that has changed, of any colour; None if there is doubt."""
    height, width = lit.shape[:2]
    window = Box(*window.intersection(Box(0, 0, width, height)).rounded())
    if dark.shape != lit.shape or not window.area:
        return None
    change = cv2.absdiff(window.cut(lit), window.cut(dark)).max(axis=2).astype(np.float32)
    sigma = max(focal_px * _DOT_RAD, 1.0)
    spots = cv2.GaussianBlur(change, (0, 0), sigma) - cv2.GaussianBlur(change, (0, 0), 3 * sigma)
    _, peak, _, (x, y) = cv2.minMaxLoc(spots)
    rows, columns = np.indices(spots.shape)
    near = np.hypot(columns - x, rows - y) < 5 * sigma
    if peak < _DOT_CONTRAST or spots[~near].max(initial=0.0) > 0.6 * peak:
        return None
    weights = np.maximum(spots - peak / 2, 0) * near
    return (
        window.x1 + float(np.average(columns, weights=weights)),
        window.y1 + float(np.average(rows, weights=weights)),
    )


def shift_px(before: Image, after: Image) -> float:
    """How far the whole picture has moved; zero where that cannot be told."""
    (x, y), response = cv2.phaseCorrelate(
        _thumbnail(before), _thumbnail(after), cv2.createHanningWindow(_THUMBNAIL, cv2.CV_32F)
    )
    height, width = after.shape[:2]
    shift = math.hypot(x * width / _THUMBNAIL[0], y * height / _THUMBNAIL[1])
    return shift if response > 0.3 else 0.0


def is_blind(image: Image) -> bool:
    """Whether the picture is too dark, too bright or too blank to show a person."""
    low, high = np.percentile(_thumbnail(image), (1, 99))
    return bool(high - low < 20)


def _grey(image: Image) -> Array:
    return cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)


def _thumbnail(image: Image) -> Array:
    return cv2.resize(_grey(image), _THUMBNAIL, interpolation=cv2.INTER_AREA).astype(np.float32)
