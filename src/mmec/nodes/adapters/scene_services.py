"""The regions node's services: `Perception`, for the dialog and the reference node."""

from collections.abc import Callable
from typing import Any

from rclpy.callback_groups import MutuallyExclusiveCallbackGroup
from rclpy.node import Node

from mmec.media.encodings import decode_image
from mmec.nodes.adapters.frame_service import RemoteFrames, nanoseconds
from mmec.nodes.common.base import reporting
from mmec.nodes.common.convert import roi_box
from mmec.nodes.common.domain_messages import region_message, region_of, regions_message
from mmec.reference.appearance import described
from mmec.reference.vocabulary import Vocabulary
from mmec.scene.perception import Perception
from mmec.srv import Describe, Locate, Outline, Survey

THREADS = 4
"""One for each service, so that none waits behind another."""


class SceneServices:
    """`perception` raises while the node is not active. `found` is called when a search for a
    phrase has ended with its objects' outlines."""

    def __init__(
        self,
        node: Node,
        perception: Callable[[], Perception],
        frames: RemoteFrames,
        vocabulary: Vocabulary,
        found: Callable[[], None],
    ) -> None:
        self._found = found
        self._perception, self._frames, self._vocabulary = perception, frames, vocabulary
        services: list[tuple[type, str, Callable[[Any, Any], None]]] = [
            (Survey, "survey", self._survey),
            (Outline, "outline", self._outline),
            (Describe, "describe", self._describe),
            (Locate, "locate", self._locate),
        ]
        for kind, name, handle in services:
            group = MutuallyExclusiveCallbackGroup()
            node.create_service(kind, f"regions/{name}", reporting(handle), callback_group=group)

    def _survey(self, request: Any, response: Any) -> None:
        perception, frame = self._perception(), self._frames.at(request.stamp)
        if request.names:
            regions = perception.seek(frame, request.names)
        elif request.search:
            regions = perception.survey(frame)
        else:
            regions = perception.shown(frame, list(request.ids) or None)
        response.regions = [region_message(each) for each in regions]

    def _outline(self, request: Any, response: Any) -> None:
        perception, boxes = self._perception(), [roi_box(roi) for roi in request.boxes]
        if request.kind == request.PICTURE:
            regions = perception.outline(decode_image(request.image), boxes)
        elif request.kind == request.SPOTTED:
            regions = perception.spot(self._frames.at(request.stamp), boxes, request.close)
            if request.close:
                self._found()
        else:
            frame = self._frames.at(request.stamp)
            chosen = (perception.identify(frame, frame.mount.view_box(box)) for box in boxes)
            regions = [each for each in chosen if each]
        response.regions = [region_message(each) for each in regions]

    def _describe(self, request: Any, response: Any) -> None:
        frame, region = self._frames.at(request.stamp), region_of(request.region)
        response.feature.frombytes(self._perception().describe(frame, region).tobytes())

    def _locate(self, request: Any, response: Any) -> None:
        perception, frame, ids = (
            self._perception(),
            self._frames.at(request.stamp),
            list(request.ids),
        )
        if earlier := nanoseconds(request.stamp):
            located = perception.within(frame, ids)
        else:
            located = perception.locate(frame, ids, request.survey, request.exact)
        response.presence = located.presence.value
        image = located.frame.image
        regions = [
            described(image, r, self._vocabulary) if r.id in ids else r for r in located.regions
        ]
        response.found = regions_message(located.frame, regions, picture=not earlier)
