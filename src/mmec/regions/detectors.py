"""Detectors. Their boxes join SAM's own proposals, and count as evidence of a whole object."""

from pkgutil import resolve_name
from typing import NamedTuple, Protocol

from mmec.errors import ModelError
from mmec.geometry import Box, Image
from mmec.regions.settings import RegionSettings
from mmec.runtime.settings import RuntimeSettings


class Detection(NamedTuple):
    """`name` is the class, or empty for a detector that knows none. A `guess` needs checking."""

    box: Box
    score: float
    name: str = ""
    guess: str = ""


class Detector(Protocol):
    def __call__(self, image: Image, survey: bool = False) -> list[Detection]:
        """A `survey` is of a whole scene, and may take longer than a look along a ray."""


def load_detector(settings: RegionSettings, runtime: RuntimeSettings) -> Detector:
    """Each detector is the class `Boxes` of its own module, imported only if it is chosen."""
    if settings.detector == "none":
        return lambda image, survey=False: []
    try:
        boxes = resolve_name(f"mmec.regions.{settings.detector}_boxes:Boxes")
    except ModuleNotFoundError as error:
        raise ModelError(
            f"detector is {settings.detector}, but Python has no '{error.name}'. Install it: "
            f"`conda install -c conda-forge {settings.detector}`, or see docs/detectors.md."
        ) from error
    detector: Detector = boxes(settings, runtime)
    return detector
