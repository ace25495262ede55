"""A gesture in the camera's optical frame: its joints, lifted by depth, and their rays."""

from dataclasses import dataclass

import numpy as np

from mmec.geometry import Array, Box, Intrinsics, unit
from mmec.media.stream import Frame
from mmec.pointing.gesture import ELBOW, EYE, KNUCKLE, SHOULDER, TIP, WRIST, Gesture
from mmec.pointing.rays import HAND_M

SAG = 0.35
"""People aim along a line from this far between eye and shoulder, through the fingertip."""
_SAMPLES = 12
_SLOPES_M = np.linspace(-0.2, 0.2, 21)  # How much further off than the wrist a fingertip may be.
_ON_HAND_M = 0.025
_BODY_M = {EYE: (0.05, 0.015, 1.0), SHOULDER: (0.04, 0.05, 0.75), ELBOW: (0.03, 0.035, 0.45)}
"""For each joint: the radius in which depth is read, how deep the joint lies under the skin, and
how much nearer or further off than the wrist it can be."""


@dataclass(frozen=True, eq=False)
class Aim:
    """`joints` has the rows of `Gesture.joints`, in metres; NaN for one that is unknown. The
    fingertip is always known. Rays are unit vectors that leave it, or zero if they are unknown."""

    joints: Array
    lens: Intrinsics

    @property
    def origin(self) -> Array:
        tip: Array = self.joints[TIP]
        return tip

    def ray_from(self, joint: int) -> Array:
        return unit(np.nan_to_num(self.origin - self.joints[joint]))

    @property
    def sight(self) -> Array:
        """The line along which people aim at things that are out of reach."""
        starts = self.joints[[EYE, SHOULDER]]
        weights = np.array([1 - SAG, SAG]) * ~np.isnan(starts[:, 0])
        return unit(weights @ np.nan_to_num(self.origin - starts))

    @property
    def hand(self) -> Array:
        """The line of the finger, steadied by that of the whole hand."""
        return unit(self.ray_from(KNUCKLE) + self.ray_from(WRIST))

    @property
    def direction(self) -> Array:
        """The best guess."""
        return unit(self.sight + 0.15 * self.hand)


def measured_aim(frame: Frame, gesture: Gesture) -> Aim | None:
    """None without depth on the hand."""
    if frame.depth is None or frame.intrinsics is None:
        return None
    pixels, lens = gesture.joints[:, :2], frame.intrinsics
    if np.isnan(pixels[[WRIST, TIP]]).any() or not (hand := _hand_depths(frame, gesture)):
        return None
    depths = np.full(len(pixels), np.nan)
    depths[WRIST:] = hand
    for joint, (radius_m, under_m, reach_m) in _BODY_M.items():
        seen = _around(frame, pixels[joint], radius_m * lens.fx / depths[WRIST])
        seen = seen[np.abs(seen - depths[WRIST]) < reach_m]
        if len(seen):
            # A hand that points at the camera hides the face and the shoulder.
            behind = seen[seen > depths[WRIST] + 0.15]
            depths[joint] = np.median(behind if len(behind) > 0.15 * len(seen) else seen) + under_m
    return Aim(lens.rays(np.nan_to_num(pixels)) * (depths + 0 * pixels[:, 0])[:, None], lens)


def _hand_depths(frame: Frame, gesture: Gesture) -> list[float]:
    """Of the wrist, the knuckle and the tip: the straight line that most of the hand agrees with.

    A finger is thin, so its own pixels are often holes, or show what lies behind it.
    """
    wrist, knuckle, tip = gesture.joints[WRIST:, :2]
    bend = (wrist + tip) / 2 if np.isnan(knuckle).any() else knuckle
    shares = np.linspace(0, 1, _SAMPLES)
    path = np.transpose(
        [np.interp(shares, (0, 0.5, 1), axis) for axis in zip(wrist, bend, tip, strict=True)]
    )
    patches = [_around(frame, pixel, 0.06 * gesture.hand_px) for pixel in path]
    depths = np.array([np.percentile(each, 25) if len(each) else np.nan for each in patches])
    shares, depths = shares[depths > 0], depths[depths > 0]
    if len(depths) < 3 or not frame.intrinsics:
        return []
    # What lies behind the hand would make it too large, and what hides it too small.
    hand_m = depths * gesture.hand_px / frame.intrinsics.fx
    slopes = _SLOPES_M[:, None, None]
    errors = depths - depths[:, None] - slopes * (shares - shares[:, None])
    fits = np.exp(-((errors / _ON_HAND_M) ** 2) / 2)
    support = fits @ (1.5 - shares) * np.exp(-(np.log(hand_m / HAND_M) ** 2))
    slope, anchor = np.unravel_index(np.argmax(support - 3 * slopes[..., 0] ** 2), support.shape)
    if not 0.35 < hand_m[anchor] / HAND_M < 2.5:
        return []
    weights = fits[slope, anchor]
    middle, depth = np.average([shares, depths], axis=1, weights=weights)
    rise = (
        weights @ ((shares - middle) * (depths - depth)) / (weights @ (shares - middle) ** 2 + 0.02)
    )
    return [
        depth + rise * (share - middle) + under
        for share, under in ((0, 0.025), (0.5, 0.02), (1, 0.01))
    ]


def _around(frame: Frame, pixel: Array, radius_px: float) -> Array:
    """The depths that are known round a pixel."""
    if frame.depth is None or not Box(0, 0, *frame.size).contains((pixel[0], pixel[1])):
        return np.zeros(0)
    scale = frame.depth.shape[1] / frame.size[0]
    patch = Box(*pixel * scale, *pixel * scale).grown(max(radius_px * scale, 1)).cut(frame.depth)
    known: Array = patch[patch > 0]
    return known
