"""Finding the object of each command, beside the conversation and without delaying it."""

from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from mmec.dialog import showing
from mmec.dialog.commands import Command
from mmec.dialog.context import Context, Ended
from mmec.dialog.robot import Found, Parsed, Query
from mmec.dialog.tasks import Task, nothing

_MAX_WAITING = 8
_PARSING_S, _GROUNDING_S = 5.0, 90.0
_SHOW_S = 2.0
_ASK = 'Please point at it, and say "this one".'


@dataclass(frozen=True, eq=False)
class Lookup:
    """`text` is one part of `command`. `shown` is the phrase of a "point at", and else None."""

    command: Command
    text: str
    spoken_s: float
    shown: str | None = None


class Lookups:
    """They run in order, and only the newest may speak or use the laser.

    `ask_which` gets a command that several objects fit, and the question that tells them apart.
    """

    def __init__(self, context: Context, ask_which: Callable[[Lookup, Found, str], None]) -> None:
        self._context, self._robot, self._ask_which = context, context.robot, ask_which
        self._waiting: deque[Lookup] = deque(maxlen=_MAX_WAITING)
        self._newest: Lookup | None = None
        self._finding, self._showing = nothing(), nothing()

    @property
    def searching(self) -> bool:
        return bool(self._waiting) or not self._finding.over

    @property
    def busy(self) -> bool:
        """Whether a "point at" is still to be done."""
        wanted = bool(self._newest and self._newest.shown is not None)
        return wanted and (self.searching or not self._showing.over)

    def add(self, lookup: Lookup) -> None:
        self._showing.cancel()
        self._newest = lookup
        self._waiting.append(lookup)

    def hush(self) -> None:
        """Go on finding, but show and ask nothing."""
        self._showing.cancel()
        self._newest = None

    def cancel(self) -> None:
        """Make way for a correction or a lesson."""
        self.hush()
        self._finding.cancel()
        self._waiting.clear()

    def advance(self) -> None:
        self._finding.advance()
        while self._finding.over and self._waiting:
            self._finding = Task(self._find(self._waiting.popleft()))
            self._finding.advance()
        self._showing.advance()

    async def _find(self, lookup: Lookup) -> None:
        context = self._context
        parsed: Parsed | None = await context.call(
            partial(self._robot.parse, lookup.text), _PARSING_S
        )
        found = None
        if parsed and (parsed.refers or lookup.shown is not None):
            found = await context.ground(await self._query(lookup, parsed), _GROUNDING_S)
        if found and found.ambiguous:
            ids = [region.id for region in found.sample.regions[:2]]
            question = await showing.describe(context, found.sample, ids)
            if lookup is self._newest:
                self._ask_which(lookup, found, question)
            return
        if found:
            self._robot.refer(lookup.text, found)
            lookup.command.guessed += [region.id for region in found.sample.regions[:1]]
        if lookup is not self._newest or lookup.shown is None:
            return
        if found and found.sample.regions:
            self._showing = Task(self._show(found.sample.regions[0].id))
        else:
            missing = f"I don't see {lookup.shown}. {_ASK}"
            context.say(missing if found else "Sorry, I cannot look for that now.")

    async def _query(self, lookup: Lookup, parsed: Parsed) -> Query:
        """Only a "this" waits for a gesture and its regions, and uses the gesture up."""
        context, holds = self._context, self._context.holds

        def paired() -> int | None:
            return holds.choose(lookup.spoken_s, context.now())

        if not parsed.deictic:
            return Query(lookup.text, max(paired() or 0, 0))
        patience_s = lookup.spoken_s + context.settings.after_s - context.now()
        if not (hold_id := await context.until(paired, patience_s) or paired()):
            return Query(lookup.text)
        holds.spend(hold_id)
        samples = await context.pointed_at(hold_id)
        return Query(lookup.text, max(hold_id, 0), samples[-1] if samples else None)

    async def _show(self, object_id: int) -> None:
        context = self._context
        with suppress(Ended):
            sample = await showing.locate(context, [object_id])
            if region := sample.region(object_id):
                try:
                    beam = await showing.light(context, sample, region)
                    self._robot.display(sample, [region])
                    context.say(f"{beam.excuse()}There it is.")
                    await context.sleep(_SHOW_S)
                finally:
                    self._robot.unlight()
                    self._robot.display(None)
                return
        context.say("I can't see it any more.")
