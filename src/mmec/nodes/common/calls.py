"""Service calls that block, for nodes with another thread that spins."""

import threading
import time
from collections.abc import Callable
from typing import Any

from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.node import Node

from mmec.errors import MmecError

_PATIENCE_S = 60.0


class Call:
    """A reply's `error` is raised. `check` runs while it waits, and may raise to end that."""

    def __init__(
        self, node: Node, kind: Any, name: str, check: Callable[[], None] = lambda: None
    ) -> None:
        self._client = node.create_client(kind, name, callback_group=ReentrantCallbackGroup())
        self._kind, self._check = kind, check

    def __call__(self, **fields: Any) -> Any:
        client = self._client
        if not (client.service_is_ready() or client.wait_for_service(2.0)):
            raise MmecError(f"Nothing offers {client.srv_name}.")
        self._check()
        answered, deadline_s = threading.Event(), time.monotonic() + _PATIENCE_S
        future = client.call_async(self._kind.Request(**fields))
        future.add_done_callback(lambda _: answered.set())
        try:
            while not answered.wait(0.1) and not future.done():
                self._check()
                if time.monotonic() > deadline_s or not client.service_is_ready():
                    raise MmecError(f"{client.srv_name} does not answer.")
        finally:
            client.remove_pending_request(future)
        if future.result().error:
            raise MmecError(future.result().error)
        return future.result()
