"""An object's colour, measured from its pixels: a description that does not come from SigLIP."""

import cv2
import numpy as np

from mmec.geometry import Box, Image

# The hue, in degrees, at which each colour ends.
_HUES = {"red": 14, "orange": 40, "yellow": 68, "green": 170, "blue": 255, "purple": 295}
_HUES |= {"pink": 340}
_SHARE = 0.55


def colour_of(image: Image, box: Box) -> str:
    """The colour of most of the box's middle, or "" if no colour is that common."""
    middle = box.grown(-0.15 * min(box.width, box.height)).cut(image)
    pixels = cv2.resize(middle, (16, 16), interpolation=cv2.INTER_AREA).astype(np.float32) / 255
    hue, saturation, value = cv2.cvtColor(pixels, cv2.COLOR_BGR2HSV).reshape(-1, 3).T
    names = np.array([*_HUES, "red"])[np.searchsorted(list(_HUES.values()), hue)]
    names[(names == "orange") & ((value < 0.75) | (saturation < 0.65))] = "brown"
    names[(saturation < 0.4) | (value < 0.3)] = ""
    names[(saturation < 0.12) & (value > 0.75)] = "white"
    names[value < 0.18] = "black"
    found, counts = np.unique(names, return_counts=True)
    return str(found[counts.argmax()]) if counts.max() >= _SHARE * len(names) else ""
