"""Made-up pictures, by which networks are fitted to 8 bits."""

import cv2
import numpy as np

from mmec.geometry import Array


def dead_leaves(seed: int) -> Array:
    """Ellipses of all sizes, which excite the filters much as a photo does: (1, 288, 384, 3)."""
    random = np.random.default_rng(seed)
    image = np.zeros((288, 384, 3), np.uint8)
    saturation = random.uniform(0.1, 1)
    for size in np.sort(2 / np.sqrt(random.uniform(1e-4, 1, 3000)))[::-1]:
        color = (1 - saturation) * random.uniform(0, 255) + saturation * random.uniform(0, 255, 3)
        center = random.uniform((0, 0), (384, 288)).tolist()
        leaf = center, (3 * size, size * random.uniform(0.1, 3)), random.uniform(0, 180)
        cv2.ellipse(image, leaf, color.tolist(), -1, cv2.LINE_AA)
    return image[None]


def squares(side_px: int, count: int) -> list[Array]:
    """Such pictures from far and near: each (1, side_px, side_px, 3)."""
    parts = (dead_leaves(seed)[0, : 288 >> seed % 3, : 384 >> seed % 3] for seed in range(count))
    return [cv2.resize(part, (side_px, side_px))[None] for part in parts]
