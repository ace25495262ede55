"""A subscription that takes on the type and the QoS of whoever publishes its topic."""

from collections.abc import Callable
from importlib import import_module
from typing import Any

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

from mmec.errors import InputError
from mmec.media.topics import IMAGE_TYPES, INFO_TYPE, VIDEO_TYPES


class AnyTopic:
    """Best effort would fit every publisher, but it loses most large frames. And a camera_info
    that is sent only once reaches only those who ask for what was sent before."""

    def __init__(self, node: Node, take: Callable[[Any], None]) -> None:
        self._node, self._take = node, take
        self._offer: tuple[str, str, bool, bool] | None = None
        self._subscription: Any = None

    def follow(self, topic: str) -> list[Any]:
        """Subscribe to `topic`, or if it is empty, to nothing. Gives its publishers."""
        publishers = self._node.get_publishers_info_by_topic(topic) if topic else []
        publishers = [each for each in publishers if each.topic_type in (*IMAGE_TYPES, INFO_TYPE)]
        if publishers:
            kind, offers = publishers[0].topic_type, [each.qos_profile for each in publishers]
            reliable = all(qos.reliability == ReliabilityPolicy.RELIABLE for qos in offers)
            latched = all(qos.durability == DurabilityPolicy.TRANSIENT_LOCAL for qos in offers)
            self._subscribe(topic, kind, reliable, latched)
        elif self._offer and self._offer[0] != topic:
            self._close()
        return publishers

    def _subscribe(self, topic: str, kind: str, reliable: bool, latched: bool) -> None:
        if self._offer == (topic, kind, reliable, latched):
            return
        self._close()
        package, _, name = kind.split("/")
        try:
            message_type = getattr(import_module(f"{package}.msg"), name)
        except ImportError as error:
            raise InputError(f"To read {topic}, install the ROS package {package}.") from error
        qos = QoSProfile(
            # Video cannot lose a packet, and may come in a CompressedImage.
            depth=30 if kind in VIDEO_TYPES or name == "CompressedImage" else 2,
            reliability=ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT,
            durability=DurabilityPolicy.TRANSIENT_LOCAL if latched else DurabilityPolicy.VOLATILE,
        )
        self._subscription = self._node.create_subscription(message_type, topic, self._take, qos)
        self._offer = topic, kind, reliable, latched

    def _close(self) -> None:
        if self._subscription:
            self._node.destroy_subscription(self._subscription)
        self._subscription = self._offer = None


def published_types(node: Node) -> dict[str, str]:
    """The type of each camera topic that somebody publishes."""
    return {
        topic: kinds[0]
        for topic, kinds in node.get_topic_names_and_types()
        if kinds[0] in (*IMAGE_TYPES, INFO_TYPE) and node.count_publishers(topic)
    }
