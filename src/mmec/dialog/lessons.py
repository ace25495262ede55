"""Storing what was confirmed. The robot says that it has learned only once that is on disk."""

from collections.abc import Sequence

from mmec.dialog.context import Context
from mmec.dialog.robot import Question
from mmec.geometry import Box

_PATIENCE_S = 60.0


class Lessons:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._began_s: dict[Question, float] = {}

    @property
    def busy(self) -> bool:
        return bool(self._began_s)

    def add(self, confirmed: Question, refused: Sequence[Box]) -> None:
        self._began_s[confirmed] = self._context.now()
        self._context.robot.learn(confirmed, refused, lambda saved: self._end(confirmed, saved))

    def advance(self) -> None:
        for confirmed, began_s in list(self._began_s.items()):
            if self._context.now() - began_s > _PATIENCE_S:
                self._end(confirmed, None)

    def _end(self, confirmed: Question, saved: bool | None) -> None:
        if self._began_s.pop(confirmed, None) is not None:
            outcome = (
                "I will remember it." if saved else "But I could not save it, and will forget."
            )
            self._context.robot.say(f"Got it, that is {confirmed.label}. {outcome}")
