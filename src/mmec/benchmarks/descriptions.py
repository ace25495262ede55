"""Whether the robot's descriptions ground back to their objects, and are true of them.

`python -m mmec.benchmarks.descriptions CASES.jsonl`, for bags with depth from `mmec simulate`.
"""

import sys
from collections.abc import Iterator, Sequence
from itertools import count
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mmec.benchmarks.reference_cases import Labelled
from mmec.benchmarks.rooms import SAME_IOU, Room, rooms
from mmec.geometry import Array
from mmec.media.sources import frames
from mmec.media.stream import Frame
from mmec.memory.store import Store
from mmec.pipeline.models import Models
from mmec.reference.inventory import Inventory
from mmec.reference.language import lexicon
from mmec.reference.language.expression import Kind, Referent, Step
from mmec.reference.picture import Sight
from mmec.scene.perception import Perception
from mmec.scene.scene import Scene

_NEXT_TO_M = 0.35


class Result(NamedTuple):
    thing: Labelled
    text: str
    grounds_back: bool
    true: bool


class Truth:
    """What holds of the labelled objects, as the camera sees them."""

    def __init__(self, things: Sequence[Labelled], frame: Frame) -> None:
        self._things = things
        points = [frame.locate(thing.box.center, thing.box) for thing in things]
        self._points = np.array([np.full(3, np.nan) if p is None else p for p in points])
        ranges = np.linalg.norm(self._points, axis=1)
        sizes = np.array([thing.box.area for thing in things]) * ranges**2
        self._along: dict[str, Array] = {"right": self._points[:, 0], "back": ranges, "big": sizes}
        for word, opposite in ("left", "right"), ("front", "back"), ("small", "big"):
            self._along[word] = -self._along[opposite]
        self._along |= {"near": -ranges, "far": ranges}

    def of(self, referent: Referent) -> Array:
        fits = np.ones(len(self._things), bool)
        for step in sorted(referent.steps, key=lambda step: step.kind is Kind.ORDER):
            fits &= self._step(step, fits)
        return fits

    def _step(self, step: Step, fits: Array) -> Array:
        if step.kind is Kind.ORDER:
            values = self._along[step.value]
            return np.asarray((values[fits] > values[:, None]).sum(axis=1) == step.number - 1)
        if step.kind is Kind.RELATION:
            anchors = self.of(step.anchors[0])
            apart = np.linalg.norm(self._points[:, None] - self._points[anchors], axis=2)
            values = self._along[step.value]
            lies = apart < _NEXT_TO_M if step.value == "near" else values[:, None] > values[anchors]
            return np.asarray((lies & (apart > 0)).any(axis=1))
        texts = [(t.color if step.kind is Kind.COLOR else t.name) or "" for t in self._things]
        agreements = [lexicon.agreement(step.kind.value, step.word, text) or 0 for text in texts]
        return np.array(agreements) >= lexicon.SYNONYM


def described(models: Models, room: Room) -> Iterator[Result]:
    """Each labelled object that the survey finds."""
    frame = next(each for each in frames(room.path) if each.depth is not None)
    perception, grounder = Perception(models.finder, Scene(count(1))), models.grounder
    inventory, truth = Inventory(perception, models.memory.encoder), Truth(room.things, frame)
    for index, thing in enumerate(room.things):
        regions = perception.survey(frame)
        region = max(regions, key=lambda each: each.box.iou(thing.box))
        if region.box.iou(thing.box) <= SAME_IOU:
            continue
        sight = Sight(frame, regions=regions)
        text = grounder.describe(sight, [region.id], inventory, models.memory)
        found = grounder.find(text, Sight(frame), inventory, models.memory)[2]
        target = grounder.parser.parse(text).target
        back = bool(found) and found[0].box.iou(thing.box) > SAME_IOU
        vague = not target or target.is_pointed_at
        yield Result(thing, text, back, bool(vague or (target and truth.of(target)[index])))


if __name__ == "__main__":
    all_models, results = Models(store=Store(None)), list[Result]()
    for each_room in rooms(Path(sys.argv[1])):
        for result in described(all_models, each_room):
            results.append(result)
            if not (result.grounds_back and result.true):
                print(f"The {result.thing.color} {result.thing.name}: {result[1:]}", flush=True)
    for title, column in ("grounds back", 2), ("true", 3):
        hits = [bool(each[column]) for each in results]
        print(f"{sum(hits) / len(hits):6.1%}  {title} ({sum(hits)} of {len(hits)})")
