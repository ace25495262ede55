"""Synthetic pointing: a photo's regions, with the priors that a noisy ray gives them."""

import math
from collections.abc import Sequence
from random import Random

import numpy as np

from mmec.geometry import Array
from mmec.training.crops import Crop

_WHOLENESS = {"object": 1.0, "part": 0.3, "background": 0.15}


def ray_priors(crops: Sequence[Crop], size: tuple[int, int], rng: Random) -> Array:
    """One prior for each crop. They add up to less than 1."""
    centers = np.array([crop.box.center for crop in crops])
    offsets = centers - (rng.uniform(0, size[0]), rng.uniform(0, size[1]))
    bearings = np.arctan2(offsets[:, 1], offsets[:, 0])
    spread = math.radians(rng.uniform(6, 25))
    errors = (bearings - rng.gauss(rng.choice(bearings), spread) + math.pi) % math.tau - math.pi
    logits = -2.5 * np.log1p((errors / spread) ** 2 / 4)  # Student's t: rays have heavy tails.
    logits += [math.log(_WHOLENESS[crop.kind]) + rng.gauss(0, 0.7) for crop in crops]
    sharpness = rng.uniform(0, 0.5) if rng.random() < 0.1 else rng.uniform(1.4, 3.6)
    weights = np.exp(sharpness * (logits - logits.max()))
    priors: Array = weights / weights.sum() * (1 - rng.betavariate(1.2, 16))
    return priors
