"""What the dialog tells and asks the rest of the robot."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Protocol, TypeVar

from mmec.correction.candidates import Candidate, rank
from mmec.correction.meaning import Meaning, Resolution
from mmec.geometry import Box
from mmec.regions.region import Region
from mmec.scene.objects import Presence
from mmec.space.surfaces import Spot

T = TypeVar("T")
Done = Callable[[T | None], None]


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
    """Objects as one frame shows them. A driver subclasses it to carry the picture.

    `presence` is that of the object that was first asked for.
    """

    regions: Sequence[Region]
    presence: Presence = Presence.SEEN

    def region(self, object_id: int) -> Region | None:
        return next((each for each in self.regions if each.id == object_id), None)


@dataclass(frozen=True, eq=False)
class Belief:
    """For each region of each of `samples`, the probability that it is the one meant.

    Where several are meant together, `sets` holds the likeliest choices.
    """

    label: str
    samples: Sequence[Sample]
    scores: Sequence[Sequence[float]]
    hold_id: int = 0
    sets: Sequence[Sequence[Region]] = ()

    def candidates(self, cluster_iou: float = 0.5) -> list[Candidate]:
        """In the order in which to ask."""
        frames = [
            [pair for pair in zip(sample.regions, scores, strict=True) if pair[1] > 0]
            for sample, scores in zip(self.samples, self.scores, strict=True)
        ]
        return rank(frames, cluster_iou=cluster_iou)


@dataclass(frozen=True, eq=False)
class Question:
    """The robot's question about `regions`, which lie in `sample`. Mostly there is one.

    `score` is its probability, and `others` are the candidates that would come next.
    """

    id: int
    command: str
    utterance: str
    label: str
    regions: Sequence[Region]
    sample: Sample
    score: float
    tries: int
    others: Sequence[Region] = ()
    hold_id: int = 0

    @property
    def region(self) -> Region:
        return self.regions[0]


@dataclass(frozen=True)
class Parsed:
    """What kind of reference an utterance makes. See `srv/Parse.srv`."""

    refers: bool
    deictic: bool = False
    points_at_anchor: bool = False
    gestures: int = 0
    place: str = ""


@dataclass(frozen=True)
class Query:
    """Words to ground. `pointed` holds the regions of the hold that goes with them.

    They are a command, unless they are `correcting` one or name a `place`.
    """

    text: str
    hold_id: int = 0
    pointed: Sample | None = None
    excluded: Sequence[int] = ()
    correcting: bool = False
    place: bool = False


@dataclass(frozen=True, eq=False)
class Found:
    """The regions of `sample` are what `phrase` may refer to, best first, with scores as prior.

    The first `count` are meant together. A destination has a `spot` in that frame instead.
    """

    phrase: str
    sample: Sample
    ambiguous: bool = False
    count: int = 1
    spot: Spot | None = None

    @property
    def meant(self) -> Sequence[Region]:
        return self.sample.regions[: self.count]


@dataclass(frozen=True)
class Beam:
    """`refusal` is why it is not lit. A robot without a laser gives no reason."""

    lit: bool = False
    refusal: str = ""

    def excuse(self) -> str:
        return f"I won't use the laser: {self.refusal}. Look at the picture. " * bool(self.refusal)


class Robot(Protocol):
    """Each `done` is called once at most, with None on failure: at once, later or never.

    Objects are named by their ids in the scene.
    """

    # Words.

    def say(self, text: str) -> None: ...

    def command(self, text: str) -> None:
        """Pass an utterance on to the robot's own language understanding."""

    def unresolved(self, text: str) -> None:
        """Give up words that were kept from `command`."""

    def understand(
        self, u1: str | None, u2: str, confirming: bool, done: Done[Meaning]
    ) -> None: ...

    def parse(self, text: str, done: Done[Parsed]) -> None: ...

    def describe(self, sample: Sample, ids: Sequence[int], done: Done[str]) -> None:
        """The phrase that singles one object out, or the question that tells two apart."""

    # The scene.

    def pointed_at(self, hold_id: int) -> list[Sample]:
        """The regions in each sampled frame of a hold, as far as they are known yet."""

    def resolve(self, u1: str, u2: str, sample: Sample, done: Done[Resolution]) -> None: ...

    def ground(self, query: Query, done: Done[Found]) -> None: ...

    def interrupt(self) -> None:
        """Cut short the grounding that is under way."""

    def identify(self, box: Box, stamp_s: float | None, done: Done[int]) -> None:
        """The object in a box of the camera's own image with this stamp, or of the newest."""

    def locate(
        self,
        ids: Sequence[int],
        done: Done[Sample],
        within: Sample | None = None,
        survey: bool = False,
        exact: bool = False,
    ) -> None:
        """These and the other known objects, in the newest frame or in that of `within`.

        A `survey` looks for the first wherever it may have been carried or, if it is in its place,
        for all other objects. `exact` outlines the first anew if it has moved in the picture.
        """

    # Showing and telling.

    def light(self, sample: Sample, region: Region, done: Done[Beam]) -> None: ...

    def unlight(self) -> None: ...

    def display(
        self, sample: Sample | None, regions: Sequence[Region] = (), count: int = 1
    ) -> None:
        """Show the first `count` of the regions; with None, nothing any more."""

    def believe(self, belief: Belief | None) -> None:
        """Tell how likely each object is; with None, that nothing is asked any more."""

    def refer(self, command: str, found: Found) -> None:
        """Publish the object that a command refers to, or that there is none."""

    def place(self, command: str, found: Found) -> None:
        """Publish a command's destination."""

    def publish(self, confirmed: Question, learned_as: str) -> None: ...

    # Memory.

    def learn(
        self, name: str, confirmed: Question, refused: Sequence[Region], done: Done[bool]
    ) -> None: ...

    def forget(self, name: str | None, done: Done[str]) -> None:
        """Erase a name or, with None, the last lesson. `done` gets the name; "" if none."""
