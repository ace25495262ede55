"""The limits of the beam, and the room that it must leave round people. None is a parameter."""

import math
from collections import deque
from collections.abc import Sequence
from enum import StrEnum

from mmec.geometry import Array, Box, angle_between
from mmec.laser.kinematics import View
from mmec.laser.settings import LaserSettings

FRESH_S = 0.3
"""The oldest that the word on people may be, from the frame's exposure."""
CARRY_S = 0.55
"""Up to this age, that word also holds for newer frames in which nothing within `CALM_RAD` changed.
It is also the longest that the detector may be silent."""
HOLD_S = 1.0
"""Up to this age, such a word keeps on a beam that is lit already."""
CALM_RAD = math.radians(12.0)
GUARD_RAD = math.radians(7.0)
"""Any change this near the beam ends the lighting, whatever the detectors say."""
IN_VIEW_RAD = math.radians(10.0)
"""This much round the beam must be in the picture."""
MEMORY_S = 3.0
"""How long a person blocks the direction in which they were last seen."""
_HEAD_MARGIN_RAD = math.radians(4.0)
_HEAD_SHARE = 1 / 5
_NEAREST_PERSON_M = 1.0  # For parallax. A nearer head is wider than the margin that it lacks.
_EDGE = 0.02  # Of the picture's size.


class Reason(StrEnum):
    """Why the beam is off, as a clause that the robot can say."""

    PERSON = "someone is too close to the beam"
    SOMEONE_IN_VIEW = "someone is in view"
    DISTURBED = "something moved near it"
    VIEW_CHANGED = "it is no longer where I saw it"
    STALE = "I cannot check that nobody is in the way"
    BLIND = "I cannot see well enough to check for people"
    OUT_OF_VIEW = "I cannot see enough of its surroundings"
    MOVING = "my head is not still"
    OUT_OF_REACH = "it is out of my laser's reach"
    UNKNOWN_PICTURE = "I do not know where I was looking"
    NOT_IN_PICTURE = "that point is not in my picture"
    NOT_LIVE = "my camera is not live"
    CLOCK = "my camera is late, or its clock is off"
    UNCALIBRATED = "my laser is not calibrated"
    NO_DOT = "I cannot see my laser's dot"
    NO_SWITCH = "I have no laser to switch on"
    UNSAFE_SWITCH = "my laser's safety switch is not set up"
    NO_HEAD = "my laser is not connected"
    STUCK = "my head did not get there"
    TIME_UP = "my laser has been on for long enough"
    CANCELLED = "I was interrupted"


def margin_rad(settings: LaserSettings, dot_seen: bool) -> float:
    """How far from its expected direction the beam may pass a person."""
    parallax = math.atan2(settings.beam_offset_m, _NEAREST_PERSON_M)
    return parallax + (0.0 if dot_seen else math.radians(settings.mount_error_deg))


class Crowd:
    """Everyone seen lately, each with the view that showed them, so a turn changes nothing."""

    def __init__(self) -> None:
        self._sightings: deque[tuple[float, View, list[Box]]] = deque(maxlen=256)

    def add(self, boxes: Sequence[Box], view: View, now: float) -> None:
        if boxes:
            self._sightings.append((now, view, [_beyond_edges(box, view) for box in boxes]))

    def anyone(self, now: float) -> bool:
        while self._sightings and now - self._sightings[0][0] > MEMORY_S:
            self._sightings.popleft()
        return bool(self._sightings)

    def blocks(self, beam: Array, margin: float, now: float) -> bool:
        """Whether `beam` is within `margin` of a person, or near where their head would be."""
        if not self.anyone(now):
            return False
        for _, view, boxes in self._sightings:
            for box in boxes:
                top = max(box.y1, 0.0)
                # The width counts for someone who lies or leans, whose head is not at the top.
                head = box._replace(y2=top + _HEAD_SHARE * max(box.y2 - top, box.width))
                if _within(beam, box, view, margin) or _within(
                    beam, head.intersection(box), view, margin + _HEAD_MARGIN_RAD
                ):
                    return True
        return False


def _within(beam: Array, box: Box, view: View, margin: float) -> bool:
    pixel = view.pixel(beam)
    if pixel is None:
        return False
    nearest = min(max(pixel[0], box.x1), box.x2), min(max(pixel[1], box.y1), box.y2)
    return angle_between(beam, view.direction(nearest)) <= margin


def _beyond_edges(box: Box, view: View) -> Box:
    """A person whom the picture cuts off goes on outside it."""
    camera = view.camera
    beyond = camera.fx * math.tan(IN_VIEW_RAD)
    return Box(
        -beyond if box.x1 < _EDGE * camera.width else box.x1,
        -beyond if box.y1 < _EDGE * camera.height else box.y1,
        camera.width + beyond if box.x2 > (1 - _EDGE) * camera.width else box.x2,
        camera.height + beyond if box.y2 > (1 - _EDGE) * camera.height else box.y2,
    )
