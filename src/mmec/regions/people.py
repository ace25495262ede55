"""Where people are in a view, so that no part of one is offered as an object."""

from collections.abc import Callable, Sequence

import cv2
import numpy as np

from mmec.geometry import Array, Box
from mmec.pointing.gesture import Gesture
from mmec.regions.detectors import Detection
from mmec.regions.proposals import Proposal, from_detections
from mmec.regions.sam import FOREGROUND, Grid, View

_LIKELY, _SURE, _MOSTLY, _MOST_BOXES = 0.3, 0.5, 0.35, 5
# Scores of things. SAM often joins a hand with what it touches, so one that is `_HELD` may lie in
# the mask. One that is `_PLAIN` may also look like a person, as a toy does.
_DOUBTFUL, _HELD, _PLAIN = 0.43, 0.8, 0.9


def without_people(
    proposals: Sequence[Proposal],
    view: Grid,
    people: Array,
    detections: Sequence[Detection],
    gesture: Gesture | None = None,
) -> list[Proposal]:
    """Those that are no part of a person, nor worn by one. `people` is from `people_mask`."""
    bones, detections = limbs_mask(view, gesture), _believed(detections)
    bodies = _bodies(detections)
    feet, wearing = [_feet(box, 0.05) for box in bodies], _with_feet(bodies)

    def is_person(proposal: Proposal) -> bool:
        box, seen = proposal.box, proposal.seen
        assert seen
        person, masked = _person_in(box, detections), people[proposal.mask].mean()
        on_body, at_feet = (any(_within(box, o) for o in boxes) for boxes in (bodies, feet))
        worn = seen.worn and (masked > _MOSTLY or any(_within(box, each) for each in wearing))
        if worn or person > max(seen.score, _LIKELY):
            return True
        if seen.score > _PLAIN:
            return False
        if masked > _MOSTLY and (person > _LIKELY or seen.score < _HELD):
            return True
        if on_body and person > 0.4 * seen.score:
            return True
        # Legs and shoes that show under a table are seldom in the mask.
        return bool(seen.score < _DOUBTFUL and (at_feet or bones[proposal.mask].mean() > _MOSTLY))

    return [each for each in proposals if not is_person(each)]


def thing_test(detections: Sequence[Detection]) -> Callable[[Detection], bool]:
    """Whether one of them is surely no part of a person, nor worn by one, by the boxes alone."""
    detections = _believed(detections)
    places = _with_feet(_bodies(detections))

    def is_thing(seen: Detection) -> bool:
        person = _person_in(seen.box, detections)
        if any(_within(seen.box, each) for each in places):
            return seen.score > _HELD and person < 0.4 * seen.score and not seen.worn
        return person <= max(seen.score, _LIKELY)

    return is_thing


def people_mask(view: View, detections: Sequence[Detection], gesture: Gesture | None) -> Array:
    """Everybody whom the detector sees, and the person who points."""
    people = [each for each in _believed(detections) if each.person > max(each.score, _SURE)]
    outermost: list[Detection] = []
    for each in sorted(people, key=lambda each: -each.box.area * each.person**4):
        if all(each.box.intersection(o.box).area < 0.7 * each.box.area for o in outermost):
            outermost.append(each)
    mask: Array = np.zeros((view.cells, view.cells), bool)
    for proposal in from_detections(view, outermost[:_MOST_BOXES]):
        mask |= proposal.mask
    return mask | _pointer(view, gesture) if gesture else mask


def _pointer(view: View, gesture: Gesture) -> Array:
    points = np.array([point for point in gesture.person if view.area.contains(point)])
    if not len(points):
        return np.zeros((view.cells, view.cells), dtype=bool)
    logits, quality = view.decode(points[None], np.full((1, len(points)), FOREGROUND))
    masks = logits[0] > 0
    # The widest reading that SAM believes in: sleeve and body as well as the hand.
    believed = quality[0] > min(0.7, quality[0].max() - 0.01)
    mask: Array = masks[np.argmax(masks.sum(axis=(1, 2)) * believed)]
    return mask


def _believed(detections: Sequence[Detection]) -> list[Detection]:
    """A shoe alone looks a little like a leg, and glasses like a face. Where a plain thing makes up
    all of a supposed person, and nobody is seen round it, there is no person."""
    people = [each for each in detections if each.person > max(each.score, _LIKELY)]

    def lies_alone(thing: Detection) -> bool:
        around = (each for each in people if each.box.area > 2.5 * thing.box.area)
        return not any(each.person > _SURE and _within(thing.box, each.box) for each in around)

    alone = [each for each in detections if each.worn and each.score > _HELD and lies_alone(each)]

    def mistaken(seen: Detection) -> bool:
        return any(
            seen.person < thing.score
            and (_within(seen.box, thing.box) or seen.box.iou(thing.box) > 0.4)
            for thing in alone
        )

    return [each._replace(person=0.0) if mistaken(each) else each for each in detections]


def _person_in(box: Box, detections: Sequence[Detection]) -> float:
    return max((each.person for each in detections if each.box.iou(box) > 0.5), default=0.0)


def _bodies(detections: Sequence[Detection]) -> list[Box]:
    return [each.box for each in detections if each.person > max(0.6 * each.score, _LIKELY)]


def _with_feet(bodies: Sequence[Box]) -> list[Box]:
    """A table that hides somebody's legs ends their box, and their feet show below it."""
    return [*bodies, *(_feet(box, 0.6) for box in bodies)]


def _feet(body: Box, below: float) -> Box:
    x1, _, x2, _ = body.grown(0.07 * body.height)
    return Box(x1, body.y2 - 0.3 * body.height, x2, body.y2 + below * body.height)


def _within(box: Box, other: Box) -> bool:
    return box.intersection(other).area > 0.8 * box.area


def limbs_mask(view: Grid, gesture: Gesture | None) -> Array:
    drawn = np.zeros((view.cells, view.cells), np.uint8)
    for *ends, radius in gesture.limbs if gesture else ():
        start, end = view.to_cells(np.reshape(ends, (2, 2))).astype(int).tolist()
        cv2.line(drawn, start, end, (1,), max(round(2 * radius / view.cell_px.mean()), 1))
    return drawn > 0
