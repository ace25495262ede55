"""The `dialog` node: wires the conversation to its topics and services."""

import time
from collections.abc import Callable
from itertools import count
from typing import Any

from rclpy.node import Node
from std_msgs.msg import String
from std_srvs.srv import SetBool

from mmec.dialog.dialog import Dialog
from mmec.dialog.marker import Marker
from mmec.dialog.robot import State
from mmec.dialog.settings import DialogSettings
from mmec.msg import DialogState, Pointing, Reference, Regions, Utterance
from mmec.nodes.adapters.dialog_robot import TEXT_DEPTH, RegionsSample, RosRobot
from mmec.nodes.adapters.ros4hri import listen_to_voices
from mmec.nodes.common.base import LATCHED, OF_A_HOLD, STEADY, run
from mmec.nodes.common.convert import roi_box, roi_message, seconds
from mmec.nodes.common.health import health
from mmec.nodes.common.parameters import declare
from mmec.srv import Answer
from mmec.voice.settings import VoiceSwitch

_MAX_AGE_S = 30.0  # An utterance's stamp that is further off than this is on another clock.


class DialogNode(Node):
    """The dialog runs on the steady clock and on times of arrival, so that a camera's clock may be
    off, and a bag's may pause or loop, without harm."""

    def __init__(self) -> None:
        super().__init__("dialog")
        self._robot = RosRobot(self, self._advance)
        settings = declare(self, DialogSettings)
        self._dialog = Dialog(self._robot, settings, time.monotonic, count(time.time_ns() // 10**6))
        self._inputs = ["pointing", "regions"]
        if declare(self, VoiceSwitch).voice:
            self._inputs.append("utterance_stamped")
        self._state = self.create_publisher(DialogState, "dialog/state", LATCHED)
        self._published: DialogState | None = None
        self._frame_s = 0.0
        self._marker = Marker(f"{self.context.get_domain_id()}{self.get_fully_qualified_name()}")
        self._subscribe(String, "utterance", lambda said: self._dialog.hear(said.data), TEXT_DEPTH)
        self.create_subscription(Utterance, "utterance_stamped", self._on_utterance, TEXT_DEPTH)
        listen_to_voices(self, self._on_utterance)
        self._subscribe(Reference, "robot_choice", self._on_choice, 10)
        self._subscribe(Regions, "regions", self._on_regions, OF_A_HOLD)
        self.create_subscription(Pointing, "pointing", self._on_pointing, 30)
        self.create_service(Answer, "dialog/answer", self._on_answer)
        self.create_service(SetBool, "dialog/enable", self._on_enable)
        self.create_timer(0.1, self._tick, clock=STEADY)

    def _subscribe(self, kind: type, topic: str, take: Callable[[Any], None], qos: Any) -> None:
        def receive(message: Any) -> None:
            take(message)
            self._advance()

        self.create_subscription(kind, topic, receive, qos)

    def _on_utterance(self, message: Utterance) -> None:
        if message.is_final:
            age_s = self.get_clock().now().nanoseconds / 1e9 - seconds(message.header.stamp)
            self._dialog.hear(message.text, age_s if 0 < age_s < _MAX_AGE_S else 0.0)
        else:
            self._dialog.anticipate(message.text)
        self._advance()

    def _on_choice(self, message: Reference) -> None:
        self._dialog.robot_chose(roi_box(message.roi))

    def _on_pointing(self, message: Pointing) -> None:
        stamp_s = seconds(message.header.stamp)
        if stamp_s < self._frame_s - 0.5:  # A bag has looped: its old gestures are not for reuse.
            self._dialog.holds.spend()
        self._frame_s = stamp_s
        if message.hold_id:
            self._dialog.holds.see(
                message.hold_id, message.hold_duration, message.hold_score, time.monotonic()
            )

    def _on_regions(self, message: Regions) -> None:
        self._dialog.holds.add_sample(message.hold_id, RegionsSample.of(message))

    def _on_answer(self, request: Answer.Request, response: Answer.Response) -> Answer.Response:
        response.accepted = self._dialog.answer(request.id, request.yes)
        self._advance()
        return response

    def _on_enable(self, request: SetBool.Request, response: SetBool.Response) -> SetBool.Response:
        self._dialog.enabled, response.success = request.data, True
        self._advance()
        return response

    def _tick(self) -> None:
        # The nodes that hold models offer these only while they are active.
        missing = [topic for topic in self._inputs if not self.count_publishers(topic)]
        missing += self._robot.missing()
        health(self).fault("graph", f"Waiting for {', '.join(missing)}." if missing else "")
        self._dialog.ready = not missing
        if self._dialog.ready and self._marker.apology_is_due(self._robot.listeners()):
            self._robot.say("Sorry, I lost track. Please say your command again.")
        self._advance()

    def _advance(self) -> None:
        dialog = self._dialog
        dialog.advance()
        correcting = dialog.state in (State.AWAITING_POINTING, State.CONFIRMING)
        self._marker.set(correcting, self._robot.listeners())
        state = DialogState(
            state=dialog.state.value,
            outcome=dialog.outcome.value,
            busy=dialog.busy,
            heard=dialog.heard,
        )
        if question := dialog.question:
            state.id, state.label = question.id, question.label
            state.roi, state.tries = (
                roi_message(question.candidates[0].box),
                min(question.tries, 255),
            )
        if self._published:
            state.header = self._published.header
        if state != self._published:
            state.header.stamp = self.get_clock().now().to_msg()
            self._published = state
            self._state.publish(state)


def main() -> None:
    run(DialogNode)


if __name__ == "__main__":
    main()
