"""A service that learns when each request was sent, and may answer it later."""

from collections.abc import Callable
from typing import Any

from rclpy.node import Node

Respond = Callable[..., None]
"""Takes the response's fields as keywords."""


def deferred_service(
    node: Node, kind: Any, name: str, handle: Callable[[Any, float, Respond], None]
) -> None:
    """`handle` gets the request, the time of its sending on the client's clock, and a `Respond`."""
    # rclpy gives a request's times only to `send_response`, so the request is passed on to there.
    service = node.create_service(kind, name, lambda request, _: request)
    send = service.send_response

    def receive(request: Any, info: Any) -> None:
        sent_s = info.source_timestamp / 1e9
        handle(request, sent_s, lambda **fields: send(kind.Response(**fields), info))

    service.send_response = receive
