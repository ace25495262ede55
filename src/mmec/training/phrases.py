"""SigLIP vectors of every name and description that training with regions uses."""

from collections.abc import Callable, Iterable
from pathlib import Path
from random import Random

import numpy as np
from tqdm import tqdm

from mmec.correction.inputs import caption
from mmec.geometry import Array
from mmec.regions.siglip import TextEncoder
from mmec.training.crops import Photo
from mmec.training.grammar import Grammar

_INVENTED = 100


class Phrases:
    """Vectors are computed once, into the file `stored`."""

    def __init__(
        self,
        grammar: Grammar,
        photos: Iterable[Photo],
        stored: Path,
        encoder: Callable[[], TextEncoder],
    ) -> None:
        rules, rng = grammar.rules, Random(0)
        self.things = sorted(set(rules["thing"]))
        self.nicknames = rules["nickname"]
        self.invented = [grammar.say("invented", rng) for _ in range(_INVENTED)]
        self.looks = [f"{look} one" for look in rules["colour"] + rules["look"]]
        self.looks += [f"one {detail}" for detail in rules["detail"]]
        self.large, self.small = ([f"{word} one" for word in rules[r]] for r in ("large", "small"))
        crops = [crop for photo in photos for crop in photo.crops if crop.name]
        labelled = {
            f"{colour} {crop.name}".strip() for crop in crops for colour in ("", crop.colour)
        }
        self.common = self.things + self.looks + self.large + self.small
        phrases = [*self.common, *self.nicknames, *self.invented, *labelled]
        self._vectors = _vectors(set(map(caption, phrases)), stored, encoder)

    def __getitem__(self, phrase: str) -> Array:
        return self._vectors[caption(phrase)]

    def matrix(self, phrases: Iterable[str]) -> Array:
        return np.array([self[phrase] for phrase in phrases])


def _vectors(
    wanted: set[str], stored: Path, encoder: Callable[[], TextEncoder]
) -> dict[str, Array]:
    known: dict[str, Array] = {}
    if stored.exists():
        with np.load(stored) as arrays:
            known = dict(zip(arrays["captions"].tolist(), arrays["vectors"], strict=True))
    if missing := sorted(wanted - set(known)):
        encode = encoder().encode
        known |= {
            text: encode(text).astype(np.float16) for text in tqdm(missing, "Encoding phrases")
        }
        partial = stored.with_suffix(".partial.npz")
        np.savez(partial, captions=list(known), vectors=list(known.values()))
        partial.rename(stored)
    return {text: vector.astype(np.float32) for text, vector in known.items()}
