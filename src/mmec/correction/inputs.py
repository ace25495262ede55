"""The arrays that VL-T5 reads, built in the same way for training and for use."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mmec.correction.prompt import Prompt, Span
from mmec.geometry import Array
from mmec.regions.region import FEATURE_SIZE, Region

MAX_REGIONS = 36
PHRASES = 3  # The name, a rival name from the first utterance, and the description.
RIVAL_MARK = 2
PARTS = 4
BOX_SIZE = 5
_LEAST_PRIOR = 1e-5


class Phrase(NamedTuple):
    """Words of the prompt, with their SigLIP vector."""

    span: Span
    feature: Array


class Inputs(NamedTuple):
    """One example. Region 0 stands for "none of them"; a prior of zero is padding."""

    tokens: Array  # (tokens,)
    parts: Array  # (tokens,): 1 in the first utterance, 2 in the second, 3 if that answers
    marks: Array  # (tokens,): 1 + the index of the phrase that a token is in, else 0
    phrases: Array  # (PHRASES, FEATURE_SIZE), zero where there is no such phrase
    features: Array  # (1 + regions, FEATURE_SIZE)
    boxes: Array  # (1 + regions, BOX_SIZE)
    priors: Array  # (1 + regions,)


def caption(phrase: str) -> str:
    """The text that SigLIP gets for a name or a description."""
    words = re.sub(r"\b(ones?|thing)\b", "object", " ".join(phrase.lower().split()))
    return f"a photo of a {words}"


def inputs(
    prompt: Prompt,
    phrases: Sequence[Phrase | None] = (),
    regions: Sequence[Region] = (),
    size: tuple[int, int] = (1, 1),
) -> Inputs:
    """`regions` come in order of falling prior, which gives each its id token."""
    tokens = np.array(prompt.tokens, np.int64)
    parts, marks = np.zeros_like(tokens), np.zeros_like(tokens)
    for words, part in ((prompt.words1, 1), (prompt.words2, 2 + prompt.confirming)):
        if words:
            parts[words[0].first : words[-1].last + 1] = part
    vectors = np.zeros((PHRASES, FEATURE_SIZE), np.float32)
    for index, phrase in enumerate(phrases):
        if phrase:
            marks[phrase.span[0].first : phrase.span[1].last + 1] = index + 1
            vectors[index] = phrase.feature
    features = np.zeros((1 + len(regions), FEATURE_SIZE), np.float32)
    boxes = np.zeros((1 + len(regions), BOX_SIZE), np.float32)
    priors = [region.prior for region in regions]
    if regions:
        features[1:] = [region.feature for region in regions]
        boxes[1:] = _box_features(np.array([region.box for region in regions]) / (*size, *size))
    with_none = np.maximum([1 - sum(priors), *priors], _LEAST_PRIOR, dtype=np.float32)
    return Inputs(tokens, parts, marks, vectors, features, boxes, with_none)


def padded(example: Inputs) -> Inputs:
    """In one of a few sizes: OpenVINO spends time and 6 MB on each size that is new to it."""

    def filled(array: Array, extra: int) -> Array:
        return np.concatenate([array, np.zeros((extra, *array.shape[1:]), array.dtype)])

    count = len(example.priors) - 1
    tokens, regions = -len(example.tokens) % 8, min(-count % 10, MAX_REGIONS - count)
    return Inputs(*map(filled, example, [tokens] * 3 + [0] + [regions] * 3))


def _box_features(boxes: Array) -> Array:
    """The same for a mirrored or resized picture."""
    x1, y1, x2, y2 = boxes.T
    scale = np.log(np.maximum((x2 - x1) * (y2 - y1), 1e-6)) / 2
    return np.stack([abs(x1 + x2 - 1), (y1 + y2) / 2, x2 - x1, y2 - y1, scale - scale.mean()], 1)
