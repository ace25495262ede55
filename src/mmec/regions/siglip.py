"""SigLIP: regions and phrases as unit vectors in one space."""

from collections.abc import Sequence
from functools import lru_cache

import cv2
import numpy as np
from tokenizers import Tokenizer

from mmec.geometry import Array, Box, Image
from mmec.regions.region import FEATURE_SIZE
from mmec.runtime.hub import model_folder
from mmec.runtime.networks import Recipe, load
from mmec.runtime.pretrained import SIGLIP
from mmec.runtime.settings import RuntimeSettings

CROP_PX = 224
TEXT_TOKENS = 64

_CONTEXT = 0.08  # Of a box's longer side, added on each side.


def image_recipe(source: str = SIGLIP) -> Recipe:
    return Recipe("mmec.regions.siglip_torch:siglip_image", source)


def text_recipe(source: str = SIGLIP) -> Recipe:
    return Recipe("mmec.regions.siglip_torch:siglip_text", source)


def crop(image: Image, box: Box) -> Array:
    """The network's input for one box: shape (1, 224, 224, 3), uint8, BGR."""
    patch = box.grown(_CONTEXT * max(box.width, box.height)).cut(image)
    method = cv2.INTER_AREA if min(patch.shape[:2]) > CROP_PX else cv2.INTER_CUBIC
    return cv2.resize(patch, (CROP_PX, CROP_PX), interpolation=method)[None]


class RegionEncoder:
    def __init__(self, runtime: RuntimeSettings, source: str = SIGLIP) -> None:
        self._network = load(image_recipe(source), runtime)

    def encode(self, image: Image, boxes: Sequence[Box]) -> Array:
        """One unit vector for each box: shape (len(boxes), 768)."""
        features = [self._network(crop(image, box))[0] for box in boxes]
        return np.array(features, dtype=np.float32).reshape(len(boxes), FEATURE_SIZE)


class TextEncoder:
    def __init__(self, runtime: RuntimeSettings, source: str = SIGLIP) -> None:
        self._network = load(text_recipe(source), runtime)
        self._tokenizer = Tokenizer.from_file(str(model_folder(source) / "tokenizer.json"))
        self._tokenizer.enable_truncation(TEXT_TOKENS)
        self._tokenizer.enable_padding(length=TEXT_TOKENS, pad_id=1, pad_token="</s>")
        self.encode = lru_cache(maxsize=1024)(self._encode)

    def tokens(self, phrase: str) -> Array:
        return np.array([self._tokenizer.encode(phrase.lower()).ids], dtype=np.int64)

    def _encode(self, phrase: str) -> Array:
        """The phrase's unit vector: shape (768,)."""
        feature: Array = self._network(self.tokens(phrase))[0][0]
        return feature
