"""Textures, drawn from noise. All are uint8 RGB."""

import cv2
import numpy as np
from numpy.random import Generator

from mmec.geometry import Array
from mmec.simulation.meshes import Vector

SIZE = 384


def wood(rng: Generator, color: Vector, planks: int = 1) -> Array:
    shade = 1 + 0.05 * _noise(rng, 4, 50) + 0.035 * _noise(rng, 12, 220)
    if planks > 1:
        plank = np.arange(SIZE) * planks // SIZE
        shade *= (rng.normal(1, 0.06, planks)[plank] - 0.3 * np.diff(plank, prepend=0))[:, None]
    return _tinted(shade, color)


def tiles(rng: Generator, color: Vector, count: int) -> Array:
    tile = np.arange(SIZE) * count // SIZE
    joint = np.diff(tile, prepend=0)
    shade = rng.normal(1, 0.03, (count, count))[tile][:, tile] + 0.015 * _noise(rng, 90, 90)
    return _tinted(shade - 0.2 * np.maximum.outer(joint, joint), color)


def plaster(rng: Generator, color: Vector) -> Array:
    return _tinted(1 + 0.015 * _noise(rng, 5, 5) + 0.008 * _noise(rng, 150, 150), color)


def painting(rng: Generator) -> Array:
    blobs = np.stack([_noise(rng, 5, 4) + 0.3 * _noise(rng, 20, 20) for _ in range(3)], axis=-1)
    tint = rng.uniform(0.35, 0.7, 3)
    return np.asarray(np.clip(tint + 0.1 * np.round(blobs * 2) / 2, 0, 1) * 255, dtype=np.uint8)


def pattern(rng: Generator) -> Array:
    """Cloth, paper or stone in two colours: plain, striped, checked, dotted, veined or speckled."""
    wave = np.sin(np.linspace(0, 2 * np.pi * rng.integers(5, 40), SIZE))
    across, down = np.meshgrid(wave, wave)
    shares = (
        lambda: 0 * across,
        lambda: across > 0.3,
        lambda: 0.5 * (across > 0) + 0.5 * (down > 0),
        lambda: across * down > 0.6,
        lambda: np.exp(-8 * np.abs(_noise(rng, 6, 6) + 0.2 * _noise(rng, 40, 40))),
        lambda: _noise(rng, 200, 200) > 0.5,
    )
    share = shares[rng.integers(len(shares))]()[..., None]
    ground = rng.uniform(0.2, 0.9) + rng.normal(0, 0.1, 3)
    colors = ground + share * (rng.normal(0, 0.2) + rng.normal(0, 0.08, 3))
    return _tinted(1 + 0.03 * _noise(rng, 8, 8), colors)


def spines(rng: Generator) -> Array:
    """A row of books."""
    colors = rng.uniform(0.15, 0.8, (14, 1)) + rng.normal(0, 0.13, (14, 3))
    return _tinted(np.ones((2, SIZE)), colors[np.sort(rng.integers(14, size=SIZE))])


def printed(color: Vector, word: str, repeats: int = 1) -> Array:
    """A wrapper or a cover: `word` on a pale band, over small print."""
    picture = _tinted(np.ones((128, 128)), color)
    picture[26:60] = (238, 234, 222)
    font = cv2.FONT_HERSHEY_DUPLEX
    scale = 108 / cv2.getTextSize(word, font, 1, 2)[0][0]
    cv2.putText(picture, word, (10, 54), font, scale, (40, 35, 35), 2, cv2.LINE_AA)
    for row in (84, 94, 104):
        picture[row : row + 2, 24 : 188 - row] = (225, 222, 215)
    return np.tile(picture, (1, repeats, 1))


def _noise(rng: Generator, columns: int, rows: int) -> Array:
    return cv2.resize(rng.normal(size=(rows, columns)), (SIZE, SIZE), interpolation=cv2.INTER_CUBIC)


def _tinted(shade: Array, color: Vector) -> Array:
    return np.asarray(np.clip(shade[..., None] * np.asarray(color), 0, 1) * 255, dtype=np.uint8)
