"""The conversation: each utterance, in order, is a command, a correction, a lesson or an answer."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from mmec.correction.alarms import is_alarm, only_pauses
from mmec.correction.meaning import Act, Meaning
from mmec.dialog.attempt import Attempt
from mmec.dialog.commands import Command, Commands
from mmec.dialog.context import Context
from mmec.dialog.hearing import Heard, Hearing
from mmec.dialog.holds import HoldLog
from mmec.dialog.lessons import Lessons
from mmec.dialog.lookups import Lookup, Lookups
from mmec.dialog.places import Redirection
from mmec.dialog.request import Goal, Request
from mmec.dialog.robot import Done, Found, Outcome, Question, Robot, Sample, State
from mmec.dialog.settings import DialogSettings
from mmec.geometry import Box
from mmec.memory.names import with_owner
from mmec.regions.region import Region

_NEVER_MIND = "Okay, never mind."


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
        self.enabled = True
        self.heard = 0
        self.outcome = Outcome.NONE
        self._context = Context(robot, self.holds, settings, now, question_ids)
        self._robot, self._now = robot, now
        self._hearing = Hearing(self._context, self._understand, self._act)
        self._commands = Commands()
        self._earlier: dict[Heard, Command] = {}
        self._attempt: Attempt | None = None
        self._lookups, self._lessons = Lookups(self._context, self._which), Lessons(self._context)
        self._redirection = Redirection(self._context)
        self._owes_notice = False

    @property
    def state(self) -> State:
        if self._attempt and self._attempt.state is not State.LISTENING:
            return self._attempt.state
        if self._redirection.waiting:
            return State.AWAITING_POINTING
        return State.LISTENING if self._context.ready else State.STARTING

    @property
    def question(self) -> Question | None:
        return self._attempt.question if self._attempt else None

    @property
    def refused(self) -> Sequence[int]:
        return self._attempt.refused if self._attempt else ()

    @property
    def busy(self) -> bool:
        jobs = (self._hearing, self._attempt, self._lookups, self._lessons, self._redirection)
        return any(job.busy for job in jobs if job)

    @property
    def pairing(self) -> bool:
        """Whether a correction waits for its gesture, and has not yet asked for one."""
        return self._redirection.pairing or bool(self._attempt and self._attempt.pairing)

    @property
    def searching(self) -> bool:
        """Whether a command's object is still being looked for."""
        return self._lookups.searching

    def report(self, ready: bool, blind: bool = False) -> None:
        """Whether every node runs, and whether the camera has fallen silent."""
        context = self._context
        if ready != context.ready:
            context.ready_since_s = self._now() if ready else math.inf
            self._owes_notice = not ready
        context.blind = blind

    def hear(self, text: str, age_s: float = 0.0) -> None:
        """Take an utterance that was spoken `age_s` ago."""
        self.heard += 1
        if self.enabled and self._hearing.is_echo(text):
            return
        spoken_s = self._now() - age_s
        question = self._attempt.question_open_at(spoken_s) if self._attempt else None
        self._hearing.add(Heard(text, spoken_s, self._now(), question))
        if is_alarm(text):
            self._alarm(only_pauses(text))
        elif self.state is State.STARTING or not self.enabled:
            self._hearing.pass_all()
            if self._owes_notice and self.enabled:
                self._owes_notice = False
                self._context.say("Sorry, I missed that: a part of me is restarting.")

    def anticipate(self, text: str) -> None:
        """Have a partial transcript understood, so that its meaning is ready if it proves final."""
        if self.enabled and text.strip() and not self.busy:
            self._understand(Heard(text, self._now(), self._now()), lambda _: None)

    def robot_chose(self, text: str, box: Box | None = None, stamp_s: float | None = None) -> None:
        """The robot's own choice for the command `text`, in the image with that stamp."""
        command = self._commands.named(text, self._now())
        if not (command and box and box.area):
            return

        def identified(object_id: int | None) -> None:
            command.choosing -= 1
            if object_id:  # Each part of a command has one choice: the newest.
                command.chosen = [*command.chosen, object_id][-len(command.parts) :]

        command.choosing += 1
        self._robot.identify(box, stamp_s, identified)

    def select(self, object_id: int, done: Callable[[bool], None]) -> None:
        """Take a tap on an object as a gesture at it. `done` gets whether it is in view."""

        def located(sample: Sample | None) -> None:
            region = sample.region(object_id) if sample and not sample.presence else None
            if sample and region:
                self.holds.tap(replace(sample, regions=[replace(region, prior=1.0)]), self._now())
            done(bool(region))

        self._robot.locate([object_id], located)

    def answer(self, question_id: int, yes: bool) -> bool:
        """Answer a question by its id. False if it is not the open one."""
        question = self._attempt.open_question if self._attempt else None
        if not (self._attempt and question and question.id == question_id):
            return False
        self._attempt.answer(yes)
        return True

    def ask(self, goal: Goal) -> None:
        """Find out which object is wanted. The goal ends at once if the dialog is taken."""
        if self._attempt and not self._attempt.request.goal and not self._attempt.request.utterance:
            self._cancel()  # mmec's own "Which one?" gives way to the robot's.
        if self._attempt or not self.enabled:
            reason = "Another question is open." if self._attempt else "The dialog is disabled."
            goal.done(Outcome.ABORTED, None, reason)
            return
        if goal.prompt:
            self._context.say(goal.prompt)
        command = Command([f"bring me {goal.phrase or 'it'}"], self._now())
        meaning = Meaning(Act.CORRECTION, goal.phrase or None, wanted=goal.phrase)
        opening = None if goal.phrase else "" if goal.prompt else "Which one do you want?"
        self._begin(Request(command, "", meaning, self._now(), goal=goal, opening=opening))

    def cancel(self, goal: Goal) -> None:
        if self._attempt and self._attempt.request.goal is goal:
            self._cancel()

    def advance(self) -> None:
        if not self.enabled:
            self._cancel()
            self._lookups.cancel()
        self._advance_attempt()
        # What follows a yes waits for the correction, which it may depend on.
        self._hearing.advance(lambda: bool(self._attempt and self._attempt.had_yes))
        self._lookups.advance()
        self._redirection.advance()
        self._advance_attempt()
        self._lessons.advance()

    def _advance_attempt(self) -> None:
        if attempt := self._attempt:
            attempt.advance()
            if attempt.outcome is not Outcome.NONE:
                self.outcome = attempt.outcome
            self._attempt = None if attempt.over else attempt

    def _alarm(self, pauses: bool) -> None:
        """One that only `pauses`, as "hold on" does, leaves an open question open."""
        self._hearing.pass_all()
        self._robot.unlight()
        self._lookups.hush()
        if pauses and self._attempt and self._attempt.open_question:
            self._attempt.wait_longer()
        else:
            self._cancel(_NEVER_MIND)

    def _about(self, heard: Heard) -> Command | None:
        """The command that these words would correct."""
        if self._attempt and not self._attempt.had_yes:
            return self._attempt.request.command
        return self._earlier.get(heard) or self._commands.last

    def _understand(self, heard: Heard, done: Done[Meaning]) -> None:
        command = None if heard.rest else self._about(heard)
        asked = self._attempt and not self._attempt.had_yes
        confirming = not heard.rest and bool(heard.question or asked)
        self._robot.understand(command.text if command else None, heard.text, confirming, done)

    def _act(self, heard: Heard) -> None:
        command = self._about(heard)
        # Words that could not be read replace no command, but are better than none.
        meaning = heard.meaning or Meaning(Act.CHAT if command else Act.COMMAND)
        self._earlier.pop(heard, None)
        if meaning.act is Act.ALARM or is_alarm(heard.text):
            self._on_alarm(heard, meaning, command)
        elif heard.passed or heard.rest or not self.enabled:
            self._on_command(heard, meaning)
        elif meaning.act is Act.CORRECTION:
            self._on_correction(heard, meaning, command)
        elif meaning.act is Act.PLACE and command:
            if not meaning.deictic:  # The robot may know a place that is not in view.
                self._hearing.pass_on(heard)
            self._redirection.begin(command, meaning, heard.spoken_s, heard.text * meaning.deictic)
        elif meaning.act is Act.TEACH and meaning.label:
            lesson = Command([f"point at {meaning.label}"], self._now())
            request = Request(lesson, heard.text, meaning, heard.spoken_s, meaning.label)
            self._begin(replace(request, kept=[heard.text]))
        elif meaning.act is Act.FORGET and not (self._attempt and not meaning.label):
            name = meaning.label and with_owner(meaning.label, heard.text)
            self._lessons.forget(name, lambda: self._hearing.pass_on(heard))
        elif not self._on_answer(heard, meaning):
            self._on_command(heard, meaning)
        self._advance_attempt()

    def _on_alarm(self, heard: Heard, meaning: Meaning, command: Command | None) -> None:
        if not heard.passed:  # Only the model took it for one.
            self._hearing.pass_on(heard)
            self._alarm(meaning.pauses)
        corrects = meaning.corrects and self.enabled and self._context.ready
        if corrects and command and meaning.place:
            self._redirection.begin(command, meaning, heard.spoken_s)
        elif corrects and command:
            self._begin(Request(command, heard.text, meaning, heard.spoken_s))
        elif meaning.rest:
            self._commands.add(meaning.rest, self._now())

    def _on_answer(self, heard: Heard, meaning: Meaning) -> bool:
        """True if the words were for the robot's question, and for nobody else."""
        attempt = self._attempt
        if attempt and meaning.act in (Act.WAIT, Act.REPEAT):
            attempt.wait_longer(repeat=meaning.act is Act.REPEAT)
            return meaning.act is Act.REPEAT
        if meaning.act not in (Act.YES, Act.NO) or not heard.question:
            return False
        taken = self.answer(heard.question.id, meaning.act is Act.YES)
        if taken and meaning.rest:
            self._hearing.again(Heard(meaning.rest, heard.spoken_s, self._now(), rest=True))
        return taken

    def _on_command(self, heard: Heard, meaning: Meaning) -> None:
        """What mmec does not understand, and mere chat, change nothing."""
        attempt, heeded = self._attempt, self.enabled and heard.heeded
        self._hearing.pass_on(heard)
        if meaning.act in (Act.ABORT, Act.FORGET):
            self._cancel(_NEVER_MIND)
            self._lookups.cancel()
        last = self._commands.last
        steers = meaning.corrects and last and (last.chosen or last.guessed)
        if steers and last and heeded and not attempt:  # "A bit to the left."
            self._begin(Request(last, heard.text, meaning, heard.spoken_s))
        if meaning.act not in (Act.COMMAND, Act.POINT) or not heard.text.strip():
            return
        if attempt and attempt.request.goal and attempt.request.opening is not None:
            wish = Meaning(Act.CORRECTION, wanted=heard.text)  # "Give me the red cup."
            self._begin(self._continued(attempt, heard, wish, kept=False))
            return
        if attempt and not attempt.had_yes:
            self._cancel()
        self._redirection.cancel()
        command = self._commands.add(heard.text, self._now(), meaning.deictic, heard.rest)
        if heeded:
            shown = meaning.label if meaning.act is Act.POINT else None
            self._lookups.add(Lookup(command, heard.text, heard.spoken_s, shown))

    def _on_correction(self, heard: Heard, meaning: Meaning, command: Command | None) -> None:
        """The command stays, so that it can be corrected again."""
        attempt = self._attempt
        if attempt and meaning.deictic and not meaning.wanted and attempt.explains(heard.spoken_s):
            attempt.wait_longer()
        elif attempt and not attempt.had_yes:
            self._begin(self._continued(attempt, heard, meaning))
        elif not command:
            self._hearing.pass_on(heard)
            self._context.say("I have nothing to correct. What should I do?")
        elif not (meaning.label or command.deictic) and (earlier := self._commands.before(command)):
            self._earlier[heard], heard.heard_s = earlier, self._now()  # After "a bit faster".
            self._hearing.again(heard)
        else:
            self._begin(Request(command, heard.text, meaning, heard.spoken_s, kept=[heard.text]))

    def _continued(
        self, attempt: Attempt, heard: Heard, meaning: Meaning, kept: bool = True
    ) -> Request:
        """The same request with new words, and without the objects refused so far."""
        old, refused, shown = attempt.request, list(attempt.refused), 0
        # A pause can cut "not that, this one" in two, and the question fall between.
        if heard.question and attempt.question_open_at(heard.prompted_s):
            refused.append(shown := heard.question.region.id)
        # The name is learned only if all of the words kept it. Choosing among equals teaches none.
        attempt.hand_over()
        return replace(
            old,
            utterance=old.utterance if old.lesson else heard.text,
            meaning=replace(meaning, keeps_name=meaning.keeps_name and old.meaning.keeps_name),
            spoken_s=heard.spoken_s,
            opening=None,
            kept=[*old.kept, heard.text] if kept else old.kept,
            refused=refused,
            shown=shown or old.shown,
            earlier=attempt.scores,
        )

    def _which(self, lookup: Lookup, found: Found, question: str) -> None:
        if not self._attempt:
            line = f"Which one do you mean? {question}".strip()
            meaning = Meaning(Act.CORRECTION, found.phrase)
            self._begin(Request(lookup.command, "", meaning, self._now(), opening=line))

    def _begin(self, request: Request) -> None:
        """A conversation that goes on keeps its state, so that the robot does not resume."""
        state = self._attempt.state if self._attempt and self._attempt.over else State.LISTENING
        self._cancel()
        if request.utterance or request.goal:
            self._lookups.cancel()
        self._attempt = Attempt(self._context, request, self._confirmed, state)

    def _confirmed(self, request: Request, question: Question, against: Sequence[Region]) -> None:
        if request.goal:
            return
        learns = request.meaning.keeps_name and self._context.settings.learn
        learns &= len(question.regions) == 1
        words = request.utterance if request.lesson else question.command
        name = with_owner(question.label, words) if question.label else ""
        name = name if request.lesson or learns else ""
        if not request.lesson:
            self._robot.publish(question, name)
            # It may be corrected in its turn.
            request.command.chosen = [each.id for each in question.regions]
        if name:
            self._lessons.learn(name, question, against)
        else:
            self._context.say("Got it.")

    def _cancel(self, line: str = "") -> None:
        self._redirection.cancel()
        if attempt := self._attempt:
            attempt.end(Outcome.ABORTED, line)
            self.outcome = attempt.outcome or self.outcome
            self._attempt = None
