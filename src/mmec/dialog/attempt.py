"""One correction or lesson, from its utterance to its outcome."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto

from mmec.correction.candidates import Candidate, decide
from mmec.correction.meaning import Resolution
from mmec.dialog.context import Context, Stepper
from mmec.dialog.robot import Found, Outcome, Parsed, Question, Sample, State
from mmec.geometry import Box
from mmec.regions.region import SAME_OBJECT_IOU

_LIGHTING_S = 6.0  # After this long without word from the laser, confirm by picture.
_RESOLVING_S = 8.0  # After this long without word from the correction node, give up.
_REGIONS_S = 15.0  # After this long without a hold's regions, ask for another gesture.
_GROUNDING_S = 60.0
_PARSING_S = 0.5  # After this long without word from the reference node, do without it.
_DOUBT = 0.2


class _Step(Enum):
    PAIRING = auto()
    GROUNDING = auto()
    RESOLVING = auto()
    LIGHTING = auto()
    ASKING = auto()
    OVER = auto()


_WORKING = {
    _Step.GROUNDING: _GROUNDING_S,
    _Step.RESOLVING: _RESOLVING_S,
    _Step.LIGHTING: _LIGHTING_S,
}


@dataclass(frozen=True)
class Request:
    """A correction `u2` of the command `u1` or, with the name of a `lesson`, "this is Forky".

    `refused` objects are out. The `doubted` one is mmec's own earlier answer: it comes up again
    only if the gesture is clearly at it.
    """

    u1: str
    u2: str
    spoken_s: float
    refused: Sequence[Box] = ()
    doubted: Box | None = None
    lesson: str | None = None


class Attempt(Stepper[_Step]):
    """`question` is the one last asked: it stays until the next candidate has been shown."""

    def __init__(
        self, context: Context, request: Request, learn: Callable[[Question, list[Box]], None]
    ) -> None:
        super().__init__(context, _Step.PAIRING)
        self.request, self._learn = request, learn
        self._u1, self._u2, self._spoken_s = request.u1, request.u2, request.spoken_s
        self.refused = list(request.refused)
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
        self._indirect: bool | None = False if request.lesson else None
        if not request.lesson:
            self._robot.parse(request.u2, self._parsed)

    @property
    def over(self) -> bool:
        return self._step is _Step.OVER

    @property
    def busy(self) -> bool:
        return self._step in _WORKING or self._paired is not None

    @property
    def open_question(self) -> Question | None:
        return self.question if self._step is _Step.ASKING else None

    def question_open_at(self, time_s: float) -> Question | None:
        return self.open_question if time_s >= self._entered_s else None

    def advance(self) -> None:
        """Act on new holds and regions, and on the passing of time."""
        waited_s = self._waited_s
        if self._step is _Step.LIGHTING and waited_s > _LIGHTING_S:
            self._robot.unlight()
            self._ask("the laser does not answer")
        elif self._step in _WORKING and waited_s > _WORKING[self._step]:
            self._fail()
        elif self._step in (*_WORKING, _Step.OVER):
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
            if not self.request.lesson:
                self._robot.publish(self.question)
            box, wrong = self._candidates[0].box, [*self.refused, self.request.doubted]
            self._learn(self.question, [b for b in wrong if b and b.iou(box) <= SAME_OBJECT_IOU])
            self.end(Outcome.CONFIRMED)
        else:
            self.refused.append(self._candidates.pop(0).box)
            self._robot.unlight()
            self._offer()

    def end(self, outcome: Outcome) -> None:
        if self._step in (_Step.LIGHTING, _Step.ASKING):
            self._robot.unlight()
        elif self._step is _Step.GROUNDING:
            self._robot.interrupt()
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
        hold_id = self._paired[0]
        if self._indirect is None and self._waited_s < _PARSING_S:
            return
        if samples := holds.samples(hold_id):
            self._paired = None
            if self._indirect:  # "No, the one left of this."
                self._enter(_Step.GROUNDING)
                done = self._in_this_step(self._grounded)
                self._robot.ground(self._u2, hold_id, samples[-1], done)
            else:
                self._resolve(samples)
        elif now_s - self._paired[1] > _REGIONS_S:
            self._ask_to_point("I missed that. Please point again.")

    def _parsed(self, parsed: Parsed | None) -> None:
        self._indirect = bool(parsed and parsed.points_at_anchor)

    def _grounded(self, found: Found | None) -> None:
        self._indirect = False  # If the person has to point again, it is at the object itself.
        if found and found.sample.regions:
            self._resolve([found.sample])
        else:
            self._ask_to_point("I see nothing like that. Please point at the object itself.")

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
            if doubted := self.request.doubted:
                candidates = sorted(
                    (_doubt(c, doubted) for c in candidates), key=lambda c: -c.score
                )
            self._candidates = candidates[: self._context.settings.max_tries]
            self._offer()

        def request() -> None:
            sample = samples[len(resolutions)]
            if name := self.request.lesson:  # A new name says nothing of how the object looks.
                resolved(Resolution(name, tuple(region.prior for region in sample.regions)))
            else:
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
        region = self._candidates[0].region
        self._robot.light(self._offered.sample, region, self._in_this_step(self._ask))

    def _ask(self, refusal: str | None) -> None:
        self.state, self.question = State.CONFIRMING, self._offered
        self._enter(_Step.ASKING)
        self._robot.display(self._offered.sample, [each.box for each in self._offered.candidates])
        self._say_showing("This one?", refusal)


def _doubt(candidate: Candidate, doubted: Box) -> Candidate:
    same = candidate.box.iou(doubted) > SAME_OBJECT_IOU
    return replace(candidate, score=_DOUBT * candidate.score) if same else candidate
