"""A person who makes one gesture: the hand rises, wobbles while it is held, and drops."""

from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
from numpy.random import Generator

from mmec.geometry import Array, unit
from mmec.simulation.body import Body
from mmec.simulation.meshes import Mesh, Vector
from mmec.simulation.posing import OUTWARD, Arm, Pose, hand_turn, wrist_to_tip
from mmec.simulation.things import Thing

Action = Literal["pointing", "reaching", "waving", "resting"]
Posture = Literal["standing", "leaning", "seated"]

UP = np.array([0.0, 0.0, 1.0])
SEAT_M = 0.5
SAG = 0.35
"""How far the fingertip sinks from the line of sight towards the line from shoulder to goal."""
EYE_ERROR_DEG, FINGER_ERROR_DEG = 2.5, 14.0
"""Scales of the aim's errors in space. In the picture, their medians are then 7° and 12°."""
IDLE_ARMS = {
    "on-hip": ((0.16, -0.02, -0.72), (-0.6, -0.6, -0.5), (-1, 0.3, 0)),
    "at-chin": ((-0.2, -0.36, -0.08), (-0.3, 0.2, 1), (0, 1, 0)),
    "across": ((-0.36, -0.4, -0.48), (-1, 0, 0.1), (0, 1, 0)),
    "forward": ((0.05, -0.55, -0.68), (0, -1, -0.2), (0, 0, -1)),
    "carrying": ((0.0, -0.52, -0.48), (-0.2, -1, 0.1), (-1, 0.2, 0)),
}
"""For a left arm: from shoulder to wrist in arm's lengths, and where fingers and palm face."""


@dataclass(frozen=True, eq=False)
class Manner:
    """How one person makes a gesture.

    The errors are added to the unit vectors from the eyes and the fingertip to the goal.
    `stretch` is the share of the arm's length in use; `roll` turns the palm from down to inward.
    `wobble` has rows of frequency (rad/s), phase and an amplitude vector (m). An open hand has
    a `fist` of 0.
    """

    side: str
    start_s: float
    rise_s: float
    hold_s: float
    stretch: float
    roll: float
    eye_error: Array
    finger_error: Array
    wobble: Array
    sag: float = SAG
    fist: float = 1.0

    @property
    def hold(self) -> tuple[float, float]:
        """When the hand arrives and when it leaves, in seconds."""
        return self.start_s + self.rise_s, self.start_s + self.rise_s + self.hold_s

    @property
    def end_s(self) -> float:
        return self.hold[1] + self.rise_s

    def raised(self, time_s: float) -> float:
        """From 0 at rest to 1 in the hold, on a path of least jerk."""
        return least_jerk(min(time_s - self.start_s, self.end_s - time_s) / self.rise_s)


def least_jerk(share: float) -> float:
    """The share of the way that is covered in this share of the time."""
    t = np.clip(share, 0, 1)
    return float(t**3 * (10 - 15 * t + 6 * t**2))


def random_manner(rng: Generator) -> Manner:
    def error(degrees: float) -> Array:
        spread = 1 / np.sqrt(rng.chisquare(3) / 3)  # Student's t: a few people aim far off
        return np.asarray(np.radians(degrees) * spread * rng.normal(size=3)).clip(-0.6, 0.6)

    frequency = 2 * np.pi * np.array([0.4, 0.9, 2.1, 6.0]) * rng.uniform(0.8, 1.2, 4)
    amplitude = rng.normal(size=(4, 3)) * np.array([[0.005], [0.003], [0.0012], [0.0004]])
    return Manner(
        side="R" if rng.random() < 0.7 else "L",
        start_s=rng.uniform(0.4, 0.7),
        rise_s=rng.uniform(0.45, 0.75),
        hold_s=rng.uniform(0.8, 1.9),
        stretch=np.cos(np.radians(rng.triangular(8, 8, 35)) / 2),
        roll=rng.uniform(0, 1),
        eye_error=error(EYE_ERROR_DEG),
        finger_error=error(FINGER_ERROR_DEG),
        wobble=np.column_stack([frequency, rng.uniform(0, 2 * np.pi, 4), amplitude]),
    )


@dataclass(frozen=True, eq=False)
class Actor:
    """Stands at `place` on the floor and faces `heading`. The gesture is aimed at `goal`.

    `idle` has a key of `IDLE_ARMS` for each side whose arm does not hang, and the hand that is
    "carrying" holds `carries`. `later` is the same person making further gestures.
    """

    body: Body
    clothed: Mesh
    place: Array
    heading: Array
    posture: Posture
    action: Action
    goal: Array
    manner: Manner
    idle: dict[str, str] = field(default_factory=dict)
    carries: Thing | None = None
    later: tuple["Actor", ...] = ()

    @property
    def gestures(self) -> list["Actor"]:
        return [] if self.action == "resting" else [self, *self.later]

    @property
    def end_s(self) -> float:
        """When the hand has dropped for the last time."""
        return (self, *self.later)[-1].manner.end_s

    def moves(self, time_s: float) -> bool:
        return any(each.manner.raised(time_s) for each in self.gestures)

    def mesh(self, time_s: float) -> Mesh:
        return self.pose(time_s).skin(self.clothed)

    def carried(self, time_s: float) -> list[Mesh]:
        if not self.carries:
            return []
        side = next(side for side, how in self.idle.items() if how == "carrying")
        pose = self.pose(time_s)
        inward = pose.facing.apply([-OUTWARD[side], 0, 0])
        grip = pose.joint(f"finger3-1.{side}") + 0.6 * self.carries.radius * inward
        return [mesh.moved(*grip - self.carries.center) for mesh in self.carries.meshes]

    def pose(self, time_s: float) -> Pose:
        going = [(each, up) for each in self.gestures if (up := each.manner.raised(time_s))]
        going = going or [(self, 0.0)]
        (first, _), (last, share) = going[0], going[-1]
        raised = min(sum(up for _, up in going), 1.0)
        sweeps = first is not last  # One gesture passes into the next.
        goal = first.goal + share / raised * (last.goal - first.goal) if sweeps else first.goal
        pose = replace(self, goal=goal)._trunk(raised)
        for side in "LR":
            arm = self._hanging(pose, side)
            if side == self.manner.side and raised:
                aimed = first._gesture(pose, time_s)
                if sweeps:
                    aimed = aimed.towards(last._gesture(pose, time_s), share / raised)
                arm = arm.towards(aimed, raised)
            pose.place_arm(side, arm)
        return pose

    def _trunk(self, raised: float) -> Pose:
        seated = self.posture == "seated"
        drop = self.body.joint("upperleg01.L")[2] - SEAT_M - 0.08 if seated else 0.0
        yaw = float(np.arctan2(self.heading[0], -self.heading[1]))
        pose = Pose(self.body, self.place - drop * UP, yaw)
        left, ahead = pose.facing.apply([1, 0, 0]), pose.facing.apply([0, -1, 0])
        for side in "LR":
            pose.bend(f"upperleg01.{side}", ahead, -3.5 * OUTWARD[side])
            pose.bend(f"upperleg01.{side}", left, -75 * seated)
            pose.bend(f"lowerleg01.{side}", left, 75 * seated)
        for bone in ("spine04", "spine03"):
            pose.bend(bone, left, 9 * (self.posture == "leaning") + 1.5 * raised)
        pose.swing("spine02", ahead, (self.goal - self.place) * (1, 1, 0), 0.25 * raised)
        for bone, share in (("neck02", 0.25), ("head", 0.35)):
            gaze = pose.turned("head", np.array([0.0, -1.0, 0.0]))
            pose.swing(bone, gaze, self.goal - pose.eye, share * raised)
        return pose

    def _hanging(self, pose: Pose, side: str) -> Arm:
        out, seated = OUTWARD[side], self.posture == "seated"
        offset: Vector = (0.0, -0.5, -0.72) if seated else (0.13 * out, -0.13, -0.96)
        fingers: Vector = (-0.2 * out, -1, -0.2) if seated else (0, -0.25, -1)
        palm: Vector = (-0.2 * out, 0, -1) if seated else (-out, 0.4, 0)
        if side in self.idle:
            offset, fingers, palm = ((x * out, y, z) for x, y, z in IDLE_ARMS[self.idle[side]])
        wrist = pose.joint(f"upperarm01.{side}") + self._arm_length * pose.facing.apply(offset)
        return Arm(wrist, hand_turn(self.body, side, *pose.facing.apply([fingers, palm])), 0.1)

    def _gesture(self, pose: Pose, time_s: float) -> Arm:
        manner, side = self.manner, self.manner.side
        shoulder, out = pose.joint(f"upperarm01.{side}"), pose.facing.apply([OUTWARD[side], 0, 0])
        shake = np.sin(manner.wobble[:, 0] * time_s + manner.wobble[:, 1]) @ manner.wobble[:, 2:]
        ahead, reach = unit(self.goal - shoulder), manner.stretch * self._arm_length
        if self.action == "waving":
            sway = np.sin(11 * time_s) * out
            wrist = shoulder + 0.2 * out + 0.2 * ahead + 0.1 * UP + 0.06 * sway
            return Arm(wrist, hand_turn(self.body, side, UP + 0.35 * sway, ahead), 0.0)
        palm = -np.cos(1.2 * manner.roll) * UP - np.sin(1.2 * manner.roll) * out
        if self.action == "reaching":
            fingers = ahead + 0.4 * UP
            return Arm(
                shoulder + reach * ahead + shake, hand_turn(self.body, side, fingers, palm), 0.1
            )
        # The fingertip goes near the line of sight, as far along it as the arm's stretch allows.
        on_arm_line = unit(shoulder + (reach + 0.18) * ahead - pose.eye)
        sight = (1 - manner.sag) * unit(self.goal - pose.eye) + manner.sag * on_arm_line
        sight = unit(unit(sight) + manner.eye_error)
        finger = unit(self.goal - pose.eye - (reach + 0.25) * sight) + manner.finger_error
        turn = hand_turn(self.body, side, finger + 3 * shake, palm)
        start = pose.eye - turn.apply(wrist_to_tip(self.body, side)) - shoulder
        along = start @ sight
        distance = -along + np.sqrt(max(along**2 - start @ start + reach**2, 0))
        return Arm(shoulder + start + distance * sight + shake, turn, 1.0, manner.fist)

    @property
    def _arm_length(self) -> float:
        joints = [self.body.joint(f"{bone}.L") for bone in ("upperarm01", "lowerarm01", "wrist")]
        return float(np.linalg.norm(np.diff(joints, axis=0), axis=1).sum())
