"""The `console` node: what the web page shows and does, on ROS topics and services."""

import json
import threading
import time
from collections import deque
from itertools import count
from typing import Any

import cv2
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from rclpy.client import Client
from rclpy.node import Node
from sensor_msgs.msg import CompressedImage
from std_msgs.msg import String
from std_srvs.srv import Trigger

from mmec import msg, srv
from mmec.console.server import Action, Answer, Console, Forget, Say
from mmec.console.settings import ConsoleSettings
from mmec.drawing import draw
from mmec.errors import MmecError
from mmec.media.encodings import encode_jpeg
from mmec.media.stream import Frame
from mmec.nodes.adapters.learned_objects import LearnedObjects
from mmec.nodes.common.base import LATCHED, run
from mmec.nodes.common.camera_input import CameraInput
from mmec.nodes.common.convert import roi_box
from mmec.nodes.common.domain_messages import gesture_of
from mmec.nodes.common.parameters import declare

_SILENCE_S = 3.0
_GESTURE_S = 0.5
_REPLY_S = 5.0
_CANDIDATES = 3
_WIDTH_PX = 960


class ConsoleNode(Node):
    """Callbacks only replace whole values, so the server's threads can read them at any time."""

    def __init__(self) -> None:
        super().__init__("console")
        self._newest: dict[str, tuple[Any, float]] = {}
        self._nodes: dict[str, tuple[DiagnosticStatus, float]] = {}
        self._lines: deque[dict[str, Any]] = deque(maxlen=100)
        self._ids = count(time.time_ns() // 10**6)
        self._asked_s = 0.0
        for kind, topic, qos in [
            (msg.DialogState, "dialog/state", LATCHED),
            (CompressedImage, "dialog/candidate", LATCHED),
            (msg.LaserState, "laser/state", LATCHED),
            (String, "reference/steps", LATCHED),
            (msg.Pointing, "pointing", 1),
            (msg.Regions, "regions", 1),
        ]:
            self.create_subscription(kind, topic, lambda m, *, t=topic: self._keep(t, m), qos)
        CameraInput(self, lambda frame: self._keep("frame", frame), depth=False)
        self.create_subscription(String, "utterance", lambda m: self._note("person", m.data), 100)
        self.create_subscription(String, "speech", lambda m: self._note("robot", m.data), 100)
        self.create_subscription(msg.Utterance, "utterance_stamped", self._on_utterance, 100)
        self.create_subscription(DiagnosticArray, "/diagnostics", self._on_diagnostics, 50)
        self._utterance = self.create_publisher(String, "utterance", 100)
        self._answer = self.create_client(srv.Answer, "dialog/answer")
        self._forget = self.create_client(srv.Forget, "reference/forget")
        self._off = self.create_client(Trigger, "laser/off")
        self._objects = LearnedObjects(self, lambda: time.monotonic() - self._asked_s < _SILENCE_S)
        console = Console(declare(self, ConsoleSettings), self)
        print(f"The console is at {console.url}", flush=True)  # Not logged: /rosout is public.

    def state(self) -> dict[str, Any]:
        self._asked_s = time.monotonic()
        dialog = self._last("dialog/state") or msg.DialogState()
        laser = self._last("laser/state", _SILENCE_S)
        question = None
        if dialog.state == dialog.CONFIRMING and "dialog/candidate" in self._newest:
            shown_s = self._newest["dialog/candidate"][1]
            question = {"id": dialog.id, "label": dialog.label, "picture": shown_s}
        return {
            "status": dialog.state,
            "laser": {"on": laser.beam_on} if laser and laser.head != "none" else None,
            "question": question,
            "conversation": list(self._lines),
            "steps": _steps(self._last("reference/steps")),
            "objects": [
                {"name": name, "views": o.views} for name, o in self._objects.by_name.items()
            ],
            "health": [_health(name, *heard) for name, heard in sorted(self._nodes.items())],
        }

    def picture(self, name: str) -> bytes | None:
        if name == "live":
            frame = self._last("frame", _SILENCE_S)
            return self._annotated(frame) if frame else None
        if name == "candidate":
            picture = self._last("dialog/candidate")
        else:
            learned = self._objects.by_name.get(name.removeprefix("object/"))
            picture = learned and learned.crop
        return bytes(picture.data) if picture else None

    def act(self, action: Action) -> None:
        if isinstance(action, Say):
            self._utterance.publish(String(data=action.text))
        elif isinstance(action, Answer):
            if not _call(self._answer, srv.Answer.Request(id=action.id, yes=action.yes)).accepted:
                raise MmecError("That question is no longer open.")
        elif isinstance(action, Forget):
            if error := _call(self._forget, srv.Forget.Request(name=action.name)).error:
                raise MmecError(error)
        else:
            _call(self._off, Trigger.Request())

    def _annotated(self, frame: Frame) -> bytes:
        image, laser = frame.image, self._last("laser/state", _SILENCE_S)
        dialog, regions = self._last("dialog/state"), self._last("regions")
        pointing = self._last("pointing", _GESTURE_S)
        holding = pointing and pointing.hold_id and pointing.gesture
        gesture = gesture_of(pointing.gesture[0]) if holding else None
        boxes = [roi_box(region.roi) for region in regions.regions] if regions else []
        if laser and not laser.watching:
            pass  # The head has turned away from the view that the boxes belong to.
        elif dialog and dialog.state == dialog.CONFIRMING:
            asked = roi_box(dialog.roi)
            boxes = [asked, *(box for box in boxes if box.iou(asked) < 0.5)]
            image = draw(image, gesture, boxes[:_CANDIDATES], chosen=0)
        elif holding:
            current = regions and regions.hold_id == pointing.hold_id
            image = draw(image, gesture, boxes[:_CANDIDATES] if current else [])
        if (scale := _WIDTH_PX / image.shape[1]) < 1:
            image = cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        return encode_jpeg(image, 80)

    def _keep(self, key: str, value: object) -> None:
        self._newest[key] = value, time.monotonic()

    def _last(self, key: str, within_s: float = float("inf")) -> Any:
        value, heard_s = self._newest.get(key, (None, 0.0))
        return value if time.monotonic() - heard_s < within_s else None

    def _note(self, who: str, text: str) -> None:
        self._lines.append({"id": next(self._ids), "who": who, "text": text[:1000]})

    def _on_utterance(self, utterance: msg.Utterance) -> None:
        if utterance.is_final:
            self._note("person", utterance.text)

    def _on_diagnostics(self, report: DiagnosticArray) -> None:
        for status in report.status:
            namespace, _, name = status.name.rpartition("/")
            if status.hardware_id == "mmec" and namespace == self.get_namespace().rstrip("/"):
                self._nodes = self._nodes | {name: (status, time.monotonic())}


def _call(client: Client, request: Any) -> Any:
    """From one of the server's threads."""
    if not client.service_is_ready():
        raise MmecError(f"Nothing offers {client.service_name}. Is that node running?")
    done = threading.Event()
    future = client.call_async(request)
    future.add_done_callback(lambda _: done.set())
    if not done.wait(_REPLY_S):
        client.remove_pending_request(future)
        raise MmecError(f"{client.service_name} does not answer.")
    return future.result()


def _steps(message: String | None) -> list[dict[str, str]]:
    steps = json.loads(message.data)["steps"] if message else []
    return [
        {
            "text": step["meaning"] or step["word"],
            "detail": f"{step['type']}; best match {max(step['probabilities'], default=0):.0%}",
        }
        for step in steps
    ]


def _health(name: str, status: DiagnosticStatus, heard_s: float) -> dict[str, str]:
    if time.monotonic() - heard_s > _SILENCE_S:
        return {"name": name, "level": "error", "message": "silent"}
    if status.level != DiagnosticStatus.OK:
        return {"name": name, "level": "warning", "message": status.message}
    rates = [pair.value for pair in status.values if pair.key == "frames per second"]
    return {"name": name, "level": "ok", "message": "".join(f"{r} frames/s" for r in rates)}


def main() -> None:
    run(ConsoleNode)


if __name__ == "__main__":
    main()
