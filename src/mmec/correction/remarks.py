"""A second opinion on an utterance: a small network on MiniLM's sentence vector.

It sees no other utterance. It tells apart what VL-T5 calls a command, and it knows paraphrases
that VL-T5's wording lacks.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from mmec.correction.language.english import words_of
from mmec.correction.meaning import Act
from mmec.geometry import Array, softmax
from mmec.runtime.hub import model_folder
from mmec.runtime.networks import Recipe, load
from mmec.runtime.settings import RuntimeSettings

SHIPPED = Path(__file__).parents[1] / "assets" / "remarks.safetensors"
REMARK_ACTS = tuple(act for act in Act if act is not Act.PLACE)
"""The network's outputs, in order. A `PLACE` shows only beside the command before it."""
_MAX_TOKENS = 48


def sentence_recipe(source: str) -> Recipe:
    return Recipe("mmec.correction.sentences_torch:word_encoder", source)


class Sentences:
    """Unit vectors of sentences, whatever their letter case and punctuation."""

    def __init__(self, source: str, runtime: RuntimeSettings) -> None:
        self._network = load(sentence_recipe(source), runtime)
        self._tokenizer = Tokenizer.from_file(str(model_folder(source) / "tokenizer.json"))
        self._tokenizer.enable_truncation(_MAX_TOKENS)
        self._tokenizer.enable_padding(pad_to_multiple_of=8)  # OpenVINO pays for each new size.

    def vectors(self, texts: Sequence[str]) -> Array:
        encoded = self._tokenizer.encode_batch([" ".join(words_of(text)) for text in texts])
        tokens = np.array([each.ids for each in encoded], np.int64)
        return self._network(tokens, np.array([each.attention_mask for each in encoded]))[0]


class Remarks:
    def __init__(self, source: str, runtime: RuntimeSettings) -> None:
        self._sentences = Sentences(source, runtime)
        self._weights = {name: each.astype("f") for name, each in load_file(SHIPPED).items()}

    def __call__(self, text: str) -> dict[Act, float]:
        """The probability of each act."""
        weights, vector = self._weights, self._sentences.vectors([text])[0]
        hidden = np.maximum(weights["hidden.weight"] @ vector + weights["hidden.bias"], 0)
        logits = weights["acts.weight"] @ hidden + weights["acts.bias"]
        return dict(zip(REMARK_ACTS, softmax(logits).tolist(), strict=True))
