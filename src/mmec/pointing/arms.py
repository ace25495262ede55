"""Arms: each hand, joined to the body that it belongs to where there is one."""

from dataclasses import dataclass

from mmec.geometry import Array, length
from mmec.pointing.bodies import ELBOWS, HIPS, SHOULDERS, WRISTS, Body
from mmec.pointing.hands import WRIST, Hand

# The body network sees people in bare hands and in furniture. Those fit no hand of a real size.
_MIN_BODY_SCORE = 0.75
_HAND_M = (0.08, 0.3)
_WRIST_SLACK_M = 0.12


@dataclass(frozen=True)
class Sighting:
    bodies: tuple[Body, ...] = ()
    hands: tuple[Hand, ...] = ()


@dataclass(frozen=True, eq=False)
class Limb:
    """The left (0) or right (1) arm of a body."""

    body: Body
    side: int

    def joint(self, pair: list[int]) -> Array:
        point: Array = self.body.points[pair[self.side]]
        return point

    def seen(self, pair: list[int]) -> float:
        return float(self.body.seen[pair[self.side]])

    def metres_from_hip(self) -> float:
        return length(self.joint(WRISTS) - self.joint(HIPS)) / self.body.scale

    def bones(self) -> tuple[Array, Array]:
        """The upper arm and the forearm, in metres in the picture's plane."""
        shoulder, elbow, wrist = (self.joint(pair) for pair in (SHOULDERS, ELBOWS, WRISTS))
        return (elbow - shoulder) / self.body.scale, (wrist - elbow) / self.body.scale


@dataclass(frozen=True)
class Arm:
    """At least one of the two is known."""

    hand: Hand | None
    limb: Limb | None


def arms(sighting: Sighting) -> list[Arm]:
    bodies = [body for body in sighting.bodies if body.score > _MIN_BODY_SCORE]
    limbs = [Limb(body, side) for body in bodies for side in (0, 1)]
    hands = list(sighting.hands)
    pairs = [
        (length(limb.joint(WRISTS) - hand.points[WRIST]) / limb.body.scale, hand, limb)
        for hand in hands
        for limb in limbs
        if _HAND_M[0] < hand.span / limb.body.scale < _HAND_M[1]
    ]
    joined = []
    for apart_m, hand, limb in sorted(pairs, key=lambda pair: pair[0]):
        if apart_m < _WRIST_SLACK_M and hand in hands and limb in limbs:
            hands.remove(hand)
            limbs.remove(limb)
            joined.append(Arm(hand, limb))
    bare = [Arm(None, limb) for limb in limbs if min(limb.seen(WRISTS), limb.seen(ELBOWS)) > 0.5]
    return joined + [Arm(hand, None) for hand in hands] + bare
