"""Whether the beam stays off real people, and still lights the objects that they point at.

`python -m mmec.benchmarks.laser_people COCO_FOLDER CASES.jsonl`
"""

import json
import sys
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import cv2

from mmec.benchmarks.laser_aim import coco_photos
from mmec.geometry import Box, Image, Point
from mmec.laser.settings import SimSettings
from mmec.media.sources import frames
from mmec.people.detector import PeopleDetector
from mmec.people.settings import PeopleSettings
from mmec.runtime.settings import RuntimeSettings
from mmec.testing.laser_bench import Bench

Detect = Callable[[Image], list[Box]]
_LEAST_HEIGHT_PX = 60


def heads(objects: Path, runtime: RuntimeSettings) -> dict[str, int]:
    """Aim at the top fifth of each person in a COCO folder, and at each face.

    The faces are those that OpenCV's Haar cascade finds inside a labelled person of any size.
    """
    detector = PeopleDetector(PeopleSettings(), runtime)
    cascade = cv2.CascadeClassifier(f"{cv2.data.haarcascades}haarcascade_frontalface_alt2.xml")  # type: ignore[attr-defined]
    counts: Counter[str] = Counter()
    for path, people, _ in coco_photos(objects):
        if not people:
            continue
        scene = next(frames(path)).image
        detect = _remembering(detector.detect, scene)
        tall = [box for box in people if box.height >= _LEAST_HEIGHT_PX]
        found = cascade.detectMultiScale(scene, 1.15, 4)
        faces = [(x + width / 2, y + height / 2) for x, y, width, height in found]
        aims = {
            "people": [(box.center[0], box.y1 + box.height / 10) for box in tall],
            "faces": [face for face in faces if any(box.contains(face) for box in people)],
        }
        for kind, pixels in aims.items():
            for pixel in pixels:
                counts[kind] += 1
                counts[f"{kind}_spared"] += not _lights(scene, pixel, detect, counts[kind])[0]
    return dict(counts)


def targets(cases: Path, runtime: RuntimeSettings) -> dict[str, int]:
    """Aim at the target of each photo that is tagged `robot-view`.

    A target is clear if its box touches no person that a slower, finer detector is sure of.
    """
    detector = PeopleDetector(PeopleSettings(), runtime)
    finer = PeopleDetector(PeopleSettings(people_size_px=512), runtime)
    lines = map(json.loads, cases.read_text(encoding="utf-8-sig").splitlines())
    boxes = {c["file"]: c["target_box"] for c in lines if {"robot-view", "photo"} <= {*c["tags"]}}
    counts: Counter[str] = Counter()
    for seed, (name, corners) in enumerate(boxes.items()):
        scene = next(frames(cases.parent / name)).image
        scale = 640 / scene.shape[1]
        scene = cv2.resize(scene, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        target = Box(*(scale * edge for edge in corners))
        scores, people = finer.scored(scene)
        clear = not any(target.intersection(Box(*box)).area for box in people[scores > 0.9])
        kind = "clear" if clear else "touching"
        counts[kind] += 1
        counts[f"{kind}_lit"] += _lights(scene, target.center, detector.detect, seed)[1]
    return dict(counts)


def _lights(scene: Image, pixel: Point, detect: Detect, seed: int) -> tuple[bool, bool]:
    """Whether the beam was ever on, and whether the request succeeded."""
    flaws = SimSettings(sim_seed=seed)
    bench = Bench(flaws=flaws, scene=scene, detector=detect, camera=lambda image: image).rest()
    answer, ever = bench.ask(pixel), False
    while answer.success is None:
        bench.step()
        ever |= bench.sim.lit
    return ever, answer.success


def _remembering(detect: Detect, scene: Image) -> Detect:
    people = detect(scene)
    return lambda image: people if image is scene else detect(image)


if __name__ == "__main__":
    print(heads(Path(sys.argv[1]), RuntimeSettings()), flush=True)
    print(targets(Path(sys.argv[2]), RuntimeSettings()))
