"""What the dialog tells and asks the rest of the robot."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Protocol

from mmec.correction.candidates import Candidate
from mmec.correction.meaning import Meaning, Resolution
from mmec.geometry import Box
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


@dataclass(frozen=True)
class Parsed:
    """What kind of reference an utterance makes. See `srv/Parse.srv`."""

    refers: bool
    deictic: bool = False
    points_at_anchor: bool = False


@dataclass(frozen=True, eq=False)
class Found:
    """The regions of `sample` are what `phrase` may refer to, best first, with scores as prior."""

    phrase: str
    sample: Sample
    ambiguous: bool = False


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

    def parse(self, text: str, done: Callable[[Parsed | None], None]) -> None: ...

    def ground(
        self,
        text: str,
        hold_id: int | None,
        pointed: Sample | None,
        done: Callable[[Found | None], None],
    ) -> None: ...

    def interrupt(self) -> None:
        """Cut short the grounding that is under way."""

    def refer(self, command: str, found: Found) -> None:
        """Publish the object that a command refers to."""

    def learn(
        self, confirmed: Question, refused: Sequence[Box], done: Callable[[bool | None], None]
    ) -> None: ...

    def light(self, sample: Sample, region: Region, done: Callable[[str | None], None]) -> None:
        """Point the laser at the region. `done` gets the reason if the beam was refused."""

    def unlight(self) -> None: ...

    def display(self, sample: Sample, boxes: Sequence[Box]) -> None:
        """Show the first of the boxes."""

    def publish(self, confirmed: Question) -> None: ...
