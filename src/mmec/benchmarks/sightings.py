"""Labelled objects in rendered rooms and in photos, as material for fitting and measuring."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from mmec.benchmarks.reference_cases import pictures
from mmec.geometry import Box, Image, Intrinsics
from mmec.media.sources import frames
from mmec.media.stream import Frame
from mmec.pipeline.files import Files
from mmec.regions.region import Region
from mmec.regions.survey import main_object
from mmec.simulation.camera import Camera, Sensor
from mmec.simulation.layout import random_stage
from mmec.simulation.meshes import all_vertices
from mmec.simulation.scene import Stage, seen_among
from mmec.simulation.things import Catalog

LEAST_AREA_PX = 400
_WHOLE = 0.6  # An object is plain if its visible box has this IoU with its whole one.


class Sighting(NamedTuple):
    """Sightings with one `identity` show one object, and those of one `kind` look alike.

    Without a `box`, it is the picture's main object. A `plain` one is not tiny or half hidden.
    """

    identity: str
    kind: str
    box: Box | None
    plain: bool = True


class Picture(NamedTuple):
    """Pictures of one `place` share their light and their surroundings."""

    place: str
    image: Image
    sightings: list[Sighting]


def rooms(catalog: Catalog, seed: int, count: int, close: bool = True) -> Iterator[Picture]:
    """Each room as the robot sees it, and then from `close` by. Every other one is varied."""
    for number in range(count):
        rng = np.random.default_rng([seed, number])
        stage = random_stage(rng, catalog, "pointing", varied=bool(number % 2))
        thing = stage.scene.things[rng.integers(len(stage.scene.things))]
        lens_at = thing.center + rng.uniform((-0.6, -0.8, 0.2), (0.6, -0.4, 0.7))
        near = Camera.looking_at(Intrinsics.from_fov(640, 480, 0.9), lens_at, thing.center)
        for camera in (stage.scene.camera, near)[: 1 + close]:
            yield _shot(str(number), stage, camera, rng)


def annotated(annotations: Path, every: int) -> Iterator[Picture]:
    """Every so many pictures of a file in COCO's format. All its objects count, however small."""
    for path, things in pictures(annotations, every):
        seen = [Sighting(f"{each.color} {each.name}", each.name, each.box) for each in things]
        yield Picture(path.name, next(frames(path)).image, seen)


def albums(folder: Path) -> Iterator[Picture]:
    """`photos.jsonl` gives each photo's `instance` and `category`.

    The first photo of each instance comes first, then the second, and then the third.
    """
    lines: dict[str, list[dict[str, str]]] = {}
    for line in map(json.loads, (folder / "photos.jsonl").read_text("utf-8").splitlines()):
        lines.setdefault(line["instance"], []).append(line)
    for line in (album[turn] for turn in range(3) for album in lines.values()):
        sighting = Sighting(line["instance"], line["category"], None)
        yield Picture(line["file"], next(frames(folder / line["file"])).image, [sighting])


def worktops(folder: Path) -> Iterator[Picture]:
    """`scenes.jsonl` gives each photo's `instances`, as boxes by name."""
    for line in map(json.loads, (folder / "scenes.jsonl").read_text("utf-8").splitlines()):
        seen = [Sighting(name, "utensil", Box(*box)) for name, box in line["instances"].items()]
        yield Picture(line["file"], next(frames(folder / line["file"])).image, seen)


def outline(files: Files, image: Image, sighting: Sighting) -> Region:
    """As `mmec objects add` finds it."""
    if sighting.box:
        return files.vision.outline(image, [sighting.box])[0]
    frame = Frame(image, 0.0)
    whole = Box(0, 0, *frame.size)
    return main_object(files.new_vision().survey(frame), frame.size) or Region(whole, whole.center)


def _shot(place: str, stage: Stage, camera: Camera, rng: Generator) -> Picture:
    """A shape in one colour counts as one object."""
    scene, view = stage.scene, stage.view(stage.scene.key_time_s, camera)
    sightings = []
    for number, seen in seen_among(dict(enumerate(scene.things)), view).items():
        whole = Box.around(camera.pixels(all_vertices(scene.things[number].meshes)))
        plain = seen.box.area > LEAST_AREA_PX and seen.box.iou(whole) > _WHOLE
        sightings.append(Sighting(f"{seen.color} {seen.name}", seen.name, seen.box, plain))
    return Picture(place, Sensor(camera.intrinsics, scene.noise, rng).expose(view.image), sightings)
