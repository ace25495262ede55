"""Draws random scenes, until one shows the person and the target well enough to be labelled."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from mmec.errors import InputError
from mmec.geometry import Array, Box, Intrinsics, unit
from mmec.simulation import variety
from mmec.simulation.actor import UP, Action, Actor, Posture, random_manner
from mmec.simulation.body import random_body
from mmec.simulation.camera import Camera
from mmec.simulation.clothes import dress, random_outfit
from mmec.simulation.meshes import all_vertices
from mmec.simulation.posing import OUTWARD
from mmec.simulation.room import Room, Surface, make_room, random_light
from mmec.simulation.scene import ACTOR_ID, ROOM_ID, Scene, Stage, seen_things
from mmec.simulation.things import Catalog, Thing

POSTURES: tuple[Posture, ...] = ("standing", "standing", "standing", "leaning", "seated")
PLACES = ("table",) * 8 + ("sideboard", "floor")
ATTEMPTS, SHOTS = 100, 20
"""Rooms to try, and places for the person and the camera to try in each."""
MIN_TARGET_SHARE = 0.001
"""Of the picture's area: 18 by 17 pixels in 640 by 480."""


def random_stage(
    rng: Generator,
    catalog: Catalog,
    action: Action,
    size: tuple[int, int] = (640, 480),
    varied: bool = False,
) -> Stage:
    """What is chosen before the attempts begin does not depend on what is easy to see."""
    apart = rng.spawn(1)[0] if varied else None
    actor, tags = random_actor(rng, action)
    bystander = random_actor(rng, "resting")[0] if rng.random() < 0.25 else None
    place = str(rng.choice(PLACES))
    twin, clutter, dim = rng.random() < 0.3, int(rng.integers(3, 11)), rng.random() < 0.2
    tags += [f"on-{place}", *["look-alike"] * twin, *["cluttered"] * (clutter > 7)]
    tags += ["dim-light"] * dim + ["second-person"] * bool(bystander)
    light = random_light(rng, rng.uniform(0.3, 0.5) if dim else rng.uniform(0.8, 1.15))
    for _ in range(ATTEMPTS):
        name = str(rng.choice(catalog.names))
        others = [other for other in catalog.names if other != name] or [name]
        height = rng.choice([0.55, 0.72, 0.75, 0.9], p=[0.15, 0.35, 0.35, 0.15])
        top = rng.uniform(1.15, 2.1), height, rng.uniform(1.1, 1.7), rng.uniform(0.65, 0.9)
        table = Surface("table", 0, *top)
        room = make_room(table, rng)
        surfaces = {surface.name: surface for surface in _surfaces(room, rng)}
        things = put(catalog.make(name, rng), surfaces[place], [], rng)
        shots = (_shoot(actor, things[0], table, size, rng) for _ in range(SHOTS))
        shot = next(filter(None, shots), None)
        if not shot:
            continue
        if (
            twin
            and len(things := put(catalog.make(name, rng), surfaces[place], things, rng, 0.4)) < 2
        ):
            continue
        for where in ["table"] * clutter + ["sideboard"] * (clutter // 2) + ["floor"]:
            things = put(catalog.make(str(rng.choice(others)), rng), surfaces[where], things, rng)
        placed, camera = shot
        far = np.linalg.norm((placed.place - camera.position)[:2]) > 2.5
        second = bystander and _beside(bystander, placed, room, camera, rng)
        noise = rng.uniform(2.5, 4) if dim else rng.uniform(0.8, 2)
        all_tags = [*tags, "far" if far else "near"]
        scene = Scene(room, things, placed, second, camera, light, noise, all_tags)
        stage = Stage(variety.varied(scene, catalog, apart) if apart else scene)
        if _well_seen(stage):
            return stage
    raise InputError("No scene shows any of the objects clearly. Are they all very small?")


def random_actor(rng: Generator, action: Action) -> tuple[Actor, list[str]]:
    body, outfit, manner = random_body(rng), random_outfit(rng), random_manner(rng)
    posture = POSTURES[rng.integers(len(POSTURES))] if action != "resting" else "standing"
    actor = Actor(body, dress(body, outfit, rng), 0 * UP, UP, posture, action, UP, manner)
    hand = {"L": "left-hand", "R": "right-hand"}[manner.side]
    return actor, [action, posture, hand, f"{outfit.skin}-skin"]


def _surfaces(room: Room, rng: Generator) -> list[Surface]:
    table = room.table
    x = rng.choice([-1, 1]) * (table.width / 2 + 0.4)
    return [table, room.sideboard, Surface("floor", x, table.y + 0.3, 0, 0.7, 1.0)]


def put(
    thing: Thing, on: Surface, things: list[Thing], rng: Generator, near_m: float = np.inf
) -> list[Thing]:
    """`things`, with `thing` too if there is room for it within `near_m` of the first."""
    radius = thing.radius
    free = np.maximum(np.array([on.width, on.depth]) / 2 - radius, 0)
    spots = np.array([on.x, on.y]) + rng.uniform(-free, free, (60, 2))
    for number, other in enumerate(things):
        gaps = np.linalg.norm(spots - other.center[:2], axis=1)
        spots = spots[(gaps > radius + other.radius) & ((gaps < near_m) | (number > 0))]
    yaw = rng.normal(0, 35)
    return [*things, thing.placed(spots[0, 0], spots[0, 1], on.z, yaw)] if len(spots) else things


def _shoot(
    actor: Actor, target: Thing, table: Surface, size: tuple[int, int], rng: Generator
) -> tuple[Actor, Camera] | None:
    """Try one place for the person and one for the camera."""
    if rng.random() < 0.5:
        x, y = rng.uniform(-0.6, 0.6) * table.width, table.depth / 2 + rng.uniform(0.3, 0.65)
    else:
        x, y = rng.choice([-1, 1]) * (table.width / 2 + rng.uniform(0.3, 0.6)), rng.uniform(0, 0.5)
    place = np.array([x, table.y + y, 0])
    lens_at = np.array([rng.uniform(-0.8, 0.8), 0, table.z + rng.uniform(0.35, 0.95)])
    to_lens, to_target = (unit((point - place) * (1, 1, 0)) for point in (lens_at, target.center))
    if not -0.35 < to_lens @ to_target < 0.85 or np.linalg.norm((target.center - place)[:2]) < 0.9:
        return None
    goal = lens_at if actor.action == "waving" else target.center
    heading = unit(to_lens + rng.uniform(0.4, 2.0) * to_target)
    to_left = np.cross(heading, to_target)[2]
    if heading @ to_target < 0.5 or to_left * OUTWARD[actor.manner.side] < -0.35:
        heading = unit(0.2 * heading + to_target)  # people turn, not point behind or across them
    actor = replace(actor, place=place, heading=heading, goal=goal)
    pose = actor.pose(sum(actor.manner.hold) / 2)
    tip = pose.fingertip(actor.manner.side)
    middle = unit(pose.eye - lens_at) + unit(target.center - lens_at) + rng.normal(0, 0.09, 3)
    lens = Intrinsics.from_fov(*size, np.radians(rng.uniform(58, 76)))
    camera = Camera.looking_at(lens, lens_at, lens_at + middle, rng.normal(0, 0.015))
    needed = np.vstack([all_vertices(target.meshes), pose.eye + 0.14 * UP, tip])
    if np.linalg.norm(tip - target.center) < 0.25 or not camera.sees(needed, 0.02 * lens.width):
        return None
    area = Box.around(camera.pixels(all_vertices(target.meshes))).area
    return (actor, camera) if area > MIN_TARGET_SHARE * lens.width * lens.height else None


def _beside(bystander: Actor, actor: Actor, room: Room, camera: Camera, rng: Generator) -> Actor:
    """Stand the second person in front of the sideboard, on the side where the picture has room."""
    y = room.sideboard.y - 0.5
    behind = _at_depth(camera.position, actor.place - camera.position, y)
    side = np.sign(_at_depth(camera.position, camera.rotation[2], y) - behind)
    place = np.array([np.clip(behind + side * rng.uniform(0.8, 1.5), -2.7, 2.7), y, 0])
    return replace(bystander, place=place, heading=camera.position - place + rng.normal(0, 1, 3))


def _at_depth(origin: Array, direction: Array, y: float) -> float:
    return float(origin[0] + direction[0] * (y - origin[1]) / direction[1])


def _well_seen(stage: Stage) -> bool:
    """Whether the target and the hand are hardly hidden."""
    scene, view = stage.scene, stage.view(stage.scene.key_time_s)
    target = next((thing for thing in seen_things(scene, view) if thing.is_target), None)
    if target is None:
        return False
    whole = Box.around(scene.camera.pixels(all_vertices(scene.things[0].meshes)))
    gap_m = np.where(view.ids == ROOM_ID, 0.15, 0)  # what the target rests on does not hide it
    in_front = view.depth_m < view.depth_m[target.mask].min() - gap_m
    if target.box.iou(whole) < 0.7 or whole.cut(in_front).mean() > 0.12:
        return False
    joints = scene.landmarks(scene.key_time_s)
    spots = [Box(*joints[name], *joints[name]).grown(3) for name in ("knuckle", "fingertip")]
    hand_seen = all((spot.cut(view.ids) == ACTOR_ID).any() for spot in spots)
    return hand_seen or scene.actor.action == "resting"
