"""Whether an arm points. Every cue is soft, from 0 to 1, so that no thin line decides."""

import math

import numpy as np

from mmec.geometry import angle_between, length, unit
from mmec.pointing.arms import Arm, Limb
from mmec.pointing.bodies import ELBOWS, NOSE, SHOULDERS, WRISTS
from mmec.pointing.hands import INDEX, LITTLE, MIDDLE, RING, WRIST, Hand

POINTING = 0.5
"""The score from which a picture alone shows that somebody points."""
_MIN_HAND_PX = 14


def above(value: float, threshold: float, width: float) -> float:
    return 0.5 + 0.5 * math.tanh((value - threshold) / width / 2)


def below(value: float, threshold: float, width: float) -> float:
    return 1 - above(value, threshold, width)


def index_shape(hand: Hand) -> float:
    """The index finger is straight, and reaches well past the ring and little fingers."""
    index, ring, little = (_reach(hand, finger) for finger in (INDEX, RING, LITTLE))
    return (
        above(1 - max(ring, little) / index, 0.3, 0.04) * _extended(hand, INDEX) * _curled(hand, 90)
    )


def flat_shape(hand: Hand) -> float:
    """An open hand with straight fingers, which presents a thing or rests on one."""
    return min(_extended(hand, INDEX), _extended(hand, MIDDLE)) * (1 - index_shape(hand))


def pointing_score(arm: Arm) -> float:
    """How likely the arm points. Open hands and reaching arms alone stay under `POINTING`."""
    hand, limb = arm.hand, arm.limb
    if hand is None:
        return 0.4 * _stretched(limb) if limb else 0.0
    upright = above(-unit(hand.points[INDEX][-1] - hand.points[INDEX][0])[1], 0.88, 0.03)
    sure = above(hand.score, 0.5, 0.08) * above(hand.span, _MIN_HAND_PX, 2)
    if limb is None:
        # A lone hand that points up is the camera wearer's as often as it is a sign.
        flat = flat_shape(hand) * (1 - upright) * (0.4 + 0.25 * _closed(hand))
        return sure * max(index_shape(hand) * (1 - 0.35 * upright), flat)
    lifted = above(limb.metres_from_hip(), 0.2, 0.03)
    stretched = _stretched(limb)
    at_face = below(length(hand.points[INDEX][-1] - limb.body.points[NOSE]) / hand.span, 0.6, 0.1)
    finger = (
        sure * index_shape(hand) * (0.25 + 0.75 * lifted) * (1 - 0.45 * at_face * (1 - stretched))
    )
    flat = 0.4 * flat_shape(hand) * lifted
    fist = _curled(hand, 125)
    whole_arm = max(stretched * (0.45 + 0.35 * fist), 0.42 * fist * _reaches_out(limb))
    signal = upright * (1 - stretched)  # A finger held up on a bent arm: "one", "hush", "wait".
    return (1 - 0.9 * signal) * max(1 - (1 - finger) * (1 - whole_arm), flat)


def _reach(hand: Hand, finger: slice) -> float:
    return length(hand.points[finger][-1] - hand.points[WRIST])


def _extended(hand: Hand, finger: slice) -> float:
    bones = np.diff(hand.points[finger], axis=0)
    chord = length(bones.sum(axis=0))
    straight = above(chord / (np.linalg.norm(bones, axis=1).sum() + 1e-9), 0.9, 0.02)
    outward = above(
        _reach(hand, finger) / length(hand.points[finger][0] - hand.points[WRIST]), 1.45, 0.08
    )
    return (
        straight
        * outward
        * below(chord / hand.span, 0.75, 0.04)
        * above(chord / hand.span, 0.27, 0.03)
    )


def _closed(hand: Hand) -> float:
    """The fingers lie side by side, and in line with the palm."""
    index, little = (hand.points[finger][-1] - hand.points[finger][0] for finger in (INDEX, LITTLE))
    bend = angle_between(
        hand.shape[MIDDLE][-1] - hand.shape[MIDDLE][1], hand.shape[MIDDLE][0] - hand.shape[WRIST]
    )
    return below(math.degrees(angle_between(index, little)), 20, 3) * below(
        math.degrees(bend), 65, 8
    )


def _curled(hand: Hand, degrees: float) -> float:
    """The ring finger is curled this far: all that shows of a hand that points at the camera."""
    curl = angle_between(
        hand.shape[RING][-1] - hand.shape[RING][1], hand.shape[RING][0] - hand.shape[WRIST]
    )
    return above(math.degrees(curl), degrees, 8)


def _reaches_out(limb: Limb) -> float:
    """The arm is straight and does not hang, in 3D: a low arm towards the camera looks at rest."""
    shoulder, elbow, wrist = (limb.body.shape[j[limb.side]] for j in (SHOULDERS, ELBOWS, WRISTS))
    bend = math.degrees(angle_between(elbow - shoulder, wrist - elbow))
    raised = math.degrees(angle_between(wrist - shoulder, np.array([0, 1, 0])))
    return below(bend, 40, 4) * above(raised, 24, 2) * below(raised, 120, 8)


def _stretched(limb: Limb) -> float:
    """The arm is held out from the body, nearly straight, and not straight up."""
    upper, fore = limb.bones()
    arm = upper + fore
    straight = above(length(arm) / (length(upper) + length(fore) + 1e-9), 0.88, 0.025)
    end_on = below(length(upper) + length(fore), 0.27, 0.03)  # It points at the camera.
    overhead = above(-unit(arm)[1], 0.9, 0.025)
    held_out = above(limb.metres_from_hip(), 0.29, 0.035)
    return max(straight, end_on) * held_out * (1 - overhead) * min(1.0, 2 * limb.seen(WRISTS))
