"""The reference node's view of the scene, through the models that other nodes hold."""

import threading
import time
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.client import Client
from rclpy.node import Node
from std_msgs.msg import Header

from mmec.errors import MmecError
from mmec.geometry import Array, Box, Image
from mmec.nodes.common.convert import jpeg_message, roi_message
from mmec.nodes.common.domain_messages import frame_of, gesture_of, segment_of
from mmec.reference.picture import Sight
from mmec.regions.region import Region
from mmec.srv import Describe, Embed, Look, Survey

_PATIENCE_S = 60.0
_LOOK_RETRIES = 30  # A command may come before the first frame has been tracked.


class RemoteVision:
    """Calls block, so the node needs another thread that spins. `check` may raise to end one."""

    def __init__(self, node: Node, check: Callable[[], None]) -> None:
        group, self._check = ReentrantCallbackGroup(), check
        self._look = node.create_client(Look, "pointing/look", callback_group=group)
        self._survey = node.create_client(Survey, "regions/survey", callback_group=group)
        self._describe = node.create_client(Describe, "regions/describe", callback_group=group)
        self._embed = node.create_client(Embed, "correction/embed", callback_group=group)

    def look(self, hold_id: int) -> tuple[Sight, Header]:
        reply = self._call(self._look, Look.Request(hold_id=hold_id), _LOOK_RETRIES)
        hold = [(frame_of(sample), gesture_of(sample.gesture)) for sample in reply.hold]
        return Sight(frame_of(reply.newest), hold), reply.newest.image.header

    def survey(self, image: Image, changed: Array | None) -> list[Region]:
        request = Survey.Request(image=jpeg_message(Header(), image))
        request.changed.frombytes(b"" if changed is None else changed.tobytes())
        return [segment_of(each) for each in self._call(self._survey, request).segments]

    def outline(self, image: Image, boxes: Sequence[Box]) -> list[Region]:
        request = Survey.Request(image=jpeg_message(Header(), image))
        request.boxes = [roi_message(box) for box in boxes]
        return [segment_of(each) for each in self._call(self._survey, request).segments]

    def describe(self, image: Image, box: Box) -> Array:
        request = Describe.Request(image=jpeg_message(Header(), image), roi=roi_message(box))
        return np.array(self._call(self._describe, request).feature, np.float32)

    def embed(self, text: str) -> Array:
        return np.array(self._call(self._embed, Embed.Request(text=text)).feature, np.float32)

    def _call(self, client: Client, request: Any, retries: int = 0) -> Any:
        if not client.wait_for_service(2.0):
            raise MmecError(f"Nothing offers {client.srv_name}.")
        self._check()
        answered, deadline_s = threading.Event(), time.monotonic() + _PATIENCE_S
        future = client.call_async(request)
        future.add_done_callback(lambda _: answered.set())
        try:
            while not answered.wait(0.1) and not future.done():
                self._check()
                if time.monotonic() > deadline_s or not client.service_is_ready():
                    raise MmecError(f"{client.srv_name} does not answer.")
        finally:
            client.remove_pending_request(future)
        if future.result().error and retries:
            time.sleep(0.1)
            return self._call(client, request, retries - 1)
        if future.result().error:
            raise MmecError(future.result().error)
        return future.result()
