"""What mmec makes of an utterance."""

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
    ALARM = "alarm"  # "stop", "ouch"
    WAIT = "wait"  # "um", "hang on", a cough: nothing changes
    REPEAT = "repeat"  # "say that again?"
    CHAT = "chat"  # "thanks", "no, slower": for the robot, but no new command to correct
    FORGET = "forget"  # "forget that", "forget my medicine"
    PLACE = "place"  # "no, over there", after a command to put something down or to go


MODEL_ACTS = tuple(Act)[:7]
"""VL-T5's outputs, in the order that trained weights depend on."""
ANSWERS = (Act.YES, Act.NO, Act.ABORT)
CORRECTABLE = (Act.COMMAND, Act.POINT)
"""The acts that become the utterance which a later correction is about."""


@dataclass(frozen=True)
class Meaning:
    """`label` is a span of the person's own words, or None for an act that names nothing.

    A correction takes it from the first utterance, unless the second gives the object another
    noun; it is "that" after "pick that up", and None where there is nothing to correct. `TEACH`,
    `POINT` and `FORGET` take it from the second.
    """

    act: Act
    label: str | None = None
    rest: str = ""
    """What follows a yes, a no or an alarm, and is a command: "put it on the table"."""
    keeps_name: bool = False
    """The person kept the name and the robot misunderstood it, so `label` may be learned."""
    wanted: str = ""
    """The object as the words describe it, with its noun: "the red cup". Empty if they point."""
    toward: str = ""
    """From the object last shown: left, right, up, down, behind, front, bigger or smaller."""
    deictic: bool = False
    """The words say "this", "there" or the like, so a gesture is expected."""
    several: bool = False
    """More than one object is meant: "no, both of those"."""
    corrects: bool = False
    """It goes to the robot, and starts a correction as well: "stop, wrong one"."""
    pauses: bool = False
    """An alarm that only asks for time, so a question stays open: "wait", "hold on"."""
    place: str = ""
    """The destination in a command, or in a `PLACE`: "there", "next to the phone"."""


@dataclass(frozen=True)
class Resolution:
    """One probability for each region, in the order given. The rest is "none of them"."""

    label: str
    scores: tuple[float, ...]
