"""An object's look: DINOv2's features and the colours of its crop, as one unit vector."""

import json
from collections.abc import Sequence
from functools import cached_property

import cv2
import numpy as np

from mmec.errors import InputError
from mmec.geometry import Array, Image, unit
from mmec.media.encodings import decode_picture
from mmec.regions.region import Region
from mmec.runtime.hub import model_folder
from mmec.runtime.networks import Network, Recipe, load
from mmec.runtime.settings import RuntimeSettings

SIDE_PX = 168
_MARGIN_PX = 8
_PATCHES = SIDE_PX // 14
_COLOR_BINS = (3, 6, 6)  # of L, a and b
_SHARES = (0.5, 0.3, 0.2)  # of the class token, the patch tokens and the colours
_SAME_COLORS = 0.65
_RECIPE = 1  # Raise it when the features change, so that stores compute theirs again.


def look_recipe(source: str) -> Recipe:
    return Recipe("mmec.memory.dino_torch:dino", source, {"side_px": SIDE_PX})


def cut_out(image: Image, segment: Region) -> Array:
    """The object alone, in the middle of a square: BGRA, with nothing of what is round it."""
    patch = segment.box.cut(image)
    scale = (SIDE_PX - 2 * _MARGIN_PX) / max(patch.shape[:2])
    width, height = (max(round(side * scale), 1) for side in patch.shape[1::-1])
    method = cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
    mask = cv2.resize(segment.mask.astype(np.uint8) * 255, (width, height))
    crop = np.zeros((SIDE_PX, SIDE_PX, 4), np.uint8)
    x, y = (SIDE_PX - width) // 2, (SIDE_PX - height) // 2
    crop[y : y + height, x : x + width] = np.dstack(
        [
            cv2.resize(patch, (width, height), interpolation=method),
            cv2.dilate(mask, np.ones((3, 3))),
        ]
    )
    crop[crop[..., 3] == 0] = 0
    return crop


def crop_file(image: Image, segment: Region) -> bytes:
    """The cut-out as WebP, as the store keeps it."""
    return cv2.imencode(".webp", cut_out(image, segment), [cv2.IMWRITE_WEBP_QUALITY, 90])[
        1
    ].tobytes()


def likeness(stored: Array, looks: Array) -> Array:
    """[i, j]: their cosine, less a penalty if the colours differ more than light can explain."""
    bins = int(np.prod(_COLOR_BINS))
    colors = stored[:, -bins:] @ looks[:, -bins:].T / _SHARES[2]
    alike: Array = stored @ looks.T - np.maximum(_SAME_COLORS - colors, 0)
    return alike


class LookEncoder:
    def __init__(self, source: str, runtime: RuntimeSettings) -> None:
        self._source, self._runtime = source, runtime
        self.model = f"{source}#{_RECIPE}"

    @cached_property
    def size(self) -> int:
        config = json.loads((model_folder(self._source) / "config.json").read_text())
        return 2 * int(config["hidden_size"]) + int(np.prod(_COLOR_BINS))

    @cached_property
    def network(self) -> Network:
        return load(look_recipe(self._source), self._runtime)

    def warm_up(self) -> None:
        """Compile the network now, and not in the middle of a lesson."""
        self._look(np.zeros((SIDE_PX, SIDE_PX, 4), np.uint8))

    def of_segment(self, image: Image, segment: Region) -> Array:
        return self._look(cut_out(image, segment))

    def of_crops(self, files: Sequence[bytes]) -> Array:
        """One row for each file that `crop_file` made."""
        crops = [decode_picture(file, cv2.IMREAD_UNCHANGED) for file in files]
        if any(crop.shape != (SIDE_PX, SIDE_PX, 4) or crop.dtype != np.uint8 for crop in crops):
            raise InputError(f"An object's crop must be {SIDE_PX} px square, with transparency.")
        return np.array([self._look(crop) for crop in crops], np.float32).reshape(-1, self.size)

    def _look(self, crop: Array) -> Array:
        mask = crop[..., 3].astype(np.float32) / 255
        picture = (128 + (crop[..., :3] - np.float32(128)) * mask[..., None]).astype(np.uint8)
        whole, patches = self.network(picture[None])
        covered = cv2.resize(mask, (_PATCHES, _PATCHES), interpolation=cv2.INTER_AREA).ravel()
        parts = whole, covered @ patches, _colors(picture, mask)
        weighted = [unit(part) * share**0.5 for part, share in zip(parts, _SHARES, strict=True)]
        look: Array = np.concatenate(weighted).astype(np.float32)
        return look


def color_places(picture: Array) -> Array:
    """A row for each pixel: its lightness and two chromas, each from -1 to 1."""
    lab = cv2.cvtColor(picture.astype(np.float32) / 255, cv2.COLOR_BGR2Lab).reshape(-1, 3)
    # Chroma over lightness changes little with the light.
    return np.column_stack([lab[:, 0] / 50 - 1, np.tanh(1.6 * lab[:, 1:] / (lab[:, :1] + 25))])


def _colors(picture: Array, mask: Array) -> Array:
    """A soft histogram. DINOv2 hardly tells a red mug from a blue one."""
    values = color_places(picture[::4, ::4])
    shares = [
        np.maximum(1 - np.abs(value[:, None] - np.linspace(-1, 1, bins)) * (bins - 1) / 2, 0)
        for value, bins in zip(values.T, _COLOR_BINS, strict=True)
    ]
    histogram: Array = np.einsum("n,ni,nj,nk->ijk", mask[::4, ::4].ravel(), *shares)
    return np.sqrt(histogram).ravel()
