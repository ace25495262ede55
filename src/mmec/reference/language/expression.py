"""A referring expression, as a tree of reasoning steps."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from enum import StrEnum

from mmec.reference.language import lexicon
from mmec.reference.language.grammar import FETCHING


class Kind(StrEnum):
    """The paper's six types of step, then those that go beyond it."""

    NAME = "name"
    COLOR = "color"
    SHAPE = "shape"
    SIZE = "size"
    DEMONSTRATIVE = "demonstrative"
    RELATION = "relation"
    QUALITY = "quality"  # any other adjective: "wooden"
    COUNT = "count"  # "with two cups behind it"
    SIDE = "side"  # "on your left"
    ORDER = "order"  # "second from the left", "the biggest", "bigger than the cup"


_TELLING = (Kind.DEMONSTRATIVE, Kind.COLOR, Kind.SHAPE, Kind.SIZE, Kind.COUNT, Kind.ORDER)


@dataclass(eq=False)
class Step:
    """`word` is what was said, and `value` the relation, side or axis that it stands for.

    `viewer` is "speaker" or "robot" where the words say whose view counts. `number` is a rank or
    a count, and `bound` how to read a count: exactly, least, most, fewest or greatest. An
    `inverse` relation tells where the anchor is: "with a cup on its left". An `optional` step is
    dropped, and reported, if nothing fits it.
    """

    kind: Kind
    word: str
    value: str = ""
    anchors: list["Referent"] = field(default_factory=list)
    than: "Referent | None" = None
    viewer: str = ""
    number: int = 1
    bound: str = "exactly"
    negated: bool = False
    inverse: bool = False
    optional: bool = False

    @property
    def landmarks(self) -> list["Referent"]:
        return [*self.anchors, *filter(None, [self.than])]


@dataclass(eq=False)
class Referent:
    """What one noun phrase refers to: an object, or the `viewer` in "behind you".

    `span` gives its characters in the expression, and `verb` the verb that it is the object of.
    `count` is how many objects it stands for, or None for all that fit.
    """

    span: tuple[int, int]
    steps: list[Step] = field(default_factory=list)
    viewer: str = ""
    pronoun: bool = False
    number: int | None = None
    bound: str = "exactly"
    verb: str = ""
    count: int | None = 1
    indefinite: bool = False

    @property
    def name(self) -> str:
        return next((step.word for step in self.steps if step.kind is Kind.NAME), "")

    @property
    def is_pointed_at(self) -> bool:
        return any(step.kind is Kind.DEMONSTRATIVE for step in self.steps)

    def walk(self) -> Iterator[Step]:
        """Its steps, and those of every referent that they mention."""
        for step in self.steps:
            yield step
            for anchor in step.landmarks:
                yield from anchor.walk()


@dataclass(frozen=True)
class Place:
    """A destination. With no `anchors` it is the spot that is pointed at, if `deictic`.

    `relation` is on (also for "in"), near, left, right, front, back, above, below or between, and
    empty for "there". "On the left" has a relation and no anchor; so has "next to me", where
    `viewer` says who is meant. Otherwise `viewer` is whose left counts, if the words say so.
    """

    phrase: str
    relation: str = ""
    anchors: tuple["Expression", ...] = ()
    deictic: bool = False
    viewer: str = ""


@dataclass(frozen=True)
class Expression:
    """`target` is None where the words refer to no object. `phrase` is its part of the text.

    `task` holds the other phrases of a command, such as a destination, and `unused` the words that
    could not be read. `viewer` is whose view counts, where a step does not say. `others` are the
    further objects of "the cup and the bowl", and `place` is a command's destination.
    """

    target: Referent | None
    phrase: str
    viewer: str
    task: list[str]
    unused: list[str]
    others: tuple["Expression", ...] = ()
    place: Place | None = None

    @property
    def targets(self) -> list["Expression"]:
        """One expression for each phrase that is asked for, in the order of speech."""
        return [replace(self, others=()), *self.others] if self.target else []

    @property
    def count(self) -> int | None:
        """How many objects `target` stands for; None for all that fit: "the red ones"."""
        return self.target.count if self.target else 0

    @property
    def several(self) -> bool:
        return bool(self.others) or self.count not in (0, 1)

    @property
    def indefinite(self) -> bool:
        """True for "a wine glass": any that fits will do."""
        return bool(self.target and self.target.indefinite)

    @property
    def steps(self) -> list[Step]:
        return list(self.target.walk()) if self.target else []

    def refers(self, names: Collection[str]) -> bool:
        """Whether it is worth a look round: not for "stop", or "go to the kitchen"."""
        if not self.target or not (name := self.target.name):
            return any(step.kind in _TELLING and not step.optional for step in self.steps)
        if meanings := lexicon.meanings("name", name):
            return name in names or any(each.wider != {"place"} for each in meanings)
        return name in names or self.is_deictic or self.target.verb in FETCHING

    @property
    def is_deictic(self) -> bool:
        return any(step.kind is Kind.DEMONSTRATIVE for step in self.steps)

    @property
    def points_at_anchor(self) -> bool:
        """True for "the one left of this": what is pointed at is not what is meant."""
        spatial = [step for step in self.steps if step.value != "same" and not step.optional]
        return any(anchor.is_pointed_at for step in spatial for anchor in step.anchors)
