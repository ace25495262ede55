"""An object's oriented 3D box, from the depth under its mask."""

from dataclasses import dataclass

import cv2
import numpy as np

from mmec.geometry import Array, Box, length, unit
from mmec.media.stream import Frame
from mmec.space.front import Front, front
from mmec.space.tuning import Tuning

_TUNED = Tuning()
_ANGLES = np.radians(np.arange(0, 180, 3))
_DIRECTIONS = np.array([np.cos(_ANGLES), np.sin(_ANGLES)], np.float32).T
_SQUARE = len(_ANGLES) // 2  # So many directions on is a right angle.
_MOST_POINTS = 500
_SLICES, _SLICE_SPACINGS, _STRIPS = 8, 3, 7
_FAR_HALF = np.linspace(-np.pi / 2, np.pi / 2, 13)
_THINNEST_M = 0.004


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


def cuboid(frame: Frame, box: Box, mask: Array, tuning: Tuning = _TUNED) -> Cuboid | None:
    """In the optical frame; None without enough depth. `mask` is stretched over `box`.

    The box stands upright on what carries the object. Only the front can be seen: what is round
    there counts as round behind too, and all else ends where the camera last sees it.
    """
    if not (seen := front(frame, box, mask, tuning)):
        return None
    height = max(seen.top - seen.base, _THINNEST_M)
    away = unit(seen.points[:, :2].mean(axis=0))
    points, backs = _round_backs(seen, height, away, tuning)
    along = np.sort(_DIRECTIONS @ points[:: len(points) // _MOST_POINTS + 1].T)
    facing = _DIRECTIONS @ away
    trimmed = int(tuning.trim_share * along.shape[1])
    low, high = along[:, trimmed], along[:, -1 - trimmed]
    shifts = tuning.front_m * seen.depth**2, tuning.back_spacings * seen.spacing
    low = low + facing * np.where(facing > 0, *shifts) - tuning.pad_spacings * seen.spacing
    high = high + facing * np.where(facing < 0, *shifts) + tuning.pad_spacings * seen.spacing
    hidden = _DIRECTIONS @ backs.T
    low = np.minimum(low, hidden.min(axis=1, initial=np.inf))
    high = np.maximum(high, hidden.max(axis=1, initial=-np.inf))
    sides = np.maximum(high - low, _THINNEST_M)
    # The smallest box round a pan lies askew. A gripper wants the one along its handle.
    areas = sides[:_SQUARE] * sides[_SQUARE:]
    lengthwise = np.hstack([along, hidden]).var(axis=1).argmax() % _SQUARE
    # A flat side is a surer guide: seen edge on, it holds a third of the points in a thin band.
    third = max(along.shape[1] // 3, 1)
    bands = (along[:, third:] - along[:, :-third]).min(axis=1, initial=np.inf)
    if bands.min() < tuning.flat_share * np.median(bands) and not len(backs):
        lengthwise = bands.argmin() % _SQUARE
    turn = lengthwise if areas[lengthwise] < tuning.own_axis_gain * areas.min() else areas.argmin()
    pair = sorted([turn, turn + _SQUARE], key=lambda index: -sides[index])
    center = np.append((low + high)[pair] / 2 @ _DIRECTIONS[pair], seen.base + height / 2)
    x, y = np.cos(_ANGLES[pair[0]]), np.sin(_ANGLES[pair[0]])
    axes = seen.axes.T @ [[x, -y, 0], [y, x, 0], [0, 0, 1]]
    return Cuboid(center @ seen.axes, axes, np.append(sides[pair], height))


def _round_backs(seen: Front, height: float, away: Array, tuning: Tuning) -> tuple[Array, Array]:
    """Seen from above: the points that stay, and the far halves of the level slices that are round.

    What seems to lie behind a round slice is the trail of a smeared edge.
    """
    view = np.array([away, (-away[1], away[0])])
    ahead, across = view @ seen.points[:, :2].T
    count = int(np.clip(height / (_SLICE_SPACINGS * seen.spacing), 1, _SLICES))
    slices = ((seen.points[:, 2] - seen.base) / height * count).astype(int).clip(0, count - 1)
    backs, kept = [np.zeros((0, 2))], np.ones(len(ahead), bool)
    for number in range(count):
        x, y = ahead[slices == number], across[slices == number]
        if len(x) < 10 or (radius := (np.ptp(y) + seen.spacing) / 2) < 2.5 * seen.spacing:
            continue
        middle = (y.min() + y.max()) / 2
        aside = (y - middle) / radius
        # The nearest point of each strip tells where the centre of a circle would be.
        centers = np.full(_STRIPS, np.inf)
        strips = ((aside + 1) / 2 * _STRIPS).astype(int)
        np.minimum.at(centers, strips, x + radius * np.sqrt(1 - aside**2))
        center, noise = np.sort(centers)[_STRIPS // 2], tuning.front_m * seen.depth**2
        if (
            center < np.inf
            and np.abs(centers - center).mean() < tuning.round_share * radius + noise
        ):
            half = radius * np.column_stack([np.cos(_FAR_HALF), np.sin(_FAR_HALF)])
            backs.append((half + np.array([center + noise, middle])) @ view)
            trail = (ahead > center + radius) & (np.abs(across - middle) < radius)
            kept &= ~trail | (np.abs(slices - number) > 1)
    return seen.points[kept, :2], np.vstack(backs)
