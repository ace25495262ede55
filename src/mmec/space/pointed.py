"""The spot that a gesture points at."""

import numpy as np

from mmec.geometry import Array, Box
from mmec.media.stream import Frame
from mmec.pointing.gesture import Gesture
from mmec.pointing.space import Aim, measured_aim
from mmec.space.surfaces import Spot, Surfaces

# `python -m mmec.benchmarks.spots` prints the errors and the reach that these stand for.
_SIGHT_RAD, _HAND_RAD = np.radians([6, 14])
_REACH_HANDS = 5.0
_TAILS = 3  # The degrees of freedom of Student's t: a few people aim far off.
_WIDEST_RAD = np.radians(25)
_ROOM_M, _CROWDED, _NOT_LEVEL = 0.08, 0.1, 0.02
_NEAREST_M, _CLOSE_M = 0.2, 0.14
_LIKELIEST = 400


def pointed_spot(frame: Frame, gesture: Gesture) -> Spot | None:
    """None if the person points at nothing that is in view.

    Without depth on the hand, the picture gives only a line: the pixel is where on it people
    usually mean, and there is no point.
    """
    if aim := measured_aim(frame, gesture):
        return aimed_spot(frame, aim)
    view = Box(0, 0, frame.size[0] - 1, frame.size[1] - 1)
    for hands in np.linspace(_REACH_HANDS, 1, 17):
        x, y = (gesture.tip + hands * gesture.hand_px * gesture.ray).tolist()
        if gesture.ray.any() and view.contains((x, y)):
            return Spot((x, y))
    return None


def aimed_spot(frame: Frame, aim: Aim) -> Spot | None:
    """The point with the best chance of being close to the one meant.

    People aim a few degrees off, so the ray alone often misses the table. What is level, free
    and near the person is likelier.
    """
    surfaces = Surfaces(frame)
    ways = surfaces.points @ surfaces.axes - aim.origin
    ranges = np.linalg.norm(ways, axis=1) + 1e-9
    ways /= ranges[:, None]
    ahead = (ways @ aim.direction > np.cos(_WIDEST_RAD)) & (ranges > _NEAREST_M)
    if not ahead.any():
        return None
    # Something upright stands for the area that it shows to the camera.
    areas = surfaces.areas * np.maximum(-surfaces.points[:, 2], 0.05)
    prior = _NOT_LEVEL * areas / np.linalg.norm(surfaces.points, axis=1)
    for height in surfaces.levels(ahead):
        bare, room_m = surfaces.room(height)
        prior[bare] = surfaces.areas[bare] * (_CROWDED + np.minimum(room_m / _ROOM_M, 1))
    odds = _density(ways, aim.sight, _SIGHT_RAD) * _density(ways, aim.hand, _HAND_RAD)
    odds *= ahead * prior / np.maximum(ranges, 0.5) ** 3
    likeliest = np.argsort(-odds)[: min(_LIKELIEST, ahead.sum())]
    points = surfaces.points[likeliest]
    close = np.exp(-((np.linalg.norm(points[:, None] - points, axis=2) / _CLOSE_M) ** 4))
    return surfaces.spot(points[np.argmax(close @ odds[likeliest])])


def _density(ways: Array, ray: Array, scale_rad: float) -> Array:
    """The same for all ways if the ray is unknown, and so zero."""
    return np.asarray((1 + 2 * (1 - ways @ ray) / scale_rad**2 / _TAILS) ** (-(_TAILS + 2) / 2))
