"""Finding the object of each command, beside the conversation and without delaying it."""

from collections import deque
from dataclasses import dataclass
from enum import Enum, auto
from functools import partial

from mmec.dialog.context import Context, Stepper
from mmec.dialog.robot import Found, Parsed
from mmec.geometry import Box

_MAX_WAITING = 8
_SHOW_S = 2.0
_ASK = 'Please point at it, and say "this one".'


class _Step(Enum):
    IDLE = auto()
    PARSING = auto()
    PAIRING = auto()
    GROUNDING = auto()
    LIGHTING = auto()
    SHOWING = auto()


_PATIENCE_S = {_Step.PARSING: 5, _Step.GROUNDING: 90, _Step.LIGHTING: 6, _Step.SHOWING: _SHOW_S}


@dataclass(eq=False)
class _Errand:
    """`shown` is the phrase of a "point at", and None for any other command."""

    command: str
    shown: str | None
    spoken_s: float
    deictic: bool = False


class Errands(Stepper[_Step]):
    """They run in order, and only the newest may speak or use the laser.

    `choice` is the object that was found for the newest command.
    """

    def __init__(self, context: Context) -> None:
        super().__init__(context, _Step.IDLE)
        self.choice: Box | None = None
        self._waiting: deque[_Errand] = deque(maxlen=_MAX_WAITING)
        self._current = self._newest = _Errand("", None, 0.0)

    @property
    def busy(self) -> bool:
        """Whether a "point at" is still to be done."""
        return self._newest.shown is not None and (
            bool(self._waiting) or self._step is not _Step.IDLE
        )

    def add(self, command: str, shown: str | None, spoken_s: float) -> None:
        self._stop_showing()
        self.choice, self._newest = None, _Errand(command, shown, spoken_s)
        self._waiting.append(self._newest)

    def cancel(self) -> None:
        """Make way for a correction or a lesson."""
        self._stop_showing()
        if self._step is _Step.GROUNDING:
            self._robot.interrupt()
        self._waiting.clear()
        self._enter(_Step.IDLE)

    def advance(self) -> None:
        if self._step is _Step.PAIRING:
            self._pair()
        elif self._waited_s > _PATIENCE_S.get(self._step, float("inf")):
            if self._step in (_Step.PARSING, _Step.GROUNDING):
                self._found(None)
            self._stop_showing()
        while self._step is _Step.IDLE and self._waiting:
            self._current = self._waiting.popleft()
            self._enter(_Step.PARSING)
            self._robot.parse(self._current.command, self._in_this_step(self._parsed))

    def _parsed(self, parsed: Parsed | None) -> None:
        if parsed and (parsed.refers or self._current.shown is not None):
            self._current.deictic = parsed.deictic
            self._enter(_Step.PAIRING)
            self._pair()
        else:
            self._found(None)

    def _pair(self) -> None:
        """Only a "this" waits for a gesture and its regions."""
        errand, holds, now_s = self._current, self._context.holds, self._context.now()
        hold_id = holds.choose(errand.spoken_s, now_s, set())
        samples = holds.samples(hold_id) if hold_id else []
        patience_s = self._context.settings.after_s + 6 * bool(hold_id)
        if samples or not errand.deictic or now_s - errand.spoken_s > patience_s:
            self._enter(_Step.GROUNDING)
            done = self._in_this_step(self._found)
            self._robot.ground(errand.command, hold_id, samples[-1] if samples else None, done)

    def _found(self, found: Found | None) -> None:
        errand = self._current
        heeded = errand is self._newest
        self._enter(_Step.IDLE)
        if found and found.ambiguous:
            if heeded:
                self._robot.say(f"More than one fits. Which one do you mean? {_ASK}")
        elif found and found.sample.regions:
            self._robot.refer(errand.command, found)
            self.choice = found.sample.regions[0].box if heeded else None
            if heeded and errand.shown is not None:
                self._enter(_Step.LIGHTING)
                done = self._in_this_step(partial(self._lit, found))
                self._robot.light(found.sample, found.sample.regions[0], done)
        elif heeded and errand.shown is not None:
            missing = f"I don't see {errand.shown}. {_ASK}"
            self._robot.say(missing if found else "Sorry, I cannot look for that now.")

    def _lit(self, found: Found, refusal: str | None) -> None:
        self._enter(_Step.SHOWING)
        self._robot.display(found.sample, [found.sample.regions[0].box])
        self._say_showing("There it is.", refusal)

    def _stop_showing(self) -> None:
        if self._step in (_Step.LIGHTING, _Step.SHOWING):
            self._robot.unlight()
            self._enter(_Step.IDLE)
