"""Knowing an object again by its pixels. No network runs, so it takes about a millisecond."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import cv2
import numpy as np

from mmec.geometry import Array, Box
from mmec.media.view import View
from mmec.regions.region import Region

_SIDE, _LONGEST = 28, 56  # In cells: the object's mean side on the template, and its longest.
_RIM = 3  # Cells round the mask. For a plain object, its edge is all that there is to know.
_COLOUR_LEVELS = 26  # In Lab: a pixel that differs by more is another thing's.
_LEAST_IN_VIEW = 0.5
_STRETCH = 1.07
_HOPELESS = 0.35  # No other size makes a match of less.


@dataclass(frozen=True, eq=False)
class Placement:
    """Where a template lies in a picture: its centre, and the columns of `axes` for one cell."""

    center: Array
    axes: Array

    def to_pixels(self, cells: Array) -> Array:
        """From cells, counted from the template's centre."""
        pixels: Array = self.center + cells @ self.axes.T
        return pixels

    def matrix(self, size: tuple[int, int]) -> Array:
        """For a grid of `size` with the same centre."""
        return np.column_stack([self.axes, self.to_pixels(-np.divide(size, 2))])

    @property
    def points(self) -> Array:
        """The centre, and one step along each axis. They can be carried into another view."""
        return self.to_pixels(np.array([[0, 0], [_SIDE / 2, 0], [0, _SIDE / 2]]))

    def through(self, points: Array) -> "Placement | None":
        """At the carried `points`; None if they are behind the camera, or absurd."""
        if not np.isfinite(points).all():
            return None
        # Objects stand upright, whatever the floor beneath them does: keep their shape.
        (a, b), (c, d) = (points[1:] - points[0]).T / (_SIDE / 2) @ np.linalg.inv(self.axes)
        turn = np.array([[a + d, b - c], [c - b, a + d]]) / 2
        return Placement(points[0], turn @ self.axes) if 0.1 < np.linalg.det(turn) < 10 else None


class Match(NamedTuple):
    """`likeness` is at most 1."""

    likeness: float
    placement: Placement


@dataclass(frozen=True, eq=False)
class Template:
    """`inner` marks the object on `pixels`, and `rimmed` the object with its rim."""

    pixels: Array
    inner: Array
    rimmed: Array
    outline: Array
    anchor: Array

    @classmethod
    def cut(cls, view: View, region: Region) -> tuple["Template", Placement]:
        sides = np.maximum([region.box.width, region.box.height], 1)
        cell_px = max(math.sqrt(sides.prod()) / _SIDE, sides.max() / _LONGEST, 0.75)
        cells = np.maximum(np.round(sides / cell_px), 2).astype(int)
        placement = Placement(np.array(region.box.center), np.diag(sides / cells))
        mask = region.mask_of_size(*cells.tolist())
        inner = np.pad(mask | (not mask.any()), _RIM).astype(np.uint8)
        rimmed = cv2.dilate(
            inner, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * _RIM - 1,) * 2)
        )
        anchor = (region.anchor - placement.center) * cells / sides
        blank = cls(inner, inner, rimmed, region.mask, anchor)
        return blank.renewed(view, placement), placement

    def renewed(self, view: View, placement: Placement) -> "Template":
        """The same outline, with the look that the object has now."""
        return replace(self, pixels=self._patch(view, placement))

    def region(self, original: Region, view: View, placement: Placement) -> Region:
        """`original` as it lies at `placement`, cut off at the picture's edge."""
        half = np.divide(self._size, 2) - _RIM
        corners = placement.to_pixels(half * [[-1, -1], [1, -1], [1, 1], [-1, 1]])
        cells = np.argwhere(self.outline)[:, None, ::-1] + np.array(
            [[0, 0], [0, 1], [1, 0], [1, 1]]
        )
        shape = placement.to_pixels(
            (cells.reshape(-1, 2) / self.outline.shape[::-1] * 2 - 1) * half
        )
        box = Box.around(shape if len(shape) else corners).intersection(Box(0, 0, *view.frame.size))
        grid = np.array(self.outline.shape[::-1]).clip(8)
        source = cv2.resize(self.outline.astype(np.uint8), grid.tolist())
        on_grid = (corners[:3] - box[:2]) / np.maximum([box.width, box.height], 1) * grid
        warp = cv2.getAffineTransform(
            (grid * [[0, 0], [1, 0], [1, 1]] - 0.5).astype("f"), (on_grid - 0.5).astype("f")
        )
        mask = cv2.warpAffine(source, warp, grid.tolist(), flags=cv2.INTER_NEAREST) > 0
        x, y = placement.to_pixels(self.anchor).clip(box[:2], np.subtract(box[2:], 1)).tolist()
        kept = original.outlined and mask.any()
        return replace(original, box=box, anchor=(x, y), mask=mask if kept else self.outline)

    def in_view(self, view: View, placement: Placement) -> bool:
        return bool(self._inside(view, placement)[self.inner > 0].mean() >= _LEAST_IN_VIEW)

    def likeness(self, view: View, placement: Placement) -> float:
        """The correlation of the object and its rim, less for each pixel of another colour."""
        inside = self._inside(view, placement)
        rimmed, inner = inside & (self.rimmed > 0), inside & (self.inner > 0)
        if not inner.any():
            return 0.0
        patch = self._patch(view, placement)
        old, new = self.pixels[rimmed], patch[rimmed]
        gain = np.clip((old.mean() + 1) / (new.mean() + 1), 0.7, 1.4)  # A camera's exposure drifts.
        apart = np.linalg.norm(_lab(self.pixels) - _lab(patch * gain), axis=2)
        alike = (apart[inner] < _COLOUR_LEVELS).mean()
        old, new = old - old.mean(axis=0), new - new.mean(axis=0)
        noise = 4.0 * old.size  # Two blank patches are alike.
        shared, spread = (
            (old * new).sum() + noise,
            ((old**2).sum() + noise) * ((new**2).sum() + noise),
        )
        return float(shared / math.sqrt(spread) * (0.5 + 0.5 * alike))

    def near(self, view: View, guess: Placement, reach: int, good: float) -> Match:
        """The best fit within `reach` cells. Other sizes are tried until it is `good`."""
        best = self._shifted(view, guess, reach)
        for stretch in [(_STRETCH, _STRETCH), (_STRETCH, 1), (1, _STRETCH)]:
            for factors in np.array(stretch), 1 / np.array(stretch):
                for _ in range(3):
                    if not _HOPELESS < best.likeness < good:
                        return best
                    stretched = replace(best.placement, axes=best.placement.axes * factors)
                    other = self._shifted(view, stretched, _RIM)
                    if other.likeness < best.likeness + 0.005:
                        break
                    best = other
        return best

    def _shifted(self, view: View, guess: Placement, reach: int) -> Match:
        size = self._size[0] + 2 * reach, self._size[1] + 2 * reach
        patch = _smooth(view.patch(guess.matrix(size), size))
        weights = (self.rimmed * self._inside(view, guess)).astype(np.uint8)
        fits = cv2.matchTemplate(patch, self.pixels, cv2.TM_CCOEFF_NORMED, mask=weights)
        offsets = np.indices(fits.shape) - reach
        # Of two that look alike, the one nearer to the guess is it.
        fits = np.where(np.abs(fits) < 1.01, fits, 0) - 0.005 * np.hypot(*offsets)
        shift = np.array(cv2.minMaxLoc(fits)[3]) - reach
        placement = replace(guess, center=guess.to_pixels(shift))
        return Match(self.likeness(view, placement), placement)

    def _inside(self, view: View, placement: Placement) -> Array:
        cells = np.indices(self.inner.shape).T.swapaxes(0, 1) - np.divide(self._size, 2) + 0.5
        x, y = placement.to_pixels(cells).transpose(2, 0, 1)
        inside: Array = (x >= 0) & (y >= 0) & (x < view.frame.size[0]) & (y < view.frame.size[1])
        return inside

    def _patch(self, view: View, placement: Placement) -> Array:
        return _smooth(view.patch(placement.matrix(self._size), self._size))

    @property
    def _size(self) -> tuple[int, int]:
        return self.inner.shape[1], self.inner.shape[0]


def _smooth(patch: Array) -> Array:
    return cv2.GaussianBlur(patch.astype(np.float32), (3, 3), 0.8)


def _lab(pixels: Array) -> Array:
    return cv2.cvtColor((pixels / 255).clip(0, 1).astype(np.float32), cv2.COLOR_BGR2Lab)
