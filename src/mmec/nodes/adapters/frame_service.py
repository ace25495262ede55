"""The pointing node's frames for other nodes: the service, and its client."""

import time
from collections import deque
from collections.abc import Callable
from typing import Any

from builtin_interfaces.msg import Time
from rclpy.node import Node
from std_msgs.msg import Header

from mmec.errors import MmecError
from mmec.media.packets import header_of
from mmec.media.stream import Frame
from mmec.media.view import View
from mmec.msg import HoldSample
from mmec.nodes.common.base import reporting
from mmec.nodes.common.calls import Call
from mmec.nodes.common.convert import frame_header
from mmec.nodes.common.domain_messages import frame_of, gesture_of, sample_message
from mmec.pointing.frame_log import FrameLog
from mmec.pointing.gesture import Gesture
from mmec.pointing.hold import Hold
from mmec.srv import Look

CHANGED = "pointing/changed"
_CHANGE_PERIOD_S = 0.2
_RETURN_S = 3.0  # For the head to come back, or for the first frame to be tracked.


class FrameService:
    """`away` is true while frames are of no use, because the head looks elsewhere."""

    def __init__(self, node: Node) -> None:
        self._log, self.away = FrameLog(), False
        self._changes = node.create_publisher(Header, CHANGED, 1)
        self._changed, self._told_s = False, 0.0
        node.create_service(Look, "pointing/look", reporting(self._on_look))

    def see(self, view: View, hold: Hold | None) -> None:
        self._changed |= self._log.add(view, hold)
        self.away = False
        if self._changed and time.monotonic() - self._told_s > _CHANGE_PERIOD_S:
            self._changed, self._told_s = False, time.monotonic()
            self._changes.publish(frame_header(view.frame))

    def _on_look(self, request: Any, response: Any) -> None:
        stamp_ns = nanoseconds(request.stamp)
        frame = (stamp_ns and self._log.at(stamp_ns / 1e9)) or self._log.newest()
        if not frame:
            raise MmecError("The camera has sent no picture yet.")
        response.frame, response.away = sample_message(frame), self.away
        if request.with_hold:
            hold = self._log.of_hold(request.hold_id or self._log.hold_id)
            response.hold = [sample_message(*each) for each in hold]


class RemoteFrames:
    """Calls block. One stamp gives one `Frame`, so that what is known about it is used again."""

    def __init__(self, node: Node, check: Callable[[], None] = lambda: None) -> None:
        self._look = Call(node, Look, "pointing/look", check)
        self._kept: deque[Frame] = deque(maxlen=4)

    def newest(self, patience_s: float = _RETURN_S) -> Frame:
        return self.frame(self._when_back(patience_s).frame)

    def with_hold(self, hold_id: int) -> tuple[Frame, list[tuple[Frame, Gesture]]]:
        """The newest frame, and a few of that hold or, with 0, of the one under way."""
        reply = self._when_back(_RETURN_S, hold_id=hold_id, with_hold=True)
        hold = [(frame_of(each), gesture_of(each.gesture)) for each in reply.hold]
        return self.frame(reply.frame), hold

    def at(self, stamp: Time) -> Frame:
        """The nearest that the pointing node has kept; the newest for a stamp that is far off."""
        if not nanoseconds(stamp):
            return self.newest()
        return self._known(nanoseconds(stamp)) or self.frame(self._look(stamp=stamp).frame)

    def frame(self, sample: HoldSample) -> Frame:
        frame = self._known(header_of(sample.image)[0])
        if not frame:
            self._kept.append(frame := frame_of(sample))
        return frame

    def _known(self, stamp_ns: int) -> Frame | None:
        return next((each for each in list(self._kept) if each.header_ns == stamp_ns), None)

    def _when_back(self, patience_s: float, **fields: Any) -> Any:
        deadline_s = time.monotonic() + patience_s
        while True:
            late = time.monotonic() >= deadline_s
            try:
                reply = self._look(**fields)
                if late or not reply.away:
                    return reply
            except MmecError:
                if late:
                    raise
            time.sleep(0.05)


def nanoseconds(stamp: Time) -> int:
    return int(stamp.sec * 10**9 + stamp.nanosec)
