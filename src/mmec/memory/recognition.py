"""How likely a look is the object that was taught under a name."""

from collections.abc import Collection

import numpy as np

from mmec.geometry import Array, sigmoid
from mmec.memory.index import SAME_OBJECT, Index
from mmec.memory.looks import likeness

RECOGNISED = 0.6
"""Looks that are this alike are more likely one object than two."""
_REFUSED = 0.75
_DOUBT = 0.03
_DOUBTED = 0.3  # Of likeness: what a lesson loses beside another if its look-alike was refused.


def recognise(index: Index, keys: Collection[str], looks: Array) -> tuple[Array, Array]:
    """For each look: how likely it is what was taught as one of `keys`, and what was refused."""
    links = index.standing(keys, False)
    named, opposed = index.views_of(links), index.views_of(index.standing(keys, True))
    taught, refused = index.best(looks, named), index.best(looks, opposed)
    rivals, close = np.zeros(len(looks)), taught > RECOGNISED - 5 * _DOUBT
    others = (index.named & ~index.views_of(index.links(keys, False))) | opposed
    rivals[close] = likeness(index.looks, looks[close])[others].max(axis=0, initial=0)
    rivals[taught > SAME_OBJECT] = 0  # Then both names belong to one object.
    against = sigmoid((refused - np.maximum(taught, _REFUSED)) / (_DOUBT / 3))
    known = sigmoid((taught - RECOGNISED) / _DOUBT) * sigmoid((taught - rivals) / 0.015)
    known *= 1 - against
    # Several may pass for it, and the most alike is the likeliest.
    trusted = index.views_of([link for link in links if index.contradiction(link) < RECOGNISED])
    merit = np.maximum(index.best(looks, trusted), taught - _DOUBTED)
    lead = np.minimum(merit - merit[known > 0.5].max(initial=0), 0)
    return known * np.exp(12 * lead), against
