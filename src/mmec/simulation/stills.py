"""Single pictures of random scenes, with every object's box: material for training."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from mmec.geometry import Array, Image
from mmec.simulation.camera import Sensor
from mmec.simulation.layout import random_stage
from mmec.simulation.scene import ACTOR_ID, BYSTANDER_ID, SeenThing, seen_things
from mmec.simulation.things import Catalog, OwnShapes


@dataclass(frozen=True, eq=False)
class Still:
    """One picture with its ground truth. `people` is a mask; see also `Scene.landmarks`."""

    image: Image
    things: list[SeenThing]
    people: Array
    landmarks: dict[str, Array]


def random_still(
    seed: int | tuple[int, int],
    catalog: Catalog | None = None,
    size: tuple[int, int] = (640, 480),
    varied: bool = False,
) -> Still:
    """One picture of a person pointing, in a random scene."""
    rng = np.random.default_rng(seed)
    stage = random_stage(rng, catalog or OwnShapes(), "pointing", size, varied)
    scene, view = stage.scene, stage.view(stage.scene.key_time_s)
    return Still(
        Sensor(scene.camera.intrinsics, scene.noise, rng).expose(view.image),
        seen_things(scene, view),
        np.isin(view.ids, (ACTOR_ID, BYSTANDER_ID)),
        scene.landmarks(scene.key_time_s),
    )


def write_stills(out: Path, stills: Iterable[Still]) -> Path:
    """Write the pictures, and their boxes in COCO's format."""
    images: list[dict[str, Any]] = []
    annotations: list[dict[str, Any]] = []
    categories: dict[str, int] = {}
    for number, still in enumerate(stills):
        name, (height, width) = f"still_{number:04}.jpg", still.image.shape[:2]
        (out / name).write_bytes(cv2.imencode(".jpg", still.image)[1].tobytes())
        images.append({"id": number, "file_name": name, "width": width, "height": height})
        for thing in still.things:
            annotations.append(
                {
                    "id": len(annotations) + 1,
                    "image_id": number,
                    "category_id": categories.setdefault(thing.name, len(categories) + 1),
                    "bbox": [thing.box.x1, thing.box.y1, thing.box.width, thing.box.height],
                    "area": int(thing.mask.sum()),
                    "iscrowd": 0,
                    "color": thing.color,
                }
            )
    named = [{"id": number, "name": name} for name, number in categories.items()]
    path = out / "annotations.json"
    path.write_text(json.dumps({"images": images, "annotations": annotations, "categories": named}))
    return path
