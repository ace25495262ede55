"""Simulated rooms to learn from: as the simulator draws them, and from close by."""

from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from mmec.geometry import Array, Box, Intrinsics, angle_between, length, unit
from mmec.media.stream import Frame
from mmec.simulation.camera import Camera, Sensor
from mmec.simulation.depth import DepthFlaws
from mmec.simulation.layout import random_stage
from mmec.simulation.meshes import all_vertices
from mmec.simulation.scene import ACTOR_ID, BYSTANDER_ID, FIRST_THING_ID, Scene, Stage
from mmec.simulation.things import Catalog, MeshFolder, OwnShapes, Thing

KINDS = ("room", "close", "test", "varied")
_ARM_M, _HAND_M = 0.53, 0.2
_JPEG = (cv2.IMWRITE_JPEG_QUALITY, 85)


@dataclass(frozen=True, eq=False)
class Room:
    """`objects` are all that are in view, `people` is a mask, and `name` is the target's."""

    frame: Frame
    target: Box
    objects: list[Box]
    people: Array
    name: str


@dataclass(frozen=True)
class Some:
    """A catalog of only these `names`, which are enlarged by up to `growth`."""

    catalog: Catalog
    names: list[str]
    growth: float = 1.0

    def make(self, name: str, rng: Generator) -> Thing:
        thing, factor = self.catalog.make(name, rng), self.growth ** rng.random()
        return replace(thing, meshes=[mesh.scaled(factor) for mesh in thing.meshes])


class Rooms:
    """Each room is drawn once, into `folder`. Test rooms have other seeds than the rest, and every
    third object of `meshes` to themselves."""

    def __init__(self, folder: Path, meshes: Path | None) -> None:
        self._folder, self._own = folder, OwnShapes()
        scans = MeshFolder(meshes) if meshes else self._own
        self._unseen = Some(scans, scans.names[1::3] or scans.names)
        self._seen = Some(scans, [n for i, n in enumerate(scans.names) if i % 3 != 1])
        folder.mkdir(parents=True, exist_ok=True)

    def room(self, kind: str, number: int) -> Room:
        """`kind` is one of `KINDS`."""
        path = self._folder / f"{kind}-{number:04}.npz"
        if not path.exists():
            rng = np.random.default_rng([KINDS.index(kind) + 7, number])
            catalog = self._unseen if kind == "test" else self._seen if number % 3 else self._own
            save(path, self._stage(kind, catalog, rng), rng)
        return load(path)

    def _stage(self, kind: str, catalog: Catalog, rng: Generator) -> Stage:
        if kind != "close":
            return random_stage(rng, catalog, "pointing", varied=kind == "varied")
        while True:
            scene = random_stage(rng, Some(catalog, catalog.names, 2.2), "pointing").scene
            for closer in filter(None, (_closer(scene, rng) for _ in range(40))):
                stage = Stage(closer)
                ids = stage.view(closer.key_time_s).ids
                whole = Box.around(closer.camera.pixels(all_vertices(closer.things[0].meshes)))
                tip = closer.landmarks(closer.key_time_s)["knuckle"]
                hand_seen = (Box(*tip, *tip).grown(3).cut(ids) == ACTOR_ID).any()
                if hand_seen and _box(ids == FIRST_THING_ID).iou(whole) > 0.6:
                    return stage


def _closer(scene: Scene, rng: Generator) -> Scene | None:
    """The person steps up to one of the things, and the camera may show only their hand."""
    table, actor = scene.room.table, scene.actor
    target = scene.things[rng.integers(len(scene.things))]
    turn = rng.uniform(-0.3, np.pi + 0.3)
    away = np.array([np.cos(turn), np.sin(turn), 0])
    place = target.center * (1, 1, 0) + away * rng.uniform(0.35, 1.1)
    beyond = np.abs(place[:2] - (table.x, table.y)) - (table.width / 2, table.depth / 2)
    if beyond.max() < 0.15 or place[1] > scene.room.sideboard.y - 0.4:
        return None
    heading = unit(-away + 0.5 * rng.random() * unit((scene.camera.position - place) * (1, 1, 0)))
    actor = replace(actor, place=place, heading=heading, goal=target.center)
    side = actor.manner.side
    room_m = length(target.center - actor.pose(scene.key_time_s).joint(f"upperarm01.{side}"))
    room_m -= _HAND_M + target.radius + rng.uniform(0.02, 0.2)
    stretch = min(actor.manner.stretch, room_m / _ARM_M)
    actor = replace(actor, manner=replace(actor.manner, stretch=max(stretch, 0.5)))
    pose = actor.pose(scene.key_time_s)
    tip, wrist = pose.fingertip(side), pose.joint(f"wrist.{side}")
    astray = angle_between(tip - pose.joint(f"finger2-1.{side}"), target.center - tip)
    if stretch < 0.5 or astray > 0.6 or length(target.center - tip) > 0.7:
        return None
    needed = np.vstack([all_vertices(target.meshes), tip, wrist])
    if rng.random() < 0.55:
        needed = np.vstack([needed, pose.eye + np.array([0, 0, 0.15])])
    middle = (needed.min(axis=0) + needed.max(axis=0)) / 2
    lens_at = scene.camera.position + rng.uniform((0, 0, -0.2), (0, 0.4, 0.4))
    width_rad = length(np.ptp(needed, axis=0)) / length(middle - lens_at) * rng.uniform(1.2, 2.2)
    lens = Intrinsics.from_fov(640, 480, min(width_rad, 1.3))
    camera = Camera.looking_at(lens, lens_at, middle + rng.normal(0, 0.05, 3), rng.normal(0, 0.03))
    if not camera.sees(needed, 8):
        return None
    things = [target, *(thing for thing in scene.things if thing is not target)]
    return replace(scene, things=things, actor=actor, camera=camera)


def with_stereo_depth(frame: Frame, rng: Generator) -> Frame:
    """With the noise, smear and holes of a real camera."""
    assert frame.depth is not None and frame.intrinsics
    flaws = DepthFlaws.random(rng)
    return replace(frame, depth=flaws.spoil(frame.depth, frame.image, frame.intrinsics.fx, rng))


def save(path: Path, stage: Stage, rng: Generator) -> None:
    scene, view = stage.scene, stage.view(stage.scene.key_time_s)
    lens, partial = scene.camera.intrinsics, path.with_suffix(".partial.npz")
    np.savez_compressed(
        partial,
        jpeg=cv2.imencode(".jpg", Sensor(lens, scene.noise, rng).expose(view.image), _JPEG)[1],
        depth_mm=Sensor.measure(view.depth_m),
        ids=view.ids.astype(np.uint8),
        name=scene.things[0].name,
        lens=[lens.fx, lens.fy, lens.cx, lens.cy],
    )
    partial.rename(path)


def load(path: Path) -> Room:
    with np.load(path) as stored:
        image, ids = cv2.imdecode(stored["jpeg"], cv2.IMREAD_COLOR), stored["ids"]
        assert image is not None
        lens = Intrinsics(image.shape[1], image.shape[0], *stored["lens"].tolist())
        frame = Frame(image, 0.0, stored["depth_mm"] / np.float32(1000), lens)
        name = str(stored["name"])
    objects = [_box(ids == each) for each in np.unique(ids) if each >= FIRST_THING_ID]
    people = np.isin(ids, (ACTOR_ID, BYSTANDER_ID))
    return Room(frame, _box(ids == FIRST_THING_ID), objects, people, name)


def _box(mask: Array) -> Box:
    x, y, width, height = cv2.boundingRect(mask.view(np.uint8))
    return Box(x, y, x + width, y + height)
