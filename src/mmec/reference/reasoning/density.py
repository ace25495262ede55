"""Pointing from tracks of the head and the wrist: rays cut with the ground, and their density."""

import numpy as np

from mmec.geometry import Array

_AIM_RAD = np.radians(4)
_TAIL, _TAIL_WIDTH = 0.03, 3.0  # A few gestures miss by much more than the rest.
_MAX_RAYS = 200


def raised(heads: Array, wrists: Array) -> Array:
    """The samples in which the arm is held out, rather than hanging or folded. Metres, z up."""
    arms = wrists - heads
    outward, drop = np.linalg.norm(arms[:, :2], axis=1), -arms[:, 2]
    lifted = np.degrees(np.arctan2(outward, drop)) > np.where(drop < 0.68, 12, 27)
    held_out: Array = lifted & (np.hypot(outward, drop) > 0.3)
    return held_out


def ground_density(heads: Array, wrists: Array, positions: Array) -> Array | None:
    """The kernel density of the rays' ends at each of `positions`; None if no ray comes down.

    Each object has the ground at its own height. People miss by an angle, so a kernel is longer
    along a ray that meets the ground at a slant.
    """
    falling = wrists[:, 2] < heads[:, 2] - 0.01
    step = 1 + np.count_nonzero(falling) // _MAX_RAYS
    heads, arms = heads[falling][::step], (wrists - heads)[falling][::step]
    if not len(heads):
        return None
    heights = np.maximum(heads[:, 2] - positions[:, 2, None], 0.05)  # (objects, rays)
    ends = heads[:, :2] + arms[:, :2] * (heights / -arms[:, 2])[..., None]
    misses = positions[:, None, :2] - ends
    heading = arms[:, :2] / (np.linalg.norm(arms[:, :2], axis=1, keepdims=True) + 1e-9)
    along = (misses * heading).sum(axis=2)
    across = misses[..., 0] * heading[:, 1] - misses[..., 1] * heading[:, 0]
    to_object = np.hypot(np.linalg.norm(positions[:, None, :2] - heads[:, :2], axis=2), heights)
    to_end = np.hypot(np.linalg.norm(ends - heads[:, :2], axis=2), heights)
    errors = ((along * heights / to_end) ** 2 + across**2) / (to_object * _AIM_RAD) ** 2
    kernels = np.exp(-errors / 2) + _TAIL / (1 + errors / _TAIL_WIDTH**2) ** 2
    density: Array = kernels.mean(axis=1)
    return density
