"""Triangle meshes, and the few solids that everything is built from. Lengths are in metres."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np
from scipy.interpolate import make_interp_spline
from scipy.spatial.transform import Rotation

from mmec.geometry import Array

Vector = Sequence[float] | Array
WHITE = (1.0, 1.0, 1.0)


@dataclass(frozen=True, eq=False)
class Mesh:
    """`colors` are RGB from 0 to 1, for each vertex. They multiply the uint8 RGB `texture`."""

    vertices: Array
    faces: Array
    colors: Array
    uv: Array
    texture: Array | None = None
    gloss: float = 0.25

    @cached_property
    def normals(self) -> Array:
        return vertex_normals(self.vertices, self.faces)

    def moved(self, x: float, y: float, z: float) -> "Mesh":
        return replace(self, vertices=self.vertices + np.array([x, y, z]))

    def turned(self, axis: str, degrees: float) -> "Mesh":
        return replace(self, vertices=self.vertices @ _rotation(axis, degrees).T)

    def scaled(self, factors: float | Vector) -> "Mesh":
        return replace(self, vertices=self.vertices * np.asarray(factors))

    def textured(self, texture: Array) -> "Mesh":
        return replace(self, texture=texture)

    def shiny(self, gloss: float) -> "Mesh":
        return replace(self, gloss=gloss)


@lru_cache(64)
def _rotation(axis: str, degrees: float) -> Array:
    return np.asarray(Rotation.from_euler(axis, degrees, degrees=True).as_matrix())


def _unit_rows(vectors: Array) -> Array:
    return np.asarray(vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-12))


def vertex_normals(vertices: Array, faces: Array) -> Array:
    a, b, c = (vertices[faces[:, corner]] for corner in range(3))
    normals = np.cross(b - a, c - a).repeat(3, axis=0)
    sums = [np.bincount(faces.ravel(), axis, len(vertices)) for axis in normals.T]
    return _unit_rows(np.stack(sums, axis=1))


def all_vertices(meshes: Iterable[Mesh]) -> Array:
    return np.concatenate([mesh.vertices for mesh in meshes])


def sheet(grid: Array, color: Vector = WHITE) -> Mesh:
    """The surface through a grid of points, of shape (rows, columns, 3)."""
    faces, uv = _lattice(*grid.shape[:2])
    colors = np.tile(np.asarray(color, dtype=float), (len(uv), 1))
    return Mesh(grid.reshape(-1, 3), faces, colors, uv)


@lru_cache(64)
def _lattice(rows: int, columns: int) -> tuple[Array, Array]:
    index = np.arange(rows * columns).reshape(rows, columns)
    a, b, c, d = index[:-1, :-1], index[:-1, 1:], index[1:, 1:], index[1:, :-1]
    faces = np.stack([a, b, c, a, c, d], axis=-1).reshape(-1, 3)
    uv = np.stack(np.meshgrid(np.linspace(0, 1, columns), np.linspace(1, 0, rows)), axis=-1)
    return faces, uv.reshape(-1, 2)


def panel(width: float, height: float, color: Vector = WHITE) -> Mesh:
    """An upright rectangle that stands on the origin and faces -y."""
    return sheet(np.array([[(x * width, 0, z) for x in (-0.5, 0.5)] for z in (0, height)]), color)


def lathe(profile: Sequence[Vector] | Array, color: Vector = WHITE) -> Mesh:
    """Turn a line of (radius, z) about the z axis. A repeated point makes a sharp edge."""
    radius, z = np.asarray(profile, dtype=float).T[:, :, None]
    angle = np.linspace(0, 2 * np.pi, 25) + np.pi / 2
    x, y = radius * np.cos(angle), radius * np.sin(angle)
    return sheet(np.stack(np.broadcast_arrays(x, y, z), axis=-1), color)


def cylinder(radius: float, height: float, color: Vector = WHITE) -> Mesh:
    low, high = (radius, 0), (radius, height)
    return lathe([(0, 0), low, low, high, high, (0, height)], color)


def sphere(radius: float, color: Vector = WHITE) -> Mesh:
    """Centred on the origin."""
    angle = np.linspace(0, np.pi, 13)
    return lathe(radius * np.stack([np.sin(angle), -np.cos(angle)], axis=1), color)


def block(width: float, depth: float, height: float, color: Vector = WHITE) -> Mesh:
    """A box that stands on the origin. Each side shows the whole texture."""
    sides = [
        panel(across, height, color).moved(0, -away / 2, 0).turned("z", 90 * turn)
        for turn, (across, away) in enumerate([(width, depth), (depth, width)] * 2)
    ]
    lid = panel(width, depth, color).moved(0, 0, -depth / 2)
    sides += [lid.turned("x", -90).moved(0, 0, height), lid.turned("x", 90)]
    return Mesh(
        all_vertices(sides),
        np.concatenate([side.faces + 4 * number for number, side in enumerate(sides)]),
        np.concatenate([side.colors for side in sides]),
        np.concatenate([side.uv for side in sides]),
    )


def tube(path: Sequence[tuple[float, float]], radii: Vector, color: Vector = WHITE) -> Mesh:
    """A closed tube on a smooth curve through (x, z) points, whose radius runs through `radii`."""
    along = np.linspace(0, 1, 14)
    curve = make_interp_spline(np.linspace(0, 1, len(path)), path, k=min(2, len(path) - 1))
    centres = np.insert(curve(along), 1, 0, axis=1)[:, None]
    tangents = _unit_rows(np.insert(curve(along, 1), 1, 0, axis=1))[:, None]
    angle = np.linspace(0, 2 * np.pi, 11)[:, None]
    side = np.array([0.0, 1.0, 0.0])
    rings = np.cos(angle) * side + np.sin(angle) * np.cross(tangents, side)
    rings *= np.interp(along, np.linspace(0, 1, len(radii)), radii)[:, None, None]
    closed = np.concatenate([rings[:1] * 0, rings, rings[-1:] * 0])
    return sheet(closed + np.concatenate([centres[:1], centres, centres[-1:]]), color)
