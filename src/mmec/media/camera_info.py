"""`sensor_msgs/CameraInfo` as a camera model, for a raw or a rectified image of any size."""

import re
from dataclasses import replace
from typing import Any

import numpy as np

from mmec.errors import InputError
from mmec.geometry import Array, Box, Intrinsics

_FISHEYES = ("equidistant", "fisheye", "kannala_brandt")
_POLYNOMIALS = ("plumb_bob", "rational_polynomial", "")
# P's fourth column is meant for the first camera's frame, but some drivers name the second's.
_SECOND_CAMERA = re.compile("right|infra2")


def decode_camera(
    info: Any, size: tuple[int, int], rectified: bool = False
) -> tuple[Intrinsics, Array]:
    """The camera of an image of `size`, and the 4x4 transform from its axes to its tf frame.

    As in ROS's image_geometry, that frame is the one from which P projects.
    """
    k, r, p = (np.reshape(_field(info, name), (3, -1)).astype(float) for name in "krp")
    if not p[0, 0]:
        p = k @ np.eye(3, 4)
    pinhole = p[:, :3] if rectified or not k[0, 0] else k
    if not (np.isfinite([*k.flat, *r.flat, *p.flat]).all() and pinhole.diagonal()[:2].min() > 0):
        raise InputError("The camera_info is not calibrated: run ROS's camera_calibration.")
    if not abs(np.linalg.det(r) - 1) < 0.01:
        r = np.eye(3)
    full = (info.width, info.height) if info.width and info.height else size
    camera = _pinhole(pinhole, full)
    window = _window(info, full)
    if k[0, 0] and not rectified:
        camera = _with_lens(camera, info)
    elif k[0, 0] and info.roi.do_rectify and not _has_size(window, info, size):
        x1, y1, x2, y2 = window
        corners = np.array([(x1, y1), (x2, y1), (x1, y2), (x2, y2)])
        rays = _with_lens(_pinhole(k, full), info).rays(corners)
        straightened = Box.around(camera.pixels(rays @ r.T))
        window = straightened if _has_size(straightened, info, size) else window
    if not (_has_size(window, info, size) or same_shape((window.width, window.height), size)):
        raise InputError(
            f"The camera_info is for {window.width:.0f}x{window.height:.0f} pixels, and the image "
            f"has {size[0]}x{size[1]}, so its crop is unknown: calibrate at the image's size."
        )
    rectification = np.eye(4)
    rectification[:3, :3] = np.eye(3) if rectified else r
    if p[0, 0] and p[1, 1] and not _SECOND_CAMERA.search(info.header.frame_id):
        rectification[:2, 3] = -p[0, 3] / p[0, 0], -p[1, 3] / p[1, 1]
    width, height = round(window.width), round(window.height)
    cx, cy = camera.cx - window.x1, camera.cy - window.y1
    return replace(camera, width=width, height=height, cx=cx, cy=cy).resized(*size), rectification


def info_fields(
    size: tuple[int, int], camera: Intrinsics | None, rectification: Array | None = None
) -> dict[str, Any]:
    """The inverse of `decode_camera`, for a raw image. K is zero for an unknown camera."""
    rectification = np.eye(4) if rectification is None else rectification
    k = camera.matrix if camera else np.zeros((3, 3))
    d = [*(camera.distortion if camera else ())] or [0.0] * 5
    model = "plumb_bob" if len(d) == 5 else "rational_polynomial"
    return {
        "width": size[0],
        "height": size[1],
        "distortion_model": "equidistant" if camera and camera.fisheye else model,
        "d": np.array(d),
        "k": k.ravel(),
        "r": rectification[:3, :3].ravel(),
        "p": (k @ np.column_stack([np.eye(3), 0.0 - rectification[:3, 3]])).ravel(),
    }


def same_shape(first: tuple[float, float], second: tuple[float, float]) -> bool:
    """Whether one size is the other one scaled. 848x480 counts as 1280x720."""
    return abs(first[0] * second[1] - first[1] * second[0]) < 0.01 * first[0] * second[1]


def _field(info: Any, name: str) -> Any:
    return getattr(info, name if hasattr(info, name) else name.upper())  # ROS 1 has capitals.


def _pinhole(matrix: Array, size: tuple[int, int]) -> Intrinsics:
    (fx, _, cx), (_, fy, cy), _ = matrix.tolist()
    return Intrinsics(*size, fx, fy, cx, cy)


def _with_lens(camera: Intrinsics, info: Any) -> Intrinsics:
    d, model = [float(each) for each in _field(info, "d")], info.distortion_model
    if model in _FISHEYES and np.isfinite(d).all() and not any(d[4:]):
        return replace(camera, distortion=(*d, 0.0, 0.0, 0.0, 0.0)[:4], fisheye=True)
    if not any(d):
        return camera
    if model not in _POLYNOMIALS or not np.isfinite(d).all() or any(d[12:]):
        raise InputError(
            f"The lens model '{model}' with these {len(d)} coefficients is unknown: use the "
            "rectified image, or calibrate as plumb_bob, rational_polynomial or equidistant."
        )
    count = 12 if any(d[8:]) else 8 if any(d[5:]) else 5
    return replace(camera, distortion=(*d, *[0.0] * 12)[:count])


def _window(info: Any, full: tuple[int, int]) -> Box:
    roi = info.roi
    if not (roi.width and roi.height):
        return Box(0, 0, *full)
    return Box(roi.x_offset, roi.y_offset, roi.x_offset + roi.width, roi.y_offset + roi.height)


def _has_size(window: Box, info: Any, size: tuple[int, int]) -> bool:
    binned = window.width / max(info.binning_x, 1), window.height / max(info.binning_y, 1)
    return bool(np.allclose(binned, size, atol=1.5))
