"""From VL-T5's logits to an act and to spans of what the person said."""

from collections.abc import Sequence
from dataclasses import dataclass

from mmec.correction.meaning import ANSWERS, MODEL_ACTS, Act, Meaning
from mmec.correction.prompt import Prompt, Span, Word, quote
from mmec.geometry import Array, softmax

_LONGEST_WORDS = 30
# Less likely than this, a second object in the first utterance is not worth SigLIP's time.
_RIVAL_PROBABILITY = 0.01


@dataclass(frozen=True)
class Reading:
    """What one pass of the model says about `prompt`.

    `pointers` has four rows of logits over the tokens: the start and end of the name in the first
    utterance, and of the phrase in the second. The last token stands for "no phrase".
    """

    prompt: Prompt
    acts: Array
    pointers: Array
    regions: Array

    @property
    def act(self) -> Act:
        return MODEL_ACTS[int(self.acts.argmax())]

    def meaning(self, yes_probability: float, strays: bool = False) -> Meaning:
        """An act that the situation rules out, or a doubtful yes, is a command."""
        prompt, probabilities, act = self.prompt, softmax(self.acts), self.act
        if not prompt.words2:
            return Meaning(Act.COMMAND)
        if act is Act.CORRECTION and (name := self.name()):
            return Meaning(act, quote(prompt.u1, name))
        if act in (Act.TEACH, Act.POINT) and (span := self.phrase()):
            return Meaning(act, quote(prompt.u2, span))
        doubtful = act is Act.YES and probabilities.max() < yes_probability
        if act in ANSWERS and (prompt.confirming or strays) and not doubtful:
            return Meaning(act)
        return Meaning(Act.COMMAND)

    def name(self) -> Span | None:
        """The object that the first utterance named; None if that has no words."""
        return _best(self.prompt.words1, self.pointers[:2])

    def rival(self, name: Span) -> Span | None:
        """Another object of the first utterance that the correction could be about."""
        words, (start, end) = self.prompt.words1, softmax(self.pointers[:2])
        sides = words[: words.index(name[0])], words[words.index(name[1]) + 1 :]
        spans = [span for side in sides if (span := _best(side, self.pointers[:2]))]
        likely = [s for s in spans if min(start[s[0].first], end[s[1].last]) > _RIVAL_PROBABILITY]
        return max(likely, key=lambda span: self.lead(span, name), default=None)

    def lead(self, rival: Span, name: Span) -> float:
        """In logits; above zero if `rival` is the likelier name."""
        return _score(rival, self.pointers[:2]) - _score(name, self.pointers[:2])

    def phrase(self) -> Span | None:
        """The name in a lesson, or what to point at."""
        return _best(self.prompt.words2, self.pointers[2:])

    def description(self) -> Span | None:
        """What the correction says about the object's look, if anything."""
        span = self.phrase()
        nothing = self.pointers[2:, len(self.prompt.tokens) - 1].sum()
        return span if span and _score(span, self.pointers[2:]) > nothing else None


def _score(span: Span, pointers: Array) -> float:
    return float(pointers[0, span[0].first] + pointers[1, span[1].last])


def _best(words: Sequence[Word], pointers: Array) -> Span | None:
    spans = ((a, b) for i, a in enumerate(words) for b in words[i : i + _LONGEST_WORDS])
    return max(spans, key=lambda span: _score(span, pointers), default=None)
