"""The conversation: each utterance, in order, is a command, a correction, a lesson or an answer."""

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from mmec.correction.meaning import Act, Meaning
from mmec.dialog.attempt import Attempt, Request
from mmec.dialog.context import Context
from mmec.dialog.errands import Errands
from mmec.dialog.holds import HoldLog
from mmec.dialog.lessons import Lessons
from mmec.dialog.robot import Outcome, Question, Robot, State
from mmec.dialog.settings import DialogSettings
from mmec.geometry import Box

_REACTION_S = 1.0


@dataclass(eq=False)
class _Heard:
    """`question` is the one that was open when the words were spoken."""

    text: str
    spoken_s: float
    heard_s: float
    question: Question | None
    sent: bool = False

    @property
    def prompted_s(self) -> float:
        """The last moment that the words can be a reaction to. Typed ones take no time."""
        return self.spoken_s - min(self.heard_s - self.spoken_s, _REACTION_S)


class Dialog:
    """Call `advance` after each event and several times a second. `now` must never go back."""

    def __init__(
        self,
        robot: Robot,
        settings: DialogSettings,
        now: Callable[[], float],
        question_ids: Iterator[int],
    ) -> None:
        self.holds = HoldLog(settings)
        self.ready = False
        self.enabled = True
        self.heard = 0
        self.outcome = Outcome.NONE
        self._context = Context(robot, self.holds, settings, now, question_ids)
        self._robot, self._now = robot, now
        self._queue: deque[_Heard] = deque()
        self._command: str | None = None
        self._robot_choice: list[Box] = []
        self._attempt: Attempt | None = None
        self._errands, self._lessons = Errands(self._context), Lessons(self._context)

    @property
    def state(self) -> State:
        if self._attempt and self._attempt.state is not State.LISTENING:
            return self._attempt.state
        return State.LISTENING if self.ready else State.STARTING

    @property
    def question(self) -> Question | None:
        return self._attempt.question if self._attempt else None

    @property
    def busy(self) -> bool:
        jobs = (self._attempt, self._errands, self._lessons)
        return bool(self._queue) or any(job.busy for job in jobs if job)

    def hear(self, text: str, age_s: float = 0.0) -> None:
        """Take an utterance that was spoken `age_s` ago."""
        spoken_s = self._now() - age_s
        question = self._attempt.question_open_at(spoken_s) if self._attempt else None
        self.heard += 1
        self._queue.append(_Heard(text, spoken_s, self._now(), question))

    def anticipate(self, text: str) -> None:
        """Have a partial transcript understood, so that its meaning is ready if it proves final."""
        if self.enabled and text.strip() and not self.busy:
            self._robot.understand(self._command, text, bool(self._attempt), lambda _: None)

    def robot_chose(self, box: Box) -> None:
        """The robot's own choice for the last command, which a correction rules out."""
        self._robot_choice = [box]

    def answer(self, question_id: int, yes: bool) -> bool:
        """Answer a question by its id. False if it is not the open one."""
        question = self._attempt.open_question if self._attempt else None
        if not (self._attempt and question and question.id == question_id):
            return False
        self._attempt.answer(yes)
        return True

    def advance(self) -> None:
        if not self.enabled:
            self._cancel()
            self._errands.cancel()
        self._close()
        while self._queue:
            first = self._queue[0]
            late = self._now() - first.heard_s > self._context.settings.understand_timeout_s
            if late or not self.enabled or not first.text.strip():
                self._act(first, None)
            elif first.sent:
                break
            else:
                self._understand(first)
        if self._attempt:
            self._attempt.advance()
        self._errands.advance()
        self._lessons.advance()
        self._close()

    def _understand(self, heard: _Heard) -> None:
        heard.sent = True
        confirming = bool(heard.question or (self._attempt and not self._attempt.over))
        # While a lesson is in question, "no, this one" corrects that.
        lesson = self._attempt.request.lesson if self._attempt else None
        self._robot.understand(
            f"point at {lesson}" if lesson else self._command,
            heard.text,
            confirming,
            lambda meaning: self._act(heard, meaning),
        )

    def _act(self, heard: _Heard, meaning: Meaning | None) -> None:
        if not self._queue or self._queue[0] is not heard:
            return  # It took too long, and has gone to `command`.
        self._queue.popleft()
        act = meaning.act if meaning else Act.COMMAND
        label = meaning.label if meaning else None
        teaching = self._attempt.request.lesson if self._attempt else None
        if act is Act.TEACH and label:
            self._start(heard, label)
        elif act is Act.CORRECTION and (teaching or self._command is not None):
            self._start(heard, teaching)
        elif act in (Act.YES, Act.NO):
            if not (heard.question and self.answer(heard.question.id, act is Act.YES)):
                self._robot.command(heard.text)
        else:
            self._robot.command(heard.text)
            if act is Act.ABORT:
                self._cancel("Okay, never mind.")
                self._errands.cancel()
            elif heard.text.strip():
                self._cancel()
                self._command, self._robot_choice = heard.text, []
                if self.enabled:
                    self._errands.add(
                        heard.text, label if act is Act.POINT else None, heard.spoken_s
                    )
        self._close()

    def _start(self, heard: _Heard, lesson: str | None) -> None:
        """Start a correction or a lesson. The command stays, so that it can be corrected again."""
        refused = [] if lesson else list(self._robot_choice)
        if self._attempt and not self._attempt.over and self._attempt.request.lesson == lesson:
            refused += self._attempt.refused
            # A pause can cut "not that, this one" in two, and the question fall between.
            if heard.question and self._attempt.question_open_at(heard.prompted_s):
                refused.append(heard.question.candidates[0].box)
        self._cancel()
        self._errands.cancel()
        doubted = None if lesson else self._errands.choice
        request = Request(self._command or "", heard.text, heard.spoken_s, refused, doubted, lesson)
        self._attempt = Attempt(self._context, request, self._learn)

    def _learn(self, confirmed: Question, refused: list[Box]) -> None:
        if self._attempt and not self._attempt.request.lesson:
            self._errands.choice = confirmed.candidates[0].box  # It may be corrected in its turn.
        self._lessons.add(confirmed, refused)

    def _cancel(self, line: str = "") -> None:
        if self._attempt and not self._attempt.over:
            self._attempt.end(Outcome.ABORTED)
            if line:
                self._robot.say(line)
        self._close()

    def _close(self) -> None:
        if self._attempt and self._attempt.outcome is not Outcome.NONE:
            self.outcome = self._attempt.outcome
        if self._attempt and self._attempt.over:
            self._attempt = None
