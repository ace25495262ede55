"""One object, as one picture shows it."""

from dataclasses import dataclass, field, replace

import cv2
import numpy as np

from mmec.geometry import Array, Box, Point
from mmec.media.stream import Frame
from mmec.space.cuboid import Cuboid, cuboid

SAME_OBJECT_IOU = 0.6
"""Boxes that overlap more than this show the same object."""
FEATURE_SIZE = 768
_GRID = 32


@dataclass(frozen=True, eq=False)
class Region:
    """`mask` is a small grid of booleans, stretched over `box`, and `anchor` a pixel well inside.

    `prior` is the probability, before the words are weighed, that this is the one meant. The priors
    of one picture add up to less than 1: the rest is the chance that it is none of them.
    `feature` is its unit SigLIP vector, or zeros where none has been needed.

    `objectness` is how likely this is one whole object, not a part or the background. `name` is
    its class, from a detector that gives one, and `guess` a class that needs checking.
    `id` is its object in the scene, or 0 until the scene has it.

    `point` is the anchor in space, and `cuboid` the 3D box, in the axes of the picture's view.
    Both are None without depth, and until the region has been `measured`.
    """

    box: Box
    anchor: Point
    prior: float = 0.0
    feature: Array = field(default_factory=lambda: np.zeros(FEATURE_SIZE, np.float32))
    mask: Array = field(default_factory=lambda: np.ones((1, 1), bool))
    objectness: float = 1.0
    name: str = ""
    guess: str = ""
    id: int = 0
    detection_id: str = ""
    description: str = ""
    point: Array | None = None
    cuboid: Cuboid | None = None

    @property
    def outlined(self) -> bool:
        """False for a bare box."""
        return self.mask.size > 1

    def mask_of_size(self, width: int, height: int) -> Array:
        """The mask, stretched to this many pixels."""
        stretched: Array = cv2.resize(self.mask.astype(np.float32), (width, height)) >= 0.5
        return stretched

    @property
    def area(self) -> float:
        """Of the mask, in pixels."""
        return self.box.area * float(self.mask.mean())

    def share_in(self, other: "Region") -> float:
        """How much of this mask lies within the other's outline, its holes and notches included."""
        cells = (np.argwhere(self.mask_of_size(_GRID, _GRID))[:, ::-1] + 0.5) / _GRID
        pixels = self.box[:2] + cells * (self.box.width, self.box.height)
        outline = other.mask_of_size(_GRID, _GRID).astype(np.uint8)
        if not (len(pixels) and outline.any()):
            return 0.0
        cv2.fillConvexPoly(outline, cv2.convexHull(cv2.findNonZero(outline)), (1,))
        sides = np.maximum((other.box.width, other.box.height), 1)
        x, y = (
            np.floor((pixels - other.box[:2]) / sides * _GRID + 1).clip(0, _GRID + 1).astype(int).T
        )
        return float(np.pad(outline, 1)[y, x].mean())

    def measured(self, frame: Frame, boxed: bool = True) -> "Region":
        """With its point and, if `boxed`, its 3D box, where the frame has depth."""
        point = frame.locate(self.anchor, self.box, self.mask)
        solid = cuboid(frame, self.box, self.mask) if boxed else None
        return replace(self, point=point, cuboid=solid)
