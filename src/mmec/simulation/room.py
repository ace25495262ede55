"""A room with a table in it and a sideboard at the back, and its light."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from mmec.geometry import Array, unit
from mmec.simulation import textures
from mmec.simulation.meshes import Mesh, block, panel
from mmec.simulation.renderer import Light

WOODS = ((0.76, 0.6, 0.41), (0.55, 0.37, 0.23), (0.36, 0.24, 0.17), (0.86, 0.85, 0.82))
HALF_WIDTH_M, HEIGHT_M = 3.2, 4.0


@dataclass(frozen=True)
class Surface:
    """A level rectangle, centred on (x, y), that objects can rest on."""

    name: str
    x: float
    y: float
    z: float
    width: float
    depth: float


@dataclass(frozen=True, eq=False)
class Room:
    """`shell` is the floor and the walls, which let the light through."""

    table: Surface
    sideboard: Surface
    shell: list[Mesh]
    furniture: list[Mesh]


def make_room(table: Surface, rng: Generator) -> Room:
    back = table.y + table.depth / 2 + rng.uniform(1.3, 1.9)
    sideboard = Surface(
        "sideboard", rng.uniform(-1.4, 1.4), back - 0.22, rng.uniform(0.8, 1.05), 1.4, 0.4
    )
    furniture = _table(table, rng) + _sideboard(sideboard, rng)
    return Room(table, sideboard, _floor(back, rng) + _walls(back, sideboard, rng), furniture)


def random_light(rng: Generator, brightness: float) -> Light:
    warmth = rng.uniform(-0.06, 0.14)
    tint = brightness * np.array([1 + warmth, 1, 1 - warmth])
    direction = unit(np.array([rng.uniform(-1, 1), rng.uniform(-1, -0.3), rng.uniform(0.6, 1.2)]))
    key = rng.uniform(0.35, 0.75)
    return Light(direction, key * tint, (1.05 - 0.7 * key) * np.sqrt(tint * brightness))


def stool(place: Array, height: float) -> list[Mesh]:
    legs = _legs(0.3, 0.3, height - 0.03)
    parts = [block(0.38, 0.38, 0.03).moved(0, 0, height - 0.03), *legs]
    wood = textures.wood(np.random.default_rng(0), WOODS[1])
    return [part.textured(wood).moved(*place) for part in parts]


def _legs(width: float, depth: float, height: float) -> list[Mesh]:
    leg = block(0.05, 0.05, height)
    return [leg.moved(x * width, y * depth, 0) for x in (-0.5, 0.5) for y in (-0.5, 0.5)]


def _table(top: Surface, rng: Generator) -> list[Mesh]:
    wood = textures.wood(rng, rng.choice(WOODS))
    parts = [
        block(top.width, top.depth, 0.03).moved(0, 0, top.z - 0.03),
        block(top.width - 0.12, top.depth - 0.12, 0.07).moved(0, 0, top.z - 0.1),
        *_legs(top.width - 0.14, top.depth - 0.14, top.z - 0.03),
    ]
    return [part.textured(wood).moved(top.x, top.y, 0) for part in parts]


def _sideboard(top: Surface, rng: Generator) -> list[Mesh]:
    wood = textures.wood(rng, rng.choice(WOODS))
    parts = [block(top.width, top.depth, top.z).textured(wood)]
    for x in np.array([-1, 0, 1]) * top.width / 3.05:
        door = block(top.width / 3.15, 0.02, top.z - 0.12, (0.93, 0.93, 0.93)).textured(wood)
        handle = block(0.12, 0.04, 0.012, (0.3, 0.3, 0.3)).moved(0, -0.02, top.z - 0.22)
        parts += [part.moved(x, -top.depth / 2, 0.07) for part in (door, handle)]
    return [part.moved(top.x, top.y, 0) for part in parts]


def _floor(back: float, rng: Generator) -> list[Mesh]:
    if rng.random() < 0.6:
        texture = textures.wood(rng, rng.choice(WOODS[:3]), planks=22)
    else:
        texture = textures.tiles(rng, rng.uniform(0.4, 0.75) + rng.normal(0, 0.015, 3), 8)
    half = panel(HALF_WIDTH_M, back + 1).textured(texture).turned("x", -90)
    return [half.moved(side * HALF_WIDTH_M / 2, -1, 0) for side in (-1, 1)]


def _walls(back: float, sideboard: Surface, rng: Generator) -> list[Mesh]:
    paint = textures.plaster(rng, rng.uniform(0.7, 0.88) + rng.normal(0, 0.025, 3))
    wall = [panel(14, HEIGHT_M).textured(paint).shiny(0), block(14, 0.03, 0.09, (0.9, 0.9, 0.88))]
    parts = [part.moved(0, back, 0) for part in wall]
    for side in (-1, 1):
        parts += [part.turned("z", -side * 90).moved(side * HALF_WIDTH_M, 0, 0) for part in wall]
    width, height = rng.uniform(0.4, 0.9), rng.uniform(0.4, 0.6)
    picture = [
        block(width + 0.06, 0.04, height + 0.06, (0.16, 0.13, 0.11)),
        panel(width, height).textured(textures.painting(rng)).moved(0, -0.022, 0.03),
    ]
    parts += [part.moved(sideboard.x, back, 1.45) for part in picture]
    door = [
        block(1.0, 0.03, 2.08, (0.9, 0.9, 0.88)),
        block(0.86, 0.05, 2.01).textured(textures.wood(rng, rng.choice(WOODS)).swapaxes(0, 1)),
        block(0.12, 0.14, 0.02, (0.5, 0.5, 0.52)).moved(0.32, 0, 1.03),
    ]
    beside = sideboard.x - np.sign(sideboard.x) * rng.uniform(1.5, 2.6)
    return parts + [part.moved(beside, back, 0) for part in door]
