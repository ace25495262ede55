"""Bodies, as 33 landmarks each."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mmec.geometry import Array, length, sigmoid, unit
from mmec.pointing.detector import Detector
from mmec.pointing.window import Pyramid, Window
from mmec.runtime.mediapipe import load_network

NOSE = 0
EYES, SHOULDERS, ELBOWS, WRISTS, HIPS, KNEES = (
    [2, 5],
    [11, 12],
    [13, 14],
    [15, 16],
    [23, 24],
    [25, 26],
)
LITTLE_KNUCKLES, INDEX_KNUCKLES = [17, 18], [19, 20]
"""Each pair is the person's left, then their right."""
_SIDE_PX = 256


@dataclass(frozen=True, eq=False)
class Body:
    """`points` is (33, 2), in pixels; `shape` is (33, 3), in metres about the hips.

    `seen` is the probability that each landmark is visible, and `window` where to look next.
    """

    points: Array
    shape: Array
    seen: Array
    score: float
    window: Window

    @cached_property
    def scale(self) -> float:
        """Pixels to the metre, at this person's distance."""
        trunk = [*SHOULDERS, *HIPS, *ELBOWS, NOSE]
        return length(self.points[trunk].std(axis=0)) / length(self.shape[trunk, :2].std(axis=0))

    def hand_window(self, side: int) -> Window:
        """Where the hand of the left (0) or right (1) arm should be."""
        wrist = self.points[WRISTS[side]]
        knuckles = self.points[[LITTLE_KNUCKLES[side], INDEX_KNUCKLES[side]]].mean(axis=0)
        return Window(knuckles, 0.3 * self.scale, unit(knuckles - wrist))

    def overlaps(self, other: "Body") -> bool:
        apart = self.points[SHOULDERS].mean(axis=0) - other.points[SHOULDERS].mean(axis=0)
        return length(apart) < 0.2 * max(self.scale, other.scale)


class BodyFinder:
    def __init__(self, folder: str, threads: int) -> None:
        people = load_network("pose_detection", folder, threads)
        self._people = Detector(people, 224, [(28, 2), (14, 2), (7, 6)], signed=True)
        self._landmarks = load_network("pose_landmark_full", folder, threads)

    def people(self, picture: Pyramid, within: Window, min_score: float) -> list[Window]:
        """A window for each person whose head is seen `within`, best first."""
        return [window for _, window in self.scored(picture, within, min_score)]

    def scored(
        self, picture: Pyramid, within: Window, min_score: float
    ) -> list[tuple[float, Window]]:
        found = self._people.detect(picture, within, min_score)
        return [(person.score, _window(*person.keypoints[:2])) for person in found]

    def read(self, picture: Pyramid, window: Window) -> Body:
        """The body in `window`. Its score is the probability that there is one."""
        marks, score, _, heat, shape = self._landmarks(picture.cut(window, _SIDE_PX))
        marks = marks.reshape(39, 5)
        points = window.to_picture(_sharpened(marks[:, :2] / _SIDE_PX, heat[0]))
        seen = sigmoid(marks[:33, 3]) * picture.shows(points[:33])
        shape = shape.reshape(39, 3)[:33]
        return Body(points[:33], shape, seen, score.item(), _window(points[33], points[34]))


def _window(hips: Array, above_head: Array) -> Window:
    return Window(hips, 2.5 * length(above_head - hips), unit(above_head - hips))


def _sharpened(points: Array, heat: Array) -> Array:
    """Move each landmark to the centre of the heat round it, where its heat map is sure."""
    side = len(heat)
    cells = (points * side).astype(int)[:, None] + np.indices((7, 7)).T.reshape(-1, 2) - 3
    x, y = np.clip(cells, 0, side - 1).T
    weights = sigmoid(heat[y, x, np.arange(len(points))]).T * ((cells >= 0) & (cells < side)).all(2)
    centres = (cells * weights[..., None]).sum(axis=1) / (weights.sum(axis=1)[:, None] + 1e-9)
    return np.where(weights.max(axis=1)[:, None] > 0.5, centres / side, points)
