"""`vision_msgs`, where it is installed: a running detector's boxes in, and mmec's regions out."""

from collections import deque
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data

from mmec.errors import SettingError
from mmec.geometry import Box
from mmec.media.stream import Frame
from mmec.msg import Regions
from mmec.nodes.common.convert import mount_of, roi_box, seconds
from mmec.regions.detectors import Detection

_MAX_APART_S = 0.5


class Detections:
    """Does nothing without `vision_msgs`, unless `topic` asks for it."""

    def __init__(self, node: Node, topic: str) -> None:
        self._recent: deque[Any] = deque(maxlen=120)
        self._types: Any = find_spec("vision_msgs") and import_module("vision_msgs.msg")
        if not self._types:
            if topic:
                raise SettingError("'detections' needs vision_msgs: install ros-jazzy-vision-msgs.")
            return
        kind = self._types.Detection2DArray
        self._publisher = node.create_publisher(kind, "regions/detections", 5)
        if topic:
            # rclpy needs a callback with a signature, which a built-in method lacks.
            node.create_subscription(
                kind, topic, lambda boxes: self._recent.append(boxes), qos_profile_sensor_data
            )

    def near(self, frame: Frame) -> dict[Detection, str]:
        """The detector's boxes for the frame nearest in time, with their ids."""
        apart = {
            abs(seconds(each.header.stamp) - frame.stamp_s): each for each in list(self._recent)
        }
        if not apart or min(apart) > _MAX_APART_S:
            return {}
        return {_detection(each, frame): each.id for each in apart[min(apart)].detections}

    def publish(self, message: Regions) -> None:
        if not self._types:
            return
        array = self._types.Detection2DArray(header=message.header)
        for region in message.regions:
            box = mount_of(message.camera_info).own_box(roi_box(region.roi))
            detection = self._types.Detection2D(header=message.header, id=region.detection_id)
            bbox = detection.bbox
            bbox.center.position.x, bbox.center.position.y = box.center
            bbox.size_x, bbox.size_y = float(box.width), float(box.height)
            result = self._types.ObjectHypothesisWithPose()
            result.hypothesis.class_id, result.hypothesis.score = "pointed_at", region.prior
            detection.results = [result]
            array.detections.append(detection)
        self._publisher.publish(array)


def _detection(message: Any, frame: Frame) -> Detection:
    center, x, y = message.bbox.center.position, message.bbox.size_x / 2, message.bbox.size_y / 2
    score = max((result.hypothesis.score for result in message.results), default=1.0)
    box = Box(center.x - x, center.y - y, center.x + x, center.y + y)
    return Detection(frame.mount.view_box(box), min(score, 1.0))
