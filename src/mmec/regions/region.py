"""One object that may have been pointed at."""

from dataclasses import dataclass

from mmec.geometry import Array, Box, Point

SAME_OBJECT_IOU = 0.6
"""Boxes that overlap more than this show the same object."""


@dataclass(frozen=True, eq=False)
class Region:
    """`anchor` is a pixel well inside the object's mask, and `feature` its unit SigLIP vector,
    or zeros if the region was too unlikely to be worth one.

    `prior` is the probability, from the picture alone, that this is the whole object pointed at.
    The priors of one frame add up to less than 1: the rest is the chance that it is none of them.
    """

    box: Box
    anchor: Point
    prior: float
    feature: Array
