"""A room as people live in it: other surfaces, and furniture that is no target."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from mmec.geometry import Array
from mmec.simulation import textures
from mmec.simulation.meshes import Mesh, block, panel
from mmec.simulation.room import HALF_WIDTH_M, WOODS, Room, stool

_CLEAR_M = 0.75  # From the middle of a seat to a person or an object on the floor.


def furnished(room: Room, taken: list[Array], rng: Generator) -> Room:
    """Surfaces stay where they are, and nothing is put near the `taken` places."""
    table, board = room.table, room.sideboard
    back = board.y + 0.22
    shell, furniture = list(room.shell), list(room.furniture)
    if rng.random() < 0.6:
        cloth = block(table.width + 0.01, table.depth + 0.01, drop := rng.uniform(0.04, 0.2))
        furniture.append(_covered(cloth, rng).moved(table.x, table.y, table.z - drop + 0.001))
    if rng.random() < 0.5:
        rug = block(rng.uniform(2, 4), rng.uniform(1.5, 2.6), 0.002)
        shell.append(_covered(rug, rng).moved(rng.normal(0, 0.4), table.y + 0.3, 0))
    if rng.random() < 0.5:
        paper = _covered(panel(2 * HALF_WIDTH_M, rng.choice([1.2, 4.0])), rng)
        shell.append(paper.moved(0, back - 0.005, 0))
    for side in -1, 1:
        by_the_door = side * board.x < 0
        piece = (_sofa, _chair, _bookcase, _window)[rng.integers(2 if by_the_door else 4)](rng)
        x = board.x + side * rng.uniform(1.5, 1.9)
        if _is_free(x, back - 0.4, taken):
            furniture += [part.moved(x, back, 0) for part in piece]
    for _ in range(rng.integers(3)):
        x, y = rng.uniform(-0.5, 0.5) * table.width, table.y + table.depth / 2 + 0.5
        if _is_free(x, y - 0.25, taken):
            furniture += [part.moved(x, y, 0) for part in _chair(rng)]
            taken = [*taken, np.array([x, y - 0.25])]
    return replace(room, shell=shell, furniture=furniture)


def _is_free(x: float, y: float, taken: list[Array]) -> bool:
    return all(np.hypot(x - place[0], y - place[1]) > _CLEAR_M for place in taken)


def _covered(mesh: Mesh, rng: Generator) -> Mesh:
    return mesh.textured(textures.pattern(rng)).shiny(rng.uniform(0, 0.3))


# Each piece stands with its back on the line y = 0, and faces -y.


def _chair(rng: Generator) -> list[Mesh]:
    wood = textures.wood(rng, rng.choice(WOODS))
    posts = [block(0.04, 0.04, 0.45).moved(x, -0.04, 0.45) for x in (-0.16, 0.16)]
    rail = block(0.36, 0.03, rng.uniform(0.08, 0.2)).moved(0, -0.04, 0.72)
    return [part.textured(wood) for part in (*stool(np.array([0, -0.2, 0]), 0.45), *posts, rail)]


def _sofa(rng: Generator) -> list[Mesh]:
    fabric = textures.pattern(rng)
    parts = [block(1.4, 0.75, 0.42).moved(0, -0.4, 0), block(1.4, 0.2, 0.85).moved(0, -0.13, 0)]
    parts += [block(0.18, 0.78, 0.6).moved(x, -0.41, 0) for x in (-0.65, 0.65)]
    cushion = _covered(block(0.4, 0.12, 0.36), rng).turned("x", -15)
    cushion = cushion.moved(rng.uniform(-0.3, 0.3), -0.38, 0.42)
    return [cushion, *(part.textured(fabric).shiny(0) for part in parts)]


def _bookcase(rng: Generator) -> list[Mesh]:
    wood, levels = textures.wood(rng, rng.choice(WOODS)), 0.05 + 0.36 * np.arange(6)
    parts = [block(0.03, 0.3, 1.88).moved(x, -0.18, 0) for x in (-0.45, 0.45)]
    parts += [block(0.9, 0.3, 0.03).moved(0, -0.18, z) for z in levels]
    books = [
        block(rng.uniform(0.3, 0.8), 0.2, 0.26).textured(textures.spines(rng)).moved(0, -0.2, z)
        for z in levels[:-1] + 0.03
    ]
    return books + [part.textured(wood) for part in parts]


def _window(rng: Generator) -> list[Mesh]:
    pane = panel(1.0, 1.2, (1.3, 1.4, 1.5)).textured(textures.painting(rng)).moved(0, -0.07, 0.95)
    frame = block(1.1, 0.12, 1.3, (0.92, 0.92, 0.9)).moved(0, 0, 0.9)
    curtain = _covered(block(0.3, 0.06, 2.1), rng)
    return [pane, frame, *(curtain.moved(x, -0.11, 0.2) for x in (-0.6, 0.6))]
