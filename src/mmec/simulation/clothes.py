"""Skin, hair and clothes: painted on the body's vertices, which the clothes smooth and pad."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.random import Generator
from scipy import sparse

from mmec.geometry import Array
from mmec.simulation.body import Body, Rig, make_body
from mmec.simulation.meshes import Mesh, Vector, vertex_normals
from mmec.simulation.shapes import COLORS

SKINS = {"light": (0.86, 0.66, 0.56), "medium": (0.72, 0.51, 0.38), "dark": (0.42, 0.27, 0.19)}
HAIRS = ((0.1, 0.08, 0.07), (0.25, 0.16, 0.1), (0.58, 0.45, 0.26), (0.55, 0.54, 0.53))
TROUSERS = ((0.17, 0.23, 0.36), (0.14, 0.14, 0.16), (0.55, 0.49, 0.37), (0.33, 0.34, 0.36))


@dataclass(frozen=True)
class Outfit:
    """`skin` is a key of `SKINS`; `hair_m` is the hair's thickness."""

    skin: str
    hair: Vector
    hair_m: float
    shirt: Vector
    trousers: Vector
    long_sleeves: bool
    striped: bool


def random_outfit(rng: Generator) -> Outfit:
    return Outfit(
        skin=str(rng.choice(list(SKINS))),
        hair=rng.choice(HAIRS, p=(0.45, 0.3, 0.13, 0.12)),
        hair_m=rng.uniform(0.004, 0.025),
        shirt=0.75 * rng.choice(list(COLORS.values())) + rng.uniform(0.03, 0.18),
        trousers=rng.choice(TROUSERS),
        long_sleeves=rng.random() < 0.5,
        striped=rng.random() < 0.25,
    )


def dress(body: Body, outfit: Outfit, rng: Generator) -> Mesh:
    """The body at rest, in its outfit."""
    rig, (x, y, z) = body.rig, body.vertices.T

    def both(bone: str) -> Array:
        return rig.share(f"{bone}.L", f"{bone}.R")

    arm = both("upperarm01") > 0.5
    bare_arm = both("wrist") > 0.08 if outfit.long_sleeves else both("lowerarm01") > 0.02
    neck = body.joint("neck01")
    bare_neck = (z > neck[2] - 0.035 - 0.45 * (neck[1] - y)) & (np.abs(x) < 0.068)
    covered = ~(bare_arm | bare_neck | (rig.share("neck02") > 0.3))
    shoes = both("foot") > 0.3
    shirt = covered & (arm | (z > body.joint("root")[2] - 0.03))
    hair, face = _head(rig)

    skin = np.array(SKINS[outfit.skin]) * rng.normal(1, 0.03)
    colors = np.tile(skin, (len(z), 1))
    colors[covered], colors[shirt], colors[shoes] = outfit.trousers, outfit.shirt, COLORS["black"]
    if outfit.striped:
        colors[shirt & (np.sin(z * 60) > 0.3)] *= 0.6
    for cover, color in (
        (hair, outfit.hair),
        (face["brows"], np.asarray(outfit.hair) * 0.6),
        (face["lips"], skin * (0.85, 0.6, 0.62)),
        (face["lids"], skin * 0.5),
        (face["whites"], (0.82, 0.8, 0.77)),
        (face["irises"], (0.12, 0.08, 0.06)),
    ):
        colors += cover[:, None] * (np.asarray(color) - colors)
    colors *= 1 + rng.normal(size=(len(z), 1)) * (0.012 + 0.012 * covered + 0.1 * hair)[:, None]

    vertices, neighbours = body.vertices.copy(), _neighbour_mean(rig)
    loose = covered * np.where(arm | (z < body.joint("upperleg02.L")[2]) & ~shoes, 0.15, 1.0)
    for _ in range(22):
        vertices += 0.9 * loose[:, None] * (neighbours @ vertices - vertices)
    chest = shirt & ~arm & (y < 0) & (np.abs(z - body.joint("spine01")[2] + 0.03) < 0.075)
    around_chest = neighbours[np.flatnonzero(chest)]
    for _ in range(150):  # the mesh is dense here, and takes longer to smooth
        vertices[chest] = around_chest @ vertices
    folds = np.sin(55 * z + 40 * x + 3 * np.sin(22 * x + 17 * y + rng.uniform(0, 6)))
    padding = (
        neighbours @ (neighbours @ (1.0 * covered)) * (0.012 + 0.002 * folds) + hair * outfit.hair_m
    )
    vertices += padding[:, None] * vertex_normals(vertices, rig.faces)
    return Mesh(vertices, rig.faces, colors.clip(0, 1), np.zeros((len(z), 2)), gloss=0.08)


@cache
def _head(rig: Rig) -> tuple[Array, dict[str, Array]]:
    """How far the hair and each feature cover each vertex, from their places on an average head."""
    average = make_body(1.75, age=0.7)
    points = average.vertices.copy()
    points[:, 0] = np.abs(points[:, 0])
    x, y, z = (points - average.joint("eye.L")).T
    eyeball = rig.share("eye.L", "eye.R") > 0.9
    head = (rig.share("neck03") > 0.5) & ~eyeball

    def patch(centre_x: float, centre_z: Array | float, width: float, height: float) -> Array:
        distance = np.hypot((x - centre_x) / width, (z - centre_z) / height)
        return np.asarray(np.clip(4 * (1.15 - distance), 0, 1) * (y < 0.01) * head)

    hairline = np.interp(y, (0, 0.03, 0.05, 0.095, 0.12), (0.058, 0.045, 0.018, 0.015, -0.06))
    return np.clip((z - hairline) / 0.01, 0, 1) * head, {
        "brows": patch(0.002, 0.02 - 9 * x**2, 0.024, 0.005),
        "lips": patch(-average.joint("eye.L")[0], -0.072, 0.023, 0.009),
        "lids": patch(0, 0.001, 0.015, 0.006),
        "whites": eyeball * 1.0,
        "irises": (eyeball & (y < 0) & (np.hypot(x, z) < 0.008)) * 1.0,
    }


@cache
def _neighbour_mean(rig: Rig) -> sparse.csr_array:
    edges = rig.faces.ravel(), np.roll(rig.faces, 1, axis=1).ravel()
    linked = sparse.csr_array((np.ones(rig.faces.size), edges))
    return sparse.csr_array(linked / linked.sum(axis=1)[:, None])
