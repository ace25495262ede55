"""The side of an object that the camera sees, as points without the faults of mask and depth."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from mmec.geometry import Array, Box
from mmec.media.stream import Frame
from mmec.space.support import level_axes
from mmec.space.tuning import Tuning

_CELLS = 40  # Along the object's mean side: a larger one is sampled more thinly.
_MARGIN, _LEAST_MARGIN = 0.25, 8  # Round the box: as a share of it, and in pixels of depth.
_LEAST_POINTS = 4
_LEAST_KNOWN = 0.1  # Of the mask.
_BASE_M = 0.006


@dataclass(frozen=True, eq=False)
class Front:
    """`points` are in the level frame `axes` (see `level_axes`), whose origin is the camera.

    `base` is the height of what the object stands on, or else of its lowest point. `spacing` is
    the distance between neighbouring points, and `depth` the object's own.
    """

    axes: Array
    points: Array
    base: float
    top: float
    spacing: float
    depth: float


def front(frame: Frame, box: Box, mask: Array, tuning: Tuning) -> Front | None:
    """None without enough depth under the mask."""
    if frame.depth is None or frame.intrinsics is None or not box.area:
        return None
    lens = frame.intrinsics.resized(*frame.depth.shape[::-1])
    box = Box(*np.multiply(box, np.tile(np.divide(frame.depth.shape[::-1], frame.size), 2)))
    step = max(math.sqrt(box.area) / _CELLS, 1)
    window = box.grown(max(_MARGIN * math.sqrt(box.area), _LEAST_MARGIN))
    columns = np.arange(max(int(window.x1), 0), min(window.x2, lens.width - 0.5), step).astype(int)
    rows = np.arange(max(int(window.y1), 0), min(window.y2, lens.height - 0.5), step).astype(int)
    if min(len(rows), len(columns)) < 3:
        return None
    axes = level_axes(frame)
    rays = np.nan_to_num(lens.ray_grid[rows[:, None], columns]) @ axes.T.astype(np.float32)
    depth = frame.depth[rows[:, None], columns] * rays.any(axis=2)
    inside = _stretched(mask, box, columns + 0.5, rows + 0.5)
    inward, outward = _distances(inside), _distances(~inside)
    cell = min(box.width / mask.shape[1] / step, 4)  # Of the mask, whose edge is that uncertain.
    core = inside & (depth > 0) & (inward >= min(tuning.rim_cells * cell, inward.max() / 2))
    if core.sum() < max(_LEAST_POINTS, _LEAST_KNOWN * inside.sum()):
        return None
    middle = float(np.median(depth[core]))
    spacing, span = np.array([step, math.hypot(box.width, box.height)]) * middle / lens.fx
    near = np.abs(depth - middle) < span
    if (core & near).sum() < _LEAST_POINTS:
        return None
    points = rays * depth[..., None]
    base, noise = _base(points[core & near], points[(outward > cell) & (depth > 0)], span)
    smooth = near & ~_smeared(depth, tuning.slope * spacing + 0.003 * middle**2)
    raised = smooth & inside & (points[..., 2] > base + tuning.noises * noise)
    # Unless the object is flat, the rest is the table, seen past its edge or through a handle.
    flat = (raised & core).sum() < max(_LEAST_POINTS, tuning.raised_share * core.sum())
    sound = raised | core & smooth if flat else raised
    if sound.sum() < _LEAST_POINTS:
        sound = core & near
    sound &= _unbroken(depth, depth[sound], max(0.02, tuning.gap_share * span))
    heights = np.sort(points[sound, 2])
    top = heights[-1 - int(tuning.top_share * len(heights))] + tuning.top_spacings * spacing
    return Front(axes, points[sound], base, float(top), float(spacing), middle)


def _stretched(mask: Array, box: Box, xs: Array, ys: Array) -> Array:
    """The mask, laid over the box, at these columns and rows."""
    across = (xs - box.x1) / box.width * mask.shape[1] + 0.5
    down = (ys - box.y1) / box.height * mask.shape[0] + 0.5
    if mask.size == 1:
        return np.outer((ys >= box.y1) & (ys < box.y2), (xs >= box.x1) & (xs < box.x2)) & mask
    padded = cv2.copyMakeBorder(mask.astype(np.float32), 1, 1, 1, 1, cv2.BORDER_CONSTANT)
    x, y = np.meshgrid(across.astype(np.float32), down.astype(np.float32))
    inside: Array = cv2.remap(padded, x, y, cv2.INTER_LINEAR) >= 0.5
    return inside


def _distances(marked: Array) -> Array:
    return cv2.distanceTransform(marked.view(np.uint8), cv2.DIST_L2, 3)


def _base(own: Array, around: Array, span: float) -> tuple[float, float]:
    """The commonest height round the object that it could stand on, and the noise there."""
    lowest = np.sort(own[:, 2])[len(own) // 10]
    beside = np.hypot(*(around[:, :2] - np.median(own[:, :2], axis=0)).T) < span + 0.05
    heights = np.sort(around[beside, 2])
    heights = heights[(heights < lowest + 0.015) & (heights > lowest - 0.6 * span)]
    if len(heights) > 10:
        alike = heights.searchsorted(heights + _BASE_M) - heights.searchsorted(heights - _BASE_M)
        level = heights[np.abs(heights - heights[alike.argmax()]) < 2 * _BASE_M]
        if len(level) > 10:
            return float(level[len(level) // 2]), max(float(level.std()), 0.001)
    return float(np.sort(own[:, 2])[len(own) // 100]), 0.0


def _smeared(depth: Array, step_m: float) -> Array:
    """Where a pixel hangs between an edge and what lies behind it."""
    padded = np.pad(np.where(depth > 0, depth, np.nan), 1, mode="edge")
    smeared = np.zeros(depth.shape, bool)
    for one, other in (
        (padded[:-2, 1:-1], padded[2:, 1:-1]),
        (padded[1:-1, :-2], padded[1:-1, 2:]),
    ):
        nearer, further = np.fmin(one, other), np.fmax(one, other)
        smeared |= (depth - nearer > step_m) & (further - depth > 0.6 * step_m)
    return smeared


def _unbroken(depth: Array, own: Array, gap_m: float) -> Array:
    """Where no gap parts the depth from the object's median."""
    own = np.sort(own)
    parts = np.cumsum(np.diff(own, prepend=own[0]) > gap_m)
    main = own[parts == parts[len(own) // 2]]
    within: Array = (depth >= main[0]) & (depth <= main[-1])
    return within
