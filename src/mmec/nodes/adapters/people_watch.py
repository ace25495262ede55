"""The pointing node's part of laser safety: it looks for people while the laser needs it."""

import time

import numpy as np
from rclpy.node import Node
from std_msgs.msg import Header

from mmec.laser.settings import HeadSettings
from mmec.media.stream import Frame
from mmec.msg import LaserState, People
from mmec.nodes.common.base import LATCHED
from mmec.nodes.common.convert import roi_message, seconds, time_message
from mmec.nodes.common.parameters import declare
from mmec.people.detector import PeopleDetector
from mmec.people.settings import PeopleSettings
from mmec.runtime.settings import RuntimeSettings

_SILENCE_S = 2.0  # A laser node that has died must not stop the tracking of hands.


class PeopleWatch:
    def __init__(self, node: Node, runtime: RuntimeSettings) -> None:
        self._settings = declare(node, PeopleSettings)
        self._needed = declare(node, HeadSettings).head != "none"
        self._runtime = runtime
        self._detector: PeopleDetector | None = None
        self._state: tuple[LaserState, float] | None = None
        self._before_turn: Frame | None = None
        self._publisher = node.create_publisher(People, "people", 5)
        node.create_subscription(LaserState, "laser/state", self._receive, LATCHED)

    def load(self) -> None:
        if self._needed:
            detector = PeopleDetector(self._settings, self._runtime)
            detector.detect(np.zeros((480, 640, 3), np.uint8))  # The first run is slow.
            self._detector = detector

    def unload(self) -> None:
        self._detector = None

    def check(self, frame: Frame) -> bool:
        """True if the frame is no use for tracking: the head is away, or the detector had it."""
        if not self._state or time.monotonic() - self._state[1] > _SILENCE_S:
            return False
        state = self._state[0]
        early = 0 < seconds(state.still_since) - frame.stamp_s < _SILENCE_S
        if not state.wants_people:
            # With a head that is lost or moved by others, there is no rest to wait for.
            away = not state.watching or early
            self._before_turn = self._before_turn if away else frame
            return away
        before, self._before_turn = self._before_turn, None
        if before:
            self._publish(before)  # While the head turns: who may be out of view afterward.
        elif state.still and not early:
            self._publish(frame)
        return True

    def _receive(self, state: LaserState) -> None:
        self._state = state, time.monotonic()

    def _publish(self, frame: Frame) -> None:
        if detector := self._detector:
            boxes = [roi_message(box) for box in detector.detect(frame.image)]
            header = Header(stamp=time_message(frame.stamp_s))
            self._publisher.publish(People(header=header, boxes=boxes))
