"""Hands, as 21 landmarks each."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mmec.geometry import Array, length, unit
from mmec.pointing.detector import Detector
from mmec.pointing.window import Pyramid, Window
from mmec.runtime.mediapipe import load_network

WRIST = 0
INDEX, MIDDLE, RING, LITTLE = (slice(first, first + 4) for first in (5, 9, 13, 17))
"""Each finger's landmarks, from its knuckle to its tip."""
_PALM = [0, 1, 2, 3, 5, 6, 9, 10, 13, 14, 17, 18]
_SIDE_PX = 224


@dataclass(frozen=True, eq=False)
class Hand:
    """`points` is (21, 2), in pixels; `shape` is (21, 3), in metres about the hand's centre."""

    points: Array
    shape: Array
    score: float

    @cached_property
    def span(self) -> float:
        """The hand's extent, in pixels."""
        return length(np.ptp(self.points, axis=0))

    @cached_property
    def window(self) -> Window:
        """Where to look for this hand next, framed as the network was trained."""
        up = unit(self.points[[5, 9, 9, 13]].mean(axis=0) - self.points[WRIST])
        axes = Window(np.zeros(2), 1, up).axes
        turned = self.points[_PALM] @ axes.T
        extent = np.ptp(turned, axis=0)
        center = (turned.min(axis=0) + extent / 2) @ axes
        return Window(center + 0.1 * extent[1] * up, 2 * float(extent.max()), up)

    def overlaps(self, other: "Hand") -> bool:
        apart = length(self.points.mean(axis=0) - other.points.mean(axis=0))
        return apart < 0.3 * max(self.span, other.span)


class HandFinder:
    def __init__(self, folder: str, threads: int) -> None:
        palms = load_network("palm_detection_full", folder, threads)
        self._palms = Detector(palms, 192, [(24, 2), (12, 6)], signed=False)
        self._landmarks = load_network("hand_landmark_full", folder, threads)

    def palms(self, picture: Pyramid, within: Window, min_score: float) -> list[Window]:
        """A window for each palm that is seen `within`, best first."""
        windows = []
        for palm in self._palms.detect(picture, within, min_score):
            up = unit(palm.keypoints[2] - palm.keypoints[0])
            windows.append(Window(palm.center + 0.5 * palm.size * up, 2.6 * palm.size, up))
        return windows

    def read(self, picture: Pyramid, window: Window) -> Hand:
        """The hand in `window`. Its score is the probability that there is one."""
        points, score, _, shape = self._landmarks(picture.cut(window, _SIDE_PX))
        pixels = window.to_picture(points.reshape(21, 3)[:, :2] / _SIDE_PX)
        return Hand(pixels, shape.reshape(21, 3), score.item())
