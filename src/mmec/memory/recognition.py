"""How likely a look is the object that was taught under a name."""

import json
from collections.abc import Collection, Mapping
from functools import cache
from pathlib import Path

import numpy as np

from mmec.geometry import Array, sigmoid
from mmec.memory.index import SAME_OBJECT, Index
from mmec.memory.looks import cues, likeness

WEIGHTS = Path(__file__).parents[1] / "assets" / "looks.json"
"""Of each cue, in log-odds. `python -m mmec.fitting.looks` fits them."""
PLAUSIBLE = 0.35
"""A look that is less likely than this to be the object is no candidate for it."""
_SIMILAR = 0.6  # Of likeness: a refusal that is this like a lesson may be of the same object.
_REFUSED = 0.75
_DOUBTED = 6.0  # In log-odds: what such a lesson loses beside another that is in view.
_MARGIN = 0.012  # Of likeness: a lead of this much hardly tells two stored objects apart.


@cache
def shipped_weights() -> dict[str, float]:
    return dict(json.loads(WEIGHTS.read_text(encoding="utf-8")))


def log_odds(stored: Array, looks: Array, weights: Mapping[str, float]) -> Array:
    """[i, j]: that these are one object."""
    return np.asarray(sum(weights[name] * cue for name, cue in cues(stored, looks).items()))


def recognise(index: Index, keys: Collection[str], looks: Array) -> tuple[Array, Array]:
    """For each look: how likely it is what was taught as one of `keys`, and what was refused."""
    links = index.standing(keys, False)
    named, opposed = index.views_of(links), index.views_of(index.standing(keys, True))
    odds = log_odds(index.looks[named], looks, shipped_weights())
    best = odds.max(axis=0, initial=-30)
    taught, refused = index.best(looks, named), index.best(looks, opposed)
    rivals, close = np.zeros(len(looks)), sigmoid(best) > PLAUSIBLE / 4
    others = (index.named & ~index.views_of(index.links(keys, False))) | opposed
    rivals[close] = likeness(index.looks, looks[close])[others].max(axis=0, initial=0)
    rivals[taught > SAME_OBJECT] = 0  # Then both names belong to one object.
    against = sigmoid((refused - np.maximum(taught, _REFUSED)) / _MARGIN)
    known = sigmoid(best) * sigmoid((taught - rivals) / _MARGIN) * (1 - against)
    # Several may pass for it, and the most alike is the likeliest.
    doubted = index.views_of([link for link in links if index.contradiction(link) >= _SIMILAR])
    merit = (odds - _DOUBTED * doubted[named, None]).max(axis=0, initial=-30)
    return known * np.exp(np.minimum(merit - merit[known > PLAUSIBLE].max(initial=-30), 0)), against
