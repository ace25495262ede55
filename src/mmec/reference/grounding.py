"""The answer to an expression, with its reasons."""

from dataclasses import dataclass, field
from typing import Any

from mmec.geometry import Array, Box
from mmec.reference.language.expression import Expression, Kind, Step

MAX_CANDIDATES = 10
_EQUALLY = 0.7  # A second candidate with this much of the first one's score fits as well.
Identity = Box | str | int
"""An object's box in a picture, or its id in a scene."""


@dataclass(frozen=True)
class Grounding:
    """`candidates` holds indices into `objects`, with scores, best first.

    `trace` holds each step with the probability of each object after it, and `dropped` the steps
    that could not be used. It is `contested` if an everyday name was taught to something unlike it,
    and the real thing is in view too.
    """

    expression: Expression
    objects: list[Identity]
    candidates: list[tuple[int, float]]
    trace: list[tuple[Step, Array]]
    dropped: list[Step]
    contested: bool = False
    points: dict[int, Array] = field(default_factory=dict)

    @property
    def ambiguous(self) -> bool:
        scores = [score for _, score in self.candidates]
        one = not self.expression.several
        equal = len(scores) > 1 and scores[1] >= _EQUALLY * scores[0]
        contested = len(scores) > 1 and self.contested
        return one and (contested or (equal and not self.expression.indefinite))

    def count(self, found: int) -> int:
        """How many of the objects that were `found` for it are meant together."""
        return max(found, 1) if self.expression.several else 1

    @property
    def unused(self) -> list[str]:
        dropped = [
            " ".join([step.word, *(each.word for a in step.anchors for each in a.walk())])
            for step in self.dropped
            if step.kind is not Kind.NAME
        ]
        return [*self.expression.unused, *dropped]

    def as_json(self) -> dict[str, Any]:
        return {
            "candidates": [
                _named(self.objects[index])
                | {"score": round(score, 4)}
                | ({"point": self.points[index].round(4).tolist()} if index in self.points else {})
                for index, score in self.candidates
            ],
            "steps": [
                {"type": step.kind.value, "word": step.word, "meaning": meaning(step)}
                | {"probabilities": after.round(4).tolist()}
                for step, after in self.trace
            ],
            "objects": [_named(each) for each in self.objects],
            "phrase": self.expression.phrase,
            "ambiguous": self.ambiguous,
            "task": self.expression.task,
            "unused": self.unused,
        }

    def as_text(self) -> str:
        lines = []
        for step, after in self.trace:
            likeliest = [i for i in after.argsort()[::-1][:3] if after[i] > 0.005]
            odds = ", ".join(f"{self._label(i)} {after[i]:.2f}" for i in likeliest)
            lines.append(f"{step.kind.value:14}{meaning(step):24}{odds}")
        lines += [f"Not used: {', '.join(self.unused)}"] * bool(self.unused)
        lines += [
            f"{number}. {score:.2f} {self._label(index)}"
            for number, (index, score) in enumerate(self.candidates, 1)
        ]
        lines += ["More than one fits."] * self.ambiguous
        return "\n".join(lines + ["Nothing fits."] * (not self.candidates))

    def _label(self, index: int) -> str:
        return str(*_named(self.objects[index]).values())


def meaning(step: Step) -> str:
    """The step in a few words, as the machine takes it."""
    words = ["not"] * step.negated + [step.value or step.word]
    if step.kind is Kind.COUNT:
        words.append(f"({step.bound} {step.number})")
    elif step.kind is Kind.ORDER and step.number > 1:
        words.append(f"(number {step.number})")
    return " ".join(words + [f"({step.viewer}'s)"] * bool(step.viewer))


def _named(identity: Identity) -> dict[str, Any]:
    return {"box": list(identity.rounded())} if isinstance(identity, Box) else {"id": identity}
