"""Where something could be put down: the level parts of a frame's depth, and how free they are."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Protocol

import cv2
import numpy as np

from mmec.geometry import Array, Box, Point
from mmec.media.stream import Frame
from mmec.space.support import level_axes

SAME_LEVEL_M = 0.03
_SAMPLES = 12_000
_LEVEL_COSINE = 0.85
_HEADROOM_M, _ROOF_M = 0.3, 1.0
_CELL_M = 0.02
_LARGEST_FLAT_M2 = 0.12  # An object with a larger top is a surface itself.


class Outline(Protocol):
    """An object in the picture, such as a `Region`. `mask` is stretched over `box`."""

    @property
    def box(self) -> Box: ...

    @property
    def mask(self) -> Array: ...


@dataclass(frozen=True, eq=False)
class Spot:
    """`point` is in the optical frame, and None without depth."""

    pixel: Point
    point: Array | None = None


def covered(outline: Outline, pixels: Array) -> Array:
    """Which of the pixels lie on the object."""
    box, shape = outline.box, np.array(outline.mask.shape[::-1])
    cells = np.floor((pixels - box[:2]) / np.maximum([box.width, box.height], 1) * shape)
    columns, rows = cells.clip(0, shape - 1).astype(int).T
    result: Array = ((cells >= 0) & (cells < shape)).all(axis=1) & outline.mask[rows, columns]
    return result


class Surfaces:
    """An even sample of a frame that has depth. `points` are in the level frame `axes`.

    `level` marks those that face up, and `areas` says how many square metres each stands for.
    `taken` marks the `objects`: depth alone does not show a flat one.
    """

    def __init__(self, frame: Frame, objects: Iterable[Outline] = ()) -> None:
        assert frame.depth is not None and frame.intrinsics
        self._lens, self.axes = frame.intrinsics, level_axes(frame)
        shrink = min((_SAMPLES / frame.depth.size) ** 0.5, 1)
        width, height = (max(round(side * shrink), 3) for side in frame.depth.shape[::-1])
        lens = frame.intrinsics.resized(width, height)
        depth = cv2.resize(frame.depth, (width, height), interpolation=cv2.INTER_NEAREST_EXACT)
        points = lens.ray_grid @ self.axes.T * np.where(depth > 0, depth, np.nan)[..., None]
        known = np.isfinite(points[..., 2])
        normals = np.cross(*np.gradient(points, axis=(0, 1)))[known]
        self.points = points[known]
        self.pixels = (np.argwhere(known)[:, ::-1] + 0.5) * frame.size / (width, height)
        below = -self.points[:, 2]
        level = normals[:, 2] > _LEVEL_COSINE * np.linalg.norm(normals, axis=1)
        self.level = level & (below > 0.05)
        self.areas = depth[known] ** 3 / (lens.fx * lens.fy * np.maximum(below, 0.05))
        self.taken = np.zeros(len(self.points), bool)
        for each in objects:
            on_it = covered(each, self.pixels)
            self.taken |= on_it & (self.areas[on_it & self.level].sum() < _LARGEST_FLAT_M2)

    def spot(self, point: Array) -> Spot:
        optical = point @ self.axes
        return Spot(self._lens.project(optical), optical)

    def at_height(self, height: float) -> Array:
        """Marks the bare points of one level."""
        same = np.abs(self.points[:, 2] - height) < SAME_LEVEL_M
        return np.asarray(self.level & ~self.taken & same)

    def levels(self, among: Array) -> list[float]:
        """The heights of the surfaces among the marked points, the one with most points first."""
        heights, found = np.sort(self.points[among & self.level, 2]), []
        while len(heights) >= 20:
            counts = heights.searchsorted(heights + SAME_LEVEL_M) - np.arange(len(heights))
            if counts.max() < 20:
                break
            found.append(float(heights[counts.argmax() + counts.max() // 2]))
            heights = heights[np.abs(heights - found[-1]) > 2.5 * SAME_LEVEL_M]
        return found

    def room(self, height: float, roofed: bool = False) -> tuple[Array, Array]:
        """The bare points of a level, by index, and how far each is from a thing or from an edge.

        What the camera cannot see, as behind an object, counts as occupied. So does what lies
        under a table or a shelf, unless it may be `roofed`.
        """
        bare = np.flatnonzero(self.at_height(height) & (np.abs(self.points) < 10).all(axis=1))
        if not len(bare):
            return bare, np.zeros(0)
        cells = np.floor((self.points[:, :2] - self.points[bare, :2].min(axis=0)) / _CELL_M) + 12
        cells = cells.clip(-1, 2000).astype(int)
        free: Array = np.zeros(cells[bare].max(axis=0) + 13, np.uint8)
        above = self.points[:, 2] - height
        # Far off, the samples of a surface lie several cells apart. Edges are not level, but near.
        same = (np.abs(above) < SAME_LEVEL_M) & ~self.taken
        mapped = ((cells >= 0) & (cells < free.shape)).all(axis=1)
        free[tuple(cells[same & mapped].T)] = 1
        ranges = np.linalg.norm(self.points[bare], axis=1)
        apart = np.percentile(np.sqrt(self.areas[bare] * ranges / abs(height)), 80)
        closing = np.ones((2 * int(min(apart / _CELL_M / 1.5 + 1, 10)) + 1,) * 2, np.uint8)
        free = cv2.morphologyEx(free, cv2.MORPH_CLOSE, closing)
        low = above < np.where(self.level & (not roofed), _ROOF_M, _HEADROOM_M)
        free[tuple(cells[mapped & ~same & (above > -SAME_LEVEL_M) & low].T)] = 0
        distances = cv2.distanceTransform(free, cv2.DIST_L2, 5)[tuple(cells[bare].T)]
        return bare, np.maximum(distances - 0.5, 0) * _CELL_M
