"""What the correction model makes of an utterance."""

from dataclasses import dataclass
from enum import StrEnum


class Act(StrEnum):
    """What an utterance does. `YES`, `NO` and `ABORT` answer the robot's question."""

    CORRECTION = "correction"
    TEACH = "teach"
    POINT = "point"
    COMMAND = "command"
    YES = "yes"
    NO = "no"
    ABORT = "abort"


ANSWERS = (Act.YES, Act.NO, Act.ABORT)
CORRECTABLE = (Act.COMMAND, Act.POINT)
"""The acts that become the utterance which a later correction is about."""


@dataclass(frozen=True)
class Meaning:
    """`label` is a span of the person's own words, or None for an act that names nothing.

    A correction takes it from the first utterance, `TEACH` and `POINT` from the second.
    """

    act: Act
    label: str | None = None


@dataclass(frozen=True)
class Resolution:
    """One probability for each region, in the order given. The rest is "none of them"."""

    label: str
    scores: tuple[float, ...]
