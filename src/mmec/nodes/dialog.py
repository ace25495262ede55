"""The `dialog` node: wires the conversation to its topics and services."""

import time
from collections.abc import Callable
from itertools import count
from typing import Any

from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.node import Node
from rclpy.task import Future
from std_msgs.msg import String
from std_srvs.srv import SetBool

from mmec.dialog.dialog import Dialog
from mmec.dialog.marker import Marker
from mmec.dialog.robot import State
from mmec.dialog.settings import DialogSettings
from mmec.msg import DialogState, Pointing, Reference, Utterance
from mmec.nodes.adapters.ask_action import AskAction
from mmec.nodes.adapters.dialog_robot import RosRobot
from mmec.nodes.adapters.dialog_topics import TEXT_DEPTH, own
from mmec.nodes.adapters.ros4hri import listen_to_voices
from mmec.nodes.common.base import LATCHED, STEADY, run
from mmec.nodes.common.convert import roi_box, roi_message, seconds
from mmec.nodes.common.health import health
from mmec.nodes.common.parameters import declare
from mmec.scene.settings import ResultSettings
from mmec.srv import Answer, Select
from mmec.voice.settings import VoiceSwitch

_MAX_AGE_S = 30.0  # An utterance's stamp that is further off than this is on another clock.
_BLIND_S = 5.0


class DialogNode(Node):
    """The dialog runs on the steady clock and on times of arrival, so that a camera's clock may be
    off, and a bag's may pause or loop, without harm."""

    def __init__(self) -> None:
        super().__init__("dialog")
        self._robot = RosRobot(self, declare(self, ResultSettings).target_frame, self._advance)
        settings = declare(self, DialogSettings)
        self._dialog = Dialog(self._robot, settings, time.monotonic, count(time.time_ns() // 10**6))
        self._inputs = ["pointing", "regions"]
        if declare(self, VoiceSwitch).voice:
            self._inputs.append("utterance_stamped")
        self._state = self.create_publisher(DialogState, "dialog/state", LATCHED)
        self._published: DialogState | None = None
        self._frame_s = self._seen_s = 0.0
        self._action = AskAction(self, self._dialog, self._robot.target, self._advance)
        self._marker = Marker(f"{self.context.get_domain_id()}{self.get_fully_qualified_name()}")
        self._subscribe(String, "utterance", lambda said: self._dialog.hear(said.data), TEXT_DEPTH)
        self.create_subscription(Utterance, "utterance_stamped", self._on_utterance, TEXT_DEPTH)
        listen_to_voices(self, self._on_utterance)
        self._subscribe(Reference, "robot_choice", self._on_choice, 10)
        self.create_subscription(Pointing, "pointing", self._on_pointing, 30)
        self.create_service(Answer, "dialog/answer", self._on_answer)
        group = ReentrantCallbackGroup()
        self.create_service(Select, "dialog/select", self._on_select, callback_group=group)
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
        self._dialog.robot_chose(
            message.command, roi_box(message.roi), seconds(message.header.stamp)
        )

    def _on_pointing(self, message: Pointing) -> None:
        stamp_s = seconds(message.header.stamp)
        if stamp_s < self._frame_s - 0.5:  # A bag has looped: its old gestures are not for reuse.
            self._dialog.holds.spend()
        self._frame_s, self._seen_s = stamp_s, time.monotonic()
        if message.hold_id:
            self._dialog.holds.see(
                message.hold_id, message.hold_duration, message.hold_score, time.monotonic()
            )
            if self._dialog.state is State.AWAITING_POINTING:
                self._advance()

    async def _on_select(
        self, request: Select.Request, response: Select.Response
    ) -> Select.Response:
        accepted = Future(executor=self.executor)
        self._dialog.select(request.id, accepted.set_result)
        response.accepted = await accepted
        return response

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
        # While the head shows an object, no frame is tracked.
        self._seen_s = time.monotonic() if self._dialog.question else self._seen_s
        self._dialog.report(ready=not missing, blind=time.monotonic() - self._seen_s > _BLIND_S)
        self._action.cancel_as_asked()
        if not missing and self._marker.apology_is_due(self._robot.listeners()):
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
            refused=list(dialog.refused),
            searching=dialog.searching,
        )
        if question := dialog.question:
            sample = own(question.sample)
            state.id, state.label, state.tries = (
                question.id,
                question.label,
                min(question.tries, 255),
            )
            state.roi = roi_message(sample.mount.own_box(question.region.box))
            state.object_id, state.picture_stamp = question.region.id, sample.message.header.stamp
        if self._published:
            state.header = self._published.header
        if state != self._published:
            state.header.stamp = self.get_clock().now().to_msg()
            self._published = state
            self._state.publish(state)
            self._action.report(state)


def main() -> None:
    run(DialogNode)


if __name__ == "__main__":
    main()
