"""Boxes and the pinhole camera. Pixels count from the top left corner, x right and y down."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Image = NDArray[Any]
"""A picture of shape (height, width, 3): uint8, in BGR order."""
Point = tuple[float, float]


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
    """A pinhole camera, in pixels. Its optical frame has x right, y down and z forward."""

    width: int
    height: int
    fx: float
    fy: float
    cx: float
    cy: float

    @classmethod
    def from_fov(cls, width: int, height: int, fov_rad: float) -> "Intrinsics":
        """A centred camera with square pixels and this horizontal field of view."""
        focal = width / 2 / math.tan(fov_rad / 2)
        return cls(width, height, focal, focal, width / 2, height / 2)

    @property
    def matrix(self) -> Array:
        return np.array([[self.fx, 0, self.cx], [0, self.fy, self.cy], [0, 0, 1]], dtype=float)

    def unproject(self, pixel: Point, depth_m: float = 1.0) -> Array:
        """The point in the optical frame that is seen at `pixel` and has z = `depth_m`."""
        x, y = (pixel[0] - self.cx) / self.fx, (pixel[1] - self.cy) / self.fy
        return np.array([x * depth_m, y * depth_m, depth_m])

    def project(self, point: Array) -> Point:
        """The pixel that shows `point`, which must lie in front of the camera."""
        x, y, z = point.tolist()
        return self.fx * x / z + self.cx, self.fy * y / z + self.cy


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
