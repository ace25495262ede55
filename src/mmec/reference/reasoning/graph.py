"""The probabilistic scene graph: objects with their attributes, and the geometry of its edges."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mmec.geometry import Array
from mmec.reference.language.expression import Kind


@dataclass(frozen=True, eq=False)
class Viewer:
    """Somebody on the ground plane. `yaw` is where they face, in radians from +x towards +y."""

    position: Array
    yaw: float

    def direction(self, side: str) -> Array:
        """The unit vector towards their left, right, back (away from them) or front."""
        angle = self.yaw + math.pi / 2 * ("back", "left", "front", "right").index(side)
        return np.array([math.cos(angle), math.sin(angle)])


ROBOT = Viewer(np.zeros(2), 0.0)


class SceneGraph:
    """`ground` (n, 2) and `height` (n,) say where each object rests; any unit will do.

    `pointing` is the relative likelihood of the gesture for each object, or None without one.
    `prior` is how likely each is a whole object, and `nested[i, j]` whether one is part of the
    other. `speaker` is the one whose left is meant by "left", `me` the one who says "my left".
    """

    def __init__(self, ground: Array, height: Array) -> None:
        self.ground, self.height = ground, height
        self.radius = np.zeros(len(ground))
        self.prior = np.ones(len(ground))
        self.nested = np.zeros((len(ground),) * 2, bool)
        self.pointing: Array | None = None
        self.robot = self.speaker = self.me = ROBOT

    def evidence(self, kind: Kind, word: str, name: str) -> Array:
        """For each object, how `word` fits: shape (n, 3), as `known` and `similar` make it.

        `name` is what the same phrase calls the object, if anything.
        """
        raise NotImplementedError

    def extent(self, axis: str) -> Array:
        """The logarithm of how big, tall, long or wide each object is."""
        raise NotImplementedError

    def supports(self) -> Array:
        """[i, j]: the probability that i is on or in j."""
        raise NotImplementedError

    def viewer(self, who: str) -> Viewer:
        return {"robot": self.robot, "speaker": self.me}.get(who, self.speaker)

    @cached_property
    def apart(self) -> Array:
        """[i, j]: 1 if these are two objects, else 0."""
        return np.where(self.nested | np.eye(len(self.ground), dtype=bool), 0.0, 1.0)

    @cached_property
    def _gaps(self) -> Array:
        centres = np.linalg.norm(self.ground[:, None] - self.ground, axis=2)
        gaps: Array = np.maximum(centres - 0.7 * (self.radius[:, None] + self.radius), centres / 4)
        return gaps

    @cached_property
    def spacing(self) -> float:
        """The usual distance from an object to its nearest neighbour: the scene's unit."""
        whole = self.prior >= min(0.5, self.prior.max())
        nearest = np.where(self.apart * whole, self._gaps, np.inf).min(axis=1)[whole]
        nearest = nearest[np.isfinite(nearest) & (nearest > 0)]
        return float(np.median(nearest)) if len(nearest) else 1.0

    @cached_property
    def distances(self) -> Array:
        """[i, j], in units of `spacing`."""
        return np.maximum(self._gaps / self.spacing, 0.05)

    def along(self, side: str, viewer: Viewer) -> Array:
        """How far each object lies towards a side of the viewer, in units of `spacing`."""
        if side in ("top", "bottom") and np.ptp(self.height) > 0.1 * self.spacing:
            return (self.height if side == "top" else -self.height) / self.spacing
        # On a flat table, people call what is further away "above".
        side = {"top": "back", "bottom": "front"}.get(side, side)
        offsets: Array = (self.ground - viewer.position) @ viewer.direction(side) / self.spacing
        return offsets

    def range_from(self, viewer: Viewer) -> Array:
        ranges: Array = np.linalg.norm(self.ground - viewer.position, axis=1) / self.spacing
        return ranges

    def alignment(self, side: str, viewer: Viewer) -> Array:
        """[i, j]: the cosine between that side and the way from j to i."""
        across = "back" if side in ("left", "right") else "left"
        forward, sideways = (
            v[:, None] - v for v in (self.along(s, viewer) for s in (side, across))
        )
        cosines: Array = forward / (np.hypot(forward, sideways) + 1e-9)
        return cosines


def known(probabilities: Array) -> Array:
    """Evidence from a probability."""
    clipped = np.clip(probabilities, 1e-3, 1 - 1e-3)
    return np.outer(np.log(clipped / (1 - clipped)), [1, 0, 0])


def similar(cosines: Array) -> Array:
    """Evidence from the cosine between the embeddings of a word and of an attribute."""
    return np.column_stack([0 * cosines, cosines, np.ones_like(cosines)])
