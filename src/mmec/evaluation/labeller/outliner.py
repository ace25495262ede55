"""From a click to the boxes of what may be meant."""

from functools import cached_property

import cv2
import numpy as np

from mmec.geometry import Box, Image, Point
from mmec.regions.sam import FOREGROUND, Sam
from mmec.regions.settings import RegionSettings
from mmec.runtime.settings import RuntimeSettings

_SAME_IOU = 0.8
_CLOSER = 4  # A small object is outlined again, in an area of this many times its side.
_CLOSEST_PX = 128


class Outliner:
    def __init__(self, runtime: RuntimeSettings) -> None:
        self._runtime = runtime

    @cached_property
    def _sam(self) -> Sam:
        return Sam.load(RegionSettings.sam_model, RegionSettings.sam_px, self._runtime)

    def boxes(self, image: Image, pixel: Point) -> list[Box]:
        """An object, its part and its whole: the surest first."""
        whole = Box(0, 0, image.shape[1], image.shape[0])
        boxes = self._within(image, whole, pixel)
        side = max((_CLOSER * max(box.width, box.height) for box in boxes[:1]), default=0)
        if side < max(image.shape) / 2:
            area = Box(*pixel, *pixel).grown(max(side, _CLOSEST_PX) / 2).intersection(whole)
            boxes = self._within(image, area, pixel)[:1] + boxes
        distinct: list[Box] = []
        for box in boxes:
            distinct += [box] * all(box.iou(other) < _SAME_IOU for other in distinct)
        return distinct

    def _within(self, image: Image, area: Box, pixel: Point) -> list[Box]:
        view = self._sam.view(image, area)
        (logits,), (sureness,) = view.decode(np.array([[pixel]]), np.array([[FOREGROUND]]))
        boxes = []
        for index in np.argsort(-sureness):
            count, _, pieces, _ = cv2.connectedComponentsWithStats((logits[index] > 0).astype("u1"))
            if count > 1:
                x, y, width, height, _ = pieces[1 + pieces[1:, cv2.CC_STAT_AREA].argmax()]
                boxes.append(
                    Box.around(view.to_picture(np.array([[x, y], [x + width, y + height]])))
                )
        return boxes
