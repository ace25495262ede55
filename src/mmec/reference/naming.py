"""What a region shows, in words: SigLIP's choice between a word and the vocabulary of concepts."""

import hashlib
from collections.abc import Callable
from functools import cached_property
from pathlib import Path

import numpy as np

from mmec.geometry import Array, sigmoid, softmax
from mmec.reference.language import lexicon
from mmec.reference.words import Words
from mmec.runtime.cache import cached

SHIPPED = Path(__file__).parents[1] / "assets" / "vocabulary"
"""The vocabulary's text features for the default SigLIP, which take minutes to compute."""
_SCALE = 100.0
_STRANGE = 2.0  # In logits: a word that the lexicon lacks may be a name, which shows nothing.


class Naming:
    """`embed` gives the text features of the SigLIP `source`."""

    def __init__(self, source: str, words: Words, embed: Callable[[str], Array]) -> None:
        self._source, self._words, self.embed = source, words, embed
        self._names = [concept.word for concept in lexicon.concepts("name")]
        self._colors = [concept.word for concept in lexicon.concepts("color")]
        self._captions = [*map(_caption, self._names)]
        self._captions += [_caption(f"{color} object") for color in self._colors]

    @property
    def file_name(self) -> str:
        digest = hashlib.sha256("\n".join([self._source, *self._captions]).encode())
        return f"{digest.hexdigest()[:16]}.npy"

    def write(self, folder: Path) -> None:
        features = [self.embed(caption) for caption in self._captions]
        np.save(folder / self.file_name, np.array(features, np.float16))

    def name(self, word: str, features: Array) -> Array:
        """The probability that each region shows a `word`."""
        rivals = _SCALE * features @ self._vocabulary[: len(self._names)].T
        fits = np.array([self._fit(word, name) for name in self._names])
        own = self._logits(word, features) - _STRANGE * (not lexicon.meanings("name", word))
        odds = np.exp(rivals - own[:, None])
        share: Array = (1 + odds @ fits) / (1 + odds.sum(axis=1))
        if " " in word and not lexicon.is_everyday(word):  # Not every bottle is a mustard bottle.
            share *= 0.2 + 0.8 / (1 + (odds * fits).max(axis=1))
        return share

    def concepts(self, features: Array) -> Array:
        """For each region, the probability of each name of the lexicon."""
        return softmax(_SCALE * features @ self._vocabulary[: len(self._names)].T)

    def color(self, word: str, features: Array) -> Array:
        odds = np.exp(_SCALE * features @ self._vocabulary[len(self._names) :].T)
        share: Array = odds[:, self._colors.index(word)] / odds.max(axis=1)
        return share

    def quality(self, word: str, name: str, features: Array) -> Array:
        """How much better "wooden spoon" fits each region than "spoon" does."""
        name = name if lexicon.meanings("name", name) else "object"
        gain = self._logits(f"{word} {name}", features) - self._logits(name, features)
        fit: Array = 0.2 + 0.8 * sigmoid(1.5 * gain)
        return fit

    @cached_property
    def _vocabulary(self) -> Array:
        path = SHIPPED / self.file_name
        if not path.exists():
            path = cached(f"vocabulary/{path.stem}", self.write) / path.name
        vocabulary: Array = np.load(path).astype(float)
        return vocabulary

    def _logits(self, phrase: str, features: Array) -> Array:
        caption = _caption(phrase)
        listed = caption in self._captions
        text = self._vocabulary[self._captions.index(caption)] if listed else self.embed(caption)
        logits: Array = _SCALE * features @ text
        return logits

    def _fit(self, word: str, name: str) -> float:
        fit = lexicon.agreement("name", word, name)
        if fit is None:
            return float(sigmoid(20 * (self._words.cosine(word, name) - 0.65)))
        return 1.0 if fit >= lexicon.SYNONYM else fit


def _caption(phrase: str) -> str:
    return f"a photo of a {phrase}."
