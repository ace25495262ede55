"""Rigged bodies from Anny, whose default mesh is MakeHuman's (CC0) and needs no download."""

from dataclasses import dataclass
from functools import cache, cached_property

import anny
import numpy as np
from numpy.random import Generator
from scipy import sparse

from mmec.geometry import Array


@dataclass(frozen=True, eq=False)
class Rig:
    """What all bodies share. `below[a, b]` says whether bone b is, or hangs from, bone a."""

    bones: dict[str, int]
    below: Array
    weights: sparse.csr_array
    faces: Array

    def share(self, *bones: str) -> Array:
        """How far each vertex follows these bones and all that hang from them, from 0 to 1."""
        chosen = self.below[[self.bones[bone] for bone in bones]].any(axis=0)
        return np.asarray(self.weights @ chosen.astype(float))


@dataclass(frozen=True, eq=False)
class Body:
    """At rest: standing on the origin, facing -y, with its left towards +x."""

    rig: Rig
    vertices: Array
    joints: Array

    def joint(self, bone: str) -> Array:
        return np.asarray(self.joints[self.rig.bones[bone]])

    @cached_property
    def fingertips(self) -> dict[str, Array]:
        """Of the index fingers, by side: L or R."""
        tips = {}
        for side in "LR":
            finger = self.vertices[self.rig.share(f"finger2-3.{side}") > 0.5]
            reach = np.linalg.norm(finger - self.joint(f"finger2-3.{side}"), axis=1)
            tips[side] = finger[reach.argmax()]
        return tips


def make_body(height_m: float, **phenotype: float) -> Body:
    """`phenotype` takes Anny's gender, age, muscle, weight and proportions, each from 0 to 1."""
    model, rig = _model()
    shape = model(phenotype_kwargs={"height": 0.4, **phenotype})
    vertices, joints = (shape[key][0].numpy() for key in ("rest_vertices", "rest_bone_heads"))
    sole, scale = np.array([0, 0, vertices[:, 2].min()]), height_m / np.ptp(vertices[:, 2])
    return Body(rig, (vertices - sole) * scale, (joints - sole) * scale)


def random_body(rng: Generator) -> Body:
    gender = float(rng.beta(0.3, 0.3))
    return make_body(
        rng.normal(1.77 - 0.13 * gender, 0.06),
        gender=gender,
        age=rng.uniform(0.62, 1.0),
        muscle=rng.uniform(0.2, 0.7),
        weight=rng.uniform(0.2, 1.0),
        proportions=rng.uniform(0.2, 0.8),
    )


@cache
def _model() -> tuple[anny.Anny, Rig]:
    model = anny.Anny(skinning_method="lbs")
    below = np.eye(model.bone_count, dtype=bool)
    for bone, parent in reversed(list(enumerate(model.bone_parents))[1:]):
        below[parent] |= below[bone]
    bones = {name: number for number, name in enumerate(model.bone_labels)}
    weights = sparse.csr_array(model.dense_vertex_bone_weights.numpy())
    return model, Rig(bones, below, weights, model.faces.numpy())
