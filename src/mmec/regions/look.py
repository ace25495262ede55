"""A look along the ray: all that the networks find where a gesture points."""

from collections.abc import Sequence
from dataclasses import dataclass

from mmec.geometry import angle_between
from mmec.media.stream import Frame
from mmec.pointing.gesture import Gesture
from mmec.pointing.space import measured_aim
from mmec.regions import fan
from mmec.regions.detectors import Detection, Detector, things_among, with_people
from mmec.regions.people import people_mask, without_people
from mmec.regions.proposals import Proposal, from_detections
from mmec.regions.sam import Grid, Sam

_WIDE_RAD = 0.3


@dataclass(frozen=True, eq=False)
class Look:
    """The proposals' masks lie on `grid`. None of them is part of a person."""

    grid: Grid
    detections: list[Detection]
    proposals: list[Proposal]


def look(
    sam: Sam,
    detector: Detector,
    prompts: int,
    frame: Frame,
    gesture: Gesture,
    given: Sequence[Detection] = (),
) -> Look:
    view = sam.view(frame.image, fan.area(gesture, frame.size))
    area = view.area
    detections = [each.moved(area.x1, area.y1) for each in detector(area.cut(frame.image))]
    detections += [each for each in with_people(given) if area.contains(each.box.center)]
    people = people_mask(view, detections, gesture)
    proposals = from_detections(view, promising(detections, frame, gesture)[:prompts])
    proposals = without_people(proposals, view, people, detections, gesture)
    return Look(Grid(area, view.cells), detections, proposals)


def promising(detections: Sequence[Detection], frame: Frame, gesture: Gesture) -> list[Detection]:
    """One box for each thing, those that are likely real and near the ray first."""
    aim = measured_aim(frame, gesture)

    def merit(seen: Detection) -> float:
        point = aim and frame.locate(seen.box.center, seen.box)
        off = (
            0 if aim is None or point is None else angle_between(point - aim.origin, aim.direction)
        )
        near = (fan.box_likelihood(gesture, seen.box) + 1e-3) ** 0.5
        return float(seen.score / (1.15 - seen.score) * near / (1 + (off / _WIDE_RAD) ** 2) ** 2)

    return sorted(things_among(detections), key=lambda each: -merit(each))
