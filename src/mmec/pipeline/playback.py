"""The real dialog on a recording's clock. The models take no time, so every run is the same."""

from collections import deque
from collections.abc import Callable, Sequence
from itertools import count

from mmec.correction.meaning import CORRECTABLE
from mmec.dialog.dialog import Dialog
from mmec.dialog.pairing import HoldSpan
from mmec.dialog.robot import State
from mmec.media.stream import RobotChoice, Utterance
from mmec.pipeline.local_robot import LocalRobot, own
from mmec.pipeline.messages import Message, Publish
from mmec.pipeline.models import Models
from mmec.pipeline.recording import PastHold, Recording
from mmec.pointing.sampling import Strategy

_STEP_S = 0.05
_REPLY_S = 0.5  # A person takes this long to go on.


class Playback:
    """After the recording's end, its last frame stands still. See `LocalRobot` for `publish`.

    `heard_s` is the time of the last utterance.
    """

    def __init__(
        self,
        models: Models,
        recording: Recording,
        strategy: Strategy,
        publish: Publish | None = None,
    ) -> None:
        self._models, self._recording, self._strategy = models, recording, strategy
        self.now_s = recording.stamps[0]
        self.robot = LocalRobot(models, recording, strategy, lambda: self.now_s, publish)
        self.dialog = Dialog(self.robot, models.preset.dialog, lambda: self.now_s, count(1))
        self.dialog.report(ready=True)
        self._holds, self._choices = deque(recording.holds), deque(recording.choices)
        self._state: Message = {}
        self.heard_s = self.now_s

    def converse(self, script: Sequence[str] = ()) -> None:
        """Say the lines of `script` or, without any, the recording's own, and wait for the end."""
        if script:
            gesture_s = self._first_gesture_s()
            self._wait_until(min([gesture_s, *(each.stamp_s - _STEP_S for each in self._choices)]))
        for number, text in enumerate(script):
            self._wait_until(max(self.now_s + _REPLY_S, gesture_s) if number else 0)
            self.say(text)
            self.until(self._waits_for_words)
        for utterance in () if script else self._recording.utterances:
            self._wait_until(utterance.stamp_s)
            self.until(lambda: not (self.dialog.busy or self.dialog.pairing))
            self._hear(utterance)
        self._wait_until(max([0, *(each.stamp_s for each in self._choices)]))
        self.until(lambda: self.dialog.state is State.LISTENING and self._waits_for_words())

    def correct(self, u1: str | None, u2: str) -> None:
        """Correct `u1` with `u2`, up to the first question or the end of the attempt.

        Words that the recording holds come at their time. Others go with its clearest hold.
        """
        said = {each.text: each for each in reversed(self._recording.utterances)}
        hold = self._recording.clearest
        if u2 not in said:
            self._holds = deque([hold] if hold else [])
        due_s = said[u2].stamp_s if u2 in said else max(hold.sampled[self._strategy]) if hold else 0
        choices = [each for each in self._choices if u2 not in said or each.stamp_s <= due_s]
        self._choices.clear()
        command = said.get(u1 or "") if u2 in said else None
        if command and command.stamp_s <= due_s:
            choices = [each for each in choices if each.stamp_s >= command.stamp_s]
            if self._models.corrector.read(None, command.text, False).act in CORRECTABLE:
                self._wait_until(command.stamp_s)
                self._hear(command)
        self._wait_until(due_s)
        self.dialog.robot_chose(u1 or "")
        for choice in choices[-1:]:
            self._choose(choice, "")
        self._hear(said.get(u2) or Utterance(u2, self.now_s))
        self.until(
            lambda: not self.dialog.busy and self.dialog.state is not State.AWAITING_POINTING
        )

    def say(self, text: str) -> None:
        self._hear(Utterance(text, self.now_s))

    def wait(self, seconds: float) -> None:
        self._wait_until(self.now_s + seconds)

    def until(self, condition: Callable[[], object]) -> None:
        """Every wait of the dialog has its end, so this has too."""
        self._advance()
        while not condition():
            self.now_s = round(self.now_s + _STEP_S, 6)
            self._advance()

    def _waits_for_words(self) -> bool:
        dialog = self.dialog
        gesture_comes = any(hold.onset_s > self.now_s - 1 for hold in self._holds)
        expects = dialog.pairing or (dialog.state is State.AWAITING_POINTING and gesture_comes)
        return not (dialog.busy or dialog.searching or expects)

    def _first_gesture_s(self) -> float:
        def clear(hold: PastHold) -> bool:
            return HoldSpan(hold.id, hold.start_s, hold.end_s, hold.score).convincing

        hold = next(filter(clear, self._holds), self._recording.clearest)
        return hold.onset_s if hold else self.now_s

    def _wait_until(self, time_s: float) -> None:
        self.until(lambda: self.now_s >= time_s - 1e-6)

    def _hear(self, utterance: Utterance) -> None:
        self.heard_s = self.now_s
        self.robot.send("utterance", text=utterance.text)
        spoken_s = utterance.stamp_s if utterance.spoken_s is None else utterance.spoken_s
        self.dialog.hear(utterance.text, max(utterance.stamp_s - spoken_s, 0))
        self._advance()

    def _choose(self, choice: RobotChoice, command: str) -> None:
        seen_s = choice.stamp_s if choice.seen_s is None else choice.seen_s
        self.dialog.robot_chose(command, choice.box, seen_s)

    def _advance(self) -> None:
        for hold in list(self._holds):
            if hold.onset_s > self.now_s:
                break
            end_s = self.now_s if hold.unfinished else min(hold.end_s, self.now_s)
            self.dialog.holds.see(hold.id, end_s - hold.start_s, hold.score, end_s)
            if end_s < self.now_s:
                self._holds.remove(hold)
        while self._choices and self._choices[0].stamp_s <= self.now_s:
            self._choose(self._choices[0], self._choices.popleft().command)
        self.dialog.advance()
        self._publish_state()

    def _publish_state(self) -> None:
        dialog = self.dialog
        state: Message = {"state": dialog.state.name, "outcome": dialog.outcome.name}
        if question := dialog.question:
            box = own(question.sample).frame.mount.own_box(question.region.box)
            state |= {"id": question.id, "label": question.label, "box": list(box.rounded())}
            state |= {"object_id": question.region.id, "tries": question.tries}
        if state != self._state:
            self._state = state
            self.robot.send("dialog/state", **state)
