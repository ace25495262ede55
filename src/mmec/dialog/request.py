"""What one attempt is to find out."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from mmec.correction.meaning import Meaning
from mmec.dialog.commands import Command
from mmec.dialog.robot import Outcome, Question
from mmec.dialog.settings import DialogSettings


@dataclass(frozen=True, eq=False)
class Goal:
    """The `ask` action. `done` gets the outcome, and the object found or else the reason."""

    done: Callable[[Outcome, Question | None, str], None]
    prompt: str = ""
    phrase: str = ""
    confirm: bool = True
    deadline_s: float = math.inf


@dataclass(frozen=True)
class Request:
    """A correction `utterance` of `command`, a `lesson` such as "this is Forky", or a `goal`.

    With an `opening`, the robot has no words yet: it says that line, and waits. `kept` holds the
    utterances that were kept from the robot for this. `refused` objects are out. `shown` is the one
    last asked about, and `earlier` holds the scores that objects had then.
    """

    command: Command
    utterance: str
    meaning: Meaning
    spoken_s: float
    lesson: str | None = None
    goal: Goal | None = None
    opening: str | None = None
    kept: Sequence[str] = ()
    refused: Sequence[int] = ()
    shown: int = 0
    earlier: Mapping[int, float] = field(default_factory=dict)

    def patience_s(self, settings: DialogSettings) -> float:
        """How long to wait for the person. A goal with a time of its own ends by that."""
        return math.inf if self.goal and self.goal.deadline_s < math.inf else settings.timeout_s
