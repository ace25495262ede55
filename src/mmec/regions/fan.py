"""The tolerance fan: where an object that is pointed at may lie."""

import math

import numpy as np

from mmec.geometry import Array, Box
from mmec.pointing.gesture import Gesture

_SLACK_HANDS = 0.25  # How far beside the line an object at the fingertip may be.
_TAIL = 0.08  # The share of gestures whose error is `_TAIL_WIDTH` times the usual.
_TAIL_WIDTH = 2.5
_HARD_RAD = math.radians(15)


def polar(gesture: Gesture, points: Array) -> tuple[Array, Array]:
    """Each point's angle off the ray, and its distance from the fingertip in hand lengths."""
    offsets = (points - gesture.tip) / gesture.hand_px
    along = offsets @ gesture.ray
    across = offsets @ np.array([-gesture.ray[1], gesture.ray[0]])
    return np.arctan2(across, along + _SLACK_HANDS), np.hypot(along, across)


def likelihood(gesture: Gesture, points: Array) -> Array:
    """How likely the gesture is if the person aims at each of `points`: 1 on the ray."""
    angle, distance = polar(gesture, points)
    spread = np.hypot(gesture.spread_rad, _SLACK_HANDS / (distance + _SLACK_HANDS))
    errors = (angle / spread) ** 2 / 2
    density: Array = (1 - _TAIL) * np.exp(-errors) + _TAIL * np.exp(-errors / _TAIL_WIDTH**2)
    return density


def box_points(box: Box) -> Array:
    """A grid over the box: shape (25, 2)."""
    points: Array = box[:2] + np.indices((5, 5)).reshape(2, -1).T / 4 * (box.width, box.height)
    return points


def box_likelihood(gesture: Gesture, box: Box) -> float:
    """The likelihood of the box's likeliest part."""
    return float(likelihood(gesture, box_points(box)).max())


def in_hard_fan(gesture: Gesture, points: Array, size: tuple[int, int]) -> Array:
    """The paper's fan: lines beside the ray, which are shorter the further off it they are."""
    angle, distance = polar(gesture, points)
    reach = math.hypot(*size) * (1 - 0.75 * np.abs(angle) / _HARD_RAD)
    inside: Array = (np.abs(angle) <= _HARD_RAD) & (distance * gesture.hand_px <= reach)
    return inside


def area(gesture: Gesture, size: tuple[int, int]) -> Box:
    """The part of the picture to encode: the fan and the hand, with room for whole objects."""
    picture = np.array(size, dtype=float)
    grid = (np.indices((48, 48)).T.reshape(-1, 2) + 0.5) / 48 * picture
    inside = np.vstack([grid[likelihood(gesture, grid) > 0.15], np.clip(gesture.tip, 0, picture)])
    fan = Box.around(inside).grown(max(0.8 * gesture.hand_px, 0.08 * picture.max()))
    # SAM sees the area stretched to a square, so keep it from being long and thin.
    extent = np.array([fan.width, fan.height])
    extent = np.minimum(np.maximum(np.minimum(extent, picture), 0.7 * extent.max()), picture)
    corner = np.clip(np.array(fan.center) - extent / 2, 0, picture - extent)
    return Box(*corner.tolist(), *(corner + extent).tolist())
