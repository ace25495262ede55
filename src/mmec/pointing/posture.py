"""Which way is up in a picture, going by the people in it: they mostly stand or sit."""

import math
from collections import Counter

import numpy as np

from mmec.geometry import Array, Image
from mmec.media.settings import EDGES
from mmec.media.stream import Frame
from mmec.pointing.bodies import BodyFinder
from mmec.pointing.window import Pyramid, Window

LEAST_EVIDENCE = 0.65
"""`python -m mmec.benchmarks.posture` compares other values."""
_UPS = np.array([(0, -1), (-1, 0), (0, 1), (1, 0)], float)
_LEAST_DETECTION = 0.4
_LEAN = 1 / 3  # Of a quarter turn. A body that leans further says nothing.
_SEARCH_S, _VOTE_S = 2.0, 0.5
_FINAL_LEAD = 5


def evidence(bodies: BodyFinder, image: Image) -> Array:
    """For 0 to 3 quarter turns clockwise, from 0 to 1: how surely they stand a person upright.

    The detector finds people at any angle, and things that it takes for one only at some. So the
    picture is shown to it four ways, unless the first shows nobody, or somebody upright.
    """
    picture, scores = Pyramid(image), np.zeros((4, 4))
    for view, up in enumerate(_UPS):
        found = bodies.scored(
            picture, Window(picture.whole.center, picture.whole.size, up), _LEAST_DETECTION
        )[:2]
        if not view and (not found or _turns(found[0][1].up) == 0):
            return np.array([found[0][0] if found else 0.0, 0, 0, 0])
        for score, window in found:
            body = bodies.read(picture, window)
            if body.score > 0.5 and (turns := _turns(body.window.up)) is not None:
                scores[view, turns] = max(scores[view, turns], score)
    return np.asarray(scores.mean(axis=0))


def verdict(scores: Array, least: float = LEAST_EVIDENCE) -> int | None:
    second, first = np.sort(scores)[-2:]
    return int(scores.argmax()) if first > max(least, 1.5 * second) else None


class Posture:
    """Takes a vote now and then along a stream, until one way up is well ahead."""

    def __init__(self, bodies: BodyFinder) -> None:
        self._bodies = bodies
        self._votes: Counter[int] = Counter({0: 0})
        self._asked_s, self._period_s = -math.inf, _SEARCH_S

    @property
    def turns(self) -> int:
        """The turns that stand the camera's own image upright; 0 in a tie."""
        return self._votes.most_common(1)[0][0]

    @property
    def is_final(self) -> bool:
        second, first = sorted([0, *self._votes.values()])[-2:]
        return first - second >= _FINAL_LEAD

    def update(self, frame: Frame) -> None:
        due = abs(frame.stamp_s - self._asked_s) >= self._period_s
        if due and not (frame.up_is_known or self.is_final):
            more = verdict(evidence(self._bodies, frame.image))
            self._asked_s, self._period_s = frame.stamp_s, _SEARCH_S if more is None else _VOTE_S
            if more is not None:
                self._votes[(frame.turns + more) % 4] += 1


def explained(turns: int) -> str:
    return (
        f"Going by a person's posture, the image's {EDGES[turns]} edge is up. If that is wrong, as "
        "when somebody lies down, set 'image_up'."
    )


def _turns(up: Array) -> int | None:
    turns = math.atan2(-up[0], -up[1]) / (math.pi / 2)
    return round(turns) % 4 if abs(turns - round(turns)) < _LEAN else None
