"""An object's oriented 3D box, from the depth under its mask."""

from dataclasses import dataclass

import cv2
import numpy as np

from mmec.geometry import Array, Box, length, unit
from mmec.media.stream import Frame


@dataclass(frozen=True, eq=False)
class Cuboid:
    """The columns of `axes` are the box's own x, y and z, along which it measures `size` metres.

    z points up, away from what the object stands on, and x along its longer level side.
    """

    center: Array
    axes: Array
    size: Array

    @property
    def quaternion(self) -> Array:
        """`axes` as x, y, z, w."""
        turn = cv2.Rodrigues(self.axes)[0].ravel()
        return np.append(unit(turn) * np.sin(length(turn) / 2), np.cos(length(turn) / 2))

    def transformed(self, matrix: Array) -> "Cuboid":
        """The box after a rigid 4x4 transform."""
        turn = matrix[:3, :3]
        return Cuboid(turn @ self.center + matrix[:3, 3], turn @ self.axes, self.size)


def cuboid(frame: Frame, box: Box, mask: Array) -> Cuboid | None:
    """In the optical frame; None without enough depth. `mask` is stretched over `box`."""
    if frame.depth is None or frame.intrinsics is None:
        return None
    pixels = (np.indices((24, 24)).T + 0.5) / 24 * (box.width, box.height) + box[:2]
    pixels = pixels[cv2.resize(mask.astype(np.float32), (24, 24)) >= 0.5]
    pixels = pixels[((pixels >= 0) & (pixels < frame.size)).all(axis=1)]
    columns, rows = (pixels / frame.size * frame.depth.shape[::-1]).astype(int).T
    rays = np.column_stack([pixels, np.ones(len(pixels))])
    points = rays @ np.linalg.inv(frame.intrinsics.matrix).T * frame.depth[rows, columns, None]
    points = points[points[:, 2] > 0]
    if len(points) < 12:
        return None
    axes = np.array([[1.0, 0, 0], [0, 0, -1], [0, 1, 0]])
    low, high = np.percentile(points @ axes, [3, 97], axis=0)
    return Cuboid(axes @ (low + high) / 2, axes, high - low)
