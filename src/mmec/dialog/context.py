"""What the parts of the dialog share."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Generic, TypeVar

from mmec.dialog.holds import HoldLog
from mmec.dialog.robot import Robot
from mmec.dialog.settings import DialogSettings

S = TypeVar("S")
T = TypeVar("T")


@dataclass(frozen=True)
class Context:
    robot: Robot
    holds: HoldLog
    settings: DialogSettings
    now: Callable[[], float]
    question_ids: Iterator[int]


class Stepper(Generic[S]):
    """A job that goes in steps, each of which may wait for a reply that never comes."""

    def __init__(self, context: Context, step: S) -> None:
        self._context, self._robot = context, context.robot
        self._turn = 0
        self._enter(step)

    @property
    def _waited_s(self) -> float:
        return self._context.now() - self._entered_s

    def _enter(self, step: S) -> None:
        self._step, self._entered_s = step, self._context.now()
        self._turn += 1

    def _in_this_step(self, callback: Callable[[T], None]) -> Callable[[T], None]:
        """Wrap `callback`, so that a reply that comes after the step is over does nothing."""
        turn = self._turn
        return lambda reply: callback(reply) if self._turn == turn else None

    def _say_showing(self, line: str, refusal: str | None) -> None:
        excuse = f"I won't use the laser: {refusal}. Look at the picture. " if refusal else ""
        self._robot.say(excuse + line)
