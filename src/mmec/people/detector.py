"""Boxes round every person in a picture, from DETR."""

from mmec.geometry import Array, Box, Image
from mmec.people.settings import PeopleSettings
from mmec.regions.detr import Detr
from mmec.runtime.settings import RuntimeSettings

_SURE, _DOUBTFUL = 0.9, 0.6


class PeopleDetector:
    def __init__(self, settings: PeopleSettings, runtime: RuntimeSettings) -> None:
        self._settings = settings
        self._detr = Detr(settings.people_model, runtime, int8=True)
        self._person = next(kind for kind, name in self._detr.names.items() if name == "person")

    def scored(self, image: Image) -> tuple[Array, Array]:
        """Every query's chance of being a person, and its box as x1, y1, x2, y2 in pixels."""
        classes, boxes = self._detr(image, self._settings.people_size_px)
        return classes[:, self._person], boxes

    def detect(self, image: Image) -> list[Box]:
        scores, corners = self.scored(image)
        found = [(score, Box(*box)) for score, box in zip(scores, corners.tolist(), strict=True)]
        sure = [box for score, box in found if score >= _SURE]
        return [
            box
            for score, box in found
            if score >= self._settings.people_threshold
            and (score >= _DOUBTFUL or not _repeats(box, sure))
        ]


def _repeats(box: Box, people: list[Box]) -> bool:
    """DETR often adds a loose, doubtful box round someone whom it has already found."""
    return any(box.intersection(person).area > 0.7 * person.area for person in people)
