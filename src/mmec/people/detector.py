"""Boxes round every person in a picture, from DETR."""

import json
import math

import cv2

from mmec.geometry import Array, Box, Image
from mmec.people.settings import PeopleSettings
from mmec.runtime.hub import model_folder
from mmec.runtime.networks import Recipe, load
from mmec.runtime.settings import RuntimeSettings

STRIDE_PX = 32
_SURE, _DOUBTFUL = 0.9, 0.6


def recipe(source: str) -> Recipe:
    return Recipe("mmec.people.detr_torch:detr", source)


def network_input(image: Image, size_px: int) -> Array:
    """The picture with about `size_px` squared pixels: shape (1, height, width, 3)."""
    height, width = image.shape[:2]
    scale = size_px / math.sqrt(height * width)
    size = [max(round(side * scale / STRIDE_PX), 1) * STRIDE_PX for side in (width, height)]
    return cv2.resize(image, size, interpolation=cv2.INTER_AREA)[None]


class PeopleDetector:
    def __init__(self, settings: PeopleSettings, runtime: RuntimeSettings) -> None:
        self._settings = settings
        self._network = load(recipe(settings.people_model), runtime)
        config = json.loads((model_folder(settings.people_model) / "config.json").read_text())
        self._person = config["label2id"]["person"]

    def scored(self, image: Image) -> tuple[Array, Array]:
        """Every query's chance of being a person, and its box as x1, y1, x2, y2 in pixels."""
        scores, corners = self._network(network_input(image, self._settings.people_size_px))
        height, width = image.shape[:2]
        return scores[0, :, self._person], corners[0].clip(0, 1) * (width, height, width, height)

    def detect(self, image: Image) -> list[Box]:
        scores, corners = self.scored(image)
        found = [(score, Box(*box)) for score, box in zip(scores, corners.tolist(), strict=True)]
        sure = [box for score, box in found if score >= _SURE]
        return [
            box
            for score, box in found
            if score >= self._settings.people_threshold
            and (score >= _DOUBTFUL or not _repeats(box, sure))
        ]


def _repeats(box: Box, people: list[Box]) -> bool:
    """DETR often adds a loose, doubtful box round someone whom it has already found."""
    return any(box.intersection(person).area > 0.7 * person.area for person in people)
