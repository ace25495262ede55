"""Cues that a gesture is aimed at a proposal: in the picture, and in space where there is depth."""

from collections.abc import Sequence

import cv2
import numpy as np

from mmec.geometry import Array, length, unit
from mmec.media.stream import Frame
from mmec.pointing.gesture import ELBOW, EYE, KNUCKLE, SHOULDER, WRIST, Gesture
from mmec.pointing.space import SAG, Aim
from mmec.regions import fan
from mmec.regions.proposals import Proposal
from mmec.regions.sam import Grid

_SAMPLES = 48
_ARM_M, _ARM_HANDS = 0.65, 3.5  # The line of sight turns about the head, this far behind the tip.
_USUAL_SIZE_M = 0.13


def in_picture(grid: Grid, proposals: Sequence[Proposal], gesture: Gesture) -> dict[str, Array]:
    """Lengths count in hands. People sight along the arm at far things, and aim with the finger at
    near ones, so a hand whose body is not seen has cues of its own, which end in `_alone`."""
    pixels = grid.grid(grid.cells)
    points = np.array([_spread(pixels[each.mask]) for each in proposals])
    centres = points.mean(axis=1)
    likelihood = fan.likelihood(gesture, points).mean(axis=1) + fan.likelihood(gesture, centres)
    width, height = np.array([(each.box.width, each.box.height) for each in proposals]).T
    size = np.log(np.sqrt(width * height) / gesture.hand_px)
    gap = fan.polar(gesture, points)[1].min(axis=1)
    joints, tip = gesture.joints[:, :2], gesture.tip
    sighted = float(gesture.eye_ray.any())
    reach = np.nan_to_num(tip - (1 - SAG) * joints[EYE] - SAG * joints[SHOULDER])
    forearm = np.nan_to_num(joints[WRIST] - joints[ELBOW])
    offsets = (centres - tip) / gesture.hand_px
    sight = reach / gesture.hand_px
    across = (offsets @ unit(np.array([-sight[1], sight[0]]))) * np.sign(sight[0])
    far = np.hypot(*offsets.T) + _ARM_HANDS
    return {
        "fan": np.log(likelihood / 2 + 1e-3),
        "sight": _miss(across / far, 0.08) * sighted,
        "below": np.tanh(across / far / 0.15) * abs(unit(sight)[0]),
        "finger": _miss(_angles(offsets, gesture.finger_ray), 0.3) * sighted,
        "finger_alone": _miss(_angles(offsets, gesture.finger_ray), 0.3) * (1 - sighted),
        "forearm": _miss(_angles(offsets, forearm), 0.4),
        "far": np.log1p(gap / 2) * sighted,
        "far_alone": np.log1p(gap / 0.5) * (1 - sighted),
        "size": size,
        "odd_size": np.log1p(size**2),
    }


def in_space(frame: Frame, grid: Grid, proposals: Sequence[Proposal], aim: Aim) -> dict[str, Array]:
    rays = aim.lens.rays(np.array([each.box.center for each in proposals]))
    depths, rises = np.transpose([_depth(frame, grid, each) for each in proposals])
    unknown = np.isnan(depths)
    sizes = np.array([each.box.area**0.5 for each in proposals]) / aim.lens.fx
    # What has no depth, such as glass, is put where it would be nearest to the ray.
    guesses = np.geomspace(0.3, 6, 40)
    off = _angles(rays[:, None] * guesses[:, None] - aim.origin, aim.direction)
    depths = np.where(unknown, guesses[off.argmin(axis=1)], depths * (1 + sizes / 4))
    offsets = rays * depths[:, None] - aim.origin
    gap = np.linalg.norm(offsets, axis=1)
    sighted = float(aim.sight.any())
    size = np.log(sizes * depths / _USUAL_SIZE_M)
    sight = _angles(offsets + _ARM_M * aim.sight, aim.sight)
    finger = _miss(_angles(offsets, aim.hand), 0.35) * aim.ray_from(KNUCKLE).any()
    down = unit(np.cross(aim.sight, np.cross((0, 1, 0), aim.sight)))
    return {
        "no_depth": unknown * 1.0,
        "sight_in_space": _miss(sight, 0.1),
        "below_in_space": np.tanh(offsets @ down / (gap + _ARM_M) / 0.15),
        "hand_in_space": finger * sighted,
        "hand_alone_in_space": finger * (1 - sighted),
        "forearm_in_space": _miss(_angles(offsets, aim.ray_from(ELBOW)), 0.35),
        "metres_off": np.log1p(gap / 0.5),
        "large": np.maximum(size - 0.7, 0),
        "small": np.maximum(-size - 0.7, 0),
        "stands_out": np.tanh(np.nan_to_num(rises) / 0.05),
    }


def _depth(frame: Frame, grid: Grid, proposal: Proposal) -> tuple[float, float]:
    """The proposal's depth, and how much further off much of its surround is; NaN if unknown."""
    region = proposal.region()
    own = frame.points(region.box, region.mask)[:, 2]
    padded = np.pad(region.mask, 2).view(np.uint8)
    ring = cv2.dilate(padded, np.ones((5, 5))) > padded
    surround = frame.points(region.box.grown(2 * grid.cell_px.mean()), ring)[:, 2]
    if not len(own):
        return np.nan, np.nan
    depth = float(np.percentile(own, 40))
    return depth, float(np.percentile(surround, 60)) - depth if len(surround) else np.nan


def _spread(points: Array) -> Array:
    some: Array = points[np.linspace(0, len(points) - 1, _SAMPLES).astype(int)]
    return some


def _angles(vectors: Array, direction: Array) -> Array:
    """Zero if the direction is unknown."""
    cosines = vectors @ unit(direction) / (np.linalg.norm(vectors, axis=-1) + 1e-9)
    angles: Array = np.arccos(cosines.clip(-1, 1)) * (length(direction) > 0)
    return angles


def _miss(errors: Array, usual: float) -> Array:
    """Minus the log density of Student's t, but for a factor: some people aim far off."""
    return np.log1p((errors / usual) ** 2)
