"""The neural state machine: each reasoning step moves probability between a graph's objects.

It is written once, for an array library `xp`: torch trains it, and NumPy runs it.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from types import ModuleType
from typing import Any

import numpy as np

from mmec.reference.language import lexicon
from mmec.reference.language.expression import Kind, Referent, Step
from mmec.reference.reasoning.graph import SceneGraph, Viewer

Tensor = Any
Weights = Mapping[str, Tensor]

INITIAL = {
    # Read-outs of a word's relevance (equation 1): log-odds, cosine, and a bias for the cosine.
    "name": [1.0, 14.0, -8.5],
    "color": [1.0, 14.0, -9.5],
    "shape": [1.0, 14.0, -8.5],
    "size": [1.0, 14.0, -8.5],
    "quality": [1.0, 14.0, -8.5],
    # Read-outs of an edge's relevance (equation 2): a gain and a bias.
    "direction": [10.0, -3.0],
    "counted": [10.0, -5.5],
    "near": [-4.0, 2.5],
    "between": [-7.0, -1.5],
    # How much more likely the best aligned, the nearest and the one pointed at are.
    "aligned": [2.0, -1.5],
    "nearest": [-4.0],
    "pointed": [1.5],
    "order": [25.0],
    "temperature": [1.0],
}
FITS = 0.1
"""An object that fits the words less than this is no candidate."""
_ATTRIBUTES = (Kind.DEMONSTRATIVE, Kind.NAME, Kind.COLOR, Kind.SHAPE, Kind.QUALITY, Kind.SIZE)
_SEQUENCE = (*_ATTRIBUTES, Kind.RELATION, Kind.COUNT, Kind.SIDE, Kind.ORDER)
_SIDES = {"above": "top", "below": "bottom"} | {s: s for s in ("left", "right", "front", "back")}
_EXTENTS = {"small": "big", "short": "tall", "thin": "wide"}
_LOOSE = 0.15  # What is left of an object that fails a vague word, such as "near".
_TINY = 1e-12


@dataclass(frozen=True)
class State:
    """`fit` is how true the words are of each object, and `liking` decides among those they fit.

    The paper has their normalised product alone, which cannot say that nothing fits.
    """

    fit: Tensor
    liking: Tensor

    def times(self, fit: Tensor = 1.0, liking: Tensor = 1.0) -> "State":
        liked = self.liking * liking
        return State(self.fit * fit, liked / (liked.max() + _TINY))


class Machine:
    """One run. `trace` gets each step with its probabilities, and `dropped` the useless steps."""

    def __init__(
        self, graph: SceneGraph, weights: Weights, viewer: str, xp: ModuleType = np
    ) -> None:
        self._graph, self._weights, self._viewer, self._xp = graph, weights, viewer, xp
        self.trace: list[tuple[Step, Tensor]] = []
        self.dropped: list[Step] = []

    def run(self, target: Referent) -> State:
        self._explicit = any(step.kind is Kind.DEMONSTRATIVE for step in target.walk())
        return self._resolve(target)

    def probabilities(self, state: State) -> Tensor:
        """Equation 3, renormalised with a temperature in place of its nearly flat softmax."""
        odds = (state.fit * state.liking + _TINY) ** self._weights["temperature"][0]
        return odds / odds.sum()

    def scores(self, state: State) -> Tensor:
        """Zero for an object that does not fit. They sum to less than 1 where none fits well."""
        fitting = (state.fit >= FITS) * 1.0
        return fitting * self.probabilities(state.times(fitting)) * (2 * state.fit).clip(max=1)

    def _resolve(self, referent: Referent) -> State:
        graph, steps = self._graph, sorted(referent.steps, key=lambda s: _SEQUENCE.index(s.kind))
        anchors = {
            anchor: self._resolve(anchor)
            for step in steps
            for anchor in step.landmarks
            if not anchor.viewer
        }
        state = State(self._array(graph.prior**0.5), self._array(graph.prior))
        if graph.pointing is not None and not self._explicit:
            # A gesture with no "this" only breaks ties.
            state = state.times(liking=self._array(0.1 + graph.pointing / graph.pointing.max()))
        ordered, whole = any(step.kind is Kind.ORDER for step in steps), False
        for step in steps:
            if step.kind not in _ATTRIBUTES and not whole:
                state, whole = self._without_parts(state), True
            if step.kind in _ATTRIBUTES:
                after = self._attribute(step, state, referent)
            elif step.kind is Kind.SIDE:
                after = self._side(step, state, ordered)
            elif step.kind is Kind.ORDER:
                after = self._order(step, state, anchors)
            else:
                after = self._relate(step, state, anchors)
            if after is None or (step.optional and after.fit.max() < FITS <= state.fit.max()):
                self.dropped.append(step)
            else:
                state = after
                self.trace.append((step, self.probabilities(state)))
        return state if whole else self._without_parts(state)

    def _attribute(self, step: Step, state: State, referent: Referent) -> State | None:
        graph = self._graph
        if step.kind is Kind.DEMONSTRATIVE:
            if graph.pointing is None:
                return None
            share = self._array(graph.pointing / graph.pointing.max() + _TINY)
            return state.times(liking=share ** self._weights["pointed"][0])
        evidence = self._array(graph.evidence(step.kind, step.word, referent.name))
        relevance = self._sigmoid(evidence @ self._weights[step.kind.value])
        if step.negated:
            return state.times(1 - relevance)
        pointed = graph.pointing is not None and referent.is_pointed_at
        if step.kind is Kind.NAME and (step.optional or pointed):
            # "This gadget" is what is pointed at, whatever it is usually called.
            floor = 0.3 if step.optional else 0.12 * (relevance > 0.004)
            return state.times(relevance + floor * (1 - relevance))
        if step.kind is Kind.SIZE and (level := lexicon.size_level(step.word)):
            sizes = self._array(np.sign(level) * graph.extent("big"))
            return state.times(relevance, self._sigmoid(6 * (sizes - self._mean(sizes, state))))
        return state.times(relevance)

    def _relate(self, step: Step, state: State, anchors: dict[Referent, State]) -> State:
        """Equation 4: probability moves from the anchors along the edges that fit the word."""
        if step.value == "between":
            return self._between(step, state, anchors)
        for anchor in (anchors[each] for each in step.anchors if each in anchors):
            present = self._present(anchor)
            if step.kind is Kind.COUNT:
                state = state.times(*self._count(step, state, anchor))
                continue
            truth, grade = self._edges(step)
            landmarks = self._members(anchor.fit * anchor.liking)
            moved = (truth @ landmarks).clip(max=1)
            # Each landmark favours its own best candidate.
            best = self._xp.amax(grade * truth * self._members(state.fit)[:, None], 0)
            liking = (truth * grade / (best + _TINY) ** 0.75) @ landmarks + _TINY
            vague = _LOOSE * (step.value in ("near", "far"))
            if not step.negated:
                state = state.times(present * (vague + (1 - vague) * moved), liking)
            elif vague:
                state = state.times(1 - (1 - vague) * present * moved, liking**-0.25)
            else:
                state = state.times(1 - 0.999 * present * moved)
        return state

    def _edges(self, step: Step, readout: str = "direction") -> tuple[Tensor, Tensor]:
        """[i, j]: how true it is that i bears the relation to j, and how good a case of it."""
        graph, weights = self._graph, self._weights
        remoteness, apart = self._array(np.log(graph.distances)), self._array(graph.apart)
        if step.value in _SIDES:
            cosines = self._array(graph.alignment(_SIDES[step.value], self._eye(step)))
            truth = apart * self._readout(readout, cosines)
            grade = weights["aligned"][0] * cosines + weights["aligned"][1] * remoteness
        elif step.value == "same":
            truth, grade = 1 - apart, 0 * apart
        elif step.value == "on":
            truth, grade = apart * self._array(graph.supports()), 0 * apart
        else:
            sign = -1 if step.value == "far" else 1
            near = self._readout("near", remoteness)
            truth = apart * (near if sign > 0 else 1 - near)
            grade = sign * weights["nearest"][0] * remoteness
        grade = self._xp.exp(grade)
        return (truth.T, grade.T) if step.inverse else (truth, grade)

    def _count(self, step: Step, state: State, anchor: State) -> tuple[Tensor, Tensor]:
        truth, _ = self._edges(step, "counted")
        if step.value in _SIDES:  # A cup straight behind one block is hardly behind its neighbour.
            cosines = self._graph.alignment(_SIDES[step.value], self._eye(step))
            straight = self._array(np.exp(8 * (cosines.T if step.inverse else cosines)))
            straight = straight * self._array(self._graph.apart)
            best = self._xp.amax(straight * self._members(state.fit)[:, None], 0)
            truth = truth * (2.5 * straight / (best + _TINY)).clip(max=1)
        chances = truth * self._members(anchor.fit) * self._present(anchor)
        if step.bound in ("greatest", "fewest"):
            return 1.0, self._xp.exp(chances.sum(1) * (3 if step.bound == "greatest" else -3))
        counts = self._count_chances(chances, step.number)
        exact, more = counts[-1], 1 - sum(counts)
        readings = {"least": exact + more, "most": 1 - more, "exactly": exact}
        fit = readings[step.bound] + 0.12 * more * (step.bound == "exactly" and step.number > 0)
        return (1 - fit if step.negated else fit).clip(min=_TINY), 1.0

    def _between(self, step: Step, state: State, anchors: dict[Referent, State]) -> State:
        graph, ends, present = self._graph, [], 1.0
        for anchor in (step.anchors * 2)[:2]:
            if anchor.viewer:
                ends.append((graph.viewer(anchor.viewer).position[None], self._array(np.ones(1))))
            else:
                members = self._members(anchors[anchor].fit * anchors[anchor].liking)
                likeliest = np.argsort(members.tolist())[-12:].tolist()
                ends.append((graph.ground[likeliest], members[likeliest]))
                present = present * self._present(anchors[anchor])
        to_first, to_second = (
            np.linalg.norm(graph.ground[:, None] - places, axis=2) for places, _ in ends
        )
        first, second = to_first[:, :, None], to_second[:, None]
        span = np.linalg.norm(ends[0][0][:, None] - ends[1][0], axis=2) + 1e-9
        # 1 at a right angle between the two ways, and 0 on the line between the landmarks.
        bend = 1 + (first**2 + second**2 - span**2) / (2 * first * second + 1e-9)
        pairs = ends[0][1][:, None] * ends[1][1] * self._array(np.minimum(first, second) > 1e-6)
        truth = pairs * self._readout("between", self._array(bend - 1))
        grade = truth * self._array(np.exp(-3 * bend) / (1 + span / graph.spacing))
        truth, grade = (self._xp.amax(each, (1, 2)) for each in (truth, grade))
        if step.negated:
            return state.times(1 - 0.999 * present * truth)
        return state.times(present * truth, grade + _TINY)

    def _side(self, step: Step, state: State, ordered: bool) -> State:
        graph, viewer = self._graph, self._eye(step)
        values = self._values(step, state, viewer)
        inside = None
        if step.value in ("left", "right") and step.viewer:
            inside = graph.along(step.value, viewer)
        elif step.value in ("left", "right", "front", "back", "top", "bottom"):
            along = graph.along(step.value, viewer)
            inside = along - (along.min() + along.max()) / 2
        elif step.value in ("ahead", "astern"):
            inside = graph.along("back" if step.value == "ahead" else "front", viewer)
        truth = 1.0 if inside is None else self._sigmoid(self._array(8 * inside))
        fit = _LOOSE + (1 - _LOOSE) * (1 - truth if step.negated and inside is not None else truth)
        lead = (values - self._mean(values, state)) * (-1 if step.negated else 1)
        spread = (self._mean(lead**2, state) + _TINY) ** 0.5
        firmness = 0.3 if ordered else 2.0 if inside is not None else 4.0
        return state.times(fit, self._xp.exp((firmness * lead / (spread + 0.2)).clip(-12, 6)))

    def _order(self, step: Step, state: State, anchors: dict[Referent, State]) -> State:
        landmark = next((anchors[each] for each in step.anchors if each in anchors), None)
        if landmark:
            landmarks = self._members(landmark.fit * landmark.liking)
            closeness = self._array(self._graph.apart * self._graph.distances**-8) @ landmarks
            values = self._xp.log(closeness + _TINY) / (8 if step.value == "near" else -8)
            itself = (self._array(1 - self._graph.apart) @ self.probabilities(landmark)) ** 4
            present = self._present(landmark)
            state = state.times(present * (1 - 0.999 * itself.clip(max=1)))
        else:
            who = next((each.viewer for each in step.anchors), "")
            values = self._values(step, state, self._graph.viewer(who) if who else self._eye(step))
        beaten = self._sigmoid(self._weights["order"][0] * (values - values[:, None]))
        apart = self._array(self._graph.apart)
        if step.than in anchors:
            rivals = self._members(anchors[step.than].fit * anchors[step.than].liking)
            truth = ((1 - beaten) * apart) @ rivals / rivals.sum()
        else:
            chances = beaten * apart * self._members(state.fit)
            truth = self._count_chances(chances, step.number - 1)[-1]
        return state.times((1 - truth if step.negated else truth).clip(min=_TINY))

    def _values(self, step: Step, state: State, viewer: Viewer) -> Tensor:
        """How much each object is what the word says: the leftmost has the most of "left"."""
        graph, axis = self._graph, step.value
        if axis == "middle":
            members = self._members(state.fit)
            central = np.linalg.norm(graph.ground - graph.ground.mean(axis=0), axis=1)
            spread = self._array(graph.distances) @ members / members.sum()
            return -3 * spread - self._array(0.15 * central / graph.spacing)
        if axis == "alone":
            values = np.where(graph.apart, graph.distances, 1e3).min(axis=1)
        elif axis in ("near", "here", "far", "yonder"):
            values = graph.range_from(viewer) * (-1 if axis in ("near", "here") else 1)
        elif axis in ("ahead", "astern"):
            values = -np.abs(graph.along("left", viewer)) - 0.6 * graph.range_from(viewer)
        elif axis in ("big", "tall", "long", "wide", *_EXTENTS):
            values = graph.extent(_EXTENTS.get(axis, axis)) * (-1 if axis in _EXTENTS else 1)
        else:
            values = graph.along(axis, viewer)
        return self._array(values)

    def _count_chances(self, chances: Tensor, most: int) -> list[Tensor]:
        """For each row, the chance that exactly 0, 1 … `most` of its independent events happen."""
        zero = 0 * chances[:, 0]
        counts = [zero + 1] + [zero] * most
        for column in np.flatnonzero(self._xp.amax(chances, 0).tolist()).tolist():
            chance = chances[:, column]
            counts = [
                now * (1 - chance) + fewer * chance
                for now, fewer in zip(counts, [zero, *counts], strict=False)
            ]
        return counts

    def _without_parts(self, state: State) -> State:
        """Of an object and its parts, only one stays: the larger, unless it fits worse."""
        odds = np.array((state.fit * state.liking).tolist()) * np.sqrt(self._graph.radius)
        outdone = (self._graph.nested & (odds > odds[:, None])).any(axis=1)
        return state.times(self._array(np.where(outdone, 0.1, 1.0)))

    def _members(self, odds: Tensor) -> Tensor:
        """How far each object counts as one of those that `odds` favours: from 0 to 1."""
        share = (odds + _TINY) / (odds.max() + _TINY)
        return self._sigmoid(12 * (share - 0.4)) * (share > 0.1)

    def _mean(self, values: Tensor, state: State) -> Tensor:
        members = self._members(state.fit)
        return (members * values).sum() / members.sum()

    def _present(self, anchor: State) -> Tensor:
        return (anchor.fit.max() / (3 * FITS)).clip(max=1) ** 2

    def _eye(self, step: Step) -> Viewer:
        return self._graph.viewer(step.viewer or self._viewer)

    def _readout(self, name: str, feature: Tensor) -> Tensor:
        return self._sigmoid(self._weights[name][0] * feature + self._weights[name][1])

    def _sigmoid(self, logits: Tensor) -> Tensor:
        return 1 / (1 + self._xp.exp(-logits.clip(-30, 30)))

    def _array(self, values: Any) -> Tensor:
        return self._xp.asarray(np.asarray(values, dtype=float))
