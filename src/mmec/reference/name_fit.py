"""How likely each thing in a picture is what a noun means: by a lesson, or as an everyday word."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from mmec.geometry import Array, sigmoid
from mmec.memory.memory import Memory
from mmec.memory.names import name_key, owner_of
from mmec.memory.recognition import PLAUSIBLE
from mmec.reference.inventory import Thing
from mmec.reference.language import lexicon
from mmec.reference.naming import Naming
from mmec.regions.weights import weighed

WEIGHTS = Path(__file__).parents[1] / "assets" / "names.json"
"""Of each cue, in log-odds. `python -m mmec.fitting.names` fits them."""
LEAST = "least chance"
"""Also among the weights: with less, a thing is not taken for the word at all."""
_OTHER_OF_ITS_KIND = 0.45  # How well "cup" fits a cup, beside the one that was taught as "cup".
_UNLIKE, _REAL = (
    0.1,
    0.3,
)  # An everyday word's chance: below one it is wrong, above the other right.


def load_name_weights() -> dict[str, float]:
    return dict(json.loads(WEIGHTS.read_text(encoding="utf-8")))


@dataclass(frozen=True)
class NameFit:
    """`chances` has a probability for each thing.

    `misnamed` is a thing that was taught an everyday name and is unlike it, and `namesakes` are
    the things that the name usually means. It is not `settled` if more things could change what a
    learned name means.
    """

    chances: Array
    settled: bool = True
    misnamed: int | None = None
    namesakes: tuple[int, ...] = ()


def name_fit(
    word: str, memory: Memory, looks: Callable[[], Array], everyday: Callable[[str], Array]
) -> NameFit:
    """Learned names come first. An everyday word still fits others of its kind."""
    kind = name_key(word) if owner_of(word) else word
    if word not in memory.names():
        return NameFit(everyday(kind))
    if not memory.knows(word):  # "Your mug" is any but the one taught as "my mug".
        return NameFit(everyday(kind) * (memory.recognise(kind, looks())[0] < PLAUSIBLE))
    taught, refused = memory.recognise(word, looks())
    taught = np.where(taught < PLAUSIBLE, 0, taught)
    if owner_of(word) or not lexicon.is_everyday(word):
        return NameFit(taught)
    real, best = everyday(word), int(taught.argmax())
    if not taught.any():
        return NameFit(real * (1 - refused), settled=False)
    if real[best] >= _UNLIKE:
        return NameFit(np.maximum(taught, _OTHER_OF_ITS_KIND * real * (1 - refused)))
    # The lesson may be a mistake, so even what it refused competes.
    namesakes = tuple(np.flatnonzero(real > _REAL).tolist())
    return NameFit(np.maximum(taught, _OTHER_OF_ITS_KIND * real), False, best, namesakes)


def everyday_chances(
    word: str,
    things: Sequence[Thing],
    features: Callable[[], Array],
    naming: Naming,
    weights: Mapping[str, float],
) -> Array:
    classes = [lexicon.agreement("name", word, each.segment.name) or 0 for each in things]
    if max(classes) >= lexicon.SYNONYM:  # The user's own detector knows the word.
        return np.array(classes)
    cues = everyday_cues(word, things, features(), naming)
    chances = sigmoid(weighed(weights, cues))
    return np.where(chances > weights[LEAST], chances, 0)


def everyday_cues(
    word: str, things: Sequence[Thing], features: Array, naming: Naming
) -> dict[str, Array]:
    """For each thing: how SigLIP ranks the word among all nouns, how well it fits by itself,
    and the detector's score for it. Of a thing that has no such score: whether others have one,
    whether it is whole, and whether the detector guessed the word."""
    scores = np.array([each.sought.get(word, 0.0) for each in things])
    sought, logits = scores > 0, _logit(scores, 1e-4, 0.999)
    return {
        "bias": np.ones(len(things)),
        "share": _logit(naming.name(word, features), 1e-5, 0.999),
        "match": naming.match(word, features),
        "whole": ~sought
        * _logit(np.array([each.segment.objectness for each in things]), 0.05, 0.95),
        "guessed": ~sought * np.array([float(each.may_be(word)) for each in things]),
        "passed over": ~sought * float(sought.any()),
        "sought": sought * 1.0,
        "score": sought * logits,
        "behind": sought * (logits - logits.max()),
    }


def _logit(chances: Array, least: float, most: float) -> Array:
    clipped = chances.clip(least, most)
    return np.asarray(np.log(clipped / (1 - clipped)))
