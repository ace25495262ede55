"""Which way is up: the table or the floor, in a frame's depth."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from mmec.geometry import Array, Point, length, unit
from mmec.media.stream import Frame

_LEVEL = np.array([[0.0, 0, 1], [-1, 0, 0], [0, -1, 0]])  # Forward, left and up of a level camera.
_ON_PLANE = 0.01  # In 1/m: a depth camera's noise is even in the inverse of the distance.
_POINTS, _TRIPLES, _PLANES = 2000, 600, 120
_LEAST_SHARE, _LEAST_SHARE_BELOW = 0.01, 0.4
_LEAST_RISE = 0.25  # In 1/m: that of a floor 4 m below a level camera.
_PARTNER = 0.04  # Of the picture's height.
_ARM_M = 1.2  # A camera that looks straight down is on an arm, or just above the table.


@dataclass(frozen=True, eq=False)
class Support:
    """The rows of `axes` are forward, left and up; the camera is `height` above the plane."""

    axes: Array
    height: float

    def place(self, points: Array) -> Array:
        """From the optical frame to one on the plane, under the camera."""
        placed: Array = points @ self.axes.T + (0, 0, self.height)
        return placed

    def locate(self, frame: Frame, pixel: Point) -> Array:
        """Where the pixel's point is: on the plane, if it has no depth."""
        assert frame.intrinsics
        point = frame.locate(pixel)
        if point is None:
            ray = frame.intrinsics.unproject(pixel)
            point = ray * self.height / max(-ray @ self.axes[2], 0.1)
        return self.place(point)


_found: WeakKeyDictionary[Frame, Support | None] = WeakKeyDictionary()


def find_support(frame: Frame) -> Support | None:
    """The largest plane that faces up; None without depth or such a plane."""
    if frame not in _found:
        _found[frame] = _search(frame)
    return _found[frame]


def level_axes(frame: Frame) -> Array:
    """The rows are forward, left and up. Without a support, the camera counts as level."""
    support = find_support(frame)
    return support.axes if support else _LEVEL


def _search(frame: Frame) -> Support | None:
    """On a plane, nearness (1 / depth) is `ray @ slope`, with slope = -up / height."""
    if frame.depth is None or frame.intrinsics is None:
        return None
    # Each point has a partner further down. On a level surface that is nearer, and on a wall not.
    shares = np.random.default_rng(0).random((_POINTS, 2)) * (1 - _PARTNER, 1)
    pairs = np.array([shares, shares + np.array([_PARTNER, 0])])
    rows, columns = np.moveaxis(pairs * frame.depth.shape, 2, 0).astype(int)
    rays = frame.intrinsics.resized(*frame.depth.shape[::-1]).ray_grid[rows, columns]
    depths = frame.depth[rows, columns]
    known = ((depths > 0) & (rays[..., 2] > 0)).all(axis=0)
    rays, nearness = rays[:, known], 1 / depths[:, known]
    level = nearness[1] - nearness[0] > _LEAST_RISE * (rays[1, :, 1] - rays[0, :, 1])
    slope = _plane(rays[:, level], nearness[:, level], (0, 1, 0), 0.3, _LEAST_SHARE)
    if slope is None:
        slope = _plane(rays, nearness, (0, 0, 1), 0.9, _LEAST_SHARE_BELOW)
        if slope is None or length(slope) < 1 / _ARM_M:
            return None
    up = -unit(slope)
    forward = unit(np.cross(up, (1, 0, 0)))
    return Support(np.array([forward, np.cross(up, forward), up]), 1 / length(slope))


def _plane(
    rays: Array, nearness: Array, down: tuple[int, int, int], least_cosine: float, share: float
) -> Array | None:
    """The slope of the plane that holds most pairs, by RANSAC, if it faces away from `down`."""
    if (count := nearness.shape[1]) < share * _POINTS:
        return None

    def faces_up(slopes: Array) -> Array:
        sizes = np.linalg.norm(slopes, axis=-1)
        return np.asarray(
            (slopes @ down > least_cosine * sizes) & (abs(slopes.T[0]) < 0.35 * sizes)
        )

    def misfits(slopes: Array) -> Array:
        return np.asarray(np.maximum(*(abs(slopes @ rays[i].T - nearness[i]) for i in (0, 1))))

    picks = np.random.default_rng(0).integers(count, size=(3, _TRIPLES))
    first, second, third = (rays / nearness[..., None])[[[0], [0], [1]], picks]
    normals = np.cross(second - first, third - first)
    slopes = normals / ((normals * first).sum(axis=1, keepdims=True) + 1e-12)
    if not len(slopes := slopes[faces_up(slopes)][:_PLANES]):
        return None
    slope = slopes[np.minimum(misfits(slopes), _ON_PLANE).sum(axis=1).argmin()]
    for _ in range(3):
        on = misfits(slope) < _ON_PLANE
        slope = np.linalg.lstsq(rays[:, on].reshape(-1, 3), nearness[:, on].ravel(), rcond=None)[0]
    return slope.astype(float) if on.sum() >= share * _POINTS and faces_up(slope) else None
