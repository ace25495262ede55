"""What it costs to answer a gesture from an earlier survey: `python -m mmec.fitting.recall`."""

from argparse import ArgumentParser
from collections import defaultdict
from dataclasses import replace
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from mmec.fitting import rooms
from mmec.fitting.eyes import Eyes
from mmec.fitting.trials import RIGHT_IOU, figures, table
from mmec.media.stream import Frame
from mmec.regions.finder import RegionFinder
from mmec.regions.settings import RegionSettings
from mmec.runtime.settings import RuntimeSettings
from mmec.scene.perception import Perception
from mmec.scene.scene import Scene
from mmec.simulation.camera import Sensor
from mmec.simulation.layout import random_stage
from mmec.simulation.things import MeshFolder, OwnShapes

_SEED = 47


def measure(meshes: Path, total: int, scratch: Path) -> dict[str, dict[str, int]]:
    """Of the gestures that the survey answers: its figures, and those of a new look."""
    eyes, outcomes = Eyes(RuntimeSettings()), defaultdict(list)
    finder = RegionFinder(RegionSettings(max_features=0), RuntimeSettings())
    catalogs = OwnShapes(), MeshFolder(meshes)
    for number in range(total):
        rng = np.random.default_rng([_SEED, number])
        stage = random_stage(rng, catalogs[number % 2], "pointing")
        rooms.save(scratch / "room.npz", stage, rng)
        room = rooms.load(scratch / "room.npz")
        if not (gesture := eyes.gesture(room.frame)):
            continue
        sensor = Sensor(stage.scene.camera.intrinsics, stage.scene.noise, rng)
        perception = Perception(finder, Scene(count(1)))
        perception.survey(Frame(sensor.expose(stage.view(0.0).image), -1.0))
        for depth, frame in {"depth": room.frame, "none": replace(room.frame, depth=None)}.items():
            if recalled := perception.recalled(frame, gesture):
                for way, found in {"survey": recalled, "look": finder.find(frame, gesture)}.items():
                    right = (
                        n for n, r in enumerate(found, 1) if r.box.iou(room.target) > RIGHT_IOU
                    )
                    place, prior = next(right, np.inf), found[0].prior if found else 0.0
                    outcomes[f"{depth}: {way}"].append((place, prior))
    return {row: figures(each) for row, each in outcomes.items()}


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("meshes", type=Path)
    parser.add_argument("--rooms", type=int, default=60)
    args = parser.parse_args()
    with TemporaryDirectory() as scratch:
        print(table(measure(args.meshes, args.rooms, Path(scratch))))


if __name__ == "__main__":
    main()
