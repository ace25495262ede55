"""Boxes and the camera model. Pixels count from the top left corner, x right and y down."""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Image = NDArray[Any]
"""A picture of shape (height, width, 3): uint8, in BGR order."""
Point = tuple[float, float]

_GRID_COLUMNS = 200
_CONVERGED = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 100, 1e-6)


class Box(NamedTuple):
    """An upright rectangle, in pixels."""

    x1: float
    y1: float
    x2: float
    y2: float

    @classmethod
    def around(cls, points: Array) -> "Box":
        """The smallest box that holds `points`, of shape (n, 2)."""
        return cls(*points.min(axis=0).tolist(), *points.max(axis=0).tolist())

    @property
    def width(self) -> float:
        return self.x2 - self.x1

    @property
    def height(self) -> float:
        return self.y2 - self.y1

    @property
    def area(self) -> float:
        return max(self.width, 0.0) * max(self.height, 0.0)

    @property
    def center(self) -> Point:
        return (self.x1 + self.x2) / 2, (self.y1 + self.y2) / 2

    def contains(self, point: Point) -> bool:
        return self.x1 <= point[0] <= self.x2 and self.y1 <= point[1] <= self.y2

    def intersection(self, other: "Box") -> "Box":
        """The shared part; its area is zero if there is none."""
        return Box(
            max(self.x1, other.x1),
            max(self.y1, other.y1),
            min(self.x2, other.x2),
            min(self.y2, other.y2),
        )

    def iou(self, other: "Box") -> float:
        shared = self.intersection(other).area
        return shared / (self.area + other.area - shared) if shared else 0.0

    def grown(self, margin: float) -> "Box":
        """The box with `margin` pixels added on every side."""
        return Box(self.x1 - margin, self.y1 - margin, self.x2 + margin, self.y2 + margin)

    def rounded(self) -> tuple[int, int, int, int]:
        return round(self.x1), round(self.y1), round(self.x2), round(self.y2)

    def cut(self, image: Image) -> Image:
        """The part of `image` inside the box: a view, of at least one pixel."""
        height, width = image.shape[:2]
        x1, y1, x2, y2 = self.rounded()
        x1, y1 = min(max(x1, 0), width - 1), min(max(y1, 0), height - 1)
        return image[y1 : max(y2, y1 + 1), x1 : max(x2, x1 + 1)]


@dataclass(frozen=True)
class Intrinsics:
    """A camera and its lens, in pixels. Its optical frame has x right, y down and z forward.

    `distortion` has OpenCV's order: k1, k2, p1, p2, k3…, or k1 to k4 for a `fisheye`.
    """

    width: int
    height: int
    fx: float
    fy: float
    cx: float
    cy: float
    distortion: tuple[float, ...] = ()
    fisheye: bool = False

    @classmethod
    def from_fov(cls, width: int, height: int, fov_rad: float) -> "Intrinsics":
        """A centred camera with square pixels and this horizontal field of view."""
        focal = width / 2 / math.tan(fov_rad / 2)
        return cls(width, height, focal, focal, width / 2, height / 2)

    @property
    def matrix(self) -> Array:
        """The pinhole alone, without the distortion."""
        return np.array([[self.fx, 0, self.cx], [0, self.fy, self.cy], [0, 0, 1]], dtype=float)

    def resized(self, width: int, height: int) -> "Intrinsics":
        """The camera of the same picture at another size."""
        x, y = width / self.width, height / self.height
        scaled = self.fx * x, self.fy * y, self.cx * x, self.cy * y
        return Intrinsics(width, height, *scaled, self.distortion, self.fisheye)

    def rays(self, pixels: Array) -> Array:
        """For pixels of shape (n, 2), the points with z = 1 that they show: (n, 3)."""
        flat = (np.reshape(pixels, (-1, 2)) - (self.cx, self.cy)) / (self.fx, self.fy)
        if self.distortion and len(flat):
            lens = flat[:, None], np.eye(3), np.array(self.distortion)
            if self.fisheye:
                flat = cv2.fisheye.undistortPoints(*lens)[:, 0]
            else:
                flat = cv2.undistortPointsIter(*lens, np.eye(3), np.eye(3), _CONVERGED)[:, 0]
        return np.column_stack([flat, np.ones(len(flat))])

    def pixels(self, points: Array) -> Array:
        """For points of shape (n, 3) in front of the camera, the pixels that show them: (n, 2)."""
        x, y, z = np.reshape(points, (-1, 3)).T
        x, y = x / z, y / z
        if self.distortion:
            # Outside the picture the polynomial folds back into it, so it is continued straight.
            beyond = np.maximum(np.sqrt(x * x + y * y) / _reach(self), 1)
            x, y = (each * beyond for each in self._distort(x / beyond, y / beyond))
        return np.transpose([x * self.fx + self.cx, y * self.fy + self.cy])

    def unproject(self, pixel: Point, depth_m: float = 1.0) -> Array:
        """The point in the optical frame that is seen at `pixel` and has z = `depth_m`."""
        point: Array = self.rays(np.array(pixel, float))[0] * depth_m
        return point

    def project(self, point: Array) -> Point:
        """The pixel that shows `point`, which must lie in front of the camera."""
        x, y = self.pixels(point)[0].tolist()
        return x, y

    @property
    def ray_grid(self) -> Array:
        """The ray through each pixel's centre: (height, width, 3), float32, cached and read-only.

        It is NaN where the calibration has no ray, as in the corners of many wide lenses.
        """
        return _ray_grid(self)

    def _distort(self, x: Array, y: Array) -> tuple[Array, Array]:
        # cv2.projectPoints always computes a Jacobian too, which is ten times the work.
        k1, k2, p1, p2, k3, k4, k5, k6, s1, s2, s3, s4 = (*self.distortion, *[0.0] * 12)[:12]
        r2 = x * x + y * y
        if self.fisheye:
            radius = np.maximum(np.sqrt(r2), 1e-9)
            angle = np.arctan(radius)
            scale = angle / radius * np.polyval((*self.distortion[::-1], 1), angle**2)
            return x * scale, y * scale
        scale = (1 + r2 * (k1 + r2 * (k2 + r2 * k3))) / (1 + r2 * (k4 + r2 * (k5 + r2 * k6)))
        scale += 2 * (x * p2 + y * p1)
        return x * scale + r2 * (p2 + s1 + r2 * s2), y * scale + r2 * (p1 + s3 + r2 * s4)


@lru_cache(maxsize=16)
def _reach(camera: Intrinsics) -> float:
    """The tangent of the angle up to which a lens's model holds: to its fold, or the corners."""
    tangents = np.tan(np.radians(np.arange(0, 89, 0.1)))
    bent = np.hypot(*camera._distort(0.8 * tangents, 0.6 * tangents))
    corner = math.hypot(
        max(camera.cx, camera.width - camera.cx) / camera.fx,
        max(camera.cy, camera.height - camera.cy) / camera.fy,
    )
    ends = (np.diff(bent, append=0) <= 0) | (bent > 1.05 * corner)
    return float(tangents[max(ends.argmax(), 1)])


@lru_cache(maxsize=4)
def _ray_grid(camera: Intrinsics) -> Array:
    """Interpolated in a coarser grid, which has a margin of one cell."""
    step = camera.width // _GRID_COLUMNS + 1
    columns, rows = camera.width // step + 3, camera.height // step + 3
    pixels = (np.indices((columns, rows)).T.reshape(-1, 2) - 0.5) * step
    rays = camera.rays(pixels)
    rays[~(np.abs(camera.pixels(rays) - pixels).max(axis=1) < 1)] = np.nan
    coarse = rays.astype(np.float32).reshape(rows, columns, 3)
    grid = cv2.resize(coarse, None, fx=step, fy=step)[step:, step:][: camera.height, : camera.width]
    grid.flags.writeable = False
    return grid


def transformed(transform: Array, points: Array) -> Array:
    """One point (3,) or several (n, 3), moved by a 4x4 transform."""
    moved: Array = points @ transform[:3, :3].T + transform[:3, 3]
    return moved


def length(vector: Array) -> float:
    return math.sqrt(vector @ vector)


def unit(vector: Array) -> Array:
    """`vector` scaled to length 1; zero stays zero."""
    return vector / max(length(vector), 1e-9)


def angle_between(first: Array, second: Array) -> float:
    """In radians, from 0 to pi."""
    return math.acos(min(max(float(unit(first) @ unit(second)), -1.0), 1.0))


def softmax(logits: Array) -> Array:
    weights = np.exp(logits.astype(np.float64) - logits.max(axis=-1, keepdims=True))
    probabilities: Array = weights / weights.sum(axis=-1, keepdims=True)
    return probabilities


def sigmoid(logits: Any) -> Any:
    return 0.5 + 0.5 * np.tanh(np.multiply(logits, 0.5))
