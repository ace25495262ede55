"""Poses a body: joints are turned one after another, and the skin follows."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial.transform import Rotation

from mmec.geometry import Array, unit
from mmec.simulation.body import Body
from mmec.simulation.meshes import Mesh

OUTWARD = {"L": 1.0, "R": -1.0}
FIST_DEG = (62, 85, 50)
"""How far each joint of a finger bends, from the knuckle on."""


@dataclass(frozen=True, eq=False)
class Arm:
    """Where a wrist is, and how the hand is turned from rest.

    `curl` closes all but the index finger, from 0 (an open hand) to 1 (pointing). With
    a `fist` below 1 the others stay that much more open.
    """

    wrist: Array
    turn: Rotation
    curl: float
    fist: float = 1.0

    def towards(self, other: "Arm", share: float) -> "Arm":
        turn = Rotation.from_rotvec(share * (other.turn * self.turn.inv()).as_rotvec()) * self.turn
        wrist = self.wrist + share * (other.wrist - self.wrist)
        return Arm(wrist, turn, self.curl + min(share, 1.0) * (other.curl - self.curl), other.fist)


class Pose:
    """A body at `place`, turned by `yaw` about z. All other vectors are in the world."""

    def __init__(self, body: Body, place: Array, yaw: float) -> None:
        self.body = body
        self.facing = Rotation.from_euler("z", yaw)
        self._joints = self.facing.apply(body.joints) + place
        self._turns = np.tile(self.facing.as_matrix(), (len(body.joints), 1, 1))

    def joint(self, bone: str) -> Array:
        return np.array(self._joints[self.body.rig.bones[bone]])

    def turned(self, bone: str, direction: Array) -> Array:
        """What a direction at rest has become, having followed `bone`."""
        return np.asarray(self._turns[self.body.rig.bones[bone]] @ direction)

    @property
    def eye(self) -> Array:
        """The point between the eyes."""
        return np.asarray((self.joint("eye.L") + self.joint("eye.R")) / 2)

    def fingertip(self, side: str) -> Array:
        bone = f"finger2-3.{side}"
        last = self.body.fingertips[side] - self.body.joint(bone)
        return np.asarray(self.joint(bone) + self.turned(bone, last))

    def bend(self, bone: str, axis: Array, degrees: float) -> None:
        """Turn `bone`, and all that hangs from it, about `axis`."""
        self._turn(bone, Rotation.from_rotvec(unit(axis) * degrees, degrees=True))

    def swing(self, bone: str, old: Array, new: Array, share: float = 1.0) -> None:
        """Turn `bone` by `share` of the shortest way from one direction to another."""
        axis = _cross(old, new)
        self.bend(bone, axis, share * np.degrees(np.arctan2(np.linalg.norm(axis), old @ new)))

    def place_arm(self, side: str, arm: Arm) -> None:
        """Bring the wrist as near as it can get, with the elbow down and out."""
        bones = [f"{bone}.{side}" for bone in ("upperarm01", "lowerarm01", "wrist")]
        shoulder, elbow, wrist = map(self.joint, bones)
        upper, lower = np.linalg.norm(elbow - shoulder), np.linalg.norm(wrist - elbow)
        along = unit(arm.wrist - shoulder)
        reach = np.clip(np.linalg.norm(arm.wrist - shoulder), 0.1, 0.999 * (upper + lower))
        pole = self.facing.apply([0.6 * OUTWARD[side], 0.6, -0.5])
        out = unit(pole - (pole @ along) * along)
        run = (upper**2 - lower**2 + reach**2) / (2 * reach)
        to_elbow = run * along + np.sqrt(upper**2 - run**2) * out
        old = _frame(elbow - shoulder, _cross(elbow - shoulder, wrist - elbow))
        self._turn(bones[0], _frame(to_elbow, _cross(out, along)) * old.inv())
        forearm = unit(reach * along - to_elbow)
        self.swing(bones[1], self.joint(bones[2]) - self.joint(bones[1]), forearm)

        def left_to_turn() -> Rotation:
            now = Rotation.from_matrix(self._turns[self.body.rig.bones[bones[2]]])
            return arm.turn * now.inv()

        twist = left_to_turn().as_rotvec(degrees=True) @ forearm
        for bone in ("lowerarm01", "lowerarm02"):  # spread out, or the wrist would pinch
            self.bend(f"{bone}.{side}", forearm, 0.4 * twist)
        self._turn(bones[2], left_to_turn())
        self._close_hand(side, arm.curl, arm.curl * arm.fist)

    def skin(self, mesh: Mesh) -> Mesh:
        """`mesh`, which has the body's vertices at rest, in this pose."""
        shifts = self._joints - np.einsum("bij,bj->bi", self._turns, self.body.joints)
        moves = np.concatenate([self._turns, shifts[:, :, None]], axis=2).reshape(-1, 12)
        blended = (self.body.rig.weights @ moves).reshape(-1, 3, 4)
        turned = np.einsum("vij,vj->vi", blended[:, :, :3], mesh.vertices)
        return replace(mesh, vertices=turned + blended[:, :, 3])

    def _turn(self, bone: str, rotation: Rotation) -> None:
        moved, pivot = self.body.rig.below[self.body.rig.bones[bone]], self.joint(bone)
        matrix = rotation.as_matrix()
        self._joints[moved] = (self._joints[moved] - pivot) @ matrix.T + pivot
        self._turns[moved] = matrix @ self._turns[moved]

    def _close_hand(self, side: str, straight: float, curl: float) -> None:
        forward, palm = (self.turned(f"wrist.{side}", axis) for axis in _hand_axes(self.body, side))
        index = [f"finger2-{number}.{side}" for number in (1, 2, 3)]
        for bone, child in zip(index, [*index[1:], None], strict=True):
            end = self.joint(child) if child else self.fingertip(side)
            self.swing(bone, end - self.joint(bone), forward, straight)
        for finger in (3, 4, 5):
            for number, degrees in enumerate(FIST_DEG, 1):
                self.bend(f"finger{finger}-{number}.{side}", _cross(forward, palm), curl * degrees)
        rest_on = self.joint(f"finger3-2.{side}")
        for number, share in ((1, 0.3), (2, 0.6)):
            base = self.joint(f"finger1-{number}.{side}")
            thumb = self.joint(f"finger1-3.{side}") - base
            self.swing(f"finger1-{number}.{side}", thumb, rest_on - base, share * curl)


def hand_turn(body: Body, side: str, forward: Array, palm: Array) -> Rotation:
    """Lays the straight index finger along `forward`, with the palm as near `palm` as it goes."""
    return _frame(forward, palm) * _frame(*_hand_axes(body, side)).inv()


def wrist_to_tip(body: Body, side: str) -> Array:
    """At rest, but with the index finger straight."""
    joints = [body.joint(f"finger2-{number}.{side}") for number in (1, 2, 3)]
    length = np.linalg.norm(np.diff([*joints, body.fingertips[side]], axis=0), axis=1).sum()
    return np.asarray(joints[0] - body.joint(f"wrist.{side}") + length * _hand_axes(body, side)[0])


def _hand_axes(body: Body, side: str) -> tuple[Array, Array]:
    """At rest: the way that the index finger points when straight, and the way the palm faces."""
    wrist, index, middle, little = (
        body.joint(f"{bone}.{side}") for bone in ("wrist", "finger2-1", "finger2-2", "finger5-1")
    )
    forward = unit(unit(middle - index) + unit(index - wrist))
    return forward, unit(_cross(little - wrist, index - wrist) * OUTWARD[side])


def _cross(a: Array, b: Array) -> Array:
    """NumPy's takes twenty times as long for one pair, and a pose needs a hundred."""
    (x, y, z), (u, v, w) = a.tolist(), b.tolist()
    return np.array([y * w - z * v, z * u - x * w, x * v - y * u])


def _frame(first: Array, second: Array) -> Rotation:
    third = unit(_cross(first, second))
    return Rotation.from_matrix(np.stack([unit(first), _cross(third, unit(first)), third], 1))
