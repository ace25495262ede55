"""Between the upright view that mmec works in, and the camera's own image and frame."""

import math
import re
from dataclasses import dataclass, field

import cv2
import numpy as np

from mmec.geometry import Array, Box, Intrinsics, Point, transformed
from mmec.media.transforms import TransformTree

_ROTATIONS = {1: cv2.ROTATE_90_CLOCKWISE, 2: cv2.ROTATE_180, 3: cv2.ROTATE_90_COUNTERCLOCKWISE}
_CLOCKWISE = np.array([[0, -1, 0, 0], [1, 0, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1.0]])
# The roots whose z is up (REP 105). A camera driver's own root turns with the camera.
_LEVEL_FRAMES = re.compile(
    r"(^|[/_])(map|odom|world|base_footprint)$|(^|/)(base_link|body|vision)$"
)


@dataclass(frozen=True, eq=False)
class Mount:
    """`size` is the view's, which is the camera's own image after `turns` quarter turns clockwise.

    `rectification` takes points from the axes of that image into its tf frame. They differ only
    for a camera of a stereo pair. The `own_` methods are for what goes out, and the `view_` methods
    for what comes in.
    """

    size: tuple[int, int]
    turns: int = 0
    rectification: Array = field(default_factory=lambda: np.eye(4))

    @property
    def own_size(self) -> tuple[int, int]:
        return (self.size[1], self.size[0]) if self.turns % 2 else self.size

    @property
    def matrix(self) -> Array:
        """From the view's axes to the camera's optical frame: 4x4."""
        matrix: Array = self.rectification @ turn_axes(self.turns).T
        return matrix

    def own_pixel(self, pixel: Point) -> Point:
        return _turn_pixel(pixel, self.size, -self.turns)

    def own_box(self, box: Box) -> Box:
        return Box.around(np.array([self.own_pixel(box[:2]), self.own_pixel(box[2:])]))

    def own_picture(self, picture: Array) -> Array:
        """An image, a crop of it or a mask."""
        return turn_picture(picture, -self.turns)

    def own_point(self, point: Array) -> Array:
        return transformed(self.matrix, point)

    def view_pixel(self, pixel: Point) -> Point:
        return _turn_pixel(pixel, self.own_size, self.turns)

    def view_box(self, box: Box) -> Box:
        return Box.around(np.array([self.view_pixel(box[:2]), self.view_pixel(box[2:])]))

    def view_picture(self, picture: Array) -> Array:
        return turn_picture(picture, self.turns)

    def matrix_to(self, target: str, frame_id: str, header_ns: int, tree: TransformTree) -> Array:
        """From the view's axes to the tf frame `target`; if that is empty, to `frame_id`."""
        matrix: Array = tree.lookup(target or frame_id, frame_id, header_ns / 1e9) @ self.matrix
        return matrix


class Upright:
    """Decides how a camera's pictures are turned: as stated, by tf, or by a person's posture."""

    def __init__(self, stated: int | None) -> None:
        self.seen = 0
        """The turns that stand people upright."""
        self._stated = stated
        self._by_tf: int | None = None

    @property
    def is_known(self) -> bool:
        """Whether there is no need to look at people."""
        return self._stated is not None or self._by_tf is not None

    def turns_for(self, pose: Array | None, pose_frame: str) -> int:
        """`pose` is that of the camera's own axes."""
        if pose is not None and _LEVEL_FRAMES.search(pose_frame):
            x, y = pose[2, :2].tolist()
            angle = math.atan2(-x, -y) / (math.pi / 2)
            # A camera that looks at the floor, or hangs at 45 degrees, keeps the turn that it has.
            if math.hypot(x, y) > 0.3 and abs(angle - round(angle)) < 0.4:
                self._by_tf = round(angle) % 4
        return next(each for each in (self._stated, self._by_tf, self.seen) if each is not None)


def turn_axes(turns: int) -> Array:
    """From the optical axes of a picture to those of the picture turned clockwise: 4x4."""
    return np.linalg.matrix_power(_CLOCKWISE, turns % 4)


def turn_picture(picture: Array, turns: int) -> Array:
    if picture.dtype == bool or not turns % 4:
        return np.ascontiguousarray(np.rot90(picture, -turns))
    return cv2.rotate(picture, _ROTATIONS[turns % 4])


def turn_camera(camera: Intrinsics, turns: int) -> Intrinsics:
    for _ in range(turns % 4):
        d = list(camera.distortion)
        if not camera.fisheye:
            # (p2, p1), (s1, s3) and (s2, s4) are vectors in the picture.
            for x, y in [(3, 2), (8, 10), (9, 11)]:
                if max(x, y) < len(d):
                    d[x], d[y] = -d[y], d[x]
        centre = _turn_pixel((camera.cx, camera.cy), (camera.width, camera.height), 1)
        size, focal = (camera.height, camera.width), (camera.fy, camera.fx)
        camera = Intrinsics(*size, *focal, *centre, tuple(d), camera.fisheye)
    return camera


def _turn_pixel(pixel: Point, size: tuple[int, int], turns: int) -> Point:
    (x, y), (width, height) = pixel, size
    return [(x, y), (height - y, x), (width - x, height - y), (y, width - x)][turns % 4]
