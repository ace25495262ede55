"""Training regions, cut from photos with COCO-format labels: objects, parts and background."""

import hashlib
import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any

import cv2
import numpy as np
from tqdm import tqdm

from mmec.errors import InputError
from mmec.geometry import Array, Box
from mmec.regions.siglip import RegionEncoder
from mmec.training.colours import colour_of

# COCO's licence ids for CC BY, no known restrictions, and US government work.
_PERMISSIVE = (4, 7, 8)
_SMALLEST_PX = 16
_HELD_OUT_PHOTOS = 40
_SCALES = (1.0, 0.6, 0.35)  # A robot sees objects from further off than a photographer does.


@dataclass(frozen=True)
class Crop:
    """`kind` is object, part or background. `name` and `colour` are "" where unknown."""

    kind: str
    name: str
    colour: str
    box: Box
    feature: Array


@dataclass(frozen=True)
class Photo:
    """A photo that is `held_out` has a licence that allows measuring, but not training."""

    size: tuple[int, int]
    crops: list[Crop]
    held_out: bool


def load_photos(labels: Path, cache: Path, encoder: Callable[[], RegionEncoder]) -> list[Photo]:
    """The photos beside the file `labels`. Their features are computed once, into `cache`."""
    try:
        content = labels.read_bytes()
        stored = cache / f"crops-{hashlib.sha256(content).hexdigest()[:12]}.npz"
        if not stored.exists():
            _encode(json.loads(content), labels.parent, encoder(), stored)
    except (OSError, ValueError, KeyError) as error:
        raise InputError(f"Cannot use '{labels}' as COCO-format labels: {error!r}") from error
    with np.load(stored) as arrays:
        features = iter(arrays["features"].astype(np.float32))
        return [
            Photo(size, [Crop(k, n, c, Box(*b), next(features)) for k, n, c, b in crops], held_out)
            for size, crops, held_out in json.loads(str(arrays["index"]))
        ]


def _may_train(image: dict[str, Any]) -> bool:
    """COCO's own photos, known by their file names, need a permissive licence id."""
    from_coco = re.search(r"\d{12}\.jpg$", image["file_name"])
    return not from_coco or image.get("license") in _PERMISSIVE


def _encode(coco: dict[str, Any], folder: Path, encoder: RegionEncoder, stored: Path) -> None:
    names = {category["id"]: category["name"] for category in coco["categories"]}
    objects = defaultdict(list)
    for label in coco["annotations"]:
        x, y, width, height = label["bbox"]
        if min(width, height) >= _SMALLEST_PX and not label.get("iscrowd"):
            name = names[label["category_id"]]
            objects[label["image_id"]].append((name, Box(x, y, x + width, y + height)))
    images = [image for image in coco["images"] if objects[image["id"]]]
    others = [image for image in images if not _may_train(image) and len(objects[image["id"]]) > 3]
    index, features = [], []
    for image in tqdm([*filter(_may_train, images), *others[:_HELD_OUT_PHOTOS]], "Encoding photos"):
        picture = cv2.imread(str(folder / image["file_name"]))
        if picture is None:
            raise InputError(f"Cannot read the photo '{folder / image['file_name']}'.")
        size, trains = (picture.shape[1], picture.shape[0]), _may_train(image)
        # The few everyday photos that may train give more regions than tools and renders do.
        count = (12 if "license" in image else 2) if trains else 5
        rng = Random(image["file_name"])
        boxes = list(_boxes(objects[image["id"]], size, count, rng))
        crops = [(kind, name, colour_of(picture, box), box) for kind, name, box in boxes]
        index.append((size, crops, not trains))
        scale = rng.choice(_SCALES) if trains else 1.0
        small = cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        features.append(encoder.encode(cv2.resize(small, size), [box for *_, box in boxes]))
    partial = stored.with_suffix(".partial.npz")
    np.savez(partial, index=json.dumps(index), features=np.concatenate(features, dtype=np.float16))
    partial.rename(stored)


def _boxes(
    objects: list[tuple[str, Box]], size: tuple[int, int], count: int, rng: Random
) -> Iterator[tuple[str, str, Box]]:
    """Up to `count` objects, with the parts and background that a proposer finds beside them."""
    for name, box in rng.sample(objects, min(count, len(objects))):
        yield "object", name, box
        if rng.random() < 0.35:
            yield "part", name, _inside(box, rng.uniform(0.3, 0.7), rng.uniform(0.3, 0.7), rng)
    for _ in range(count * count // 26):
        box = _inside(Box(0, 0, *size), rng.uniform(0.06, 0.45), rng.uniform(0.06, 0.45), rng)
        if all(box.iou(other) < 0.3 for _, other in objects):
            yield "background", "", box


def _inside(box: Box, width_share: float, height_share: float, rng: Random) -> Box:
    width, height = box.width * width_share, box.height * height_share
    x, y = rng.uniform(box.x1, box.x2 - width), rng.uniform(box.y1, box.y2 - height)
    return Box(x, y, x + width, y + height)
