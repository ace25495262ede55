"""The regions node's services to the reference node, which has no SAM or SigLIP of its own."""

from collections.abc import Callable
from math import isqrt
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from rclpy.callback_groups import MutuallyExclusiveCallbackGroup
from rclpy.node import Node

from mmec.errors import MmecError
from mmec.media.encodings import decode_image
from mmec.nodes.common.base import reporting
from mmec.nodes.common.convert import roi_box
from mmec.nodes.common.domain_messages import segment_message
from mmec.regions.finder import RegionFinder
from mmec.regions.survey import Surveyor
from mmec.runtime.priority import Priority
from mmec.srv import Describe, Survey


class SurveyService:
    def __init__(
        self, node: Node, finder: Callable[[], RegionFinder | None], priority: Priority
    ) -> None:
        self._current, self._priority = finder, priority
        # Weak, so that a deactivated node releases its models.
        self._surveyors: WeakKeyDictionary[RegionFinder, Surveyor] = WeakKeyDictionary()
        group = MutuallyExclusiveCallbackGroup()
        node.create_service(Survey, "regions/survey", reporting(self._survey), callback_group=group)
        node.create_service(
            Describe, "regions/describe", reporting(self._describe), callback_group=group
        )

    def _survey(self, request: Any, response: Any) -> None:
        finder, image = self._finder(), decode_image(request.image)
        surveyor = self._surveyors.setdefault(
            finder, Surveyor(finder.sam, finder.detector, self._priority)
        )
        side = isqrt(len(request.changed))
        changed = np.reshape(request.changed[: side * side], (side, side)) > 0 if side else None
        if request.boxes:
            segments = surveyor.outline(image, [roi_box(roi) for roi in request.boxes])
        else:
            segments = surveyor.survey(image, changed)
        response.segments = [segment_message(segment) for segment in segments]

    def _describe(self, request: Any, response: Any) -> None:
        image, box = decode_image(request.image), roi_box(request.roi)
        feature = self._priority.last(lambda: self._finder().encoder.encode(image, [box]))
        response.feature.frombytes(feature.tobytes())

    def _finder(self) -> RegionFinder:
        if finder := self._current():
            return finder
        raise MmecError("The regions node is not active.")
