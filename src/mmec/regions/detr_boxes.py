"""DETR as the default source of boxes."""

from mmec.geometry import Box, Image
from mmec.regions.detectors import Detection
from mmec.regions.detr import Detr
from mmec.regions.settings import RegionSettings
from mmec.runtime.pretrained import DETR
from mmec.runtime.settings import RuntimeSettings

_SIZE_PX, _SURVEY_PX = 384, 576
_NO_THING = [1, 91]  # COCO's person, and "no object".
_FURNITURE = [63, 65, 67]  # Its couch, bed and table: a ray crosses them on its way to a thing.
_LEAST_SCORE, _SURE = 0.05, 0.7


class Boxes:
    """It calls a lamp a chair and a drone a dog, so any class counts, and is only a guess."""

    def __init__(self, settings: RegionSettings, runtime: RuntimeSettings) -> None:
        self._detr = Detr(settings.detector_weights or DETR, runtime)

    def __call__(self, image: Image, survey: bool = False) -> list[Detection]:
        classes, boxes = self._detr(image, _SURVEY_PX if survey else _SIZE_PX)
        if survey:
            self._detr.release()
        classes[:, _NO_THING if survey else _NO_THING + _FURNITURE] = 0
        found = zip(boxes.tolist(), classes.max(1).tolist(), classes.argmax(1), strict=True)
        return [
            Detection(Box(*box), score, guess=self._detr.names[kind] if score > _SURE else "")
            for box, score, kind in found
            if score > _LEAST_SCORE
        ]
