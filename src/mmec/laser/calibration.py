"""Where a fixed camera sees the dot for each pose of the head: sweep, fit, save and load."""

import math
from pathlib import Path
from typing import Annotated, Literal

import cv2
import numpy as np
from platformdirs import user_config_path
from pydantic import BaseModel, Field, FiniteFloat, ValidationError

from mmec.errors import InputError
from mmec.geometry import Array, Intrinsics, angle_between, unit
from mmec.laser.aiming import Aimer, Refused, Steps
from mmec.laser.interlock import Interlock
from mmec.laser.kinematics import FORWARD, FixedCamera, Pose, watch_pose, within_limits
from mmec.laser.safety import IN_VIEW_RAD, Reason
from mmec.laser.settings import LaserSettings

_PROBE_RAD = math.radians(3.0)
_GRID = (-1.0, -1 / 3, 1 / 3, 1.0)
_WIDEST_RAD = math.radians(40.0)
_LEAST_DOTS = 9
_TRIES = 5
_SAME_CAMERA_RAD = math.radians(0.5)
_SET_UP = (
    *("head", "invert_pan", "invert_tilt", "swap_axes", "pan_channel", "tilt_channel"),
    *("servo_center_us", "servo_us_per_deg", "pan_joint", "tilt_joint"),
)


class Calibration(BaseModel):
    """`error_deg` is the root mean square over the dots, each against a fit made without it."""

    format: Literal[1] = 1
    homography: Annotated[list[FiniteFloat], Field(min_length=9, max_length=9)]
    error_deg: float
    dots: int
    camera: Intrinsics
    set_up: dict[str, str]
    turns: int = 0

    def fits(self, camera: Intrinsics, turns: int) -> bool:
        """Whether this camera sees the same at each place of its picture, be it of another size."""
        grid = np.indices((3, 3)).T.reshape(-1, 2) * 0.3 + 0.2
        then, now = (each.rays(grid * (each.width, each.height)) for each in (self.camera, camera))
        return turns == self.turns and max(map(angle_between, then, now)) < _SAME_CAMERA_RAD

    @property
    def rig(self) -> FixedCamera:
        return FixedCamera(np.reshape(self.homography, (3, 3)))


def calibration_path(settings: LaserSettings) -> Path:
    default = user_config_path("mmec") / f"calibration_{settings.head}.json"
    return Path(settings.calibration or default).expanduser()


def nominal_rig(settings: LaserSettings) -> FixedCamera:
    """A head whose watch pose points along the camera's axis."""
    return FixedCamera(watch_pose(settings).rotation.T)


def load(settings: LaserSettings) -> Calibration:
    path = calibration_path(settings)
    fix = "Run `mmec calibrate`."
    try:
        calibration = Calibration.model_validate_json(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"Cannot read the calibration {path}: {error.strerror}. {fix}") from error
    except (ValidationError, UnicodeError) as error:
        raise InputError(f"{path} is not a calibration. {fix}") from error
    if np.linalg.cond(calibration.rig.homography) > 100:
        raise InputError(f"{path} is not a calibration. {fix}")
    for name, value in _set_up(settings).items():
        if calibration.set_up.get(name) != value:
            raise InputError(f"{path} was made with another value of '{name}'. {fix}")
    return calibration


def save(calibration: Calibration, settings: LaserSettings) -> Path:
    path = calibration_path(settings)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_name(f"{path.name}.partial")  # A full disk must spare the old one.
        partial.write_text(calibration.model_dump_json(indent=2) + "\n")
        partial.replace(path)
    except OSError as error:
        raise Refused(f"I cannot write {path}: {error.strerror}") from error
    return path


def sweep(aimer: Aimer, lock: Interlock, settings: LaserSettings) -> Steps[Calibration]:
    """Work outward from the watch pose, so that each dot is expected inside the picture."""
    watch = watch_pose(settings)
    rig = lock.rig = nominal_rig(settings)
    poses: list[Pose] = []
    dots: list[Array] = []

    def shoot(pose: Pose) -> Steps[Array | None]:
        for tries_left in reversed(range(_TRIES)):
            lock.renew()
            try:
                yield from aimer.turn(pose)
                dot = yield from aimer.light(anywhere=True)
                break
            except Refused as refusal:  # One late word should not cost the whole sweep.
                if refusal.reason != Reason.STALE or not tries_left:
                    raise
        lock.want_beam = False
        if dot is not None:
            poses.append(lock.head.mount.pose)
            dots.append(dot)
        return dot

    if (center := (yield from shoot(watch))) is None:
        raise Refused(f"{Reason.NO_DOT}: at the watch pose it must be near the picture's middle")
    rig.correct(watch, center)
    for axis, step in (("pan", Pose(_PROBE_RAD, 0.0)), ("tilt", Pose(0.0, _PROBE_RAD))):
        if (dot := (yield from shoot(watch.plus(step)))) is None:
            raise Refused(Reason.NO_DOT)
        if angle_between(dot, rig.beam(watch.plus(step))) > 0.7 * _PROBE_RAD:
            raise Refused(f"the dot does not follow {axis}: check 'invert_{axis}' and the axes")

    assert lock.picture and lock.frames.newest
    camera, turns = lock.picture.view.camera, lock.frames.newest.mount.turns
    spare = IN_VIEW_RAD + math.radians(3.0)
    sides = [(0, camera.cy), (camera.width, camera.cy), (camera.cx, 0), (camera.cx, camera.height)]
    edges = np.arctan(np.hypot(*camera.rays(np.array(sides))[:, :2].T)).reshape(2, 2).min(axis=1)
    wide, high = np.tan(np.minimum(edges - spare, _WIDEST_RAD))
    for row, y in enumerate(_GRID):
        for x in _GRID[:: -1 if row % 2 else 1]:
            direction = unit(np.array([x * wide, y * high, 1.0]))
            yield from shoot(within_limits(rig.aim(direction), settings))
    if len(dots) < _LEAST_DOTS:
        raise Refused(f"I saw only {len(dots)} dots, and need {_LEAST_DOTS}")
    return _fit(poses, dots, camera, settings).model_copy(update={"turns": turns})


def _fit(
    poses: list[Pose], dots: list[Array], camera: Intrinsics, settings: LaserSettings
) -> Calibration:
    to_watch = watch_pose(settings).rotation.T
    beams = np.array([to_watch @ pose.rotation @ FORWARD for pose in poses])
    source, seen = (rays[:, :2] / rays[:, 2:] for rays in (beams, np.array(dots)))

    def fitted(keep: Array) -> FixedCamera:
        homography, _ = cv2.findHomography(source[keep], seen[keep])
        if homography is None:
            raise Refused("the dots lie on one line: check the head's limits")
        return FixedCamera(homography @ to_watch)

    index = np.arange(len(poses))
    errors = [angle_between(fitted(index != i).beam(poses[i]), dots[i]) for i in index]
    error_deg = math.degrees(math.sqrt(np.mean(np.square(errors))))
    if error_deg > settings.mount_error_deg / 2:
        raise Refused(
            f"the error is {error_deg:.2f}°, over half of 'mount_error_deg': "
            "tighten the head, or bring it nearer to the camera"
        )
    return Calibration(
        homography=fitted(index).homography.ravel().tolist(),
        error_deg=error_deg,
        dots=len(dots),
        camera=camera,
        set_up=_set_up(settings),
    )


def _set_up(settings: LaserSettings) -> dict[str, str]:
    return {name: str(getattr(settings, name)) for name in _SET_UP}
