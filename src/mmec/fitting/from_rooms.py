"""The shipped ranker: fitted on simulated rooms, and measured on other rooms with other objects."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from tqdm import tqdm

from mmec.fitting import trials
from mmec.fitting.eyes import Eyes, evidence
from mmec.fitting.linear import each_alone, fit
from mmec.fitting.rooms import KINDS, Room, Rooms, with_stereo_depth
from mmec.fitting.touches import touch
from mmec.fitting.trials import Trial, refitted
from mmec.regions.weights import Weights

CAMERAS = ("depth", "stereo depth", "colour")
_TOUCHES = 2
_GLASS = 0.1  # The share of objects of which a stereo camera sees nothing.
_PULL = 3.0


def run(
    out: Path, meshes: Path | None, count: int, eyes: Eyes
) -> tuple[Weights, dict[str, dict[str, int]]]:
    """`count` rooms of each kind, and half as many varied ones. All work is kept in `out`."""
    rooms, found = Rooms(out / "rooms", meshes), {}
    (out / "cues").mkdir(exist_ok=True)
    names = [(kind, i) for kind in KINDS for i in range(count // 2 if kind == "varied" else count)]
    for kind, number in tqdm(names, "Looking at rooms"):
        path = out / "cues" / f"{kind}-{number:04}.json"
        if not path.exists():
            trials.save(path, trials_in(rooms.room(kind, number), kind, number, eyes))
        found[kind, number] = trials.load(path)
    weights = fitted([each for (kind, _), each in found.items() if kind != "test"])
    tests = [each for (kind, _), each in found.items() if kind == "test"]
    outcomes = {camera: [each[camera].outcome(weights) for each in tests] for camera in CAMERAS}
    return weights, {camera: trials.figures(each) for camera, each in outcomes.items()}


def trials_in(room: Room, kind: str, number: int, eyes: Eyes) -> dict[str, Trial]:
    """One for each of `CAMERAS`. Outside the test, they share one look, and touches are added."""
    frame, rng = room.frame, np.random.default_rng(number)
    if not (gesture := eyes.gesture(frame)):
        return dict.fromkeys(CAMERAS, Trial(None, room.target))
    stereo = with_stereo_depth(frame, rng)
    for box in room.objects:
        if rng.random() < _GLASS and stereo.depth is not None:
            box.grown(2).cut(stereo.depth)[:] = 0
    frames = frame, stereo, replace(frame, depth=None)
    look, found = eyes.look(frame, gesture), {}
    for camera, seen in zip(CAMERAS, frames, strict=True):
        own = eyes.look(seen, gesture) if kind == "test" and seen is not frame else look
        found[camera] = Trial(evidence(own, seen, gesture), room.target, room.objects)
    proposed = [box for box in room.objects if found["colour"].matching([box]).any()]
    for index in rng.permutation(len(proposed))[: _TOUCHES * (kind == "close")]:
        invented = touch(proposed[index], rng)
        found[f"touch {index}"] = Trial(evidence(look, frames[-1], invented), proposed[index])
    return found


def fitted(rooms: Sequence[dict[str, Trial]]) -> Weights:
    labelled = [(room["colour"].evidence, room["colour"]) for room in rooms]
    proposals = [
        choice
        for seen, trial in labelled
        if seen
        for choice in each_alone(seen.whole, trial.matching(trial.objects))
    ]
    weights = Weights(whole=fit(proposals, {}, _PULL), picture={}, space={})
    return refitted(weights, [trial for room in rooms for trial in room.values()], _PULL)
