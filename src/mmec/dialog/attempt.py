"""One correction, lesson or `ask` goal: its candidates, one question after another, to the end."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from mmec.dialog import showing
from mmec.dialog.context import Context, Ended
from mmec.dialog.request import Request
from mmec.dialog.robot import Beam, Belief, Outcome, Question, Sample, State
from mmec.dialog.search import Failed, Search
from mmec.dialog.tasks import Task, pause
from mmec.dialog.weighing import goes_with, lies_in
from mmec.memory.names import with_owner
from mmec.regions.region import Region

_RIVAL = 0.5  # A second candidate with this share of the first one's score needs a question.
_RETRY_S = 1.0
_WORDS_S = 2.5  # Words may follow their gesture by this much.


class Gone(Ended):
    def __init__(self) -> None:
        super().__init__(Outcome.ABORTED, "I can't see it any more: it has gone.")


class Attempt:
    """`question` is the one last asked: it stays until the next candidate has been shown.

    `confirmed` gets the object after the yes, and the others that count against its name.
    """

    def __init__(
        self,
        context: Context,
        request: Request,
        confirmed: Callable[[Request, Question, Sequence[Region]], None],
        state: State = State.LISTENING,
    ) -> None:
        self.request, self._context, self._robot = request, context, context.robot
        self._confirmed = confirmed
        self.refused = list(request.refused)
        self.outcome = Outcome.NONE
        self.question: Question | None = None
        self.scores = dict(request.earlier)
        self.had_yes = False
        self._search = Search(context, request, self.refused)
        self._state, self._tries = state, 0
        self._open_since_s: float | None = None
        self._answer: bool | None = None
        self._line, self._deadline_s = "", 0.0
        self._task = Task(self._run())

    @property
    def over(self) -> bool:
        return self._task.over

    @property
    def state(self) -> State:
        return self._state

    @property
    def busy(self) -> bool:
        return not (self.over or self._search.waiting or self.open_question)

    @property
    def pairing(self) -> bool:
        return self._search.pairing

    @property
    def open_question(self) -> Question | None:
        return None if self._open_since_s is None else self.question

    def question_open_at(self, time_s: float) -> Question | None:
        since_s = self._open_since_s
        return self.question if since_s is not None and time_s >= since_s else None

    def explains(self, spoken_s: float) -> bool:
        """Whether a "this one" is about the gesture that was just taken without any words."""
        wordless = self.request.opening is not None and not self.refused
        return (
            wordless
            and spoken_s - self._search.paired_s < _WORDS_S
            and not self._search.new_gesture()
        )

    def advance(self) -> None:
        """Act on replies, new holds and the passing of time."""
        goal = self.request.goal
        if goal and not self.had_yes and self._context.now() > goal.deadline_s:
            self.end(Outcome.TIMED_OUT, "I'll leave it for now.")
        self._task.advance()
        if self._search.waiting:
            self._state = State.AWAITING_POINTING

    def answer(self, yes: bool) -> None:
        """Take the answer to `open_question`."""
        self._answer, self._open_since_s, self.had_yes = yes, None, yes

    def wait_longer(self, repeat: bool = False) -> None:
        self._deadline_s = self._context.now() + self.request.patience_s(self._context.settings)
        if repeat:
            self._context.say(self._line if self.open_question else "Please point at it.")

    def end(self, outcome: Outcome, line: str = "") -> None:
        if not self.over:
            self._task.cancel()
            # A question that the person breaks off has been acted on.
            self._finish(outcome, line, acted=outcome is Outcome.ABORTED and self._tries > 0)

    def hand_over(self) -> None:
        """Stop without an outcome, since another attempt goes on with the same request."""
        self._task.cancel()

    async def _run(self) -> None:
        try:
            confirmed, against = await self._persist()
        except Ended as ended:
            exhausted = (self.outcome, ended.outcome) == (Outcome.EXHAUSTED, Outcome.TIMED_OUT)
            self._finish(self.outcome if exhausted else ended.outcome, ended.line)
        else:
            self._confirmed(self.request, confirmed, against)
            self._finish(Outcome.CONFIRMED, "", confirmed)

    async def _persist(self) -> tuple[Question, list[Region]]:
        """A goal outlasts a node's restart, and the objects that were lost with it."""
        context, goal = self._context, self.request.goal
        deadline_s = context.now() + self.request.patience_s(context.settings)
        while True:
            if goal and not await context.until(lambda: context.ready, deadline_s - context.now()):
                raise Ended(Outcome.TIMED_OUT, "Sorry, I cannot look for that now.")
            began_s = context.now()
            try:
                return await self._find()
            except (Failed, Gone) as ended:
                lost = isinstance(ended, Failed) or context.ready_since_s > began_s
                if not (goal and lost and context.now() < deadline_s):
                    raise
            self.had_yes, self.question, self._state = False, None, State.LISTENING
            self._search = Search(context, self.request, self.refused)
            await context.sleep(_RETRY_S)

    async def _find(self) -> tuple[Question, list[Region]]:
        search = self._search
        belief = await search.begin()
        request, label = self.request, self.request.meaning.label or ""
        # "No, the red one" chooses among cups. It says which is "my cup", but not what a cup is.
        if search.knew_name and with_owner(label, request.command.text) == label:
            self.request = replace(request, meaning=replace(request.meaning, keeps_name=False))
        while True:
            if question := await self._go_through(belief or await search.by_gesture()):
                return await self._check(question)
            belief = None
            if not search.gesture_has_come():
                self.outcome, self._state = Outcome.EXHAUSTED, State.AWAITING_POINTING
                self.question = None
                self._robot.display(None)
                search.ask_to_point("I see nothing else there. Please point again.")

    async def _go_through(self, belief: Belief) -> Question | None:
        """The question that got a yes; None if all got a no, or the person has pointed anew."""
        context, goal = self._context, self.request.goal
        self._robot.believe(belief)
        if belief.sets:
            return await self._go_through_sets(belief)
        candidates = belief.candidates()
        self.scores = {each.region.id: each.score for each in reversed(candidates)}
        scores = [each.score for each in candidates[:2]]
        rivalled = self._search.ambiguous or (len(scores) > 1 and scores[1] > _RIVAL * scores[0])
        for number in range(context.settings.max_tries):
            if not candidates:
                break
            first = candidates.pop(0)
            ids = [each.region.id for each in (first, *candidates)]
            sample = await showing.locate(context, ids, 0 if number else showing.HIDDEN_S)
            if not sample.region(first.region.id):
                if number:
                    continue
                if renewed := await self._search.renewed(belief):
                    return await self._go_through(renewed)
                raise Gone
            question = self._question(belief, first.region, first.score, sample, ids[1:])
            if goal and not (goal.confirm or rivalled or number):
                return question
            if await self._ask(question):
                return self.question
            if self._answer is not None:
                self.refused.append(first.region.id)
            if self._search.gesture_has_come():
                break
            candidates = [each for each in candidates if not goes_with(each.region, first.region)]
            candidates.sort(key=lambda each: lies_in(each.region, first.region))
        return None

    async def _go_through_sets(self, belief: Belief) -> Question | None:
        """A no refuses only this choice of objects, and none of them."""
        goal = self.request.goal
        for members in belief.sets:
            sample = await showing.locate(self._context, [each.id for each in members])
            regions = [now for each in members if (now := sample.region(each.id))]
            if len(regions) < len(members):
                raise Gone
            score = min(each.prior for each in members)
            question = self._question(belief, members[0], score, sample, [])
            question = replace(question, regions=regions)
            if goal and not goal.confirm:
                return question
            if await self._ask(question):
                return self.question
            if self._search.gesture_has_come():
                break
        return None

    def _question(
        self, belief: Belief, candidate: Region, score: float, sample: Sample, others: Sequence[int]
    ) -> Question:
        region = sample.region(candidate.id)
        assert region
        self._tries += 1
        return Question(
            next(self._context.question_ids),
            self.request.command.part_with(belief.label),
            self.request.utterance,
            belief.label,
            [replace(region, detection_id=candidate.detection_id)],
            sample,
            score,
            self._tries,
            [each for each in map(sample.region, others) if each],
            belief.hold_id,
        )

    async def _ask(self, question: Question) -> bool:
        """False for a no, and for a tap on another object."""
        context, region = self._context, question.region
        self.outcome, self._answer = Outcome.NONE, None
        try:
            if len(question.regions) > 1:
                beam, words = Beam(), showing.listed(question.regions)
            else:
                beam = await showing.light(context, question.sample, region)
                words = (
                    ""
                    if beam.lit
                    else await showing.describe(context, question.sample, [region.id])
                )
                described = replace(region, description="" if words == "this one" else words)
                question = replace(question, regions=[described])
            self.question, shown = question, [*question.regions, *question.others]
            self._state, self._open_since_s = State.CONFIRMING, context.now()
            self._robot.display(question.sample, shown, len(question.regions))
            self._line = f"{words[0].upper()}{words[1:]}?" if words else "This one?"
            context.say(beam.excuse() + self._line)
            self.wait_longer()
            while self._answer is None and (self._search.new_gesture() or 0) >= 0:
                if context.now() > self._deadline_s:
                    raise Ended(Outcome.TIMED_OUT, "I'll leave it for now.")
                await pause()
            return bool(self._answer)
        finally:
            self._open_since_s = None
            self._robot.unlight()

    async def _check(self, question: Question) -> tuple[Question, list[Region]]:
        """The object as the newest frame shows it, and those that count against its name."""
        command, ids = self.request.command, [each.id for each in question.regions]
        against = [*self.refused, *(command.chosen or command.guessed)]
        sample = await showing.locate(self._context, [*ids, *against], exact=True)
        regions = [
            replace(
                now, description=then.description or now.description, detection_id=then.detection_id
            )
            for then in question.regions
            if (now := sample.region(then.id))
        ]
        if len(regions) < len(ids):
            raise Gone
        others = [
            other
            for other in map(sample.region, dict.fromkeys(against))
            if other and not any(goes_with(other, one) or goes_with(one, other) for one in regions)
        ]
        return replace(question, regions=regions, sample=sample), others

    def _finish(
        self, outcome: Outcome, line: str, confirmed: Question | None = None, acted: bool = False
    ) -> None:
        request = self.request
        self.outcome, self._state, self.question = outcome, State.LISTENING, None
        self._search.waiting = False
        self._robot.display(None)
        self._robot.believe(None)
        if line:
            self._context.say(line)
        for words in () if confirmed or acted else request.kept:
            self._robot.unresolved(words)
        if request.goal:
            request.goal.done(outcome, confirmed, line)
