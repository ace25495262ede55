"""What became of one case, and whether that is right by section 6 of the first paper."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from mmec.evaluation.cases import Case
from mmec.geometry import Box
from mmec.pointing.sampling import Strategy

IOUS = (0.25, 0.5, 0.75)
TRIES = (1, 2, 3)
MAIN_IOU = 0.5
ENDINGS = ("confirmed", "exhausted", "timed_out", "aborted", "no_question")


class Stage(StrEnum):
    """The first stage that lost a case. `FILE` is for a case that could not be run."""

    FILE = "file"
    HAND = "hand"
    RAY = "ray"
    PROPOSAL = "proposal"
    RANKING = "ranking"
    LABEL = "label"


@dataclass(frozen=True)
class Guess:
    """A candidate, and its IoU with the target."""

    box: Box
    score: float
    iou: float


@dataclass(frozen=True)
class Answer:
    """One strategy's output. `label` is None for "no correction".

    `proposal_ious` has the best IoU of any region with the target, for each frame that was used.
    `guesses` are in asking order, for each threshold, since that is also the clustering's.
    """

    label: str | None = None
    proposal_ious: Sequence[float] = ()
    guesses: dict[float, list[Guess]] = field(default_factory=dict)

    def proposes(self, iou: float) -> bool:
        return 2 * sum(best > iou for best in self.proposal_ious) > len(self.proposal_ious)

    def finds(self, iou: float, tries: int) -> bool:
        return any(guess.iou > iou for guess in self.guesses.get(iou, [])[:tries])


@dataclass(frozen=True)
class Timing:
    """The recording's length, and the seconds that each step of the main strategy took."""

    recording_s: float = 0.0
    tracking_s: float = 0.0
    regions_s: float = 0.0
    language_s: float = 0.0

    @property
    def total_s(self) -> float:
        return self.tracking_s + self.regions_s + self.language_s


@dataclass(frozen=True)
class Outcome:
    """`main` is the strategy that the stage, the timing and `picture` (a JPEG) are about.

    `pointing` is what `mmec correct` reports. `held` says whether a gesture went with the words,
    and `in_fan` whether its fan touches the target, whose centre is `off_ray_deg` off the ray.

    A scripted person answers the robot's questions. `turns` counts their utterances from the
    correction to the yes, and `seconds_to_yes` is the time between the two; both are None without
    a yes. `ending` is one of `ENDINGS`.
    """

    case: Case
    main: Strategy
    answers: dict[Strategy, Answer]
    words: tuple[str | None, str | None]
    error: str | None = None
    photo: bool = False
    pointing: bool = False
    held: bool = False
    in_fan: bool = False
    timing: Timing = field(default_factory=Timing)
    picture: bytes | None = None
    turns: int | None = None
    seconds_to_yes: float | None = None
    ending: str = "no_question"
    off_ray_deg: float | None = None

    def text_right(self, strategy: Strategy) -> bool:
        return not self.error and same_label(self.answers[strategy].label, self.case.line.label)

    def complete(self, strategy: Strategy, iou: float, tries: int) -> bool:
        box_right = self.case.target is None or self.answers[strategy].finds(iou, tries)
        return self.text_right(strategy) and box_right

    @property
    def lost_by(self) -> Stage | None:
        """None where the complete output is right at the first try."""
        answer = self.answers[self.main]
        if self.complete(self.main, MAIN_IOU, 1):
            return None
        if self.error:
            return Stage.FILE
        if self.case.target is None or answer.label is None or answer.finds(MAIN_IOU, 1):
            return Stage.LABEL
        if not self.held:
            return Stage.HAND
        if not self.in_fan:
            return Stage.RAY
        if not answer.proposes(MAIN_IOU):
            return Stage.PROPOSAL
        return Stage.RANKING


def same_label(first: str | None, second: str | None) -> bool:
    """Case and spacing aside."""
    if first is None or second is None:
        return first == second
    return first.casefold().split() == second.casefold().split()
