"""One scene, and what the camera sees of it at any moment."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from mmec.geometry import Array, Box
from mmec.simulation.actor import SEAT_M, Actor
from mmec.simulation.camera import Camera, Sensor
from mmec.simulation.depth import DepthFlaws
from mmec.simulation.meshes import Mesh
from mmec.simulation.renderer import Light, View, renderer
from mmec.simulation.room import Room, stool
from mmec.simulation.things import Thing

ROOM_ID, ACTOR_ID, BYSTANDER_ID, FIRST_THING_ID = range(4)
CARRIED_ID = 255


@dataclass(frozen=True, eq=False)
class Scene:
    """The actor attends to `things[0]`, the target. `noise` is the sensor's, in grey levels."""

    room: Room
    things: list[Thing]
    actor: Actor
    bystander: Actor | None
    camera: Camera
    light: Light
    noise: float
    tags: list[str]
    depth_flaws: DepthFlaws | None = None

    def moves(self, time_s: float) -> bool:
        return any(each and each.moves(time_s) for each in (self.actor, self.bystander))

    def measure(self, view: View, rng: Generator) -> Array:
        """Depth as this scene's sensor reports it: uint16, in millimetres, with 0 in holes."""
        if not self.depth_flaws:
            return Sensor.measure(view.depth_m)
        metres = self.depth_flaws.spoil(view.depth_m, view.image, self.camera.intrinsics.fx, rng)
        return np.asarray(np.rint(1000 * metres), np.uint16)

    @property
    def key_time_s(self) -> float:
        """The middle of the hold."""
        return sum(self.actor.manner.hold) / 2

    def landmarks(self, time_s: float) -> dict[str, Array]:
        """The pixels of the joints that rays are drawn through."""
        pose, side = self.actor.pose(time_s), self.actor.manner.side
        points = {
            "eye": pose.eye,
            "elbow": pose.joint(f"lowerarm01.{side}"),
            "wrist": pose.joint(f"wrist.{side}"),
            "knuckle": pose.joint(f"finger2-1.{side}"),
            "fingertip": pose.fingertip(side),
        }
        return {name: self.camera.pixels(point) for name, point in points.items()}


class Stage:
    """Renders a scene, with `things` by their ids in place of its own, if they are given."""

    def __init__(self, scene: Scene, things: Mapping[int, Thing] | None = None) -> None:
        self.scene = scene
        self._renderer = renderer(scene.camera.intrinsics.width, scene.camera.intrinsics.height)
        solid = [(mesh, ROOM_ID) for mesh in scene.room.furniture]
        for number, thing in enumerate(scene.things) if things is None else things.items():
            solid += [(mesh, FIRST_THING_ID + number) for mesh in thing.meshes]
        self._pointer = scene.bystander if scene.bystander and scene.bystander.gestures else None
        if scene.bystander and not self._pointer:
            solid.append((scene.bystander.mesh(0), BYSTANDER_ID))
        if scene.actor.posture == "seated":
            solid += [(mesh, ROOM_ID) for mesh in stool(scene.actor.place, SEAT_M)]
        self._resting = scene.actor.mesh(0)
        self._last: tuple[object, View] | None = None
        self._casters = [self._resting, *(mesh for mesh, _ in solid)]
        self._still = solid + [(mesh, ROOM_ID) for mesh in scene.room.shell]

    def view(
        self, time_s: float, camera: Camera | None = None, passers_by: Sequence[Mesh] = ()
    ) -> View:
        """All stages share one renderer, which draws the room again only if it has to."""
        scene, shared, camera = self.scene, self._renderer, camera or self.scene.camera
        key = time_s, camera.place
        if self._last and self._last[0] == key and not passers_by:
            return self._last[1]
        if shared.lit is not self:
            shared.light(scene.light, self._casters)
            shared.lit, shared.staged = self, None
        if shared.staged != camera.place:
            shared.stage(camera, self._still)
            shared.staged = camera.place
        actor = scene.actor.mesh(time_s) if scene.actor.moves(time_s) else self._resting
        others = [*passers_by, *([self._pointer.mesh(time_s)] if self._pointer else [])]
        moving = [(actor, ACTOR_ID), *((mesh, BYSTANDER_ID) for mesh in others)]
        view = shared.draw(moving + [(mesh, CARRIED_ID) for mesh in scene.actor.carried(time_s)])
        self._last = None if passers_by else (key, view)
        return view


@dataclass(frozen=True, eq=False)
class SeenThing:
    """`box` and `mask` cover the part that can be seen."""

    name: str
    color: str | None
    box: Box
    mask: Array
    is_target: bool


def seen_things(scene: Scene, view: View) -> list[SeenThing]:
    return list(seen_among(dict(enumerate(scene.things)), view).values())


def seen_among(things: Mapping[int, Thing], view: View) -> dict[int, SeenThing]:
    seen = {}
    for number, thing in things.items():
        mask = view.ids == FIRST_THING_ID + number
        rows, columns = np.flatnonzero(mask.any(axis=1)), np.flatnonzero(mask.any(axis=0))
        if len(rows):
            box = Box(int(columns[0]), int(rows[0]), int(columns[-1]) + 1, int(rows[-1]) + 1)
            seen[number] = SeenThing(thing.name, thing.color, box, mask, is_target=number == 0)
    return seen
