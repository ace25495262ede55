"""Whether a part of the picture has changed by more than the dot. It needs no model."""

import math
from itertools import product

import cv2
import numpy as np

from mmec.geometry import Array, Box, Image

CELL_RAD = math.radians(0.75)
_DOT_CELLS = 4  # Across the dot and its glow.
_STRAY_CELLS = 2
_LEVELS = 10.0
_SWAY = 1 / 3  # Of a cell: by this the picture may shift, since a robot at rest still sways.
_EXPOSURE = 0.08  # By this share a camera's automatic exposure may drift.


class Calm:
    """Compares each picture with the first since the last change, so no change is too slow."""

    def __init__(self, window: Box, cell_px: float) -> None:
        self.since_s = math.inf
        """The time of that first picture."""
        self._window = window
        self._cell_px = max(cell_px, 1.0)
        self._sway_px = max(round(_SWAY * cell_px), 1)
        self._first = self._low = self._high = np.zeros(0)

    def has_changed(self, image: Image, taken_s: float) -> bool:
        """Take the next picture. The very first counts as a change."""
        cells = self._cells(image, 0, 0)
        if self._matches(cells):
            return False
        shifts = product((-self._sway_px, 0, self._sway_px), repeat=2)
        swayed = np.array([self._cells(image, x, y) for x, y in shifts])
        self._first, self._low, self._high = cells, swayed.min(axis=0), swayed.max(axis=0)
        self.since_s = taken_s
        return True

    def _cells(self, image: Image, x: int, y: int) -> Array:
        """The window's mean colours, after a shift by so many pixels."""
        picture = Box(0, 0, *image.shape[1::-1]).grown(-self._sway_px)
        window = self._window.intersection(picture)
        size = [max(round(side / self._cell_px), 1) for side in (window.width, window.height)]
        part = Box(*np.add(window.rounded(), (x, y, x, y))).cut(image)
        return cv2.resize(part, size, interpolation=cv2.INTER_AREA).astype(np.float32)

    def _matches(self, cells: Array) -> bool:
        if cells.shape != self._first.shape:
            return False
        gain = np.clip(np.median((cells + 1) / (self._first + 1)), 1 - _EXPOSURE, 1 + _EXPOSURE)
        changed = (np.abs(cells - cells.clip(gain * self._low, gain * self._high)) > _LEVELS).any(2)
        in_dot = cv2.boxFilter(
            changed.astype(np.uint8),
            -1,
            (_DOT_CELLS, _DOT_CELLS),
            normalize=False,
            borderType=cv2.BORDER_CONSTANT,
        )
        return bool(changed.sum() - in_dot.max() <= _STRAY_CELLS)
