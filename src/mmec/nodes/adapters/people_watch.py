"""The pointing node's part of laser safety: it looks for people while the laser needs it."""

import time

import numpy as np
from rclpy.node import Node
from std_msgs.msg import Header

from mmec.laser.settings import HeadSettings
from mmec.laser.watch import Needs, Watch, Word
from mmec.media.stream import Frame
from mmec.msg import LaserState, People
from mmec.nodes.common.base import LATCHED
from mmec.nodes.common.convert import roi_box, roi_message, seconds, time_message
from mmec.nodes.common.parameters import declare
from mmec.people.detector import PeopleDetector
from mmec.people.faces import FaceDetector
from mmec.people.settings import PeopleSettings
from mmec.runtime.settings import RuntimeSettings


class PeopleWatch:
    def __init__(self, node: Node, runtime: RuntimeSettings) -> None:
        self._settings = declare(node, PeopleSettings)
        self._needed = declare(node, HeadSettings).head != "none"
        self._runtime = runtime
        self._watch: Watch | None = None
        self._heard: tuple[Needs, float] | None = None
        self._publisher = node.create_publisher(People, "people", 5)
        node.create_subscription(LaserState, "laser/state", self._receive, LATCHED)

    def load(self) -> None:
        if self._needed:
            people = PeopleDetector(self._settings, self._runtime)
            people.detect(np.zeros((480, 640, 3), np.uint8))  # The first run is slow.
            faces = FaceDetector(self._settings, self._runtime)
            self._watch = Watch(lambda frame: people.detect(frame.image), faces.detect, self._send)

    def unload(self) -> None:
        self._watch = None

    def check(self, frame: Frame) -> bool:
        """True if the frame is no use for tracking: the head is away, or the detectors had it."""
        if not self._watch or not self._heard:
            return False
        needs, heard_s = self._heard
        return self._watch.check(frame, needs, time.monotonic() - heard_s)

    def _receive(self, state: LaserState) -> None:
        still_since = seconds(state.still_since) if state.still else None
        dot = roi_box(state.dot) if state.dot.width else None
        self._heard = Needs(state.wants_people, state.watching, still_since, dot), time.monotonic()

    def _send(self, word: Word) -> None:
        header = Header(stamp=time_message(word.stamp_s))
        boxes = [roi_message(box) for box in word.boxes]
        rest = time_message(word.still_since)
        self._publisher.publish(People(header=header, boxes=boxes, still_since=rest))
