"""SAM 2.1 on one part of a picture."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from mmec.geometry import Array, Box, Image
from mmec.runtime.networks import Network, Recipe, load
from mmec.runtime.settings import RuntimeSettings

MASK_STRIDE = 4
BACKGROUND, FOREGROUND, BOX_START, BOX_END = range(4)
"""The labels of prompt points."""
_BATCH = 4  # Each prompt takes 13 MB while it is decoded.


def recipes(source: str, side_px: int) -> tuple[Recipe, Recipe]:
    """The encoder and the decoder."""
    encoder, decoder = (
        Recipe(
            f"mmec.regions.sam_{part}_torch:sam_{part}",
            source,
            {"side_px": side_px},
        )
        for part in ("encoder", "decoder")
    )
    return encoder, decoder


@dataclass(frozen=True, eq=False)
class Grid:
    """A square of `cells` by `cells`, stretched over an `area` of a picture."""

    area: Box
    cells: int

    @property
    def cell_px(self) -> Array:
        return np.array([self.area.width / self.cells, self.area.height / self.cells])

    def to_picture(self, cells: Array) -> Array:
        pixels: Array = cells * self.cell_px + self.area[:2]
        return pixels

    def to_cells(self, pixels: Array) -> Array:
        cells: Array = (pixels - self.area[:2]) / self.cell_px
        return cells

    def grid(self, cells: int) -> Array:
        """The centres of a square grid's cells, in pixels: shape (cells, cells, 2)."""
        return self.to_picture((np.indices((cells, cells)).T + 0.5) * self.cells / cells)


@dataclass(frozen=True, eq=False)
class View(Grid):
    """An encoded area of a picture. Its masks lie on its grid."""

    maps: list[Array]
    decoder: Network

    @cached_property
    def looks(self) -> Array:
        """A unit vector for each cell of a coarser grid. Cells of one thing lie close together."""
        features = self.maps[2][:, :, 0]
        features = features - features.mean(axis=(0, 1))
        looks: Array = features / (np.linalg.norm(features, axis=2, keepdims=True) + 1e-9)
        return looks

    def decode(self, points: Array, labels: Array) -> list[Array]:
        """Three masks for each prompt. `points` is (prompts, points in each, 2), in pixels.

        Returns mask logits (prompts, 3, cells, cells) and their predicted IoU.
        """
        inputs = (self.to_cells(points) * MASK_STRIDE - 0.5).astype(np.float32)
        parts = np.array_split(np.arange(len(points)), -(-len(points) // _BATCH))
        outputs = [self.decoder(*self.maps, inputs[i], labels[i].astype(np.int64)) for i in parts]
        return [np.concatenate(each) for each in zip(*outputs, strict=True)]


class Sam:
    def __init__(self, encoder: Network, decoder: Network, side_px: int) -> None:
        self._encoder, self._decoder, self._side_px = encoder, decoder, side_px

    @classmethod
    def load(cls, source: str, side_px: int, runtime: RuntimeSettings) -> "Sam":
        encoder, decoder = (load(recipe, runtime) for recipe in recipes(source, side_px))
        return cls(encoder, decoder, side_px)

    def view(self, image: Image, area: Box) -> View:
        patch = area.cut(image)
        method = cv2.INTER_AREA if min(patch.shape[:2]) > self._side_px else cv2.INTER_LINEAR
        square = cv2.resize(patch, (self._side_px,) * 2, interpolation=method)
        cells = self._side_px // MASK_STRIDE
        return View(Box(*area.rounded()), cells, self._encoder(square[None]), self._decoder)
