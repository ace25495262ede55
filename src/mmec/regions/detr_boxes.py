"""DETR as the default source of boxes."""

import numpy as np

from mmec.geometry import Box, Image
from mmec.people.detector import network_input, recipe
from mmec.regions.detectors import Detection
from mmec.regions.settings import RegionSettings
from mmec.runtime.networks import load
from mmec.runtime.settings import RuntimeSettings

_DETR = "facebook/detr-resnet-50"
_SIZE_PX = 384
_NOT_THINGS = [1, 63, 65, 67, 91]  # COCO's person, couch, bed and table, and "no object".
_LEAST_SCORE = 0.05


class Boxes:
    """It calls a lamp a chair and a drone a dog, so any class of thing counts and none is named."""

    def __init__(self, settings: RegionSettings, runtime: RuntimeSettings) -> None:
        self._network = load(recipe(settings.detector_weights or _DETR), runtime)

    def __call__(self, image: Image) -> list[Detection]:
        classes, corners = (output[0] for output in self._network(network_input(image, _SIZE_PX)))
        scores = np.delete(classes, _NOT_THINGS, axis=1).max(axis=1)
        boxes = corners.clip(0, 1) * (image.shape[1::-1] * 2)
        found = zip(boxes.tolist(), scores.tolist(), strict=True)
        return [Detection(Box(*box), score) for box, score in found if score > _LEAST_SCORE]
