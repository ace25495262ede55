"""The `camera` node: a device, or a recording played once the graph listens."""

import threading
import time
from collections import deque
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np
from rclpy.node import Node
from sensor_msgs.msg import CameraInfo, CompressedImage, Image
from std_msgs.msg import Header, String

from mmec.errors import InputError
from mmec.media.settings import SourceSettings
from mmec.media.sources import events
from mmec.media.stream import Excerpt, Frame, RobotChoice, Utterance
from mmec.media.video import read_device
from mmec.msg import DialogState, Reference
from mmec.nodes.adapters.sim_view import SimView
from mmec.nodes.common.base import LATCHED, STEADY, run
from mmec.nodes.common.convert import (
    image_message,
    info_message,
    jpeg_message,
    roi_message,
    time_message,
)
from mmec.nodes.common.health import health
from mmec.nodes.common.parameters import declare
from mmec.nodes.common.turns import SharedTurns

_DEPTH_PERIOD_S = 0.2
_RETRY_S = 1.0


class CameraNode(Node):
    def __init__(self) -> None:
        super().__init__("camera")
        self._settings = declare(self, SourceSettings)
        self._view = SimView(self) if self._settings.simulated_view else None
        self._image = self.create_publisher(Image, "camera/image_raw", 2)
        self._jpeg = self.create_publisher(CompressedImage, "camera/image_raw/compressed", 2)
        self._info = self.create_publisher(CameraInfo, "camera/camera_info", 2)
        self._depth: Any = None
        self._depth_s = 0.0
        self._turns = SharedTurns(self)
        self._health = health(self)
        if self._settings.is_device:
            threading.Thread(target=self._stream_device, daemon=True).start()
            return
        image, depth = self._settings.bag_image_topic, self._settings.bag_depth_topic
        self._items = events(self._settings.path, Excerpt(image_topic=image, depth_topic=depth))
        # A bad file fails now, not at LISTENING.
        start = [next(self._items)]
        while not isinstance(first := start[-1], Frame):
            start.append(next(self._items))
        self._items = chain(start, self._items)
        if first.depth is not None:
            self._offer_depth()
        self._choice = self.create_publisher(Reference, "robot_choice", 10)
        self._utterance = self.create_publisher(String, "utterance", 10)
        self._lines: deque[String | Reference] = deque()
        self._dialog = DialogState()
        self._awaited, self._asked = 0, False
        self.create_subscription(String, "speech", self._on_speech, 10)
        self.create_subscription(DialogState, "dialog/state", self._on_state, LATCHED)
        self.create_timer(0.05, self._speak, clock=STEADY)
        threading.Thread(target=self._play, daemon=True).start()

    def _stream_device(self) -> None:
        settings, warned = self._settings, False
        while True:
            try:
                for frame in read_device(
                    settings.source, settings.width, settings.height, settings.rate_hz
                ):
                    self._publish(frame)
                    warned = False
                    self._health.fault("device", "")
            except InputError as error:
                if not warned:
                    self.get_logger().warning(f"{error} Trying again.")
                warned = True
                self._health.fault("device", str(error))
                time.sleep(_RETRY_S)

    def _play(self) -> None:
        while self._dialog.state == DialogState.STARTING or not self._watched():
            time.sleep(0.02)
        period_s = 1 / self._settings.rate_hz
        shown: Frame | None = None
        began_s, shown_s = time.monotonic(), 0.0
        patient = self._settings.source == "demo"
        for item in chain(self._items, [None]):
            due_s = began_s + item.stamp_s if item else float("inf")
            # Between distant frames, and after the last one, the picture stands still.
            while shown and due_s > shown_s + 3 * period_s:
                shown_s = max(shown_s + period_s, time.monotonic())
                time.sleep(max(shown_s - time.monotonic(), 0))
                self._publish(replace(shown, stamp_s=self._now_s()))
            time.sleep(max(due_s - time.monotonic(), 0))
            if isinstance(item, Utterance):
                self._lines.append(String(data=item.text))
                # The person in the demo waits for the robot, however slow the machine is.
                while patient and shown and not self._dealt_with():
                    time.sleep(period_s)
                    self._publish(replace(shown, stamp_s=self._now_s()))
                    began_s, shown_s = time.monotonic() - item.stamp_s, time.monotonic()
            elif isinstance(item, RobotChoice):
                self._lines.append(self._choice_message(item))
            elif item:
                shown, shown_s = item, time.monotonic()
                self._publish(replace(item, stamp_s=self._now_s()), moving=True)

    def _choice_message(self, choice: RobotChoice) -> Reference:
        message = Reference(command=choice.command)
        if choice.box:
            message.roi = roi_message(choice.box)
        if choice.seen_s is not None:
            message.header = self._header(self._now_s() - choice.stamp_s + choice.seen_s)
        return message

    def _dealt_with(self) -> bool:
        dialog = self._dialog
        working = dialog.busy or dialog.state == DialogState.AWAITING_POINTING
        return not (self._lines or working or dialog.heard < self._awaited)

    def _watched(self) -> bool:
        return any(
            subscriber.node_name == "pointing"
            for publisher in (self._image, self._jpeg)
            for subscriber in self.get_subscriptions_info_by_topic(publisher.topic_name)
        )

    def _on_state(self, state: DialogState) -> None:
        self._dialog = state

    def _on_speech(self, _: String) -> None:
        self._asked = True

    def _speak(self) -> None:
        """A recorded line waits until the robot has dealt with the last, so that an answer comes
        after its question however slow the machine is."""
        dialog = self._dialog
        attentive = dialog.state in (DialogState.LISTENING, DialogState.CONFIRMING) or (
            dialog.state == DialogState.AWAITING_POINTING and self._asked
        )
        if self._lines and attentive and not dialog.busy and dialog.heard >= self._awaited:
            line = self._lines.popleft()
            if isinstance(line, String):
                self._awaited, self._asked = dialog.heard + 1, False
            (self._utterance if isinstance(line, String) else self._choice).publish(line)

    def _now_s(self) -> float:
        return float(self.get_clock().now().nanoseconds / 1e9)

    def _header(self, stamp_s: float) -> Header:
        return Header(stamp=time_message(stamp_s), frame_id=self._settings.frame_id)

    def _offer_depth(self) -> None:
        self._depth = self._depth or self.create_publisher(Image, "camera/depth", 2)

    def _publish(self, frame: Frame, moving: bool = False) -> None:
        """As the camera gave it. A picture that stands still needs its depth only now and then."""
        began_s = time.monotonic()
        if frame.turns:  # By the bag's tf, which is not played.
            self._turns.announce(frame.turns)
        if self._view:
            frame = self._view.turn(frame.turned(self._turns.heard))
        frame, header = frame.turned(0), self._header(frame.stamp_s)
        self._info.publish(info_message(header, frame.size, frame.intrinsics, frame.mount))
        if frame.depth is not None:
            self._offer_depth()
        if self._depth and (moving or abs(frame.stamp_s - self._depth_s) > _DEPTH_PERIOD_S):
            self._depth_s = frame.stamp_s
            unknown = np.zeros(frame.image.shape[:2], np.float32)
            self._depth.publish(
                image_message(header, unknown if frame.depth is None else frame.depth)
            )
        for publisher, pack in ((self._image, image_message), (self._jpeg, jpeg_message)):
            if publisher.get_subscription_count():
                publisher.publish(pack(header, frame.image))
        self._health.count("frames", began_s)


def main() -> None:
    run(CameraNode)


if __name__ == "__main__":
    main()
