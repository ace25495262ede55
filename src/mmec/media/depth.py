"""Depth from another viewpoint or another moment, made to fit a colour picture."""

import cv2
import numpy as np

from mmec.geometry import Array, Image, Intrinsics

_THUMBNAIL_WIDTH = 160
_CHANGE = 14  # Of 255: above a sensor's noise, once it is averaged into a thumbnail.
_COARSER = 0.8  # So that no cell of a near surface is missed, and shows what lies behind it.


def register(depth: Array, source: Intrinsics, transform: Array, target: Intrinsics) -> Array:
    """The depth that `source` measured, as `target` sees it. `transform` takes the points there."""
    scale = min(_COARSER * source.fx / target.fx, 1.0)
    width, height = max(round(target.width * scale), 1), max(round(target.height * scale), 1)
    target = target.resized(width, height)
    if not target.distortion:
        transform = target.matrix @ transform[:3]
    cloud = cv2.multiply(source.ray_grid, cv2.merge([depth] * 3))
    x, y, z = (each.ravel() for each in cv2.split(cv2.transform(cloud, transform[:3])))
    known = (depth.ravel() > 0) & (z > 0.01)
    x, y, z = x[known], y[known], z[known]
    x, y = target.pixels(np.stack([x, y, z]).T).T if target.distortion else (x / z, y / z)
    inside = (x >= 0) & (x < width) & (y >= 0) & (y < height)
    nearest = np.full(width * height, np.inf, np.float32)
    np.minimum.at(nearest, y[inside].astype(int) * width + x[inside].astype(int), z[inside])
    return np.nan_to_num(nearest, posinf=0).reshape(height, width)


def thumbnail(image: Image) -> Image:
    """Enough of a picture to tell later where it has changed."""
    height = max(round(image.shape[0] * _THUMBNAIL_WIDTH / image.shape[1]), 1)
    sampled = cv2.resize(image, (2 * _THUMBNAIL_WIDTH, 2 * height))
    return cv2.resize(sampled, (_THUMBNAIL_WIDTH, height), interpolation=cv2.INTER_AREA)


def changes(now: Image, others: list[Image]) -> Array:
    """Where a thumbnail differs from any of the others: 1, and else 0."""
    changed = np.zeros(now.shape[:2], np.uint8)
    for other in others:
        if other.shape != now.shape:
            return changed + 1
        blue, green, red = cv2.split(cv2.absdiff(now, other))
        changed |= np.maximum(np.maximum(blue, green), red) > _CHANGE
    return changed


def without(depth: Array, changed: Array) -> Array:
    """The depth, unknown at and around the changes."""
    around = cv2.dilate(changed, np.ones((3, 3), np.uint8))
    stale = cv2.resize(around, depth.shape[::-1], interpolation=cv2.INTER_NEAREST)
    return np.where(stale > 0, np.float32(0), depth)
