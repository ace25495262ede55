"""The queue of utterances. Each is understood in its turn, and none waits for long."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

from mmec.correction.alarms import is_alarm
from mmec.correction.echo import is_echo
from mmec.correction.meaning import Meaning
from mmec.dialog.context import Context
from mmec.dialog.robot import Done, Question

_REACTION_S = 1.0
_GIVE_UP = 3  # After so many timeouts, words that have been passed on are not read at all.
_ECHO_S, _WORD_S = 2.5, 0.4  # A recogniser's delay, and the time that the robot takes for a word.


@dataclass(eq=False)
class Heard:
    """`question` is the one that was open when the words were spoken.

    Words that are `passed` have gone to `command`. They are still read, so that they can be
    corrected, but their object is looked for only if they are `heeded`.
    The `rest` of an answer, as in "yes, and close the door", is a command of its own.
    """

    text: str
    spoken_s: float
    heard_s: float
    question: Question | None = None
    passed: bool = False
    heeded: bool = True
    rest: bool = False
    meaning: Meaning | None = None
    sent: bool = False
    read: bool = False

    @property
    def prompted_s(self) -> float:
        """The last moment that the words can be a reaction to. Typed ones take no time."""
        return self.spoken_s - min(self.heard_s - self.spoken_s, _REACTION_S)


class Hearing:
    """`understand` asks for an utterance's meaning, and `act` gets the utterance with it."""

    def __init__(
        self,
        context: Context,
        understand: Callable[[Heard, Done[Meaning]], None],
        act: Callable[[Heard], None],
    ) -> None:
        self._context, self._understand, self._act = context, understand, act
        self._queue: deque[Heard] = deque()

    @property
    def busy(self) -> bool:
        return bool(self._queue)

    def is_echo(self, text: str) -> bool:
        """Whether these are the robot's own words, as an outside recogniser hears them."""
        now_s = self._context.now()
        return not is_alarm(text) and any(
            now_s - said_s < _ECHO_S + _WORD_S * len(line.split()) and is_echo(text, line)
            for said_s, line in self._context.said
        )

    def add(self, heard: Heard) -> None:
        self._queue.append(heard)

    def again(self, heard: Heard) -> None:
        """Read these words next."""
        heard.sent = heard.read = False
        self._queue.appendleft(heard)

    def pass_on(self, heard: Heard) -> None:
        if not heard.passed:
            heard.passed = True
            self._context.robot.command(heard.text)

    def pass_all(self) -> None:
        """In order, so that no earlier command reaches the robot after a "stop"."""
        for heard in self._queue:
            heard.heeded = False
            self.pass_on(heard)

    def advance(self, held: Callable[[], bool]) -> None:
        """While the dialog is `held` up, only words that are late are acted on."""
        timeout_s = self._context.settings.understand_timeout_s
        while self._queue:
            first = self._queue[0]
            waited_s = self._context.now() - first.heard_s
            if not first.text.strip() or waited_s > _GIVE_UP * timeout_s:
                first.read = True
            elif not first.sent:
                self._send(first)
            if not first.read or (held() and waited_s < timeout_s):
                break
            self._act(self._queue.popleft())
        for heard in self._queue:
            if self._context.now() - heard.heard_s <= timeout_s:
                break
            self.pass_on(heard)

    def _send(self, heard: Heard) -> None:
        def done(meaning: Meaning | None) -> None:
            heard.meaning, heard.read = meaning, True

        heard.sent = True
        self._understand(heard, done)
