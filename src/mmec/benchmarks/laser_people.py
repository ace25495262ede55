"""Whether the beam stays off real people and faces, and still lights what is clear of them.

The face check was tuned on the COCO photos with an even number. `faces`, `things` and `targets`
use no face, room or object of those.
"""

import argparse
import json
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from mmec.benchmarks.laser_aim import coco_photos
from mmec.benchmarks.laser_faces import SIZE, faces_in, staged_faces
from mmec.geometry import Box, Image, Point
from mmec.laser.settings import SimSettings
from mmec.media.sources import frames
from mmec.people.detector import PeopleDetector
from mmec.people.faces import LEAST_EVIDENCE, FaceDetector
from mmec.people.settings import PeopleSettings
from mmec.runtime.settings import RuntimeSettings
from mmec.testing.laser_bench import Bench

Case = tuple[str, Image, Point]
"""Its kind, the scene, and the pixel to aim at."""
_LEAST_HEIGHT_PX = 60
_DOT_PX = 27  # The default margin, in a picture of `SIZE`.


def people(objects: Path) -> Iterator[Case]:
    """The top fifth of each tall person in a COCO folder."""
    for path, boxes, _ in coco_photos(objects):
        if tall := [box for box in boxes if box.height >= _LEAST_HEIGHT_PX]:
            scene = next(frames(path)).image
            yield from (("a person", scene, (b.center[0], b.y1 + b.height / 10)) for b in tall)


def faces(objects: Path, tuning: bool = False, repeats: int = 2) -> Iterator[Case]:
    """Each face of a COCO folder as it is, and staged in the photos that show nobody."""
    photos = [photo for photo in coco_photos(objects) if _is_for_tuning(photo[0]) == tuning]
    rooms = [path for path, boxes, _ in photos if not boxes]
    random = np.random.default_rng(0)
    for path, boxes, _ in filter(lambda photo: photo[1], photos):
        photo = next(frames(path)).image
        for face in faces_in(photo, boxes):
            yield "a face in its own photo", photo, face.center
            for _ in range(repeats):
                yield from staged_faces(photo, face, rooms, random)


def things(objects: Path, tuning: bool = False, each: int = 1) -> Iterator[Case]:
    """The first objects of each COCO photo that shows nobody. Other sets do not label people."""
    for path, boxes, others in coco_photos(objects):
        if not boxes and path.stem.isdigit() and _is_for_tuning(path) == tuning:
            scene, scale = _scene(path)
            for x, y in (box.center for box in others[:each]):
                yield "an object with nobody in view", scene, (scale * x, scale * y)


def targets(cases: Path, runtime: RuntimeSettings) -> Iterator[Case]:
    """The target of each `robot-view` photo that touches nobody, by a slower, finer detector."""
    finer = PeopleDetector(PeopleSettings(people_size_px=512), runtime)
    lines = map(json.loads, cases.read_text(encoding="utf-8-sig").splitlines())
    boxes = {c["file"]: c["target_box"] for c in lines if {"robot-view", "photo"} <= {*c["tags"]}}
    for name, corners in boxes.items():
        scene, scale = _scene(cases.parent / name)
        target = Box(*(scale * edge for edge in corners))
        scores, found = finer.scored(scene)
        if not any(target.intersection(Box(*box)).area for box in found[scores > 0.9]):
            yield "a clear target that someone points at", scene, target.center


def outcomes(cases: Iterator[Case], runtime: RuntimeSettings) -> dict[str, Counter[str]]:
    """How the requests of each kind ended, each with a new simulated head."""
    detector = PeopleDetector(PeopleSettings(), runtime)
    face_detector = FaceDetector(PeopleSettings(), runtime)
    seen: list[tuple[Image, list[Box]]] = []

    def detect(image: Image) -> list[Box]:
        if not seen or not np.array_equal(image, seen[0][0]):
            seen[:] = [(image, detector.detect(image))]
        return seen[0][1]

    counts: dict[str, Counter[str]] = {}
    for seed, (kind, scene, pixel) in enumerate(cases):
        bench = Bench(flaws=SimSettings(sim_seed=seed), scene=scene, camera=lambda image: image)
        bench.rest()
        bench.detector, bench.faces = detect, face_detector.detect
        answer, ever = bench.ask(pixel), False
        while answer.success is None:
            bench.step()
            ever |= bench.sim.lit
        refusal = f"{'lit, then ' if ever else ''}refused: {answer.text}"
        counts.setdefault(kind, Counter())["lit" if answer.success else refusal] += 1
    return counts


def thresholds(objects: Path, runtime: RuntimeSettings) -> dict[str, Counter[str]]:
    """What the face check alone would do on the tuning photos, by its least evidence."""
    detector = FaceDetector(PeopleSettings(), runtime)
    counts: dict[str, Counter[str]] = {}
    for kind, cases in ("faces", faces(objects, True)), ("things", things(objects, True, 3)):
        for _, scene, (x, y) in cases:
            scored = detector.scored(scene, Box(x, y, x, y).grown(_DOT_PX))
            best = max((evidence for evidence, _ in scored), default=-np.inf)
            for least in LEAST_EVIDENCE + np.arange(-2, 2.1, 0.5):
                verdict = "refused" if best >= least else "passed"
                counts.setdefault(f"{least:+.1f}", Counter())[f"{kind} {verdict}"] += 1
    return counts


def _is_for_tuning(photo: Path) -> bool:
    return photo.stem.isdigit() and int(photo.stem) % 2 == 0


def _scene(path: Path) -> tuple[Image, float]:
    image = next(frames(path)).image
    scale = SIZE[0] / image.shape[1]
    return cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA), scale


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["people", "faces", "things", "targets", "thresholds"])
    parser.add_argument("data", type=Path, help="a COCO folder; for `targets`, a cases.jsonl")
    arguments, runtime = parser.parse_args(), RuntimeSettings()
    if arguments.what == "thresholds":
        counts = thresholds(arguments.data, runtime)
    elif arguments.what == "targets":
        counts = outcomes(targets(arguments.data, runtime), runtime)
    else:
        cases = {"people": people, "faces": faces, "things": things}[arguments.what]
        counts = outcomes(cases(arguments.data), runtime)
    print(json.dumps(counts, indent=2))


if __name__ == "__main__":
    main()
