"""How well and how soon the simulated head puts its dot on a target.

`python -m mmec.benchmarks.laser_aim [COCO_FOLDER]`
"""

import json
import math
import sys
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path

import cv2
import numpy as np

from mmec.errors import InputError
from mmec.geometry import Box, Image, angle_between
from mmec.laser.settings import SimSettings
from mmec.testing.laser_bench import Bench, clutter

_WIDTH_PX = 640


def coco_photos(folder: Path) -> list[tuple[Path, list[Box], list[Box]]]:
    """Each photo of a folder with an `annotations.json`, with its people and its other objects."""
    try:
        coco = json.loads((folder / "annotations.json").read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read {folder / 'annotations.json'}: {error}") from error
    person = {category["id"] for category in coco["categories"] if category["name"] == "person"}
    photos: dict[int, tuple[Path, list[Box], list[Box]]] = {
        image["id"]: (folder / image["file_name"], [], []) for image in coco["images"]
    }
    for label in coco["annotations"]:
        x, y, width, height = label["bbox"]
        _, people, objects = photos[label["image_id"]]
        boxes = people if label["category_id"] in person else objects
        boxes.append(Box(x, y, x + width, y + height))
    return list(photos.values())


def aiming(objects: Path | None = None, count: int = 200, seed: int = 0) -> dict[str, float]:
    """Aim at the middle of `count` boxes, each with a new head that has 2° of mounting error.

    The boxes are the objects in the COCO folder `objects`, or 2° squares in made-up scenes. Time
    is simulated: 30 frames a second, 30 ms from exposure to arrival, and an 80 ms detector.
    """
    random = np.random.default_rng(seed)
    targets = _real_targets(objects, random) if objects else _made_up_targets(random)
    errors, times, hits = [], [], []
    for index, (scene, box) in enumerate(islice(targets, count)):
        bench = Bench(flaws=SimSettings(sim_seed=seed * count + index), scene=scene).rest()
        bench.sim.distance_m = random.uniform(1.0, 4.0)
        answer = bench.ask(box.center)
        landed_s = math.inf
        while answer.success is None:
            was_lit = bench.lock.lit
            bench.step()
            if bench.lock.lit and not was_lit:
                landed_s = bench.now - answer.asked_s
        view, dot = bench.source_view, bench.dot
        pixel = None if dot is None else view.pixel(dot)
        hits.append(bool(pixel and box.contains(pixel)))
        errors.append(math.pi if dot is None else angle_between(dot, view.direction(box.center)))
        times.append(landed_s)
    return {
        "targets": len(hits),
        "on_object": float(np.mean(hits)),
        "on_object_within_1_s": float(np.mean(np.array(hits) & (np.array(times) <= 1.0))),
        "median_error_deg": math.degrees(np.median(errors)),
        "p95_error_deg": math.degrees(np.percentile(errors, 95)),
        "median_s": float(np.median(times)),
        "longest_s": max(times),
    }


def _made_up_targets(random: np.random.Generator) -> Iterator[tuple[Image, Box]]:
    while True:
        x, y = random.uniform((20, 20), (620, 460)).tolist()
        yield clutter(int(random.integers(1 << 30))), Box(x, y, x, y).grown(9)


def _real_targets(folder: Path, random: np.random.Generator) -> Iterator[tuple[Image, Box]]:
    photos = [(path, boxes) for path, _, boxes in coco_photos(folder) if boxes]
    for index in cycle(random.permutation(len(photos))):
        path, boxes = photos[index]
        image = cv2.imread(str(path))
        scale = _WIDTH_PX / image.shape[1]
        box = boxes[random.integers(len(boxes))]
        yield cv2.resize(image, None, fx=scale, fy=scale), Box(*(scale * edge for edge in box))


if __name__ == "__main__":
    print(json.dumps(aiming(Path(sys.argv[1]) if sys.argv[1:] else None), indent=2))
