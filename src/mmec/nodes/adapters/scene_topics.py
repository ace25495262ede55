"""The regions node's work between questions: following the scene, and publishing it."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress

from rclpy.node import Node
from std_msgs.msg import Header
from visualization_msgs.msg import MarkerArray

from mmec.errors import MmecError
from mmec.media.motion import Motion
from mmec.media.stream import Frame
from mmec.media.view import View
from mmec.msg import Objects
from mmec.nodes.adapters.frame_service import CHANGED, RemoteFrames
from mmec.nodes.adapters.markers import markers
from mmec.nodes.common.base import LATCHED
from mmec.nodes.common.convert import frame_header
from mmec.nodes.common.results import TargetFrame
from mmec.pointing.gesture import Gesture
from mmec.pointing.space import Aim, measured_aim
from mmec.reference.appearance import described
from mmec.reference.vocabulary import Vocabulary
from mmec.scene.perception import Perception

_TICK_S = 1.0
_REST_S = 0.4  # The camera must rest this long before the scene is surveyed.
_RAY_S, _EXPECTED_S = 3.0, 6.0
_IDLE_SHARE = 2  # After each piece of work, a thread rests for this many times as long.


class SceneTopics:
    """New objects are looked for and described while somebody subscribes, and after `expect`."""

    def __init__(
        self,
        node: Node,
        perception: Callable[[], Perception],
        frames: RemoteFrames,
        vocabulary: Vocabulary,
        target: TargetFrame,
    ) -> None:
        self._perception, self._frames = perception, frames
        self._vocabulary, self._target = vocabulary, target
        self._objects = node.create_publisher(Objects, "objects", LATCHED)
        self._markers = node.create_publisher(MarkerArray, "objects/markers", LATCHED)
        self._scores: dict[int, float] = {}
        self._ray: tuple[float, Gesture | Aim] | None = None
        self._due, self._expected_s = threading.Event(), 0.0
        node.create_subscription(Header, CHANGED, lambda _: self._due.set(), 1)
        node.create_subscription(Objects, "dialog/belief", self._on_belief, LATCHED)
        for work in self._follow, self._look_ahead:
            threading.Thread(target=_repeat, args=(work,), daemon=True).start()

    def pointed(self, frame: Frame, gesture: Gesture) -> None:
        self._ray = time.monotonic(), measured_aim(frame, gesture) or gesture
        self._expected_s = 0.0
        self._due.set()

    def expect(self) -> None:
        """A command's object has been found, so a correction may follow."""
        self._expected_s = time.monotonic() + _EXPECTED_S

    def _on_belief(self, message: Objects) -> None:
        self._scores = {each.id: each.score for each in message.objects}
        self._expected_s = 0.0 if self._scores else self._expected_s
        self._due.set()

    @property
    def _watched(self) -> bool:
        return any(each.get_subscription_count() for each in (self._objects, self._markers))

    @property
    def _curious(self) -> bool:
        return self._watched or time.monotonic() < self._expected_s

    def _follow(self) -> float:
        due = self._due.wait(_TICK_S)
        self._due.clear()
        began_s, watched = time.monotonic(), self._watched
        if watched or (due and len(self._perception().scene)):
            frame = self._frames.newest(patience_s=0)
            self._perception().scene.follow(frame)
            if watched:
                self._publish(frame)
        return began_s

    def _look_ahead(self) -> float:
        before = self._frames.newest(patience_s=0) if self._curious else None
        time.sleep(_REST_S if before else _TICK_S)
        began_s = time.monotonic()
        if before and Motion(View(before), View(frame := self._frames.newest(patience_s=0))).still:
            self._perception().survey(frame)
            self._due.set()
            for region in self._perception().scene.shown(frame, lambda each: each.listed):
                if self._curious:
                    self._perception().describe(frame, region)
        return began_s

    def _publish(self, frame: Frame) -> None:
        known = self._perception().scene.shown(
            frame, lambda o: o.listed or o.region.id in self._scores
        )
        regions = [described(frame.image, each.measured(frame), self._vocabulary) for each in known]
        viewpoint = self._target.now(frame_header(frame), frame.mount)
        message = Objects(header=viewpoint.header)
        message.width, message.height = frame.mount.own_size
        message.objects = [viewpoint.object(each, self._scores.get(each.id, 0)) for each in regions]
        self._objects.publish(message)
        if self._markers.get_subscription_count():
            ray = self._ray[1] if self._ray and time.monotonic() - self._ray[0] < _RAY_S else None
            self._markers.publish(markers(frame, regions, message, viewpoint, ray))


def _repeat(work: Callable[[], float]) -> None:
    """`work` returns when it began in earnest. It fails while the camera or a node is away."""
    while True:
        rest_s = _TICK_S
        with suppress(MmecError):
            began_s = work()
            rest_s = _IDLE_SHARE * (time.monotonic() - began_s)
        time.sleep(rest_s)
