"""An object's look: its crop's DINOv2 features and colours as one unit vector, then its size.

The size is the side of a square with the area that the object had in the picture, in pixels.
"""

import io
import json
import re
from collections.abc import Sequence
from functools import cached_property

import cv2
import numpy as np
import PIL.Image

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
_BINS = int(np.prod(_COLOR_BINS))
_SIZES_PX = (15.0, 120.0)  # Below, all is a blur. Above, the crop holds no more detail.
UNKNOWN_SIZE_PX = 30.0
"""Of a crop that does not say. It is small, so that little is asked of a match."""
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
    """The cut-out as WebP, as the store keeps it. Its size travels with it, as XMP."""
    picture = PIL.Image.fromarray(cv2.cvtColor(cut_out(image, segment), cv2.COLOR_BGRA2RGBA))
    note = f'<x:xmpmeta xmlns:x="adobe:ns:meta/" size_px="{_size_px(segment):.0f}"/>'
    picture.save(file := io.BytesIO(), "WEBP", quality=90, xmp=note.encode())
    return file.getvalue()


def cosines(stored: Array, looks: Array) -> Array:
    """[i, j], of features and colours together."""
    return np.asarray(stored[:, :-1] @ looks[:, :-1].T)


def likeness(stored: Array, looks: Array) -> Array:
    """[i, j]: their cosine, less a penalty if the colours differ more than light can explain."""
    penalty = np.maximum(_SAME_COLORS - _overlap(stored, looks), 0)
    return np.asarray(cosines(stored, looks) - penalty)


def cues(stored: Array, looks: Array) -> dict[str, Array]:
    """[i, j] for each cue to whether two looks show one object.

    Two sharp views of one object are more alike than two blurred ones, so `detail` raises the bar.
    """
    features = stored[:, : -_BINS - 1] @ looks[:, : -_BINS - 1].T / (1 - _SHARES[2])
    smaller = np.minimum(stored[:, -1:], looks[:, -1]).clip(*_SIZES_PX)
    return {
        "bias": np.ones_like(features),
        "features": features,
        "colors": np.sqrt(np.maximum(1 - _overlap(stored, looks), 0)),
        "detail": np.log(smaller / UNKNOWN_SIZE_PX),
    }


def _overlap(stored: Array, looks: Array) -> Array:
    """Of the histograms of colours, from 0 to 1."""
    return np.asarray(stored[:, -_BINS - 1 : -1] @ looks[:, -_BINS - 1 : -1].T / _SHARES[2])


class LookEncoder:
    def __init__(self, source: str, runtime: RuntimeSettings) -> None:
        self._source, self._runtime = source, runtime
        self.model = f"{source}#{_RECIPE}"

    @cached_property
    def size(self) -> int:
        config = json.loads((model_folder(self._source) / "config.json").read_text())
        return 2 * int(config["hidden_size"]) + _BINS + 1

    @cached_property
    def network(self) -> Network:
        return load(look_recipe(self._source), self._runtime)

    def warm_up(self) -> None:
        """Compile the network now, and not in the middle of a lesson."""
        self._look(np.zeros((SIDE_PX, SIDE_PX, 4), np.uint8), UNKNOWN_SIZE_PX)

    def of_segment(self, image: Image, segment: Region) -> Array:
        return self._look(cut_out(image, segment), _size_px(segment))

    def of_crops(self, files: Sequence[bytes]) -> Array:
        """One row for each file that `crop_file` made."""
        crops = [decode_picture(file, cv2.IMREAD_UNCHANGED) for file in files]
        if any(crop.shape != (SIDE_PX, SIDE_PX, 4) or crop.dtype != np.uint8 for crop in crops):
            raise InputError(f"An object's crop must be {SIDE_PX} px square, with transparency.")
        looks = [
            self._look(crop, _noted_size_px(file)) for crop, file in zip(crops, files, strict=True)
        ]
        return np.array(looks, np.float32).reshape(-1, self.size)

    def _look(self, crop: Array, size_px: float) -> Array:
        mask = crop[..., 3].astype(np.float32) / 255
        picture = (128 + (crop[..., :3] - np.float32(128)) * mask[..., None]).astype(np.uint8)
        whole, patches = self.network(picture[None])
        covered = cv2.resize(mask, (_PATCHES, _PATCHES), interpolation=cv2.INTER_AREA).ravel()
        parts = whole, covered @ patches, _colors(picture, mask)
        weighted = [unit(part) * share**0.5 for part, share in zip(parts, _SHARES, strict=True)]
        look: Array = np.concatenate([*weighted, [size_px]]).astype(np.float32)
        return look


def _size_px(segment: Region) -> float:
    return float(np.sqrt(segment.box.area * segment.mask.mean()))


def _noted_size_px(file: bytes) -> float:
    with PIL.Image.open(io.BytesIO(file)) as picture:
        noted = re.search(rb'size_px="(\d{1,5})"', picture.info.get("xmp", b""))
    return float(noted[1]) if noted else UNKNOWN_SIZE_PX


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
