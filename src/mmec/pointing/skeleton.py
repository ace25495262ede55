"""What a gesture keeps of the landmarks: the joints of its arm, and where people are."""

from collections.abc import Iterator, Sequence

import numpy as np

from mmec.geometry import Array, length
from mmec.pointing import gesture
from mmec.pointing.arms import Arm
from mmec.pointing.bodies import ELBOWS, EYES, INDEX_KNUCKLES, SHOULDERS, WRISTS, Body
from mmec.pointing.hands import INDEX, WRIST, Hand

_BONES_M = [
    (7, 8, 0.07),  # from ear to ear
    (11, 12, 0.05),
    *((11 + side, 23 + side, 0.06) for side in (0, 1)),
    *((11 + side, 24 - side, 0.07) for side in (0, 1)),
    *((11 + side, 13 + side, 0.04) for side in (0, 1)),
    *((13 + side, 15 + side, 0.03) for side in (0, 1)),
    *((15 + side, 19 + side, 0.03) for side in (0, 1)),
    *((23 + side, 25 + side, 0.06) for side in (0, 1)),
    *((25 + side, 27 + side, 0.045) for side in (0, 1)),
    *((29 + side, 31 + side, 0.035) for side in (0, 1)),
]
"""Two of the body's landmarks, and the radius of the flesh between them."""
_PALM_BONES = [(0, 1), (0, 5), (0, 9), (0, 13), (0, 17)]
_FINGER_BONES = [(first, first + 1) for first in range(1, 20) if first % 4]
_PALM_RADIUS, _FINGER_RADIUS = 0.1, 0.055  # Of the hand's span.


def joints(arm: Arm) -> Array:
    """As in `Gesture.joints`. The hand's own landmarks are better than the body's."""
    found = gesture.UNSEEN.copy()
    if arm.limb:
        body, side = arm.limb.body, arm.limb.side
        depths = (body.shape[:, 2] - body.shape[WRISTS[side], 2]) * body.scale
        points = np.column_stack([body.points, depths])
        points[body.seen < 0.2] = np.nan
        found[gesture.EYE] = points[EYES].mean(axis=0)
        rows = [gesture.SHOULDER, gesture.ELBOW, gesture.WRIST, gesture.TIP]
        found[rows] = points[[pair[side] for pair in (SHOULDERS, ELBOWS, WRISTS, INDEX_KNUCKLES)]]
    if hand := arm.hand:
        scale = length(hand.points.std(axis=0)) / (length(hand.shape[:, :2].std(axis=0)) + 1e-9)
        points = np.column_stack([hand.points, (hand.shape[:, 2] - hand.shape[WRIST, 2]) * scale])
        found[gesture.WRIST :] = points[WRIST], points[INDEX][0], points[INDEX][-1]
    return found


def limbs(arms: Sequence[Arm]) -> Array:
    """As in `Gesture.limbs`."""
    bodies = dict.fromkeys(arm.limb.body for arm in arms if arm.limb)
    rows = [row for body in bodies for row in _of_body(body)]
    rows += [row for arm in arms if arm.hand for row in _of_hand(arm.hand)]
    return np.reshape(rows, (-1, 5))


def _of_body(body: Body) -> Iterator[list[float]]:
    for first, second, radius_m in _BONES_M:
        if min(body.seen[first], body.seen[second]) > 0.6:
            yield [*body.points[first], *body.points[second], radius_m * body.scale]


def _of_hand(hand: Hand) -> Iterator[list[float]]:
    for bones, radius in ((_PALM_BONES, _PALM_RADIUS), (_FINGER_BONES, _FINGER_RADIUS)):
        for first, second in bones:
            yield [*hand.points[first], *hand.points[second], radius * hand.span]
