"""Finding the target again: the proof that the beam is aimed at what the request's frame showed."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from mmec.geometry import Array, Image, Intrinsics
from mmec.laser.kinematics import View, pose_toward

_FOCAL_PX = 200.0
_PATCH_PX, _CONTEXT_PX, _SEARCH_PX = (
    round(_FOCAL_PX * math.tan(math.radians(degrees))) for degrees in (7, 15, 5)
)
_DETAIL_PX = 6.0  # Anything broader, such as the shading of a wall, fits everywhere.
_NOISE = 8.0  # Squared grey levels. Two plain patches count as alike.
LEAST_LIKENESS = 0.5


class Thumbnail(NamedTuple):
    """A picture in grey, with about 0.3° to a pixel."""

    grey: Array
    view: View

    @classmethod
    def of(cls, image: Image, view: View) -> "Thumbnail":
        camera = view.camera
        scale = min(_FOCAL_PX / camera.fx, 1.0)
        width, height = (max(round(side * scale), 1) for side in (camera.width, camera.height))
        # A whole factor is many times quicker than any other.
        doubled = cv2.resize(image, (2 * width, 2 * height), interpolation=cv2.INTER_LINEAR)
        grey = cv2.cvtColor(doubled, cv2.COLOR_BGR2GRAY)
        grey = cv2.resize(grey, (width, height), interpolation=cv2.INTER_AREA)
        return cls(grey, View(camera.resized(width, height), view.rotation))


def find_again(target: Array, before: Thumbnail, after: Thumbnail) -> Array | None:
    """The direction in which `after` shows what `before` showed at `target`; None if it does not.

    The two may differ by 5°: by whatever the head did that its pose does not tell.
    """
    direction, likeness = match(target, before, after)
    return direction if likeness >= LEAST_LIKENESS else None


def match(target: Array, before: Thumbnail, after: Thumbnail) -> tuple[Array, float]:
    """The best direction, and the lesser likeness of the target's patch and its surroundings."""
    side = 2 * (_CONTEXT_PX + _SEARCH_PX) + 1
    camera = Intrinsics(side, side, _FOCAL_PX, _FOCAL_PX, side / 2, side / 2)
    facing = View(camera, pose_toward(target).rotation)
    was, now = _detail(before, facing), _detail(after, facing)
    patch, context = (_likeness(was, now, reach) for reach in (_PATCH_PX, _CONTEXT_PX))
    # Along a plain edge every shift fits as well as any other, so prefer the smallest.
    distance = np.hypot(*np.indices(patch.shape) - _SEARCH_PX) / _SEARCH_PX
    scores = patch + context / 2 - 0.02 * distance
    row, column = np.unravel_index(scores.argmax(), scores.shape)
    if not (0 < row < 2 * _SEARCH_PX and 0 < column < 2 * _SEARCH_PX):
        return target, 0.0
    x = column - _SEARCH_PX + _peak(scores[row, column - 1 : column + 2])
    y = row - _SEARCH_PX + _peak(scores[row - 1 : row + 2, column])
    likeness = min(patch[row, column], context[row, column])
    return facing.direction((side / 2 + x, side / 2 + y)), float(likeness)


def _detail(picture: Thumbnail, facing: View) -> tuple[Array, Array]:
    """The picture's detail as `facing` would see it, and where the picture has any."""
    grey = picture.grey.astype(np.float32)
    detail = cv2.GaussianBlur(grey, (0, 0), 0.8) - cv2.GaussianBlur(grey, (0, 0), _DETAIL_PX)
    seen = picture.view.redraw(np.dstack([detail, np.ones_like(detail)]), facing)
    return seen[..., 0], seen[..., 1]


def _likeness(was: tuple[Array, Array], now: tuple[Array, Array], reach: int) -> Array:
    """For each shift, from 1 for the same to about 0 for unrelated, over what both show."""

    def middle(image: Array, reach: int) -> Array:
        return image[len(image) // 2 - reach :, len(image) // 2 - reach :][
            : 2 * reach + 1, : 2 * reach + 1
        ]

    def sums(of_now: Array, of_was: Array) -> Array:
        window, template = middle(of_now, reach + _SEARCH_PX), middle(of_was, reach)
        return cv2.matchTemplate(window, template, cv2.TM_CCORR)

    floor = _NOISE * sums(now[1], was[1])
    energy = sums(now[0] ** 2, was[1]) + sums(now[1], was[0] ** 2)
    likeness: Array = (2 * sums(now[0], was[0]) + floor) / (energy + floor + 1)
    return likeness


def _peak(three: Array) -> float:
    """Where the parabola through three values has its top, from the middle one."""
    left, middle, right = three.tolist()
    return float((right - left) / max(2 * (2 * middle - left - right), 1e-9))
