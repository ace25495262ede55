"""Log-linear models, fitted by Newton's method."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from mmec.geometry import Array
from mmec.regions.weights import Cues

_MOST_STEPS, _LONGEST_STEP = 100, 1.0


class Choice(NamedTuple):
    """Candidates, of which the `right` ones are equally good. If there is none, the right answer
    is "none of them", whose logit is 0. So one candidate alone is a question of yes or no."""

    cues: Cues
    right: Array


def each_alone(cues: Cues, right: Array) -> list[Choice]:
    rows = (slice(i, i + 1) for i in range(len(right)))
    return [Choice({name: each[row] for name, each in cues.items()}, right[row]) for row in rows]


def fit(choices: Sequence[Choice], start: Mapping[str, float], pull: float) -> dict[str, float]:
    """The likeliest weights, if each lies about 1/sqrt(`pull`) from its `start`, or from zero."""
    if not choices:
        return dict(start)
    names = list(choices[0].cues)
    shape = len(choices), max(len(each.right) for each in choices) + 1
    values, real, right = np.zeros((*shape, len(names))), np.zeros(shape), np.zeros(shape)
    for row, (cues, labels) in enumerate(choices):
        count = len(labels) + 1
        values[row, 1:count] = np.transpose([cues[name] for name in names])
        real[row, :count], right[row, :count] = 1, [not labels.any(), *labels]
    weights = origin = np.array([start.get(name, 0.0) for name in names])
    pulls = np.where(np.equal(names, "bias") & (not start), 0.01, pull)
    for _ in range(_MOST_STEPS):
        believed, told = (_shares(values @ weights, allowed) for allowed in (real, right))
        gradient = np.einsum("nk,nkc->c", believed - told, values) + pulls * (weights - origin)
        centred = values - np.einsum("nk,nkc->nc", believed, values)[:, None]
        scaled = (centred * np.sqrt(believed)[..., None]).reshape(-1, len(names))
        step = np.linalg.solve(scaled.T @ scaled + np.diag(pulls), gradient)
        weights = weights - step / max(np.abs(step).max() / _LONGEST_STEP, 1)
        if np.abs(step).max() < 1e-5:
            break
    return {name: round(float(weight), 3) for name, weight in zip(names, weights, strict=True)}


def _shares(logits: Array, allowed: Array) -> Array:
    logits = np.where(allowed, logits, -np.inf)
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    shares: Array = odds / odds.sum(axis=1, keepdims=True)
    return shares
