"""From a head's pose to directions, and back.

Directions are unit vectors with the axes of an optical frame: x right, y down, z forward. The
*base* frame does not turn with the head.
"""

import math
from typing import NamedTuple, Protocol

import cv2
import numpy as np

from mmec.geometry import Array, Box, Intrinsics, Point, unit
from mmec.laser.settings import LaserSettings
from mmec.media.stream import Frame

FORWARD = np.array([0.0, 0.0, 1.0])
_CIRCLE = np.array([(math.cos(turn), math.sin(turn)) for turn in np.arange(16) * math.tau / 16])
_GRID_PX = 16


class Pose(NamedTuple):
    """Radians. Pan is positive to the left, and tilt is positive upward."""

    pan: float
    tilt: float

    @classmethod
    def from_degrees(cls, pan: float, tilt: float) -> "Pose":
        return cls(math.radians(pan), math.radians(tilt))

    def plus(self, other: "Pose") -> "Pose":
        return Pose(self.pan + other.pan, self.tilt + other.tilt)

    def minus(self, other: "Pose") -> "Pose":
        return Pose(self.pan - other.pan, self.tilt - other.tilt)

    def distance(self, other: "Pose") -> float:
        """The turn of the axis that has further to go."""
        return max(abs(self.pan - other.pan), abs(self.tilt - other.tilt))

    @property
    def rotation(self) -> Array:
        """From the turned head's frame to the base frame."""
        cp, sp = math.cos(self.pan), math.sin(self.pan)
        ct, st = math.cos(self.tilt), math.sin(self.tilt)
        return np.array([[cp, -sp * st, -sp * ct], [0.0, ct, -st], [sp, cp * st, cp * ct]])


def watch_pose(settings: LaserSettings) -> Pose:
    return Pose.from_degrees(settings.watch_pan_deg, settings.watch_tilt_deg)


def within_limits(pose: Pose, settings: LaserSettings) -> Pose:
    """The nearest pose that the head may take."""
    low = Pose.from_degrees(settings.pan_min_deg, settings.tilt_min_deg)
    high = Pose.from_degrees(settings.pan_max_deg, settings.tilt_max_deg)
    return Pose(*np.clip(pose, low, high).tolist())


def pose_toward(direction: Array, axis: Array = FORWARD) -> Pose:
    """The pose that turns `axis`, given in the head's frame, onto `direction`."""
    reach = math.hypot(axis[1], axis[2])
    tilt = math.atan2(axis[1], axis[2]) - math.asin(np.clip(direction[1] / reach, -1, 1))
    tilted = Pose(0.0, tilt).rotation @ axis
    pan = math.atan2(tilted[0], tilted[2]) - math.atan2(direction[0], direction[2])
    return Pose(math.remainder(pan, math.tau), tilt)


def camera_of(frame: Frame, fov_rad: float) -> Intrinsics:
    """The frame's intrinsics, or those of the stated field of view."""
    height, width = frame.image.shape[:2]
    return frame.intrinsics or Intrinsics.from_fov(width, height, fov_rad)


class View(NamedTuple):
    """A camera, and the rotation from its optical frame to the base frame."""

    camera: Intrinsics
    rotation: Array

    def direction(self, pixel: Point) -> Array:
        return unit(self.rotation @ self.camera.unproject(pixel))

    def pixel(self, direction: Array) -> Point | None:
        """Where `direction` is, inside the picture or not; None if it is behind the camera."""
        local = self.rotation.T @ direction
        return self.camera.project(local) if local[2] > 1e-3 else None

    def around(self, direction: Array, radius_rad: float) -> Box | None:
        """The box round all within `radius_rad` of `direction`; None if any is behind the lens."""
        reach = math.tan(radius_rad)
        ring = np.column_stack([reach * _CIRCLE, np.ones(len(_CIRCLE))])
        local = ring @ pose_toward(self.rotation.T @ direction).rotation.T
        return Box.around(self.camera.pixels(local)) if local[:, 2].min() > 1e-3 else None

    def shows(self, direction: Array, margin_rad: float = 0.0) -> bool:
        """Whether `direction` and all within `margin_rad` of it are in the picture."""
        box = self.around(direction, margin_rad)
        picture = Box(0, 0, self.camera.width, self.camera.height)
        return bool(box and picture.contains(box[:2]) and picture.contains(box[2:]))

    def redraw(self, image: Array, other: "View", unseen: tuple[int, ...] = (0,)) -> Array:
        """This view's `image` as `other`, at the same place, would see it."""
        # Lenses bend smoothly, so a coarse grid will do. It has a spare cell beyond each edge.
        width, height = other.camera.width, other.camera.height
        columns, rows = width // _GRID_PX + 3, height // _GRID_PX + 3
        grid = (np.indices((columns, rows)).T.reshape(-1, 2) - 0.5) * _GRID_PX
        rays = other.camera.rays(grid) @ other.rotation.T @ self.rotation
        rays[:, 2] = np.maximum(rays[:, 2], 1e-3)
        coarse = (self.camera.pixels(rays) - 0.5).astype(np.float32).reshape(rows, columns, 2)
        fine = cv2.resize(coarse, None, fx=_GRID_PX, fy=_GRID_PX)[_GRID_PX:, _GRID_PX:]
        no_second_map = np.zeros(0, np.float32)
        return cv2.remap(
            image, fine[:height, :width], no_second_map, cv2.INTER_LINEAR, borderValue=unseen
        )


class Rig(Protocol):
    """How camera, head and beam stand to each other."""

    camera_turns: bool

    def camera_rotation(self, pose: Pose) -> Array: ...

    def beam(self, pose: Pose) -> Array:
        """Where the dot is expected, in the base frame."""

    def aim(self, direction: Array) -> Pose:
        """The inverse of `beam`."""

    def correct(self, pose: Pose, dot: Array) -> None:
        """Take in that the dot was seen at `dot`."""

    def forget(self) -> None:
        """Undo every `correct`."""


class HeadCamera:
    """The camera rides on the head, so the dot stays at one place in the picture."""

    camera_turns = True

    def __init__(self) -> None:
        self._boresight = FORWARD

    def camera_rotation(self, pose: Pose) -> Array:
        return pose.rotation

    def beam(self, pose: Pose) -> Array:
        return unit(pose.rotation @ self._boresight)

    def aim(self, direction: Array) -> Pose:
        return pose_toward(direction, self._boresight)

    def correct(self, pose: Pose, dot: Array) -> None:
        self._boresight = pose.rotation.T @ dot

    def forget(self) -> None:
        self._boresight = FORWARD


class FixedCamera:
    """The camera's frame is the base. `homography` takes the head's directions into it."""

    camera_turns = False

    def __init__(self, homography: Array) -> None:
        self.homography = homography
        self._bias = Pose(0.0, 0.0)

    def camera_rotation(self, pose: Pose) -> Array:
        return np.eye(3)

    def beam(self, pose: Pose) -> Array:
        return unit(self.homography @ pose.plus(self._bias).rotation @ FORWARD)

    def aim(self, direction: Array) -> Pose:
        return pose_toward(unit(np.linalg.solve(self.homography, direction))).minus(self._bias)

    def correct(self, pose: Pose, dot: Array) -> None:
        self._bias = self._bias.plus(self.aim(dot).minus(pose))

    def forget(self) -> None:
        self._bias = Pose(0.0, 0.0)
