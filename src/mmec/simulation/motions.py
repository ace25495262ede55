"""The timelines that a robot meets between a gesture and the yes, drawn at random."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from mmec.errors import InputError
from mmec.geometry import Box
from mmec.simulation.film import Film
from mmec.simulation.layout import put, random_actor
from mmec.simulation.meshes import all_vertices
from mmec.simulation.room import Surface
from mmec.simulation.scene import Scene
from mmec.simulation.things import Catalog, OwnShapes, Thing
from mmec.simulation.timeline import Change, Move, PasserBy, Timeline

MAX_TURN_DEG, MAX_DRIVE_M, PAN_DEG_S = 20.0, 0.5, 10.0
MOVE_S, WALK_M_S = 1.5, 1.2
_AWAY_DEG = 85.0  # More than the widest lens shows.
_TRIES = 200


def random_timeline(
    motion: str, scene: Scene, start_s: float, rng: Generator, catalog: Catalog | None = None
) -> Timeline:
    """One of `settings.MOTIONS`, from `start_s` on. A pan goes with the hold instead."""
    draws: dict[str, Callable[[], Timeline]] = {
        "still": Timeline,
        "turn": lambda: _drive(scene, start_s, 0, rng),
        "drive": lambda: _drive(scene, start_s, MAX_DRIVE_M, rng),
        "pan": lambda: pan(scene),
        "look-away": lambda: look_away(start_s, rng.choice([-1, 1]) * _AWAY_DEG),
        "passer-by": lambda: passer_by(scene, start_s, rng),
        "moved": lambda: moved(scene, start_s, rng),
        "swapped": lambda: swapped(scene, start_s, _another(scene, catalog or OwnShapes(), rng)),
        "taken-away": lambda: taken_away(start_s),
    }
    return draws[motion]()


def pan(scene: Scene, deg_s: float = PAN_DEG_S) -> Timeline:
    """Towards the target, for a little longer than the hold, in whose middle the view is the
    scene's own."""
    half_s = scene.actor.manner.hold_s / 2 + 0.2
    half_deg = -np.sign(scene.camera.optical(scene.things[0].center)[0]) * deg_s * half_s
    sweep = Move(scene.key_time_s - half_s, scene.key_time_s + half_s, 2 * half_deg, steady=True)
    return Timeline((Move(-1, 0, -half_deg), sweep))


def look_away(start_s: float, turn_deg: float = _AWAY_DEG, away_s: float = 0.6) -> Timeline:
    back_s = start_s + MOVE_S + away_s
    return Timeline(
        (Move(start_s, start_s + MOVE_S, turn_deg), Move(back_s, back_s + MOVE_S, -turn_deg))
    )


def passer_by(scene: Scene, start_s: float, rng: Generator) -> Timeline:
    """Between the camera and the table, from one side of the picture to the other."""
    table = scene.room.table
    middle = np.array([scene.camera.position[0], table.y - table.depth / 2 - 0.25, 0])
    half = np.array([rng.choice([-1, 1]) * 1.8, 0, 0])
    person = replace(random_actor(rng, "resting")[0], place=middle - half)
    end_s = start_s + 2 * abs(half[0]) / WALK_M_S
    return Timeline(passers_by=(PasserBy(person, middle + half, start_s, end_s),))


def taken_away(time_s: float, number: int = 0) -> Timeline:
    return Timeline(changes=(Change(time_s, number, None),))


def swapped(scene: Scene, time_s: float, other: Thing, number: int = 0) -> Timeline:
    """`other` takes the place of an object, and gets the first id past the scene's."""
    old = scene.things[number]
    new = Change(time_s, len(scene.things), other.placed(*old.foot, old.yaw_deg))
    return taken_away(time_s, number) + Timeline(changes=(new,))


def moved(scene: Scene, time_s: float, rng: Generator, number: int = 0) -> Timeline:
    """To a free place in plain view: on the table, or else on the sideboard or the floor."""
    thing, table = scene.things[number], scene.room.table
    old = Box.around(scene.camera.pixels(all_vertices(thing.meshes)))
    floor = Surface("floor", table.x, table.y, 0, table.width + 2, table.depth + 2)
    for surface in [table] * _TRIES + [scene.room.sideboard, floor] * _TRIES:
        *before, new = put(thing, surface, scene.things, rng)
        timeline = Timeline(changes=(Change(time_s, number, new),))
        if len(before) == len(scene.things) and scene.camera.sees(all_vertices(new.meshes), 4):
            seen = Film(scene, timeline).shot(time_s).seen.get(number)
            whole = Box.around(scene.camera.pixels(all_vertices(new.meshes)))
            if seen and seen.box.iou(whole) > 0.7 and not seen.box.iou(old):
                return timeline
    raise InputError(f"The scene has no other place in view for the {thing.name}.")


def _drive(scene: Scene, start_s: float, most_m: float, rng: Generator) -> Timeline:
    """A turn and a drive after which the target is in view. Each try may be a little smaller."""
    for most in np.linspace(1, 0, _TRIES):
        turn = most * MAX_TURN_DEG * rng.choice([-1, 1]) * rng.uniform(0.25, 1)
        way_m, angle = most * most_m * rng.uniform(0.25, 1), rng.uniform(-np.pi, np.pi)
        move = Move(start_s, start_s + MOVE_S, turn, way_m * np.cos(angle), way_m * np.sin(angle))
        camera = Timeline((move,)).camera(scene.camera, move.end_s)
        if camera.sees(all_vertices(scene.things[0].meshes), 4):
            break
    return Timeline((move,))


def _another(scene: Scene, catalog: Catalog, rng: Generator) -> Thing:
    names = [name for name in catalog.names if name != scene.things[0].name] or catalog.names
    return catalog.make(str(rng.choice(names)), rng)
