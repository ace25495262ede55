"""The `recorder` node: it keeps the last seconds in memory, and saves those round a correction."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from std_msgs.msg import Empty, String, UInt32

from mmec import msg
from mmec.errors import InputError, SettingError
from mmec.geometry import Array, Box
from mmec.media.encodings import encode_jpeg
from mmec.media.mount import Mount
from mmec.media.stream import Frame
from mmec.nodes.common.base import LATCHED, STEADY, run
from mmec.nodes.common.camera_input import CameraInput
from mmec.nodes.common.convert import roi_box, seconds
from mmec.nodes.common.health import health
from mmec.nodes.common.parameters import declare
from mmec.recording.clip import Choice, Clip, Picture, Said, Speech
from mmec.recording.cutter import Confirmed, Cutter
from mmec.recording.folder import Folder
from mmec.recording.settings import RecorderSettings

_EVERY_STATE = QoSProfile(depth=50, durability=DurabilityPolicy.TRANSIENT_LOCAL)
_ENDINGS = {
    msg.DialogState.CONFIRMED: "confirmed",
    msg.DialogState.TIMED_OUT: "timed_out",
    msg.DialogState.EXHAUSTED: "exhausted",
}
_DEPTH_PERIOD_S = 0.19
_DEPTH_SIDE_PX = 640
_MAX_AGE_S = 30.0  # An utterance's stamp that is further off than this is on another clock.
_ROOM_CHECK_S = 5.0


class RecorderNode(Node):
    def __init__(self) -> None:
        super().__init__("recorder")
        settings = declare(self, RecorderSettings)
        if not settings.record:
            raise SettingError("The recorder needs a folder: set 'record'.")
        self._folder = Folder(Path(settings.record).expanduser(), settings.record_limit_mb)
        self._writer, self._lock = ThreadPoolExecutor(1), threading.Lock()
        self._cutter = Cutter(settings.record_before_s, self._queue)
        self._period_s, self._due_s, self._depth_s = 1 / settings.record_rate_hz, 0.0, 0.0
        self._mount, self._short = Mount((0, 0)), ""
        history = self._cutter.history
        takers: list[tuple[type, str, Callable[[float, Any], None]]] = [
            (String, "utterance", lambda t, m: history.said.append(Said(t, m.data))),
            (msg.Utterance, "utterance_stamped", self._on_utterance),
            (String, "command", lambda t, m: history.commands.append(Said(t, m.data))),
            (String, "speech", lambda t, m: history.speech.append(Speech(t, m.data))),
            (msg.Reference, "robot_choice", self._on_choice),
            (msg.Correction, "correction", self._on_correction),
            (String, "unresolved", lambda t, _: self._cutter.unresolved(t)),
            (Empty, "console/tapped", lambda t, _: history.taps_s.append(t)),
        ]
        for kind, topic, take in takers:
            self.create_subscription(kind, topic, self._timed(take), 100)
        on_state = self._timed(self._on_state)
        self.create_subscription(msg.DialogState, "dialog/state", on_state, _EVERY_STATE)
        CameraInput(self, self._on_frame)
        self._cases = self.create_publisher(UInt32, "recorder/cases", LATCHED)
        advance = self._timed(lambda now_s, _: self._cutter.advance(now_s))
        self.create_timer(0.2, lambda: advance(None), clock=STEADY)
        self.create_timer(_ROOM_CHECK_S, self._look_for_room, clock=STEADY)
        self._report()
        self.get_logger().info(f"Recording each correction into {self._folder.path}.")

    def destroy_node(self) -> None:
        with self._lock:
            self._cutter.finish(time.monotonic())
        self._writer.shutdown()
        super().destroy_node()

    def _timed(self, take: Callable[[float, Any], None]) -> Callable[[Any], None]:
        def receive(message: Any) -> None:
            with self._lock:
                take(time.monotonic(), message)

        return receive

    def _on_frame(self, frame: Frame) -> None:
        """The bag holds the upright view, so its boxes and poses are those of that view too."""
        now_s = time.monotonic()
        if now_s < self._due_s:
            return
        self._due_s = max(self._due_s + self._period_s, now_s)
        depth = None
        if now_s - self._depth_s > _DEPTH_PERIOD_S and frame.depth is not None:
            self._depth_s, depth = now_s, _millimetres(frame.depth)
        camera = frame.intrinsics, frame.pose, frame.pose_frame
        picture = Picture(now_s, frame.stamp_s, encode_jpeg(frame.image), depth, *camera)
        with self._lock:
            self._mount = frame.mount
            self._cutter.see(picture)

    def _on_utterance(self, now_s: float, message: msg.Utterance) -> None:
        if message.is_final:
            age_s = self.get_clock().now().nanoseconds / 1e9 - seconds(message.header.stamp)
            said = Said(now_s, message.text, age_s if 0 < age_s < _MAX_AGE_S else 0.0)
            self._cutter.history.said.append(said)

    def _on_choice(self, now_s: float, message: msg.Reference) -> None:
        history = self._cutter.history
        picture = history.picture_at(seconds(message.header.stamp))
        history.choices.append(Choice(now_s, message.command, self._box(message), picture))

    def _on_correction(self, now_s: float, message: msg.Correction) -> None:
        words = message.command, message.utterance, message.label
        confirmed = Confirmed(*words, self._box(message), seconds(message.header.stamp))
        self._cutter.confirmed(now_s, confirmed)

    def _on_state(self, now_s: float, state: msg.DialogState) -> None:
        if state.state in (state.STARTING, state.LISTENING):
            self._cutter.listening(now_s, _ENDINGS.get(state.outcome, "aborted"))
        else:
            self._cutter.asking(now_s, state.id, state.label, state.tries, len(state.refused))

    def _box(self, message: msg.Reference | msg.Correction) -> Box:
        return self._mount.view_box(roi_box(message.roi))

    def _queue(self, clip: Clip) -> None:
        self._writer.submit(self._save, clip).add_done_callback(lambda done: done.result())

    def _save(self, clip: Clip) -> None:
        try:
            bag = self._folder.save(clip, time.time() - time.monotonic())
        except (InputError, OSError) as error:
            self.get_logger().error(f"A correction was not saved. {error}")
            lost = f"The last correction was not saved: {error}"
            health(self).fault("saving", lost if isinstance(error, OSError) else "")
        else:
            self.get_logger().info(f"Saved {bag}" + ("." if clip.labelled else ", to be labelled."))
            health(self).fault("saving", "")
        self._report()

    def _look_for_room(self) -> None:
        if self._short:
            self._writer.submit(self._report)

    def _report(self) -> None:
        before, self._short = self._short, self._folder.shortage()
        if self._short and not before:
            self.get_logger().warning(self._short)
        health(self).fault("room", self._short)
        self._cases.publish(UInt32(data=self._folder.count()))


def _millimetres(metres: Array) -> Array:
    """No larger than needed, and unknown where it is too far to be stored."""
    if (scale := _DEPTH_SIDE_PX / max(metres.shape)) < 1:
        metres = cv2.resize(metres, None, fx=scale, fy=scale, interpolation=cv2.INTER_NEAREST_EXACT)
    return np.where(metres < 65, metres * 1000 + 0.5, 0).astype(np.uint16)


def main() -> None:
    run(RecorderNode)


if __name__ == "__main__":
    main()
