"""What a region shows, in words: SigLIP's choice between a word and the vocabulary of concepts."""

from collections.abc import Callable

import numpy as np

from mmec.geometry import Array, sigmoid
from mmec.reference.language import lexicon
from mmec.reference.vocabulary import SCALE, Vocabulary, caption
from mmec.reference.words import Words

_FAIR = 10.0
_STRANGE = 2.0  # In logits: a word that the lexicon lacks may be a name, which shows nothing.


class Naming(Vocabulary):
    """`embed` gives the text features of the SigLIP `source`."""

    def __init__(self, source: str, words: Words, embed: Callable[[str], Array]) -> None:
        super().__init__(source, embed)
        self._words = words

    def name(self, word: str, features: Array) -> Array:
        """The probability that each region shows a `word`."""
        rivals = SCALE * features @ self._vocabulary[: len(self._names)].T
        fits = np.array([self._fit(word, name) for name in self._names])
        own = self._logits(word, features) - _STRANGE * (not lexicon.meanings("name", word))
        odds = np.exp(rivals - own[:, None])
        share: Array = (1 + odds @ fits) / (1 + odds.sum(axis=1))
        if " " in word and not lexicon.is_everyday(word):  # Not every bottle is a mustard bottle.
            share *= 0.2 + 0.8 / (1 + (odds * fits).max(axis=1))
        return share

    def match(self, word: str, features: Array) -> Array:
        """How well the word alone fits each region, in logits: about 0 for a fair match."""
        return self._logits(word, features) - _FAIR

    def color(self, word: str, features: Array) -> Array:
        odds = np.exp(SCALE * features @ self._vocabulary[len(self._names) :].T)
        share: Array = odds[:, self._colors.index(word)] / odds.max(axis=1)
        return share

    def quality(self, word: str, name: str, features: Array) -> Array:
        """How much better "wooden spoon" fits each region than "spoon" does."""
        name = name if lexicon.meanings("name", name) else "object"
        gain = self._logits(f"{word} {name}", features) - self._logits(name, features)
        fit: Array = 0.2 + 0.8 * sigmoid(1.5 * gain)
        return fit

    def _logits(self, phrase: str, features: Array) -> Array:
        text = caption(phrase)
        listed = text in self._captions
        vector = self._vocabulary[self._captions.index(text)] if listed else self.embed(text)
        logits: Array = SCALE * features @ vector
        return logits

    def _fit(self, word: str, name: str) -> float:
        fit = lexicon.agreement("name", word, name)
        if fit is None:
            return float(sigmoid(20 * (self._words.cosine(word, name) - 0.65)))
        return 1.0 if fit >= lexicon.SYNONYM else fit
