"""DETR: a box, and the chance of each of COCO's classes, for each of its hundred queries."""

import json
import math

import cv2

from mmec.geometry import Array, Image
from mmec.runtime.compiled import Compiled
from mmec.runtime.hub import model_folder
from mmec.runtime.networks import Recipe, load
from mmec.runtime.settings import RuntimeSettings

STRIDE_PX = 32


def recipe(source: str, int8: bool) -> Recipe:
    builder = "detr_int8" if int8 else "detr"
    return Recipe(f"mmec.regions.detr_torch:{builder}", source)


def network_input(image: Image, size_px: int) -> Array:
    """The picture with about `size_px` squared pixels: shape (1, height, width, 3)."""
    height, width = image.shape[:2]
    scale = size_px / math.sqrt(height * width)
    size = [max(round(side * scale / STRIDE_PX), 1) * STRIDE_PX for side in (width, height)]
    return cv2.resize(image, size, interpolation=cv2.INTER_AREA)[None]


class Detr:
    """`int8` takes 60% of the time. It changes the scores of doubtful objects."""

    def __init__(self, source: str, runtime: RuntimeSettings, int8: bool = False) -> None:
        self._network = load(recipe(source, int8), runtime)
        labels = json.loads((model_folder(source) / "config.json").read_text())["id2label"]
        self.names: dict[int, str] = {int(index): name for index, name in labels.items()}

    def __call__(self, image: Image, size_px: int) -> tuple[Array, Array]:
        """The chances, and the boxes in pixels."""
        classes, corners = self._network(network_input(image, size_px))
        return classes[0], corners[0].clip(0, 1) * (image.shape[1::-1] * 2)

    def release(self) -> None:
        """Give back the working memory of the largest picture so far."""
        if isinstance(self._network, Compiled):
            self._network.release()
