"""One object, as one picture shows it."""

from dataclasses import dataclass, field

import cv2
import numpy as np

from mmec.geometry import Array, Box, Point

SAME_OBJECT_IOU = 0.6
"""Boxes that overlap more than this show the same object."""
FEATURE_SIZE = 768


@dataclass(frozen=True, eq=False)
class Region:
    """`mask` is a small grid of booleans, stretched over `box`, and `anchor` a pixel well inside.

    `prior` is the probability, before the words are weighed, that this is the one meant. The priors
    of one picture add up to less than 1: the rest is the chance that it is none of them.
    `feature` is its unit SigLIP vector, or zeros where none has been needed.

    `objectness` is how likely this is one whole object, not a part or the background. `name` is
    its class, from a detector that gives one, and `guess` a class that needs checking.
    `id` is its object in the scene, or 0 until the scene has it.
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

    @property
    def outlined(self) -> bool:
        """False for a bare box."""
        return self.mask.size > 1

    def mask_of_size(self, width: int, height: int) -> Array:
        """The mask, stretched to this many pixels."""
        stretched: Array = cv2.resize(self.mask.astype(np.float32), (width, height)) >= 0.5
        return stretched
