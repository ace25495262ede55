"""Where a picture has the colours of a learned object. This takes a few milliseconds."""

import cv2
import numpy as np

from mmec.geometry import Array, Box, Image
from mmec.media.encodings import decode_picture
from mmec.memory.looks import color_places

MAX_SPOTS = 4
_PIXELS = 200 * 150
_BINS, _BLUR_BINS = (6, 16, 16), 0.8
_RARER = 2.0  # A colour counts if it is this much commoner in the object than in the picture.
_LEAST_PIXELS, _ENOUGH_PIXELS, _LARGEST = 12, 40, 30


def spots(image: Image, crop: bytes) -> list[Box]:
    """Patches in the colours of the stored cut-out `crop`, the most alike first."""
    cut = decode_picture(crop, cv2.IMREAD_UNCHANGED)
    wanted = _histogram(_bins(cut[..., :3])[cut[..., 3] > 200])
    scale = (_PIXELS / image.shape[0] / image.shape[1]) ** 0.5
    size = [max(round(side * scale), 1) for side in image.shape[1::-1]]
    bins = _bins(cv2.resize(image, size, interpolation=cv2.INTER_AREA))
    typical = (wanted > _RARER * _histogram(bins))[bins]
    closed = cv2.morphologyEx(typical.view(np.uint8), cv2.MORPH_CLOSE, np.ones((3, 3)))
    _, patches, stats, _ = cv2.connectedComponentsWithStats(closed)
    stretch = np.tile(np.divide(image.shape[1::-1], size), 2)
    merits = {}
    for index in 1 + np.argsort(-stats[1:, cv2.CC_STAT_AREA])[:_LARGEST]:
        x, y, width, height, area = stats[index]
        if area >= _LEAST_PIXELS:
            box = Box(*(stretch * (x, y, x + width, y + height)).tolist())
            alike = np.sqrt(_histogram(bins[patches == index]) * wanted).sum()
            merits[box] = alike * min(area / _ENOUGH_PIXELS, 1) ** 0.3
    return sorted(merits, key=lambda box: -merits[box])[:MAX_SPOTS]


def _bins(picture: Array) -> Array:
    places = ((color_places(picture) + 1) / 2 * _BINS).astype(int)
    bins: Array = np.ravel_multi_index(tuple(places.T), _BINS, mode="clip")
    return bins.reshape(picture.shape[:2])


def _histogram(bins: Array) -> Array:
    """Blurred, since the light shifts colours a little."""
    shares: Array = np.bincount(bins.ravel(), minlength=np.prod(_BINS)) / max(bins.size, 1)
    for count in _BINS:
        blur = np.exp(-0.5 * ((np.arange(count) - np.arange(count)[:, None]) / _BLUR_BINS) ** 2)
        shares = shares.reshape(count, -1).T @ (blur / blur.sum(axis=1, keepdims=True))
    return shares.ravel()
