"""The `camera` node: a device, or a recording played once the graph listens."""

import threading
import time
from collections import deque
from dataclasses import replace
from itertools import chain

from rclpy.node import Node
from sensor_msgs.msg import CameraInfo, CompressedImage, Image
from std_msgs.msg import Header, String

from mmec.errors import InputError
from mmec.media.settings import SourceSettings
from mmec.media.sources import read
from mmec.media.stream import Excerpt, Frame, Utterance
from mmec.media.video import read_device
from mmec.msg import DialogState
from mmec.nodes.adapters.sim_view import SimView
from mmec.nodes.common.base import LATCHED, STEADY, run
from mmec.nodes.common.convert import image_message, info_message, jpeg_message, time_message
from mmec.nodes.common.health import health
from mmec.nodes.common.parameters import declare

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
        self._depth = self.create_publisher(Image, "camera/depth", 2)
        self._depth_s = 0.0
        self._health = health(self)
        if self._settings.is_device:
            threading.Thread(target=self._stream_device, daemon=True).start()
            return
        image, depth = self._settings.bag_image_topic, self._settings.bag_depth_topic
        items = read(self._settings.path, Excerpt(image_topic=image, depth_topic=depth, turns=0))
        self._items = chain([next(items)], items)  # A bad file fails now, not at LISTENING.
        self._utterance = self.create_publisher(String, "utterance", 10)
        self._lines: deque[str] = deque()
        self._dialog = DialogState()
        self._awaited = 0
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
                self._lines.append(item.text)
                # The person in the demo waits for the robot, however slow the machine is.
                while patient and shown and not self._dealt_with():
                    time.sleep(period_s)
                    self._publish(replace(shown, stamp_s=self._now_s()))
                    began_s, shown_s = time.monotonic() - item.stamp_s, time.monotonic()
            elif item:
                shown, shown_s = item, time.monotonic()
                self._publish(replace(item, stamp_s=self._now_s()))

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

    def _speak(self) -> None:
        """A recorded line waits until the robot has dealt with the last, so that an answer comes
        after its question however slow the machine is."""
        dialog = self._dialog
        attentive = dialog.state in (DialogState.LISTENING, DialogState.CONFIRMING)
        if self._lines and attentive and not dialog.busy and dialog.heard >= self._awaited:
            self._awaited = dialog.heard + 1
            self._utterance.publish(String(data=self._lines.popleft()))

    def _now_s(self) -> float:
        return float(self.get_clock().now().nanoseconds / 1e9)

    def _publish(self, frame: Frame) -> None:
        began_s = time.monotonic()
        frame = self._view.turn(frame) if self._view else frame
        header = Header(stamp=time_message(frame.stamp_s), frame_id=self._settings.frame_id)
        self._info.publish(info_message(header, frame.size, frame.intrinsics, frame.mount))
        if abs(frame.stamp_s - self._depth_s) > _DEPTH_PERIOD_S and frame.depth is not None:
            self._depth_s = frame.stamp_s
            self._depth.publish(image_message(header, frame.depth))
        for publisher, pack in ((self._image, image_message), (self._jpeg, jpeg_message)):
            if publisher.get_subscription_count():
                publisher.publish(pack(header, frame.image))
        self._health.count("frames", began_s)


def main() -> None:
    run(CameraNode)


if __name__ == "__main__":
    main()
