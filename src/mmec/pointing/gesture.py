"""A pointing gesture in the picture's plane."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from mmec.geometry import Array, length, unit

EYE, SHOULDER, ELBOW, WRIST, KNUCKLE, TIP = range(6)
"""The rows of `Gesture.joints`."""
UNSEEN = np.full((6, 3), np.nan)


@dataclass(frozen=True, eq=False)
class Gesture:
    """All rays leave `tip`, the fingertip, and are unit vectors; one that is unknown is zero.

    `ray` joins what is known into the best guess, with the standard deviation `spread_rad`.
    `hand_px` is the length of the hand, which sets the scale of the scene round it. `person`
    holds points that lie on the person, of shape (n, 2).

    `joints` has a row (x, y, z) for each joint of the arm, which is NaN if it is not seen. z is a
    guess from the pose alone: how many pixels further from the camera it is than the wrist.
    `limbs` has a row (x1, y1, x2, y2, radius) for each part of everybody in view.
    """

    score: float
    tip: Array
    ray: Array
    spread_rad: float
    finger_ray: Array
    eye_ray: Array
    hand_px: float
    person: Array
    joints: Array = field(default_factory=UNSEEN.copy)
    limbs: Array = field(default_factory=lambda: np.zeros((0, 5)))

    def hands_apart(self, other: "Gesture") -> float:
        """How far apart the fingertips are, in lengths of the hand."""
        return length(self.tip - other.tip) / max(self.hand_px, other.hand_px)


def averaged(gestures: Sequence[Gesture]) -> Gesture:
    """The last of `gestures`, with the score and the rays of them all."""
    weights = np.array([gesture.score for gesture in gestures]) ** 2
    return replace(
        gestures[-1],
        score=float(np.mean([gesture.score for gesture in gestures])),
        ray=unit(weights @ [gesture.ray for gesture in gestures]),
        finger_ray=unit(weights @ [gesture.finger_ray for gesture in gestures]),
        eye_ray=unit(weights @ [gesture.eye_ray for gesture in gestures]),
        spread_rad=math.sqrt(np.average([g.spread_rad**2 for g in gestures], weights=weights)),
    )
