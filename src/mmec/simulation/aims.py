"""Other things to point at than the one target: a bare spot, or a second object after it."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from mmec.errors import InputError
from mmec.geometry import Array, angle_between, length
from mmec.simulation.scene import ROOM_ID, Scene, Stage, seen_among

_TRIES = 400
_CLEAR_M, _NEAREST_M = 0.1, 0.9  # From a spot to any object, and to the person.
_WIDEST_RAD, _APART_RAD = np.radians(70), np.radians(12)


def at_point(scene: Scene, point: Array) -> Scene:
    """The person points at this point of the world instead."""
    return replace(scene, actor=replace(scene.actor, goal=point))


def then_at(scene: Scene, point: Array, gap_s: float | None = 0.3) -> Scene:
    """One more gesture follows, `gap_s` after the hand has dropped. With None it sweeps across."""
    last = scene.actor.gestures[-1].manner
    start_s = last.hold[1] if gap_s is None else last.end_s + gap_s
    later = replace(scene.actor, goal=point, manner=replace(last, start_s=start_s), later=())
    return replace(scene, actor=replace(scene.actor, later=(*scene.actor.later, later)))


def random_spot(scene: Scene, rng: Generator, on_floor: bool = False) -> Array:
    """A bare point in plain view, in front of the person. Failing that, on the other surface."""
    table, camera = scene.room.table, scene.camera
    view = Stage(scene).view(0)
    middle, half = np.array([table.x, table.y]), np.array([table.width, table.depth]) / 2
    for floor in [on_floor] * _TRIES + [not on_floor] * _TRIES:
        reach = half + 1.5 if floor else half - 0.08
        point = np.array([*middle + rng.uniform(-reach, reach), 0 if floor else table.z])
        under = floor and (np.abs(point[:2] - middle) < half + _CLEAR_M).all()
        bare = all(length((t.center - point)[:2]) > t.radius + _CLEAR_M for t in scene.things)
        if bare and not under and camera.sees(point, 10) and _is_ahead(scene, point):
            x, y = camera.pixels(point).astype(int)
            if (
                view.ids[y, x] == ROOM_ID
                and abs(view.depth_m[y, x] - camera.optical(point)[2]) < 0.03
            ):
                return point
    raise InputError("The scene has no bare spot in view.")


def random_other(scene: Scene, rng: Generator) -> int:
    """The id of an object in view, if possible in front of the person and apart from the target."""
    seen = seen_among(dict(enumerate(scene.things)), Stage(scene).view(0)).keys() - {0}
    if not seen:
        raise InputError("The scene has no second object in view.")
    eye = scene.actor.pose(0).eye

    def merit(number: int) -> tuple[bool, bool]:
        point = scene.things[number].center
        apart = angle_between(point - eye, scene.actor.goal - eye) > _APART_RAD
        return _is_ahead(scene, point), apart

    return max(map(int, rng.permutation(sorted(seen))), key=merit)


def _is_ahead(scene: Scene, point: Array) -> bool:
    way = (point - scene.actor.place) * (1, 1, 0)
    return length(way) > _NEAREST_M and angle_between(way, scene.actor.heading) < _WIDEST_RAD
