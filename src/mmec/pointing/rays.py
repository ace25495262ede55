"""Where an arm points: finger, eye and shoulder rays, joined by how far each can be trusted."""

import math

import numpy as np

from mmec.geometry import Array, angle_between, length, unit
from mmec.pointing.arms import Arm, Limb, Sighting, arms
from mmec.pointing.bodies import ELBOWS, EYES, HIPS, INDEX_KNUCKLES, KNEES, NOSE, SHOULDERS, WRISTS
from mmec.pointing.cues import above, below, flat_shape, index_shape, pointing_score
from mmec.pointing.gesture import Gesture
from mmec.pointing.hands import INDEX, MIDDLE, WRIST, Hand
from mmec.pointing.skeleton import joints, limbs

_FINGER_RAD, _PALM_RAD, _EYE_RAD, _SHOULDER_RAD = np.radians([13, 35, 10, 20])
HAND_M = 0.17
_UNKNOWN = np.zeros(2)


def gestures(sighting: Sighting, finger_only: bool = False) -> list[Gesture]:
    """A gesture for each arm, the likeliest first. `finger_only` takes the finger's line alone."""
    seen = arms(sighting)
    parts = limbs(seen)
    found = [_gesture(arm, finger_only, parts) for arm in seen if arm.hand or not finger_only]
    return sorted(found, key=lambda gesture: -gesture.score)


def _gesture(arm: Arm, finger_only: bool, parts: Array) -> Gesture:
    hand, limb = arm.hand, arm.limb
    # Each ray as a vector whose length is its precision, one over its variance.
    finger = eye = shoulder = palm = _UNKNOWN
    person = []
    if hand:
        tip, hand_px = hand.points[INDEX][-1], hand.span
        finger, palm = _hand_rays(hand)
        person += [hand.points[[WRIST, 5, 17]].mean(axis=0), hand.points[INDEX][:2].mean(axis=0)]
    if limb:
        if not hand:
            tip, hand_px = limb.joint(INDEX_KNUCKLES), 0.0
        hand_px = max(hand_px, HAND_M * limb.body.scale)
        eye, shoulder = _body_rays(limb, tip, finger)
        person += _on_body(limb)
    rays = [finger] if finger_only else [finger, palm, eye, shoulder]
    ray = unit(np.sum(rays, axis=0))
    precisions = np.linalg.norm(rays, axis=1) + 1e-6
    scatter = np.average([angle_between(each, ray) ** 2 for each in rays], weights=precisions)
    spread_rad = min(math.sqrt(1 / precisions.sum() + 0.25 * scatter), 0.6)
    aim = tip, ray, spread_rad, unit(finger), unit(eye)
    aiming = joints(Arm(hand, None) if finger_only else arm)
    return Gesture(pointing_score(arm), *aim, hand_px, np.array(person), aiming, parts)


def _hand_rays(hand: Hand) -> tuple[Array, Array]:
    index, middle = hand.points[INDEX], hand.points[MIDDLE]
    shaped, flat = index_shape(hand), flat_shape(hand)
    line = index[-1] - index[0] + flat * (middle[-1] - middle[0])
    bone = hand.shape[INDEX][-1] - hand.shape[INDEX][0]
    side_on = length(bone[:2]) / (length(bone) + 1e-9)  # 0 if it points along the line of sight.
    finger = unit(line) * (0.05 + shaped + 0.6 * flat) * (side_on / _FINGER_RAD) ** 2
    return finger, unit(middle[0] - hand.points[WRIST]) / _PALM_RAD**2


def _body_rays(limb: Limb, tip: Array, finger: Array) -> tuple[Array, Array]:
    body = limb.body
    sight = (tip - body.points[EYES].mean(axis=0)) / body.scale
    reach = (tip - limb.joint(SHOULDERS)) / body.scale
    # People sight along an outstretched arm. Close to the body, they aim with the finger.
    sighted = above(length(sight), 0.3, 0.05) * above(limb.seen(ELBOWS), 0.1, 0.05)
    if length(finger) > 0.5 / _FINGER_RAD**2:
        sighted *= below(math.degrees(angle_between(sight, finger)), 55, 8)
    eye = unit(sight) * sighted / _EYE_RAD**2
    return eye, unit(reach) * sighted * above(length(reach), 0.35, 0.08) / _SHOULDER_RAD**2


def _on_body(limb: Limb) -> list[Array]:
    body = limb.body
    points = [body.points[NOSE]] if body.seen[NOSE] > 0.5 else []
    if body.seen[SHOULDERS].max() > 0.5:
        points.append(0.8 * body.points[SHOULDERS].mean(0) + 0.2 * body.points[HIPS].mean(0))
    if limb.seen(ELBOWS) > 0.5:
        points.append((limb.joint(ELBOWS) + limb.joint(WRISTS)) / 2)
    thighs = (body.points[HIPS] + body.points[KNEES]) / 2
    return [*points, *thighs[body.seen[KNEES] > 0.8]]
