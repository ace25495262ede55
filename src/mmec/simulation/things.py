"""The objects that can be pointed at: the project's own shapes, or a folder of meshes."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol

import cv2
import numpy as np
import trimesh
from numpy.random import Generator
from scipy.spatial.transform import Rotation

from mmec.errors import InputError
from mmec.geometry import Array
from mmec.simulation.camera import Camera
from mmec.simulation.meshes import Mesh, all_vertices
from mmec.simulation.shapes import COLORS, SHAPES

MESH_SUFFIXES = (".glb", ".gltf", ".obj", ".ply", ".stl")
SIZE_RANGE_M = (0.02, 0.6)


@dataclass(frozen=True, eq=False)
class OrientedBox:
    """The columns of `axes` are its own x, y and z, along which it measures `size`, in metres."""

    center: Array
    axes: Array
    size: Array

    def seen_by(self, camera: Camera) -> "OrientedBox":
        """From the world into the camera's optical frame."""
        return OrientedBox(camera.optical(self.center), camera.rotation @ self.axes, self.size)


@dataclass(frozen=True, eq=False)
class Thing:
    """`color` is the word for the object's main colour, if that is known.

    `yaw_deg` is how far it has been turned about the vertical since it was made.
    """

    name: str
    color: str | None
    meshes: list[Mesh]
    yaw_deg: float = 0.0

    @cached_property
    def center(self) -> Array:
        vertices = all_vertices(self.meshes)
        return np.asarray((vertices.min(axis=0) + vertices.max(axis=0)) / 2)

    @cached_property
    def radius(self) -> float:
        """Of the circle that it covers, seen from above."""
        return float(np.linalg.norm((all_vertices(self.meshes) - self.center)[:, :2], axis=1).max())

    @property
    def foot(self) -> tuple[float, float, float]:
        """The point under its centre, at the height that it rests on."""
        return self.center[0], self.center[1], all_vertices(self.meshes)[:, 2].min()

    @cached_property
    def bounds(self) -> "OrientedBox":
        """In the world: the smallest box along the object's own axes."""
        axes = Rotation.from_euler("z", self.yaw_deg, degrees=True).as_matrix()
        own = all_vertices(self.meshes) @ axes
        return OrientedBox(
            axes @ (own.min(axis=0) + own.max(axis=0)) / 2, axes, np.ptp(own, axis=0)
        )

    def placed(self, x: float, y: float, z: float, yaw_deg: float) -> "Thing":
        """The object turned, with its centre over (x, y) and its lowest point at z."""
        base = np.array(self.foot)
        meshes = [mesh.moved(*-base).turned("z", yaw_deg).moved(x, y, z) for mesh in self.meshes]
        return replace(self, meshes=meshes, yaw_deg=self.yaw_deg + yaw_deg)


class Catalog(Protocol):
    @property
    def names(self) -> list[str]: ...

    def make(self, name: str, rng: Generator) -> Thing: ...


class OwnShapes:
    """The project's shapes, each in a random colour and size."""

    @property
    def names(self) -> list[str]:
        return list(SHAPES)

    def make(self, name: str, rng: Generator, color: str | None = None) -> Thing:
        build, colors = SHAPES[name]
        color = color or str(rng.choice(colors))
        rgb = np.clip(np.array(COLORS[color]) + rng.normal(0, 0.02, 3), 0, 1)
        size = rng.uniform(1.0, 1.3)
        return Thing(name, color, [mesh.scaled(size) for mesh in build(rgb)])


class MeshFolder:
    """Mesh files in metres, with z up. `025_coffee_mug.glb` is called "coffee mug"."""

    def __init__(self, folder: Path) -> None:
        files = [file for file in sorted(folder.glob("*")) if file.suffix.lower() in MESH_SUFFIXES]
        if not files:
            raise InputError(f"{folder} is not a folder of meshes ({', '.join(MESH_SUFFIXES)}).")
        self._things = [_load(file) for file in files]

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(thing.name for thing in self._things))

    def make(self, name: str, rng: Generator) -> Thing:
        named = [thing for thing in self._things if thing.name == name]
        return named[rng.integers(len(named))]


def _load(file: Path) -> Thing:
    try:
        meshes = [_converted(part) for part in trimesh.load_scene(file).dump()]
        size = np.ptp(all_vertices(meshes), axis=0).max()
    except Exception as error:  # each of trimesh's parsers raises errors of its own
        raise InputError(f"Cannot read the mesh {file}: {error}") from error
    if not SIZE_RANGE_M[0] <= size <= SIZE_RANGE_M[1]:
        raise InputError(
            f"{file} is {size:g} long, but an object must measure "
            f"{SIZE_RANGE_M[0]} to {SIZE_RANGE_M[1]} m. Is the mesh in metres?"
        )
    name = re.sub(r"[_\-\s]+", " ", re.sub(r"^\d+[_\-\s]", "", file.stem)).strip()
    return Thing(name, None, meshes)


def _converted(part: Any) -> Mesh:
    vertices, faces, visual = np.array(part.vertices), np.array(part.faces), part.visual
    if isinstance(visual, trimesh.visual.TextureVisuals):
        material = visual.material
        material = material.to_simple() if hasattr(material, "to_simple") else material
        if material.image is not None and visual.uv is not None:
            texture = np.asarray(material.image.convert("RGB"))[::-1]
            texture = cv2.resize(texture, (512, 512), interpolation=cv2.INTER_AREA)
            return Mesh(vertices, faces, np.ones_like(vertices), np.array(visual.uv), texture)
        colors = np.tile(material.main_color, (len(vertices), 1))
    else:
        colors = np.asarray(visual.vertex_colors)
    return Mesh(vertices, faces, colors[:, :3] / 255, np.zeros((len(vertices), 2)))
