"""An outside node that talks to the graph, for the commands and the tests."""

import os
import secrets
import time
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import IO, Any

import rclpy
from rclpy.context import Context
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.signals import SignalHandlerOptions
from std_msgs.msg import String

from mmec.errors import MmecError
from mmec.graph.description import Graph, describe
from mmec.graph.environment import isolated
from mmec.graph.processes import Processes
from mmec.msg import Correction, DialogState


class GraphClient(Node):
    """Keeps the conversation in `log`, as (time, topic, message), and can take part in it."""

    def __init__(self, processes: Processes, namespace: str, context: Context) -> None:
        super().__init__("observer", namespace=namespace, context=context)
        self.processes = processes
        self.log: deque[tuple[float, str, Any]] = deque(maxlen=20_000)
        self.on_message: Callable[[str, Any], None] = lambda topic, message: None
        self.state = DialogState()
        self._spinner = SingleThreadedExecutor(context=context)
        self._spinner.add_node(self)
        self._utterance = self.create_publisher(String, "utterance", 1000)
        for topic in ("utterance", "speech", "command"):
            self.record(String, topic)
        self.record(Correction, "correction")
        latched = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        self.record(DialogState, "dialog/state", latched)

    def record(self, kind: type, topic: str, qos: QoSProfile | int = 1000) -> None:
        def receive(message: Any) -> None:
            self.state = message if isinstance(message, DialogState) else self.state
            self.log.append((time.monotonic(), topic, message))
            self.on_message(topic, message)

        self.create_subscription(kind, topic, receive, qos)

    def messages(self, topic: str) -> list[Any]:
        return [message for _, name, message in self.log if name == topic]

    def say(self, text: str) -> None:
        self._utterance.publish(String(data=text))

    def spin(self, timeout_s: float, until: Callable[[], object] = lambda: False) -> bool:
        """Receive, and supervise the graph, until `until` holds (True) or time is up (False)."""
        deadline_s = time.monotonic() + timeout_s
        while not until():
            if time.monotonic() >= deadline_s:
                return False
            self.processes.supervise()
            self._spinner.spin_once(timeout_sec=min(max(deadline_s - time.monotonic(), 0), 0.05))
        return True

    def wait_until_listening(self, timeout_s: float = 1800) -> None:
        """The first start downloads and compiles the models, hence the long default."""
        if not self.spin(timeout_s, lambda: self.state.state != DialogState.STARTING):
            raise MmecError(f"The graph did not start within {timeout_s:g} s.")


@contextmanager
def observed(graph: Graph, output: IO[str] | None = None) -> Iterator[GraphClient]:
    """Run the graph, with an observer in this process."""
    os.environ.update(graph.environment)
    context = Context()
    rclpy.init(args=[], context=context, signal_handler_options=SignalHandlerOptions.NO)
    try:
        with Processes(graph, output=output) as processes:
            observer = GraphClient(processes, graph.namespace, context)
            try:
                yield observer
            finally:
                observer.destroy_node()
    finally:
        context.try_shutdown()


def private_graph(arguments: Mapping[str, str]) -> Graph:
    """A graph that no robot can hear: on loopback, and in a namespace of its own.

    This process's environment is changed to match.
    """
    private = isolated(os.environ, int(os.environ.get("ROS_DOMAIN_ID") or 0))
    os.environ.clear()
    os.environ.update(private)
    defaults = {"namespace": f"mmec_{secrets.token_hex(4)}", "network": "loopback"}
    if arguments.get("source") == "topic":  # Its camera is played, so it learns nothing real.
        defaults["store"] = "temporary"
    return describe(defaults | dict(arguments))
