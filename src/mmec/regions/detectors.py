"""Detectors. SAM outlines their boxes, whose scores count as evidence of a whole object."""

from collections.abc import Iterable
from pkgutil import resolve_name
from typing import NamedTuple, Protocol

from mmec.errors import ModelError
from mmec.geometry import Array, Box, Image
from mmec.regions.region import SAME_OBJECT_IOU
from mmec.regions.settings import RegionSettings
from mmec.runtime.settings import RuntimeSettings


class Detection(NamedTuple):
    """`name` is the class, or empty for a detector that knows none. A `guess` needs checking.

    `score` is the chance that the box holds a thing, and `person` that it holds part of a person.
    `worn` is set for what people wear, such as a shoe. OWL-ViT gives `logits` for all its names.
    """

    box: Box
    score: float
    name: str = ""
    guess: str = ""
    person: float = 0.0
    worn: bool = False
    logits: Array | None = None

    def moved(self, x: float, y: float) -> "Detection":
        x1, y1, x2, y2 = self.box
        return self._replace(box=Box(x1 + x, y1 + y, x2 + x, y2 + y))


class Detector(Protocol):
    def __call__(self, image: Image, survey: bool = False) -> list[Detection]:
        """A `survey` is of a whole scene, and may take longer than a look along a ray."""


def with_people(detections: Iterable[Detection]) -> list[Detection]:
    """To a user's detector, a person is a class like any other."""
    return [
        Detection(each.box, 0.0, person=each.score) if each.name.lower() == "person" else each
        for each in detections
    ]


def things_among(detections: Iterable[Detection]) -> list[Detection]:
    """One box for each thing, the surest first. It takes its class from any box that has one."""
    things: list[Detection] = []
    for each in sorted(detections, key=lambda each: -each.score):
        if each.score <= each.person or not each.box.area:
            continue
        same = next(
            (i for i, t in enumerate(things) if t.box.iou(each.box) >= SAME_OBJECT_IOU), None
        )
        if same is None:
            things.append(each)
        elif not things[same].name:
            things[same] = things[same]._replace(name=each.name)
    return things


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
