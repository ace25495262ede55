"""The pointing node's service to the reference node: the newest frame, and those of a hold."""

from collections.abc import Callable

from rclpy.node import Node
from std_msgs.msg import Header

from mmec.media.stream import Frame
from mmec.nodes.common.domain_messages import sample_message
from mmec.pointing.gesture import Gesture
from mmec.pointing.hold import Hold
from mmec.srv import Look

_HOLDS, _FRAMES, _APART_S = 3, 3, 0.4


class FrameService:
    def __init__(self, node: Node, header_of: Callable[[Frame], Header]) -> None:
        self._header_of = header_of
        self._newest: tuple[Frame, int] | None = None
        self._holds: dict[int, list[tuple[Frame, Gesture]]] = {}
        node.create_service(Look, "pointing/look", self._on_look)

    def see(self, frame: Frame, hold: Hold | None) -> None:
        self._newest = frame, hold.id if hold else 0
        if hold and frame.stamp_s in hold.gestures:
            kept = self._holds.get(hold.id, [])
            if not kept or (len(kept) < _FRAMES and frame.stamp_s - kept[-1][0].stamp_s > _APART_S):
                holds = self._holds | {hold.id: [*kept, (frame, hold.gesture_at(frame.stamp_s))]}
                self._holds = dict(list(holds.items())[-_HOLDS:])

    def _on_look(self, request: Look.Request, response: Look.Response) -> Look.Response:
        if not self._newest:
            response.error = "The camera has sent no picture yet."
            return response
        newest, under_way = self._newest
        response.newest = sample_message(self._header_of(newest), newest)
        response.hold = [
            sample_message(self._header_of(frame), frame, gesture)
            for frame, gesture in self._holds.get(request.hold_id or under_way, [])
        ]
        return response
