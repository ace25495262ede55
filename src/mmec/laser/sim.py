"""A simulated head with the flaws of a cheap one, and the view from it.

A camera that turns about its centre sees no parallax, so the view can be made from any footage.
"""

import math
from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np

from mmec.geometry import Array, Image, Point, unit
from mmec.laser.kinematics import FORWARD, Pose, View, camera_of, watch_pose
from mmec.laser.settings import LaserSettings, SimSettings
from mmec.media.stream import Frame

_UNSEEN = (70, 70, 70)  # What lies outside the footage.
_DOT_RADIUS_RAD = math.radians(0.3)


class Truth(NamedTuple):
    """`view` turns the camera's frame into the source's; `dot` is in the camera's, if lit."""

    view: Array
    dot: Array | None


class SimHead:
    """A mount and a switch. `distance_m` is how far away the beam lands."""

    fault = unsafe = ""
    proven = True
    zero_lost = False

    def __init__(self, settings: LaserSettings, flaws: SimSettings) -> None:
        self.pose = self._goal = self._shaft = self._watch = watch_pose(settings)
        self.moving = self.lit = False
        self.distance_m = 2.0
        self._settings, self._flaws = settings, flaws
        self._polled_s: float | None = None
        random = np.random.default_rng(flaws.sim_seed)
        error = math.radians(flaws.sim_mount_error_deg)
        self._camera = cv2.Rodrigues(error * unit(random.normal(size=3)))[0]
        self._beam = Pose(*error * unit(random.normal(size=2))).rotation @ FORWARD

    def move(self, pose: Pose) -> None:
        self._goal, self.moving = pose, True

    def switch(self, on: bool) -> None:
        self.lit = on

    def poll(self, now: float) -> None:
        elapsed_s = 0.0 if self._polled_s is None else now - self._polled_s
        self._polled_s = now if self.moving else None
        if not self.moving:
            return
        reach = math.radians(self._settings.speed_deg_s) * elapsed_s
        motor = np.clip(self._goal, np.subtract(self.pose, reach), np.add(self.pose, reach))
        self.pose = Pose(*motor.tolist())
        geared = motor + self._flaws.sim_scale_error * (motor - self._watch)
        play = math.radians(self._flaws.sim_backlash_deg)
        self._shaft = Pose(*np.clip(self._shaft, geared, geared + play).tolist())
        self.moving = self.pose != self._goal

    def close(self) -> None:
        self.lit = False

    @property
    def truth(self) -> Truth:
        turn = self._camera.T @ self._watch.rotation.T @ self._shaft.rotation @ self._camera
        laser = np.array([0.0, self._flaws.sim_beam_offset_m, 0.0])
        dot = unit(laser + self.distance_m * self._beam)
        view, dot = (turn, dot) if self._settings.camera == "head" else (np.eye(3), turn @ dot)
        return Truth(view, dot if self.lit else None)


def render(frame: Frame, truth: Truth, fov_rad: float) -> Frame:
    """What the head's camera sees of `frame`: the frame itself, if nothing is turned or lit."""
    camera = camera_of(frame, fov_rad)
    straight = View(camera, np.eye(3))
    if not np.allclose(truth.view, straight.rotation, atol=1e-6):
        image = straight.redraw(frame.image, View(camera, truth.view), _UNSEEN)
        frame = replace(frame, image=image, depth=None)
    if truth.dot is not None and straight.shows(truth.dot):
        radius = max(camera.fx * _DOT_RADIUS_RAD, 1.5)
        frame = replace(frame, image=_with_dot(frame.image, camera.project(truth.dot), radius))
    return frame


def _with_dot(image: Image, center: Point, radius: float) -> Image:
    """A red glow with a white core, as a camera sees a laser dot."""
    image = image.copy()
    x, y = (max(round(value - 4 * radius), 0) for value in center)
    patch = image[y : y + round(8 * radius) + 1, x : x + round(8 * radius) + 1]
    rows, columns = np.indices(patch.shape[:2])
    squared = ((columns + x - center[0]) ** 2 + (rows + y - center[1]) ** 2) / radius**2
    for color, sharpness in (((30, 20, 255), 0.5), ((235, 235, 255), 4.0)):
        cover = np.exp(-sharpness * squared)[..., None]
        patch[:] = patch * (1 - cover) + np.array(color) * cover
    return image
