"""The `console` node: what the web page shows and does, on ROS topics and services."""

import json
import threading
import time
from typing import Any

import cv2
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from rclpy.client import Client
from rclpy.node import Node
from sensor_msgs.msg import CompressedImage
from std_msgs.msg import Empty, String, UInt32
from std_srvs.srv import Trigger

from mmec import msg, srv
from mmec.console.conversation import Conversation
from mmec.console.reports import SILENCE_S, Reports
from mmec.console.server import Action, Answer, Console, Forget, Say, Select
from mmec.console.settings import ConsoleSettings
from mmec.errors import MmecError
from mmec.media.encodings import encode_jpeg
from mmec.media.stream import Frame
from mmec.nodes.adapters.console_scene import Json, fits_view, objects_json, ray_json
from mmec.nodes.adapters.learned_objects import LearnedObjects
from mmec.nodes.common.base import LATCHED, run
from mmec.nodes.common.camera_input import CameraInput
from mmec.nodes.common.convert import roi_box, seconds
from mmec.nodes.common.parameters import declare

_GESTURE_S = 0.5
_CHOSEN_S = 15.0  # How long the object of a command or a correction stays marked.
_COMMANDS = 20  # More than can wait for their objects at once.
_REPLY_S = 5.0
_WIDTH_PX = 960


class ConsoleNode(Node):
    """Callbacks only replace whole values, so the server's threads can read them at any time."""

    def __init__(self) -> None:
        super().__init__("console")
        self._newest: dict[str, tuple[Any, float]] = {}
        self._reports, self._conversation = Reports(), Conversation()
        self._asked_s = 0.0
        self._commands: list[str] = []
        for kind, topic, key, qos in [
            (msg.LaserState, "laser/state", "laser", LATCHED),
            (msg.Objects, "objects", "scene", LATCHED),
            (String, "reference/steps", "steps", LATCHED),
            (UInt32, "recorder/cases", "cases", LATCHED),
            (msg.Pointing, "pointing", "pointing", 1),
            (msg.Reference, "reference", "chosen", 10),
            (msg.Correction, "correction", "chosen", 10),
        ]:
            self.create_subscription(kind, topic, lambda m, *, k=key: self._keep(k, m), qos)
        self.create_subscription(msg.DialogState, "dialog/state", self._on_dialog, LATCHED)
        self.create_subscription(CompressedImage, "dialog/candidate", self._on_candidate, LATCHED)
        CameraInput(self, lambda frame: self._keep("frame", frame), depth=False)
        add = self._conversation.add
        self.create_subscription(String, "utterance", lambda m: self._heard(m.data), 100)
        self.create_subscription(msg.Utterance, "utterance_stamped", self._on_utterance, 100)
        self.create_subscription(String, "command", self._on_command, 100)
        self.create_subscription(String, "speech", lambda m: add("robot", m.data), 100)
        self.create_subscription(
            String, "unresolved", lambda m: add("note", f"Nothing came of “{m.data}”."), 100
        )
        self.create_subscription(DiagnosticArray, "/diagnostics", self._on_diagnostics, 50)
        self._utterance = self.create_publisher(String, "utterance", 100)
        self._tapped = self.create_publisher(Empty, "console/tapped", 10)
        self._answer = self.create_client(srv.Answer, "dialog/answer")
        self._select = self.create_client(srv.Select, "dialog/select")
        self._forget = self.create_client(srv.Forget, "reference/forget")
        self._off = self.create_client(Trigger, "laser/off")
        self._learned = LearnedObjects(self, lambda: time.monotonic() - self._asked_s < SILENCE_S)
        console = Console(declare(self, ConsoleSettings), self)
        print(f"The console is at {console.url}", flush=True)  # Not logged: /rosout is public.

    def state(self) -> Json:
        """Null stands for what is not known."""
        self._asked_s = time.monotonic()
        dialog, laser = self._dialog(), self._last("laser", SILENCE_S)
        learned = [{"name": name, "views": o.views} for name, o in self._learned.by_name.items()]
        cases = self._last("cases")
        return {
            "status": {"state": dialog.state, "trouble": self._reports.trouble(self._blind())},
            "laser": {"on": laser.beam_on} if laser and laser.head != "none" else None,
            "recording": (
                {"on": self._reports.works("recorder"), "cases": cases.data} if cases else None
            ),
            "question": self._question(dialog),
            "view": self._view(dialog, laser),
            "conversation": self._conversation.as_json(),
            "reasoning": self._reasoning(),
            "learned": learned if self._learned.known and self._reports.runs("reference") else None,
            "health": self._reports.as_json(),
        }

    def picture(self, name: str) -> bytes | None:
        """`live`, `candidate/ID` for the question of that id, or `object/NAME`."""
        if name == "live":
            frame = self._last("frame", SILENCE_S)
            return _jpeg(frame) if frame else None
        dialog = self._dialog()
        if name == f"candidate/{dialog.id}":
            picture = self._candidate(dialog)[0]
        elif name == "candidate/found":
            picture = self._last("found")
        else:
            learned = self._learned.by_name.get(name.removeprefix("object/"))
            picture = learned and learned.crop
        return bytes(picture.data) if picture else None

    def act(self, action: Action) -> None:
        if isinstance(action, Say):
            self._utterance.publish(String(data=action.text))
        elif isinstance(action, Answer):
            request = srv.Answer.Request(id=action.id, yes=action.yes)
            with self._conversation.if_done("Yes" if action.yes else "No"):
                if not _call(self._answer, request).accepted:
                    raise MmecError("That question is no longer open.")
        elif isinstance(action, Select):
            with self._conversation.if_done(
                f"Tapped {self._description(action.id) or 'an object'}"
            ):
                if not _call(self._select, srv.Select.Request(id=action.id)).accepted:
                    raise MmecError("That object is no longer in view.")
            self._tapped.publish(Empty())
        elif isinstance(action, Forget):
            if error := _call(self._forget, srv.Forget.Request(name=action.name)).error:
                raise MmecError(error)
        else:
            _call(self._off, Trigger.Request())

    def _dialog(self) -> msg.DialogState:
        """A latched state outlives its node, so it counts only while that node reports."""
        return (self._reports.runs("dialog") and self._last("dialog")) or msg.DialogState()

    def _blind(self) -> bool:
        """A recording starts only once the graph is ready."""
        due = "frame" in self._newest or self._dialog().state != msg.DialogState.STARTING
        return due and not self._last("frame", SILENCE_S)

    def _question(self, dialog: msg.DialogState) -> Json | None:
        """Without a question, its place shows what "point at" has found."""
        if dialog.state == dialog.LISTENING and self._last("found", _CHOSEN_S):
            return {"id": "found", "picture": self._newest["found"][1]}
        if dialog.state != dialog.CONFIRMING or not dialog.id:
            return None
        return {
            "id": str(dialog.id),
            "label": dialog.label,
            "description": self._description(dialog.object_id),
            "picture": self._candidate(dialog)[1],
        }

    def _candidate(self, dialog: msg.DialogState) -> tuple[CompressedImage | None, float | None]:
        """The question's own picture, and when it came."""
        picture, heard_s = self._newest.get("candidate", (None, None))
        if picture and picture.data and seconds(dialog.picture_stamp) in (0, _stamp_s(picture)):
            return picture, heard_s
        return None, None

    def _view(self, dialog: msg.DialogState, laser: msg.LaserState | None) -> Json | None:
        frame = self._last("frame", SILENCE_S)
        if not frame:
            return None
        scene = None if "regions" in self._reports.stopped() else self._last("scene")
        marked, roi, seen_s = [], None, 0.0
        chosen = self._last("chosen", _CHOSEN_S)
        if dialog.state == dialog.CONFIRMING:
            marked, roi, seen_s = [dialog.object_id], dialog.roi, seconds(dialog.picture_stamp)
        elif dialog.state == dialog.LISTENING and chosen and self._is_newest(chosen.command):
            marked, roi = [each.id for each in chosen.objects], chosen.roi
            seen_s = seconds(chosen.header.stamp)
        watching, mount = not laser or laser.watching, frame.mount
        # A box is drawn where the scene has not caught up with it, or where it is no object's.
        listed = scene and any(each.id in marked for each in scene.objects)
        ahead = not (scene and any(marked)) or seconds(scene.header.stamp) < seen_s
        outside = roi and roi.width and ahead and not listed and watching
        return {
            "size": frame.size,
            "ray": ray_json(self._last("pointing", _GESTURE_S), mount) if watching else None,
            "objects": objects_json(scene, list(dialog.refused), marked, mount),
            "drawn": not scene or fits_view(scene.header.stamp, laser),
            "box": mount.view_box(roi_box(roi)) if outside else None,
        }

    def _description(self, object_id: int) -> str:
        objects = (self._last("scene") or msg.Objects()).objects
        return next((each.description for each in objects if each.id == object_id), "")

    def _reasoning(self) -> Json:
        message = self._last("steps")
        grounding = json.loads(message.data) if message else {}
        words = grounding.get("expression", "")
        # Words that were no command are those of a correction, which belong to the one before it.
        since = (
            self._newest.get("command", (None, 0.0))[1] < self._newest.get("steps", (None, 0))[1]
        )
        current = self._is_newest(words) or (since and words.strip() not in self._commands)
        if not (grounding and current):
            return {"command": "", "steps": []}
        steps = [
            {
                "text": step["meaning"] or step["word"],
                "detail": f"{step['type']}; best match {max(step['probabilities'], default=0):.0%}",
            }
            for step in grounding["steps"]
        ]
        return {"command": words, "steps": steps}

    def _is_newest(self, command: str) -> bool:
        return self._commands[-1:] in ([], [command.strip()])

    def _on_command(self, command: String) -> None:
        self._commands = [*self._commands[-_COMMANDS:], command.data.strip()]
        self._keep("command", command)
        self._keep("found", None)

    def _on_dialog(self, dialog: msg.DialogState) -> None:
        self._keep("dialog", dialog)
        if dialog.state != dialog.LISTENING:
            self._keep("found", None)
            if isinstance(self._last("chosen"), msg.Reference):  # It is being corrected.
                self._keep("chosen", None)

    def _on_candidate(self, picture: CompressedImage) -> None:
        self._keep("candidate", picture)
        if picture.data and self._dialog().state == msg.DialogState.LISTENING:
            self._keep("found", picture)
            self._keep("chosen", self._last("chosen"))  # Its time counts from "There it is."

    def _keep(self, key: str, value: object) -> None:
        self._newest[key] = value, time.monotonic()

    def _last(self, key: str, within_s: float = float("inf")) -> Any:
        value, heard_s = self._newest.get(key, (None, 0.0))
        return value if time.monotonic() - heard_s < within_s else None

    def _heard(self, text: str) -> None:
        self._conversation.add("person", text)
        if not self._reports.runs("dialog"):
            self._conversation.add("note", "The robot missed that: its dialog is not running.")
        elif self._reports.stopped() or self._blind():
            trouble = self._reports.trouble(self._blind())
            self._conversation.add("note", f"The robot may have missed that. {trouble}")

    def _on_utterance(self, utterance: msg.Utterance) -> None:
        if utterance.is_final:
            self._heard(utterance.text)

    def _on_diagnostics(self, report: DiagnosticArray) -> None:
        for status in report.status:
            namespace, _, name = status.name.rpartition("/")
            if status.hardware_id == "mmec" and namespace == self.get_namespace().rstrip("/"):
                rates = [pair.value for pair in status.values if pair.key == "frames per second"]
                fault = "" if status.level == DiagnosticStatus.OK else status.message
                self._reports.add(name, fault, "".join(f"{rate} frames/s" for rate in rates))


def _stamp_s(picture: CompressedImage) -> float:
    return seconds(picture.header.stamp)


def _jpeg(frame: Frame) -> bytes:
    image = frame.image
    if (scale := _WIDTH_PX / image.shape[1]) < 1:
        image = cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    return encode_jpeg(image, 80)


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


def main() -> None:
    run(ConsoleNode)


if __name__ == "__main__":
    main()
