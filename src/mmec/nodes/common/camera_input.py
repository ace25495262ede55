"""Subscribing to any camera: raw or compressed, reliable or best effort."""

import time
from collections.abc import Callable
from typing import Any
from weakref import WeakKeyDictionary

from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import CameraInfo, CompressedImage, Image
from std_msgs.msg import Header

from mmec.errors import InputError
from mmec.media.encodings import decode_depth, decode_image, decode_intrinsics
from mmec.media.settings import InputSettings
from mmec.media.stream import Frame, info_topic
from mmec.nodes.common.base import STEADY, NewestWorker
from mmec.nodes.common.convert import seconds
from mmec.nodes.common.health import health
from mmec.nodes.common.parameters import declare

_TYPES = {f"sensor_msgs/msg/{kind.__name__}": kind for kind in (Image, CompressedImage, CameraInfo)}
_SILENCE_S = 10.0
_DEPTH_AGE_S = 0.5


class CameraInput:
    """Calls `on_frame` on a worker thread, with the newest frame whenever the last call is over."""

    def __init__(self, node: Node, on_frame: Callable[[Frame], None], depth: bool = True) -> None:
        settings = declare(node, InputSettings)
        self._headers: WeakKeyDictionary[Frame, Header] = WeakKeyDictionary()
        self._log, self._health = node.get_logger(), health(node)
        self._on_frame = on_frame
        self._newest: dict[str, Any] = {}
        self._faults: set[str] = set()
        worker = NewestWorker(self._decode)
        info = settings.camera_info or info_topic(settings.image)
        topics = [
            _Topic(node, settings.image, worker.submit, required=True),
            _Topic(node, info, lambda message: self._newest.update(info=message), required=False),
        ]
        if depth and settings.depth:
            topics.append(
                _Topic(node, settings.depth, lambda m: self._newest.update(depth=m), required=False)
            )
        # Wall timers, so that the topics are found before any simulated clock runs.
        for topic in topics:
            node.create_timer(0.5, topic.match, clock=STEADY)

    def header_of(self, frame: Frame) -> Header:
        """The header that the frame came with, exact to the nanosecond."""
        return self._headers[frame]

    def _decode(self, message: Image | CompressedImage) -> None:
        began_s = time.monotonic()
        image = self._checked(decode_image, message)
        if image is None:
            return
        stamp_s = seconds(message.header.stamp)
        info, depth = self._newest.get("info"), self._newest.get("depth")
        fits = info and (info.height, info.width) == image.shape[:2]
        recent = depth and abs(seconds(depth.header.stamp) - stamp_s) < _DEPTH_AGE_S
        frame = Frame(
            image,
            stamp_s,
            self._checked(decode_depth, depth) if recent else None,
            decode_intrinsics(info) if fits else None,
        )
        self._headers[frame] = message.header
        self._on_frame(frame)
        self._health.count("frames", began_s)

    def _checked(self, decode: Callable[[Any], Any], message: Any) -> Any:
        """Decode, or warn once for each run of bad messages."""
        try:
            result = decode(message)
        except InputError as error:
            if decode.__name__ not in self._faults:
                self._log.warning(f"Skipping a camera message: {error}")
            self._faults.add(decode.__name__)
            return None
        self._faults.discard(decode.__name__)
        return result


class _Topic:
    """A subscription that takes on its publisher's type and reliability.

    Best effort would fit every publisher, but it loses most large frames.
    """

    def __init__(self, node: Node, name: str, take: Callable[[Any], None], required: bool) -> None:
        self._node = node
        self._name = node.resolve_topic_name(name)
        self._is_own = name == InputSettings.image
        self._take = take
        self._required = required
        self._offer: tuple[str, bool] | None = None
        self._subscription: Any = None
        self._heard_s = time.monotonic()
        self._warning = ""

    def match(self) -> None:
        publishers = self._node.get_publishers_info_by_topic(self._name)
        publishers = [publisher for publisher in publishers if publisher.topic_type in _TYPES]
        if publishers:
            policies = {publisher.qos_profile.reliability for publisher in publishers}
            self._subscribe(publishers[0].topic_type, policies == {ReliabilityPolicy.RELIABLE})
        # mmec's own camera node waits for the graph, and reports its own faults.
        own = any(publisher.node_name == "camera" for publisher in publishers) and self._is_own
        warning = ""
        if self._required and not own and time.monotonic() - self._heard_s > _SILENCE_S:
            warning = f"No image on {self._name}. " + (
                "Its publisher is silent: the camera may be unplugged, or the bag paused."
                if publishers
                else "Nothing publishes it: check the name, and ROS_DOMAIN_ID."
            )
        if warning and warning != self._warning:
            self._node.get_logger().warning(warning)
        self._warning = warning
        health(self._node).fault(self._name, warning)

    def _subscribe(self, kind: str, reliable: bool) -> None:
        if self._offer == (kind, reliable):
            return
        if self._subscription:
            self._node.destroy_subscription(self._subscription)
        policy = ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT
        self._offer = kind, reliable
        self._subscription = self._node.create_subscription(
            _TYPES[kind], self._name, self._receive, QoSProfile(depth=2, reliability=policy)
        )

    def _receive(self, message: Any) -> None:
        self._heard_s = time.monotonic()
        self._take(message)
