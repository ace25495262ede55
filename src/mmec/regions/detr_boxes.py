"""DETR as the default source of boxes."""

import json

from mmec.geometry import Box, Image
from mmec.people.detector import network_input, recipe
from mmec.regions.detectors import Detection
from mmec.regions.settings import RegionSettings
from mmec.runtime.hub import model_folder
from mmec.runtime.networks import load
from mmec.runtime.settings import RuntimeSettings

_DETR = "facebook/detr-resnet-50"
_SIZE_PX, _SURVEY_PX = 384, 576
_NO_THING = [1, 91]  # COCO's person, and "no object".
_FURNITURE = [63, 65, 67]  # Its couch, bed and table: a ray crosses them on its way to a thing.
_LEAST_SCORE, _SURE = 0.05, 0.7


class Boxes:
    """It calls a lamp a chair and a drone a dog, so any class counts, and is only a guess."""

    def __init__(self, settings: RegionSettings, runtime: RuntimeSettings) -> None:
        source = settings.detector_weights or _DETR
        self._network = load(recipe(source), runtime)
        self._names = json.loads((model_folder(source) / "config.json").read_text())["id2label"]

    def __call__(self, image: Image, survey: bool = False) -> list[Detection]:
        pixels = network_input(image, _SURVEY_PX if survey else _SIZE_PX)
        classes, corners = (output[0] for output in self._network(pixels))
        classes[:, _NO_THING if survey else _NO_THING + _FURNITURE] = 0
        boxes = corners.clip(0, 1) * (image.shape[1::-1] * 2)
        found = zip(boxes.tolist(), classes.max(1).tolist(), classes.argmax(1), strict=True)
        return [
            Detection(Box(*box), score, guess=self._names[str(kind)] if score > _SURE else "")
            for box, score, kind in found
            if score > _LEAST_SCORE
        ]
