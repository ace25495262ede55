"""A copy of the reference node's list of learned objects, fetched again only when it changes."""

import time
from collections.abc import Callable
from typing import Any

from rclpy.node import Node

from mmec.msg import LearnedObject
from mmec.nodes.common.base import STEADY
from mmec.srv import ListObjects

_PERIOD_S = 1.0
_PATIENCE_S = 10.0  # A node that died never replies.


class LearnedObjects:
    """`by_name` is replaced whole, so any thread may read it. It is kept fresh while `wanted`.

    Until it is `known`, it is empty only for lack of a reply.
    """

    def __init__(self, node: Node, wanted: Callable[[], bool] = lambda: True) -> None:
        self.by_name: dict[str, LearnedObject] = {}
        self.known = False
        self._wanted, self._revision = wanted, ""
        self._asked: tuple[Any, float] | None = None
        self._client = node.create_client(ListObjects, "reference/list")
        node.create_timer(_PERIOD_S, self._ask, clock=STEADY)

    def _ask(self) -> None:
        if self._asked and not self._asked[0].done():
            if time.monotonic() - self._asked[1] < _PATIENCE_S:
                return
            self._client.remove_pending_request(self._asked[0])
        if self._wanted() and self._client.service_is_ready():
            future = self._client.call_async(ListObjects.Request(known=self._revision))
            future.add_done_callback(self._take)
            self._asked = future, time.monotonic()

    def _take(self, future: Any) -> None:
        reply = future.result()
        if not (reply.error or (self._revision and reply.revision == self._revision)):
            self.by_name = {each.name: each for each in reply.objects}
            self._revision, self.known = reply.revision, True
