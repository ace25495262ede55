"""Subscribing to any camera: its image, and the camera_info, depth and tf that belong to it."""

import re
import time
from collections.abc import Callable
from typing import Any

from rclpy.node import Node

from mmec.errors import InputError
from mmec.media.assembly import Assembler
from mmec.media.packets import Picture, Unpacker
from mmec.media.settings import EDGES, InputSettings
from mmec.media.stream import Frame
from mmec.media.topics import NO_DEPTH, CameraTopics, find_topics
from mmec.media.transforms import TransformTree
from mmec.nodes.common.any_topic import AnyTopic, published_types
from mmec.nodes.common.base import STEADY, NewestWorker
from mmec.nodes.common.health import health
from mmec.nodes.common.parameters import declare
from mmec.nodes.common.tf_input import transforms
from mmec.nodes.common.turns import SharedTurns

_SILENCE_S = 10.0
_MATCH_S, _SEARCH_S = 0.5, 2.0
_WAIT_S = 0.05  # For a frame's depth and tf, where they are just about to come.
_TF_NEAR_S = 0.1
_LASTING_S = 2.0  # A fault of the depth is logged once it has lasted this long.
_FORGOTTEN_S = 10.0  # A fault that returns after this long is logged again.


class CameraInput:
    """Calls `on_frame` on a worker thread, with the newest frame whenever the last call is over.

    Frames have depth and a pose only with `depth`, since both cost a node time.
    """

    def __init__(self, node: Node, on_frame: Callable[[Frame], None], depth: bool = True) -> None:
        self._node, self._on_frame, self._with_depth = node, on_frame, depth
        self._settings = settings = declare(node, InputSettings)
        self._health = health(node)
        self.faults: dict[str, str] = {}
        self._since_s: dict[str, float] = {}
        self._logged_s: dict[str, float] = {}
        self._began_s = self._heard_s = self._searched_s = time.monotonic()
        self._unpacker, self._worker = Unpacker(), NewestWorker(self._decode)
        topics = CameraTopics(node.resolve_topic_name(settings.image))
        tree = transforms(node) if depth else TransformTree()
        self._assembler = assembler = Assembler(topics, tree, self._report, settings.turns)
        self._image = AnyTopic(node, self._on_image)
        self._info = AnyTopic(node, lambda info: setattr(assembler, "info", info))
        self._depth = AnyTopic(node, assembler.add_depth)
        self._depth_info = AnyTopic(node, lambda info: setattr(assembler, "depth_info", info))
        self.turns = SharedTurns(node)
        # A wall timer, so that the topics are found before any simulated clock runs.
        node.create_timer(_MATCH_S, self._match, clock=STEADY)

    @property
    def topics(self) -> CameraTopics:
        return self._assembler.topics

    def _match(self) -> None:
        now_s = time.monotonic()
        if now_s - self._began_s < _SILENCE_S or now_s - self._searched_s > _SEARCH_S:
            self._search()
        topics = self._assembler.topics
        try:
            silence = self._silence(self._image.follow(topics.image))
        except InputError as error:
            silence = str(error)
        self._report("camera", silence, after_s=0)
        self._info.follow(topics.info)
        self._depth.follow(topics.depth)
        self._depth_info.follow(topics.depth_info)

    def _search(self) -> None:
        self._searched_s, settings = time.monotonic(), self._settings
        depth = settings.depth if self._with_depth else NO_DEPTH
        info, depth = (
            name if name in ("", NO_DEPTH) else self._node.resolve_topic_name(name)
            for name in (settings.camera_info, depth)
        )
        old = self._assembler.topics
        topics = find_topics(published_types(self._node), old.image, info, depth)
        if topics.depth != old.depth:
            self._assembler.forget_depth()
            self._report("depth", "")
        self._assembler.topics = topics
        if self._with_depth:
            self._health.note("camera", str(topics))

    def _silence(self, publishers: list[Any]) -> str:
        # mmec's own camera node waits for the graph, and reports its own faults.
        own = self._settings.image == InputSettings.image
        if own and any(publisher.node_name == "camera" for publisher in publishers):
            return ""
        if time.monotonic() - self._heard_s < _SILENCE_S:
            return ""
        return f"No image on {self._assembler.topics.image}. " + (
            "Its publisher is silent: the camera may be unplugged, or the bag paused."
            if publishers
            else "Nothing publishes it: check the name, and ROS_DOMAIN_ID."
        )

    def _on_image(self, message: Any) -> None:
        self._heard_s = time.monotonic()
        try:
            for picture in self._unpacker.unpack(message):
                self._worker.submit(picture)
        except InputError as error:
            self._skip(error)

    def _decode(self, picture: Picture) -> None:
        began_s, assembler = time.monotonic(), self._assembler
        try:
            frame = assembler.begin(picture, picture.header_ns / 1e9)
        except InputError as error:
            self._skip(error)
            return
        self._report("image", "")
        while time.monotonic() - began_s < _WAIT_S and (
            assembler.depth_is_due(frame) or 0 < assembler.tf_lag_s(frame) < _TF_NEAR_S
        ):
            time.sleep(0.005)
        assembler.upright.seen = self.turns.heard
        frame = assembler.complete(frame)
        if self._with_depth:
            if frame.up_is_known:
                self.turns.announce(frame.turns)
            self._health.note("up", f"the image's {EDGES[frame.turns]} edge")
        self._on_frame(frame)
        self._health.count("frames", began_s)

    def _skip(self, error: InputError) -> None:
        self._report("image", f"Skipping a camera message: {error}", after_s=0)

    def _report(self, key: str, message: str, after_s: float = _LASTING_S) -> None:
        """On `/diagnostics` while it lasts, and once in the log."""
        self.faults[key] = message
        self._health.fault(key, message)
        now_s = time.monotonic()
        if not message:
            self._since_s.pop(key, None)
        elif now_s - self._since_s.setdefault(key, now_s) >= after_s:
            kind = re.sub(r"[\d.]+", "", message)
            if now_s - self._logged_s.get(kind, -float("inf")) >= _FORGOTTEN_S:
                self._node.get_logger().warning(message)
            self._logged_s[kind] = now_s
