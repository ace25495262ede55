"""The supporting plane and the person's arm, from a camera with depth."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mmec.geometry import Array, Box, Point, unit
from mmec.media.stream import Frame
from mmec.pointing.gesture import Gesture

_UP = np.array([0.0, -1.0, 0.0])  # in the optical frame of a level camera
_ON_PLANE_M = 0.025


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


def find_support(frame: Frame) -> Support | None:
    """The largest plane that faces up, by RANSAC; None without depth or such a plane."""
    if frame.depth is None or frame.intrinsics is None:
        return None
    rng = np.random.default_rng(0)
    shares = rng.random((1500, 2))
    depths = frame.depth[tuple((shares[:, ::-1] * frame.depth.shape).astype(int).T)]
    pixels = np.column_stack([shares * frame.size, np.ones(len(shares))])
    points = (pixels @ np.linalg.inv(frame.intrinsics.matrix).T * depths[:, None])[depths > 0]
    if len(points) < 100:
        return None
    first, second, third = points[rng.integers(len(points), size=(3, 2000))]
    normals = np.cross(second - first, third - first)
    normals /= np.linalg.norm(normals, axis=1, keepdims=True) + 1e-12
    normals *= -np.sign((normals * first).sum(axis=1, keepdims=True))
    level = (normals @ _UP > 0.4) & (np.abs(normals[:, 0]) < 0.3)
    normals, first = normals[level][:200], first[level][:200]
    inliers = np.abs(points @ normals.T - (normals * first).sum(axis=1)) < _ON_PLANE_M
    if inliers.mean(axis=0).max(initial=0) < 0.06:
        return None
    best = inliers.sum(axis=0).argmax()
    plane = points[inliers[:, best]]
    up = np.linalg.svd(plane - plane.mean(axis=0), full_matrices=False)[2][2]
    up *= np.sign(up @ normals[best])
    forward = unit(np.cross(up, (1, 0, 0)))
    return Support(np.array([forward, np.cross(up, forward), up]), float(-up @ plane.mean(axis=0)))


def arm_track(hold: Sequence[tuple[Frame, Gesture]], support: Support) -> tuple[Array, Array]:
    """The head and the wrist, in each frame whose depth shows both: two arrays of shape (n, 3)."""
    samples = []
    for frame, gesture in hold:
        behind = gesture.tip - gesture.person
        reach = np.linalg.norm(behind, axis=1)
        sighted = np.flatnonzero(behind @ gesture.eye_ray > 0.97 * reach)
        if not len(sighted) or reach[sighted].max() < 1.5 * gesture.hand_px:
            continue
        head = _nearest(frame, gesture.person[sighted[reach[sighted].argmax()]], gesture.hand_px)
        wrist = _nearest(frame, gesture.tip, gesture.hand_px)
        if head is not None and wrist is not None and np.linalg.norm(head - wrist) < 1.1:
            samples.append(support.place(np.array([head, wrist])))
    heads, wrists = np.reshape(samples, (-1, 2, 3)).transpose(1, 0, 2)
    return heads, wrists


def _nearest(frame: Frame, pixel: Array, hand_px: float) -> Array | None:
    """A finger is thin, so its pixel often has the depth of what is behind it."""
    if frame.depth is None or frame.intrinsics is None:
        return None
    scale = frame.depth.shape[1] / frame.size[0]
    around = Box(*pixel * scale, *pixel * scale).grown(0.3 * hand_px * scale).cut(frame.depth)
    known = around[around > 0]
    depth_m = float(np.percentile(known, 10)) if known.size else 0.0
    return frame.intrinsics.unproject((pixel[0], pixel[1]), depth_m) if depth_m else None
