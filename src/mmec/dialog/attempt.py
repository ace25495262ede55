"""One correction, from its utterance to its outcome."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import TypeVar

from mmec.correction.candidates import Candidate, decide
from mmec.correction.meaning import Resolution
from mmec.dialog.holds import HoldLog
from mmec.dialog.robot import Outcome, Question, Robot, Sample, State
from mmec.dialog.settings import DialogSettings
from mmec.geometry import Box

_LIGHTING_S = 6.0  # After this long without word from the laser, confirm by picture.
_RESOLVING_S = 8.0  # After this long without word from the correction node, give up.
_REGIONS_S = 8.0  # After this long without a hold's regions, ask for another gesture.
T = TypeVar("T")


class _Step(Enum):
    PAIRING = auto()
    RESOLVING = auto()
    LIGHTING = auto()
    ASKING = auto()
    OVER = auto()


@dataclass(frozen=True)
class Context:
    robot: Robot
    holds: HoldLog
    settings: DialogSettings
    now: Callable[[], float]
    question_ids: Iterator[int]


class Attempt:
    """`question` is the one last asked: it stays until the next candidate has been shown."""

    def __init__(
        self, context: Context, u1: str, u2: str, spoken_s: float, refused: Sequence[Box]
    ) -> None:
        self._context, self._robot = context, context.robot
        self._u1, self._u2, self._spoken_s = u1, u2, spoken_s
        self.refused = list(refused)
        self.state = State.LISTENING
        self.outcome = Outcome.NONE
        self.question: Question | None = None
        self._tries = 0
        self._tried_holds: set[int] = set()
        self._paired: tuple[int, float] | None = None
        self._asked_to_point = False
        self._label = ""
        self._samples: list[Sample] = []
        self._candidates: list[Candidate] = []
        self._turn = 0
        self._enter(_Step.PAIRING)

    @property
    def over(self) -> bool:
        return self._step is _Step.OVER

    @property
    def busy(self) -> bool:
        return self._step in (_Step.RESOLVING, _Step.LIGHTING) or self._paired is not None

    @property
    def open_question(self) -> Question | None:
        return self.question if self._step is _Step.ASKING else None

    def question_open_at(self, time_s: float) -> Question | None:
        return self.open_question if time_s >= self._entered_s else None

    def advance(self) -> None:
        """Act on new holds and regions, and on the passing of time."""
        waited_s = self._context.now() - self._entered_s
        if self._step is _Step.LIGHTING and waited_s > _LIGHTING_S:
            self._robot.unlight()
            self._ask("the laser does not answer")
        elif self._step is _Step.RESOLVING and waited_s > _RESOLVING_S:
            self._fail()
        elif self._step in (_Step.RESOLVING, _Step.LIGHTING, _Step.OVER):
            return
        elif waited_s > self._context.settings.timeout_s:
            self._robot.say("I'll leave it for now.")
            self.end(Outcome.EXHAUSTED if self.outcome is Outcome.EXHAUSTED else Outcome.TIMED_OUT)
        elif self._step is _Step.PAIRING:
            self._pair()

    def answer(self, yes: bool) -> None:
        """Take the answer to `open_question`."""
        assert self.question
        if yes:
            self._robot.publish(self.question)
            self._robot.say(f"Got it, that is {self._label}.")
            self.end(Outcome.CONFIRMED)
        else:
            self.refused.append(self._candidates.pop(0).box)
            self._robot.unlight()
            self._offer()

    def end(self, outcome: Outcome) -> None:
        if self._step in (_Step.LIGHTING, _Step.ASKING):
            self._robot.unlight()
        self.outcome, self.state, self.question = outcome, State.LISTENING, None
        self._paired = None
        self._enter(_Step.OVER)

    def _pair(self) -> None:
        holds, now_s = self._context.holds, self._context.now()
        if not self._paired:
            hold_id = holds.choose(self._spoken_s, now_s, self._tried_holds)
            if hold_id is None:
                self.state = State.AWAITING_POINTING
                overdue = now_s - self._spoken_s >= self._context.settings.after_s
                if overdue and not self._asked_to_point:
                    self._ask_to_point("Please point at the one you mean.")
                return
            self._tried_holds.add(hold_id)
            holds.spend()
            self._paired = hold_id, now_s
        if samples := holds.samples(self._paired[0]):
            self._paired = None
            self._resolve(samples)
        elif now_s - self._paired[1] > _REGIONS_S:
            self._ask_to_point("I missed that. Please point again.")

    def _ask_to_point(self, line: str) -> None:
        self._robot.say(line)
        self._asked_to_point, self._spoken_s = True, self._context.now()
        self.state, self.question, self._paired = State.AWAITING_POINTING, None, None
        self._enter(_Step.PAIRING)

    def _resolve(self, samples: list[Sample]) -> None:
        self._enter(_Step.RESOLVING)
        self._samples = samples
        resolutions: list[Resolution] = []

        def resolved(resolution: Resolution | None) -> None:
            if resolution is None:
                self._fail()
                return
            resolutions.append(resolution)
            if len(resolutions) < len(samples):
                request()
                return
            regions = [sample.regions for sample in samples]
            self._label, candidates = decide(regions, resolutions, self.refused)
            self._candidates = candidates[: self._context.settings.max_tries]
            self._offer()

        def request() -> None:
            sample = samples[len(resolutions)]
            self._robot.resolve(self._u1, self._u2, sample, self._in_this_step(resolved))

        request()

    def _fail(self) -> None:
        self._robot.say("Sorry, I could not work that out.")
        self.end(Outcome.ABORTED)

    def _offer(self) -> None:
        if not self._candidates:
            self.outcome = Outcome.EXHAUSTED
            self._ask_to_point("I see nothing else there. Please point again.")
            return
        self.outcome = Outcome.NONE
        self._tries += 1
        self._offered = Question(
            next(self._context.question_ids),
            self._u1,
            self._u2,
            self._label,
            tuple(self._candidates),
            self._samples[self._candidates[0].frame],
            self._tries,
        )
        self._enter(_Step.LIGHTING)
        self._robot.light(self._offered, self._in_this_step(self._ask))

    def _ask(self, refusal: str | None) -> None:
        self.state, self.question = State.CONFIRMING, self._offered
        self._enter(_Step.ASKING)
        self._robot.display(self._offered)
        excuse = f"I won't use the laser: {refusal}. Look at the picture. " if refusal else ""
        self._robot.say(f"{excuse}This one?")

    def _enter(self, step: _Step) -> None:
        self._step, self._entered_s = step, self._context.now()
        self._turn += 1

    def _in_this_step(self, callback: Callable[[T], None]) -> Callable[[T], None]:
        """Wrap `callback`, so that a reply that comes after the step is over does nothing."""
        turn = self._turn
        return lambda reply: callback(reply) if self._turn == turn else None
