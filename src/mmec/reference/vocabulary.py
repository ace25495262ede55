"""SigLIP's text features for the lexicon's names and colours."""

import hashlib
from collections.abc import Callable
from functools import cached_property
from pathlib import Path

import numpy as np

from mmec.geometry import Array, softmax
from mmec.reference.language import lexicon
from mmec.runtime.cache import cached

SHIPPED = Path(__file__).parents[1] / "assets" / "vocabulary"
"""The vocabulary's text features for the default SigLIP, which take minutes to compute."""
SCALE = 100.0


class Vocabulary:
    """`embed` gives the text features of the SigLIP `source`."""

    def __init__(self, source: str, embed: Callable[[str], Array]) -> None:
        self._source, self.embed = source, embed
        self._names = [concept.word for concept in lexicon.concepts("name")]
        self._colors = [concept.word for concept in lexicon.concepts("color")]
        self._captions = [*map(caption, self._names)]
        self._captions += [caption(f"{color} object") for color in self._colors]

    @property
    def file_name(self) -> str:
        digest = hashlib.sha256("\n".join([self._source, *self._captions]).encode())
        return f"{digest.hexdigest()[:16]}.npy"

    def write(self, folder: Path) -> None:
        features = [self.embed(caption) for caption in self._captions]
        np.save(folder / self.file_name, np.array(features, np.float16))

    def concepts(self, features: Array) -> Array:
        """For each region, the probability of each name of the lexicon."""
        return softmax(SCALE * features @ self._vocabulary[: len(self._names)].T)

    @cached_property
    def _vocabulary(self) -> Array:
        path = SHIPPED / self.file_name
        if not path.exists():
            path = cached(f"vocabulary/{path.stem}", self.write) / path.name
        vocabulary: Array = np.load(path).astype(float)
        return vocabulary


def caption(phrase: str) -> str:
    return f"a photo of a {phrase}."
