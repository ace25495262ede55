"""The scene and its networks, for a node that holds neither. See `Perception`."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from rclpy.node import Node
from std_msgs.msg import Header

from mmec.geometry import Array, Box, Image
from mmec.media.stream import Frame
from mmec.nodes.common.calls import Call
from mmec.nodes.common.convert import frame_header, jpeg_message, roi_message
from mmec.nodes.common.domain_messages import region_message, region_of
from mmec.regions.region import Region
from mmec.srv import Describe, Embed, Outline, Survey


class RemoteVision:
    """Calls block. `check` may raise to end one."""

    def __init__(self, node: Node, check: Callable[[], None]) -> None:
        self._survey = Call(node, Survey, "regions/survey", check)
        self._outline = Call(node, Outline, "regions/outline", check)
        self._describe = Call(node, Describe, "regions/describe", check)

    def shown(self, frame: Frame, ids: Sequence[int] | None = None) -> list[Region]:
        return _regions(self._survey(stamp=frame_header(frame).stamp, ids=list(ids or ())))

    def survey(self, frame: Frame) -> list[Region]:
        return _regions(self._survey(stamp=frame_header(frame).stamp, search=True))

    def seek(self, frame: Frame, names: Sequence[str]) -> list[Region]:
        return _regions(self._survey(stamp=frame_header(frame).stamp, names=list(names)))

    def spot(self, frame: Frame, boxes: Sequence[Box], close: bool = False) -> list[Region]:
        rois, stamp = [roi_message(box) for box in boxes], frame_header(frame).stamp
        kind = Outline.Request.SPOTTED
        return _regions(self._outline(kind=kind, stamp=stamp, boxes=rois, close=close))

    def outline(self, image: Image, boxes: Sequence[Box]) -> list[Region]:
        rois = [roi_message(box) for box in boxes]
        return _regions(self._outline(image=jpeg_message(Header(), image), boxes=rois))

    def describe(self, frame: Frame, region: Region) -> Array:
        reply = self._describe(stamp=frame_header(frame).stamp, region=region_message(region))
        return np.array(reply.feature, np.float32)


def remote_embedding(
    node: Node, check: Callable[[], None] = lambda: None
) -> Callable[[str], Array]:
    """SigLIP's text tower, which the correction node holds."""
    embed = Call(node, Embed, "correction/embed", check)
    return lambda text: np.array(embed(text=text).feature, np.float32)


def _regions(reply: Any) -> list[Region]:
    return [region_of(each) for each in reply.regions]
