"""SAM 2.1 on one part of a picture."""

from dataclasses import dataclass

import cv2
import numpy as np

from mmec.geometry import Array, Box, Image
from mmec.runtime.networks import Network, Recipe, load
from mmec.runtime.settings import RuntimeSettings

SAM = "facebook/sam2.1-hiera-tiny"
MASK_STRIDE = 4
BACKGROUND, FOREGROUND, BOX_START, BOX_END = range(4)
"""The labels of prompt points."""


def recipes(source: str, side_px: int) -> tuple[Recipe, Recipe]:
    """The encoder and the decoder."""
    # With its fused "snippets", OpenVINO's bfloat16 silently corrupts SAM's masks.
    encoder, decoder = (
        Recipe(
            f"mmec.regions.sam_torch:sam_{part}",
            source,
            {"side_px": side_px},
            config={"SNIPPETS_MODE": "DISABLE"},
        )
        for part in ("encoder", "decoder")
    )
    return encoder, decoder


@dataclass(frozen=True, eq=False)
class View:
    """An encoded `area` of a picture. Its masks are square grids stretched over that area."""

    area: Box
    maps: list[Array]
    decoder: Network

    @property
    def cells(self) -> int:
        """Cells along a mask's side."""
        return int(self.maps[0].shape[-1])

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

    def decode(self, points: Array, labels: Array) -> list[Array]:
        """Three masks for each prompt. `points` is (prompts, points in each, 2), in pixels.

        Returns mask logits (prompts, 3, cells, cells) and their predicted IoU.
        """
        inputs = (self.to_cells(points) * MASK_STRIDE - 0.5).astype(np.float32)
        return self.decoder(*self.maps, inputs, labels.astype(np.int64))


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
        return View(Box(*area.rounded()), self._encoder(square[None]), self._decoder)
