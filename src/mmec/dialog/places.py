"""Destinations: a command's own, and the one that a correction puts in its stead."""

import re

from mmec.correction.meaning import Meaning
from mmec.dialog.commands import Command
from mmec.dialog.context import Context
from mmec.dialog.robot import Found, Query
from mmec.dialog.tasks import Task, nothing

_GROUNDING_S = 90.0
_STEADY_S = 0.25  # For one more frame of the hold: the depth of its first may lag behind the arm.
_AT_AN_OBJECT = re.compile(r"\b(?:this|that)\b(?! (?:way|spot|side))", re.IGNORECASE)


async def find(context: Context, words: str, hold_id: int = 0) -> Found | None:
    """None unless it has a spot."""
    pointed = None
    if hold_id:
        await context.sleep(_STEADY_S)
        if hold_id < 0 or _AT_AN_OBJECT.search(words):
            pointed = [None, *await context.pointed_at(hold_id)][-1]
    found = await context.ground(Query(words, max(hold_id, 0), pointed, place=True), _GROUNDING_S)
    return found if found and found.spot else None


class Redirection:
    """A corrected destination. It is `waiting` for a gesture, and `pairing` until it asks."""

    def __init__(self, context: Context) -> None:
        self._context, self._robot = context, context.robot
        self._task = nothing()
        self.waiting = self.pairing = False

    @property
    def busy(self) -> bool:
        return not (self._task.over or self.waiting)

    def begin(self, command: Command, meaning: Meaning, spoken_s: float, kept: str = "") -> None:
        """`kept` is the utterance, if it has been kept from the robot."""
        self.cancel()
        command.redirected = True
        self._task = Task(self._run(command.part_with_place(), meaning, spoken_s, kept))
        self.advance()

    def advance(self) -> None:
        self._task.advance()

    def cancel(self) -> None:
        self._task.cancel()

    async def _run(self, command: str, meaning: Meaning, spoken_s: float, kept: str) -> None:
        context, found = self._context, None
        try:
            hold_id = await self._await_hold(spoken_s) if meaning.deictic else 0
            if hold_id is None:
                context.say("I'll leave it for now.")
                return
            if found := await find(context, meaning.place, hold_id):
                self._robot.place(command, found)
            if meaning.deictic:
                context.say("Got it." if found else "I cannot see that spot.")
        finally:
            self.waiting = self.pairing = False
            if kept and not found:
                self._robot.unresolved(kept)

    async def _await_hold(self, spoken_s: float) -> int | None:
        context, holds = self._context, self._context.holds
        self.waiting = self.pairing = True
        if not (hold_id := await context.paired(spoken_s)):
            self.pairing = False
            context.say("Please point at the spot.")
            hold_id = await context.until(
                lambda: holds.unused(spoken_s), context.settings.timeout_s
            )
        self.waiting = self.pairing = False
        if hold_id:
            holds.spend(hold_id)
        return hold_id
