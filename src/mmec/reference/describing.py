"""The shortest phrase that singles an object out, and the question that splits two.

A phrase counts only if the state machine, given its steps, finds that object and no other.
"""

import copy
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from mmec.geometry import Array
from mmec.reference.appearance import Appearance
from mmec.reference.language import lexicon
from mmec.reference.language.expression import Kind, Referent, Step
from mmec.reference.language.grammar import ORDINALS
from mmec.reference.reasoning.graph import SceneGraph
from mmec.reference.reasoning.machine import FITS, Machine, Weights

_CLEARLY = 0.45  # The next best object may have this share of the described one's score.
_ANCHORS = 3
_MARGIN = 0.25  # in units of the scene's spacing
_WHOLE = 0.5
_STRAIGHT = 0.8  # The cosine from which an object is plainly left of another.
_NEIGHBOURING = 2.5  # in units of the scene's spacing
_PLAINLY_BIGGER = 0.5  # in `extent`: a quarter longer
_ORDERS = {"left": "leftmost", "right": "rightmost", "front": "nearest", "back": "farthest"}
_RELATIONS = {"left": "left of", "right": "right of", "front": "in front of", "back": "behind"}
_SIDES = {
    "left": "on the left",
    "right": "on the right",
    "front": "in front",
    "back": "at the back",
}


@dataclass(frozen=True)
class Description:
    """`text` is "the blue mug". If it is not `unique`, it is true of other objects too."""

    text: str
    unique: bool


@dataclass(frozen=True)
class _Phrase:
    """`before` and `after` are the words round the noun."""

    appearance: Appearance
    steps: tuple[Step, ...] = ()
    before: str = ""
    after: str = ""

    @property
    def text(self) -> str:
        noun = self.appearance.noun or "thing"
        words = ["the", self.before, self.appearance.colour, noun, self.after]
        return " ".join(filter(None, words))

    @property
    def referent(self) -> Referent:
        said = (Kind.NAME, self.appearance.noun), (Kind.COLOR, self.appearance.colour)
        return Referent((0, 0), [*(Step(kind, word) for kind, word in said if word), *self.steps])


class Describer:
    """`appearances` has one entry for each object of `graph`. Sides are the speaker's."""

    def __init__(
        self, graph: SceneGraph, appearances: Sequence[Appearance], weights: Weights
    ) -> None:
        self._graph, self._appearances, self._weights = copy.copy(graph), appearances, weights
        self._graph.pointing = None  # The words must do by themselves.
        self._graph.evidence = cache(graph.evidence)  # type: ignore[method-assign]

    def describe(self, index: int) -> Description:
        if phrase := next((p for p in self._phrases(index) if self._singles_out(p, index)), None):
            return Description(phrase.text, True)
        appearance = self._appearances[index]
        known = appearance.noun or appearance.colour
        return Description(_Phrase(appearance).text if known else "this one", False)

    def question(self, first: int, second: int) -> str:
        """ "The red one or the blue one?" It names the two in this order."""
        options = self._contrast(first, second)
        return f"The {options[0]} or the {options[1]}?"

    def _contrast(self, first: int, second: int) -> tuple[str, str]:
        graph, one, other = self._graph, self._appearances[first], self._appearances[second]
        alike = (lexicon.agreement("name", one.noun, other.noun) or 0) >= lexicon.RELATED
        if one.noun and other.noun and not alike:
            return one.noun, other.noun
        if one.colour and other.colour and one.colour != other.colour:
            return f"{one.colour} one", f"{other.colour} one"
        bigger = float(np.subtract(*graph.extent("big")[[first, second]]))
        if abs(bigger) > 1.5 * _PLAINLY_BIGGER:
            return ("bigger one", "smaller one") if bigger > 0 else ("smaller one", "bigger one")
        there, back = (self._side(*pair)[0] for pair in ((first, second), (second, first)))
        return f"one {_SIDES[there]}", f"one {_SIDES[back]}"

    def _phrases(self, index: int) -> Iterator[_Phrase]:
        """Roughly from the shortest to the longest."""
        plain = list(self._plain(index))
        yield from plain
        for phrase in plain:
            yield from self._ordered(phrase, index)
        for after, step in self._relations(index):
            for phrase in plain or [_Phrase(Appearance())]:
                yield replace(phrase, steps=(step,), after=after)
        for phrase in plain if self._appearances[index].noun else []:
            yield from self._counted(phrase, index)

    def _plain(self, index: int) -> Iterator[_Phrase]:
        appearance = self._appearances[index]
        if appearance.noun:
            yield _Phrase(replace(appearance, colour=""))
        if appearance.colour:
            yield _Phrase(appearance)

    def _ordered(self, phrase: _Phrase, index: int) -> Iterator[_Phrase]:
        """Superlatives, where the object leads all others of its kind by a margin."""
        graph, rivals = self._graph, self._rivals(phrase, index)
        if not rivals.any():
            return
        for side, word in _ORDERS.items():
            along = graph.along(side, graph.speaker)
            if along[index] - along[rivals].max() > _MARGIN:
                axis = {"front": "near", "back": "far"}.get(side, side)
                yield replace(phrase, steps=(Step(Kind.ORDER, word, axis),), before=word)
        for axis, word, sign in ("big", "biggest", 1), ("small", "smallest", -1):
            sizes = sign * graph.extent("big")
            if sizes[index] - sizes[rivals].max() > _PLAINLY_BIGGER:
                yield replace(phrase, steps=(Step(Kind.ORDER, word, axis),), before=word)

    def _counted(self, phrase: _Phrase, index: int) -> Iterator[_Phrase]:
        """ "The second cup from the left", along a line on which no rival is level with it."""
        graph, rivals = self._graph, self._rivals(phrase, index)
        for rank, word in enumerate(ORDINALS[1:4], 2):
            for side in _SIDES:
                along = graph.along(side, graph.speaker)
                leads = along[rivals] - along[index]
                if (leads > 0).sum() == rank - 1 and np.abs(leads).min() > _MARGIN:
                    step = Step(Kind.ORDER, word, side, number=rank)
                    yield replace(phrase, steps=(step,), before=word, after=f"from the {side}")

    def _rivals(self, phrase: _Phrase, index: int) -> Array:
        """Which other objects the phrase fits."""
        scores = self._scores(phrase)
        rivals: Array = (scores > FITS * scores.max()) & (self._graph.apart[index] > 0)
        return rivals

    def _relations(self, index: int) -> Iterator[tuple[str, Step]]:
        """To the nearest objects that a noun, or a colour and a noun, single out."""
        graph, found = self._graph, 0
        for other in np.argsort(graph.distances[index]).tolist():
            if found == _ANCHORS or graph.distances[index, other] > 3 * _NEIGHBOURING:
                return
            whole = graph.apart[index, other] and graph.prior[other] >= _WHOLE
            named = self._plain(other) if whole and self._appearances[other].noun else ()
            if anchor := next((each for each in named if self._singles_out(each, other)), None):
                found += 1
                side, cosine = self._side(index, other)
                ways = {side: _RELATIONS[side]} if cosine > _STRAIGHT else {}
                ways |= {"near": "next to"} if graph.distances[index, other] < _NEIGHBOURING else {}
                for way, words in ways.items():
                    yield (
                        f"{words} {anchor.text}",
                        Step(Kind.RELATION, words, way, [anchor.referent]),
                    )

    def _side(self, index: int, other: int) -> tuple[str, float]:
        """On which side of `other` the object lies, and how straight."""
        graph = self._graph
        cosines = {side: graph.alignment(side, graph.speaker)[index, other] for side in _SIDES}
        side = max(cosines, key=cosines.__getitem__)
        return side, float(cosines[side])

    def _singles_out(self, phrase: _Phrase, index: int) -> bool:
        scores = self._scores(phrase)
        others = np.delete(scores, index)
        return bool(scores[index] > 0 and others.max(initial=0) < _CLEARLY * scores[index])

    def _scores(self, phrase: _Phrase) -> Array:
        machine = Machine(self._graph, self._weights, "")
        scores: Array = machine.scores(machine.run(phrase.referent))
        return scores
