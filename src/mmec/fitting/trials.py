"""What the ranker is fitted to and measured on: the cues of one look, and the right answer."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from mmec.fitting.linear import Choice, fit
from mmec.geometry import Array, Box
from mmec.regions.ranker import Evidence, distinct
from mmec.regions.weights import Weights

RIGHT_IOU = 0.5
_ABOUT_SURE = (0.7, 0.9)


@dataclass(frozen=True)
class Trial:
    """`evidence` is None if nothing was proposed. `objects` are all in view, if they are known."""

    evidence: Evidence | None
    target: Box
    objects: Sequence[Box] = ()

    @cached_property
    def right(self) -> Array:
        return self.matching([self.target])

    def matching(self, boxes: Sequence[Box]) -> Array:
        proposed = self.evidence.boxes if self.evidence else []
        return np.array([any(own.iou(box) > RIGHT_IOU for box in boxes) for own in proposed], bool)

    def choice(self, weights: Weights) -> Choice:
        assert self.evidence
        return Choice(self.evidence.meant_cues(weights), self.right)

    def outcome(self, weights: Weights) -> tuple[float, float]:
        """The target's place among the candidates, from 1, and the first one's prior."""
        if not self.evidence:
            return np.inf, 0.0
        priors = distinct(self.evidence.boxes, self.evidence.priors(weights))
        places = (place for place, index in enumerate(priors, 1) if self.right[index])
        return next(places, np.inf), max(priors.values(), default=0.0)


def refitted(start: Weights, trials: Sequence[Trial], pull: float) -> Weights:
    """Which proposal is meant, fitted from `start`. Trials with depth and without count apart."""
    parts = {}
    for part, in_space in (("picture", False), ("space", True)):
        own = [each for each in trials if each.evidence and each.evidence.in_space == in_space]
        parts[part] = fit([each.choice(start) for each in own], getattr(start, part), pull)
    return start.model_copy(update=parts)


def figures(outcomes: Sequence[tuple[float, float]]) -> dict[str, int]:
    """Counts. The last two tell whether a prior of about 0.8 means what it says."""
    places, priors = np.reshape(outcomes, (-1, 2)).T
    sure = (priors >= _ABOUT_SURE[0]) & (priors <= _ABOUT_SURE[1])
    counted = {
        "cases": places > 0,
        "proposed": np.isfinite(places),
        "first": places == 1,
        "within_three": places <= 3,
        "near_0.8": sure,
        "right_near_0.8": sure & (places == 1),
    }
    return {name: int(each.sum()) for name, each in counted.items()}


def table(report: dict[str, dict[str, int]]) -> str:
    """A row for each set of `figures`."""
    rows = {"": next(iter(report.values())).keys()} | {k: v.values() for k, v in report.items()}
    return "\n".join(f"{k:20}" + "".join(f"{x:>16}" for x in row) for k, row in rows.items())


def save(path: Path, trials: dict[str, Trial]) -> None:
    partial = path.with_suffix(".partial")
    plain = {name: asdict(trial) for name, trial in trials.items()}
    partial.write_text(json.dumps(plain, default=lambda array: array.tolist()))
    partial.rename(path)


def load(path: Path) -> dict[str, Trial]:
    trials = {}
    for name, stored in json.loads(path.read_text()).items():
        evidence = None
        if seen := stored["evidence"]:
            whole, aim = (
                {k: np.array(v) for k, v in seen[part].items()} for part in ("whole", "aim")
            )
            evidence = Evidence([Box(*box) for box in seen["boxes"]], whole, aim, seen["in_space"])
        objects = [Box(*box) for box in stored["objects"]]
        trials[name] = Trial(evidence, Box(*stored["target"]), objects)
    return trials
