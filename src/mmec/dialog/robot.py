"""What the dialog tells and asks the rest of the robot."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Protocol

from mmec.correction.candidates import Candidate
from mmec.correction.meaning import Meaning, Resolution
from mmec.regions.region import Region


class State(IntEnum):
    STARTING = 0
    LISTENING = 1
    AWAITING_POINTING = 2
    CONFIRMING = 3


class Outcome(IntEnum):
    NONE = 0
    CONFIRMED = 1
    ABORTED = 2
    TIMED_OUT = 3
    EXHAUSTED = 4


@dataclass(frozen=True, eq=False)
class Sample:
    """The regions in one frame of a hold. A driver may subclass it to carry the picture."""

    regions: Sequence[Region]


@dataclass(frozen=True, eq=False)
class Question:
    """The robot's "This one?" about the first of `candidates`, which lies in `sample`."""

    id: int
    command: str
    utterance: str
    label: str
    candidates: Sequence[Candidate]
    sample: Sample
    tries: int


class Robot(Protocol):
    """Each `done` is called later, once at most, with None on failure. It may never be called."""

    def say(self, text: str) -> None: ...

    def command(self, text: str) -> None:
        """Pass an utterance on to the robot's own language understanding."""

    def understand(
        self, u1: str | None, u2: str, confirming: bool, done: Callable[[Meaning | None], None]
    ) -> None: ...

    def resolve(
        self, u1: str, u2: str, sample: Sample, done: Callable[[Resolution | None], None]
    ) -> None: ...

    def light(self, question: Question, done: Callable[[str | None], None]) -> None:
        """Point the laser at the candidate. `done` gets the reason if the beam was refused."""

    def unlight(self) -> None: ...

    def display(self, question: Question) -> None: ...

    def publish(self, confirmed: Question) -> None: ...
