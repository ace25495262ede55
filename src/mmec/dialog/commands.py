"""The recent commands, and what was chosen for each: what a correction is about."""

import re
from collections import deque
from dataclasses import dataclass, field

from mmec.correction.language.places import destination

_RECENT_S = 60.0
_MAX_PARTS, _MAX_CHARACTERS = 3, 300
_CONTINUES = re.compile(r"\W*(and|then|also|plus|after that|afterwards?|next,)\b", re.IGNORECASE)


@dataclass(eq=False)
class Command:
    """Each of `parts` is an utterance: "bring my drink", "and close the door".

    `chosen` are the objects that the robot was seen to choose. `guessed` is mmec's own answer,
    which counts only where the robot has not told its choice. `choosing` counts the choices that
    are still being turned into objects. It is `redirected` once its destination is corrected.
    """

    parts: list[str]
    heard_s: float
    deictic: bool = False
    chosen: list[int] = field(default_factory=list)
    guessed: list[int] = field(default_factory=list)
    choosing: int = 0
    redirected: bool = False

    @property
    def text(self) -> str:
        later = [each if _CONTINUES.match(each) else f"and {each}" for each in self.parts[1:]]
        return " ".join([*self.parts[:1], *later])

    def part_with(self, label: str) -> str:
        return next((each for each in reversed(self.parts) if label in each), self.parts[0])

    def part_with_place(self) -> str:
        return next(filter(destination, reversed(self.parts)), self.parts[-1])


class Commands:
    def __init__(self) -> None:
        self._recent: deque[Command] = deque(maxlen=3)

    @property
    def last(self) -> Command | None:
        return self._recent[-1] if self._recent else None

    def add(
        self, text: str, now_s: float, deictic: bool = False, continues: bool = False
    ) -> Command:
        last = self.last
        follows = (
            last and (continues or _CONTINUES.match(text)) and now_s - last.heard_s < _RECENT_S
        )
        room = last and len(last.parts) < _MAX_PARTS and len(last.text + text) < _MAX_CHARACTERS
        if last and follows and room:
            last.parts.append(text)
            last.heard_s, last.redirected = now_s, False
            return last
        self._recent.append(Command([text], now_s, deictic))
        return self._recent[-1]

    def named(self, text: str, now_s: float) -> Command | None:
        """The command with these words, which is new if nobody spoke them. Empty: the last."""
        if not text.strip():
            return self.last
        said = [each for each in self._recent if text in each.parts]
        if not (said and (said[-1] is self.last or now_s - said[-1].heard_s < _RECENT_S)):
            return self.add(text, now_s)
        self._recent.remove(said[-1])  # The robot is at work on this one.
        self._recent.append(said[-1])
        return said[-1]

    def before(self, command: Command) -> Command | None:
        """The command shortly before this one."""
        earlier = (
            list(self._recent)[: self._recent.index(command)] if command in self._recent else []
        )
        return (
            earlier[-1] if earlier and command.heard_s - earlier[-1].heard_s < _RECENT_S else None
        )
