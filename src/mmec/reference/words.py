"""Words as unit vectors, for those that the lexicon does not know."""

import threading
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from tokenizers import Tokenizer

from mmec.correction.remarks import sentence_recipe
from mmec.geometry import Array
from mmec.reference.language import lexicon
from mmec.runtime.hub import model_folder
from mmec.runtime.networks import load
from mmec.runtime.settings import RuntimeSettings

_MAX_TOKENS = 16
_ATTRIBUTE_COSINE = 0.55


class Words:
    def __init__(self, source: str, runtime: RuntimeSettings) -> None:
        self._network = load(sentence_recipe(source), runtime)
        self._tokenizer = Tokenizer.from_file(str(model_folder(source) / "tokenizer.json"))
        self._tokenizer.enable_truncation(_MAX_TOKENS)
        self._tokenizer.no_padding()
        self._lock = threading.Lock()
        self.vector = lru_cache(maxsize=4096)(self._vector)

    def cosine(self, word: str, text: str) -> float:
        """How alike the two are. A wide word is also as like `text` as its members are."""
        members = sorted(self._cosines(text, lexicon.members(word)))[-3:]
        return max(self._cosines(text, [word])[0], sum(members) / 3)

    def kind_of(self, adjective: str) -> str | None:
        """Color, shape or size, if the word is much like several words of that kind."""
        likeness = {}
        for kind in ("color", "shape", "size"):
            cosines = self._cosines(adjective, [each.word for each in lexicon.concepts(kind)])
            likeness[kind] = np.mean(sorted(cosines)[-2:])
        best = max(likeness, key=likeness.__getitem__)
        return best if likeness[best] > _ATTRIBUTE_COSINE else None

    def nearest(self, kind: str, word: str) -> str:
        """The concept of `kind` that `word` means, or is most like."""
        known = lexicon.meanings(kind, word) or lexicon.concepts(kind)
        return max((each.word for each in known), key=lambda each: self._cosines(word, [each]))

    def _cosines(self, text: str, others: Sequence[str]) -> list[float]:
        return [float(self.vector(text) @ self.vector(other)) for other in others]

    def _vector(self, text: str) -> Array:
        tokens = np.array([self._tokenizer.encode(text.replace("_", " ")).ids], dtype=np.int64)
        with self._lock:
            vector: Array = self._network(tokens, np.ones_like(tokens))[0][0]
        return vector
