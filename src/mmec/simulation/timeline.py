"""What happens besides the gesture: the camera moves, objects change, somebody passes."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial.transform import Rotation

from mmec.geometry import Array, unit
from mmec.simulation.actor import UP, Actor, least_jerk
from mmec.simulation.camera import Camera
from mmec.simulation.meshes import Mesh
from mmec.simulation.posing import OUTWARD
from mmec.simulation.things import Thing

STRIDE_M, STRIDE_DEG = 1.3, 20.0
"""The length of two steps, and how far a thigh swings."""


@dataclass(frozen=True)
class Move:
    """The camera turns to the left about the vertical, and drives over the floor.

    Forward and left are the scene's camera's. A `steady` move keeps one speed throughout.
    """

    start_s: float
    end_s: float
    turn_deg: float = 0.0
    forward_m: float = 0.0
    left_m: float = 0.0
    steady: bool = False

    def made(self, time_s: float) -> Array:
        """How much of the turn, the way forward and the way to the left lies behind it."""
        share = float(np.clip((time_s - self.start_s) / max(self.end_s - self.start_s, 1e-9), 0, 1))
        whole = np.array([self.turn_deg, self.forward_m, self.left_m])
        return np.asarray(whole * (share if self.steady else least_jerk(share)))


@dataclass(frozen=True, eq=False)
class Change:
    """From `time_s` on, object number `id` is `thing`, or gone if that is None.

    An id past those of the scene's objects brings a new one.
    """

    time_s: float
    id: int
    thing: Thing | None


@dataclass(frozen=True, eq=False)
class PasserBy:
    """Walks from `person.place` to `to`, and is not there before or after."""

    person: Actor
    to: Array
    start_s: float
    end_s: float

    def mesh(self, time_s: float) -> Mesh | None:
        if not self.start_s <= time_s < self.end_s:
            return None
        way = self.to - self.person.place
        walked = way * (time_s - self.start_s) / (self.end_s - self.start_s)
        pose = replace(self.person, place=self.person.place + walked, heading=unit(way)).pose(0)
        swing = STRIDE_DEG * np.sin(2 * np.pi * np.linalg.norm(walked) / STRIDE_M)
        for side, sign in OUTWARD.items():
            pose.bend(f"upperleg01.{side}", np.cross(UP, way), sign * swing)
            pose.bend(f"upperarm01.{side}", np.cross(UP, way), -0.6 * sign * swing)
        return pose.skin(self.person.clothed)


@dataclass(frozen=True)
class Timeline:
    """Moves add up. Timelines add up too."""

    moves: tuple[Move, ...] = ()
    changes: tuple[Change, ...] = ()
    passers_by: tuple[PasserBy, ...] = ()

    def __add__(self, other: "Timeline") -> "Timeline":
        return Timeline(
            self.moves + other.moves,
            self.changes + other.changes,
            self.passers_by + other.passers_by,
        )

    @property
    def end_s(self) -> float:
        """When the last thing has happened."""
        ends = [move.end_s for move in self.moves] + [each.end_s for each in self.passers_by]
        return max([0.0, *ends, *(change.time_s for change in self.changes)])

    def camera(self, first: Camera, time_s: float) -> Camera:
        turn, forward, left = sum((move.made(time_s) for move in self.moves), np.zeros(3))
        if not (turn or forward or left):
            return first
        ahead = unit(first.rotation[2] * (1, 1, 0))
        return Camera(
            first.intrinsics,
            first.position + forward * ahead + left * np.cross(UP, ahead),
            Rotation.from_euler("z", turn, degrees=True).apply(first.rotation),
        )

    def things(self, first: list[Thing], time_s: float) -> dict[int, Thing]:
        """The objects that are in the room, by their ids."""
        past = sorted((c for c in self.changes if c.time_s <= time_s), key=lambda c: c.time_s)
        things = dict(enumerate(first)) | {change.id: change.thing for change in past}
        return {number: thing for number, thing in things.items() if thing}
