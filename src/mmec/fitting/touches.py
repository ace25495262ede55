"""Invented gestures: a hand alone, which points from close by or touches.

The simulator's people always keep some distance, and real ones at a table often do not.
"""

import numpy as np
from numpy.random import Generator

from mmec.geometry import Box
from mmec.pointing.gesture import Gesture

_ERROR_RAD, _SPREAD_RAD = np.radians([10, 14])


def touch(target: Box, rng: Generator) -> Gesture:
    hand_px = target.area**0.5 * rng.lognormal(0.35, 0.55)
    turn = rng.normal(np.pi / 2, 1.2)
    way = np.array([np.cos(turn), np.sin(turn)])
    half = np.array([target.width, target.height]) / 2
    edge = (half / np.maximum(np.abs(way), 1e-6)).min()
    gap = hand_px * (np.exp(rng.uniform(np.log(0.2), np.log(2.2))) - 0.25)
    tip = target.center + half * rng.normal(0, 0.25, 2) - way * (edge + gap)
    turn += _ERROR_RAD * rng.standard_t(3)
    ray = np.array([np.cos(turn), np.sin(turn)])
    return Gesture(0.9, tip, ray, _SPREAD_RAD, ray, np.zeros(2), hand_px, np.zeros((0, 2)))
