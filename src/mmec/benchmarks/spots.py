"""How well spots are found in simulated rooms: those pointed at, and those beside an object.

`python -m mmec.benchmarks.spots [--rooms N] [--seed S]`
"""

from argparse import ArgumentParser
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace

import numpy as np

from mmec.errors import InputError
from mmec.geometry import Array, Box, angle_between, length, unit
from mmec.media.stream import Frame
from mmec.pointing.settings import PointingSettings
from mmec.pointing.space import Aim, measured_aim
from mmec.pointing.tracker import Tracker
from mmec.regions.region import Region
from mmec.simulation.depth import DepthFlaws
from mmec.simulation.film import Film, Shot
from mmec.simulation.meshes import all_vertices
from mmec.simulation.recorder import random_film
from mmec.simulation.scene import Scene
from mmec.space.places import spot_by, spot_on
from mmec.space.pointed import aimed_spot, pointed_spot
from mmec.space.surfaces import Spot

CLOSE_M, FREE_M, BESIDE_M = 0.15, 0.04, 0.4
_SIDES = {"near": None, "back": (1, 0), "left": (0, 1), "front": (-1, 0), "right": (0, -1)}
_JOINTS = ("upperarm01", "lowerarm01", "wrist", "finger2-1")


class Bench:
    """`hits` holds what is right or wrong, and `values` what is reported by its median."""

    def __init__(self) -> None:
        self._tracker, self._rng = Tracker(PointingSettings(), 1), np.random.default_rng(0)
        self.hits: dict[str, list[bool]] = defaultdict(list)
        self.values: dict[str, list[float]] = defaultdict(list)

    def room(self, film: Film) -> None:
        scene = film.scene
        frame, shot = film.frame(scene.key_time_s), film.shot(scene.key_time_s)
        flaws, fx = DepthFlaws.random(self._rng), scene.camera.intrinsics.fx
        stereo = replace(frame, depth=flaws.spoil(shot.view.depth_m, frame.image, fx, self._rng))
        frames = {"stepped": frame, "stereo": stereo}
        self._pointed(scene, frames)
        for sensor, each in frames.items():
            self._named(scene, shot, sensor, each)

    def _pointed(self, scene: Scene, frames: dict[str, Frame]) -> None:
        frame, goal = frames["stepped"], scene.camera.optical(scene.actor.goal)
        self._tracker.reset()
        gesture = next(iter(self._tracker.update(frame)), None)
        spots = {name: gesture and pointed_spot(each, gesture) for name, each in frames.items()}
        spots["true joints"] = aimed_spot(frame, _true_aim(scene))
        for name, spot in spots.items():
            miss = length(spot.point - goal) if spot and spot.point is not None else np.inf
            where = "table" if scene.actor.goal[2] else "floor"
            for title in (name, f"{name}, {where}"):
                self.hits[f"pointed, within {CLOSE_M} m: {title}"].append(miss < CLOSE_M)
                self.values[f"pointed, miss in m: {title}"].append(miss)
        if not gesture:
            return
        pixel = scene.camera.pixels(scene.actor.goal)
        if flat := pointed_spot(replace(frame, depth=None), gesture):
            self.values["pointed, miss in pixels: no depth"].append(length(flat.pixel - pixel))
        self.values["reach in hands"].append((pixel - gesture.tip) @ gesture.ray / gesture.hand_px)
        if aim := measured_aim(frame, gesture):
            for name, ray in (("sight", aim.sight), ("hand", aim.hand)):
                error = np.degrees(angle_between(ray, goal - aim.origin))
                self.values[f"error in degrees: {name}"].append(error)

    def _named(self, scene: Scene, shot: Shot, sensor: str, frame: Frame) -> None:
        """Beside the first object and on the table, with the true masks."""
        regions = {key: _region(seen.box, seen.mask) for key, seen in shot.seen.items()}
        thing, table = shot.things[0], scene.room.table
        if not (anchor := regions.pop(0, None)):
            return
        x, y = unit((thing.center - shot.camera.position)[:2])
        spots = {side: spot_by(frame, side, [anchor], [*regions.values()]) for side in _SIDES}
        spots["on the table"] = spot_on(frame, True, [anchor, *regions.values()])
        for relation, spot in spots.items():
            self.hits[f"{relation}, found: {sensor}"].append(bool(spot))
            if not spot:
                continue
            point, side = _in_world(spot, shot), _SIDES.get(relation)
            offset = (point - thing.center)[:2]
            height = thing.foot[2] if relation in _SIDES else table.z
            right = abs(point[2] - height) < 0.03 and _room(point, shot) > FREE_M
            right &= relation not in _SIDES or length(offset) < thing.radius + BESIDE_M
            right &= not side or unit(offset) @ (np.array([[x, -y], [y, x]]) @ side) > 0.5
            self.hits[f"{relation}, right if found: {sensor}"].append(bool(right))


def _region(box: Box, mask: Array) -> Region:
    return Region(box, box.center, mask=box.cut(mask))


def _true_aim(scene: Scene) -> Aim:
    pose, side = scene.actor.pose(scene.key_time_s), scene.actor.manner.side
    joints = [pose.eye, *(pose.joint(f"{bone}.{side}") for bone in _JOINTS), pose.fingertip(side)]
    return Aim(scene.camera.optical(np.array(joints)), scene.camera.intrinsics)


def _in_world(spot: Spot, shot: Shot) -> Array:
    point = np.full(3, np.nan) if spot.point is None else spot.point
    return np.asarray(point @ shot.camera.rotation + shot.camera.position)


def _room(point: Array, shot: Shot) -> float:
    """From above, to the nearest part of an object on the same level."""
    beside = [each for each in shot.things.values() if abs(each.foot[2] - point[2]) < 0.05]
    offsets = [(all_vertices(each.meshes) - point)[:, :2] for each in beside]
    return min((float(np.linalg.norm(each, axis=1).min()) for each in offsets), default=np.inf)


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--rooms", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    args, bench = parser.parse_args(), Bench()
    for number in range(args.rooms):
        with suppress(InputError):  # A room without a bare spot.
            bench.room(random_film(args.seed, number + number // 4, aim="spot")[0])
    for title, hits in sorted(bench.hits.items()):
        print(f"{np.mean(hits):6.0%} of {len(hits):3}  {title}")
    for title, values in sorted(bench.values.items()):
        print(f"{np.median(values):6.2f} of {len(values):3}  median {title}")
