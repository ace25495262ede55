"""Finding each command's objects and place, beside the conversation and without delaying it."""

from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from mmec.correction.language.places import is_pointed
from mmec.dialog import places, sets, showing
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
        if not parsed:
            await self._report(lookup, None)
            return
        holds, at_spot = await self._holds(lookup, parsed)
        if at_spot:
            await self._place(lookup, parsed.place, at_spot)
        if parsed.refers or lookup.shown is not None:
            await self._report(lookup, await self._objects(lookup, parsed, holds))
        if parsed.place and not is_pointed(parsed.place):
            await self._place(lookup, parsed.place)

    async def _report(self, lookup: Lookup, found: Found | None) -> None:
        context = self._context
        if found and found.ambiguous:
            ids = [region.id for region in found.sample.regions[:2]]
            question = await showing.describe(context, found.sample, ids)
            if lookup is self._newest:
                self._ask_which(lookup, found, question)
            return
        if found:
            self._robot.refer(lookup.text, found)
            lookup.command.guessed += [region.id for region in found.meant]
        if lookup is not self._newest or lookup.shown is None:
            return
        if found and found.sample.regions:
            self._showing = Task(self._show(found.sample.regions[0].id))
        else:
            missing = f"I don't see {lookup.shown}. {_ASK}"
            context.say(missing if found else "Sorry, I cannot look for that now.")

    async def _holds(self, lookup: Lookup, parsed: Parsed) -> tuple[list[int], int]:
        """Those for the objects, and that for the destination or else 0.

        Only a "this" or a "there" waits for a gesture, and uses it up.
        """
        context, at_spot = self._context, is_pointed(parsed.place)
        holds: list[int] = []
        if parsed.gestures > 1:
            holds = await sets.gestures(context, lookup.spoken_s, parsed.gestures)
        wanted = parsed.deictic or at_spot
        if wanted and not holds and (hold_id := await context.paired(lookup.spoken_s)):
            holds = [hold_id]
        if holds:
            context.holds.spend(holds[-1])
        return (holds[:-1], holds[-1]) if at_spot and len(holds) > parsed.deictic else (holds, 0)

    async def _objects(self, lookup: Lookup, parsed: Parsed, holds: list[int]) -> Found | None:
        context, query = self._context, Query(lookup.text)
        if len(holds) > 1:
            return await sets.pointed_out(context, lookup.text, holds)
        if holds:
            samples = await context.pointed_at(holds[0])
            query = Query(lookup.text, max(holds[0], 0), samples[-1] if samples else None)
        elif not parsed.deictic:
            paired = context.holds.choose(lookup.spoken_s, context.now())
            query = Query(lookup.text, max(paired or 0, 0))
        return await context.ground(query, _GROUNDING_S)

    async def _place(self, lookup: Lookup, words: str, hold_id: int = 0) -> None:
        command = lookup.command
        found = None if command.redirected else await places.find(self._context, words, hold_id)
        if found and not command.redirected:
            self._robot.place(lookup.text, found)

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
