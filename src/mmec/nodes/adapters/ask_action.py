"""The action `ask`: each goal is a `Goal` of the dialog."""

import math
import time
from collections.abc import Callable
from typing import Any

from rclpy.action import ActionServer, CancelResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.node import Node
from rclpy.task import Future

from mmec.action import Ask
from mmec.correction.prompt import check_length
from mmec.dialog.dialog import Dialog
from mmec.dialog.request import Goal
from mmec.dialog.robot import Outcome, Question
from mmec.errors import InputError
from mmec.msg import DialogState
from mmec.nodes.adapters.dialog_topics import own
from mmec.nodes.common.results import TargetFrame, Viewpoint

_OUTCOMES = {
    Outcome.CONFIRMED: Ask.Result.FOUND,
    Outcome.EXHAUSTED: Ask.Result.NOT_FOUND,
    Outcome.ABORTED: Ask.Result.ABORTED,
    Outcome.TIMED_OUT: Ask.Result.TIMED_OUT,
}


class AskAction:
    """A goal succeeds only if the object is found. Every other outcome is in its result too."""

    def __init__(
        self, node: Node, dialog: Dialog, target: TargetFrame, advance: Callable[[], None]
    ) -> None:
        self._node, self._dialog, self._target, self._advance = node, dialog, target, advance
        self._open: dict[Goal, Any] = {}
        self._state = DialogState()
        self._server = ActionServer(
            node,
            Ask,
            "ask",
            self._execute,
            callback_group=ReentrantCallbackGroup(),
            cancel_callback=lambda _: CancelResponse.ACCEPT,
        )

    def cancel_as_asked(self) -> None:
        for goal, handle in list(self._open.items()):
            if handle.is_cancel_requested:
                self._dialog.cancel(goal)

    def report(self, state: DialogState) -> None:
        self._state = state
        for handle in self._open.values():
            handle.publish_feedback(Ask.Feedback(state=state))

    async def _execute(self, handle: Any) -> Any:
        wish, answer = handle.request, Future(executor=self._node.executor)

        def done(outcome: Outcome, found: Question | None, reason: str) -> None:
            result = Ask.Result(outcome=_OUTCOMES[outcome], reason=reason)

            def fill(viewpoint: Viewpoint) -> None:
                assert found
                result.header = viewpoint.header
                result.objects = [viewpoint.object(each, found.score) for each in found.regions]
                answer.set_result(result)

            if found:
                self._target.when_known(
                    own(found.sample).message.header, own(found.sample).mount, fill
                )
            else:
                answer.set_result(result)

        deadline_s = time.monotonic() + wish.timeout_s if wish.timeout_s > 0 else math.inf
        goal = Goal(done, wish.prompt, wish.phrase.strip(), wish.confirm, deadline_s)
        try:
            check_length(wish.phrase)
        except InputError as error:
            done(Outcome.ABORTED, None, str(error))
        else:
            self._open[goal] = handle
            handle.publish_feedback(Ask.Feedback(state=self._state))
            self._dialog.ask(goal)
            self._advance()
        result = await answer
        self._open.pop(goal, None)
        if result.outcome == Ask.Result.FOUND:
            handle.succeed()
        elif handle.is_cancel_requested:
            handle.canceled()
        else:
            handle.abort()
        return result
