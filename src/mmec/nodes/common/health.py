"""Each node's line on `/diagnostics`: its rates, its latencies and what it lacks."""

import time
from collections import defaultdict
from functools import cache

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.clock import Clock, ClockType
from rclpy.node import Node

_PERIOD_S = 1.0


class Health:
    """Any thread may call it."""

    def __init__(self, node: Node) -> None:
        self._node = node
        self._faults: dict[str, str] = {}
        self._notes: dict[str, str] = {}
        self._counts: defaultdict[str, int] = defaultdict(int)
        self._latencies_s: dict[str, float] = {}
        self._since_s = time.monotonic()
        self._publisher = node.create_publisher(DiagnosticArray, "/diagnostics", 1)
        node.create_timer(_PERIOD_S, self._publish, clock=Clock(clock_type=ClockType.STEADY_TIME))

    def count(self, what: str, began_s: float) -> None:
        """One more `what` is done, which was begun at the monotonic time `began_s`."""
        self._counts[what] += 1
        self._latencies_s[what] = time.monotonic() - began_s

    def fault(self, key: str, message: str) -> None:
        """Report a fault until it is cleared with an empty message."""
        self._faults[key] = message

    def note(self, key: str, value: str) -> None:
        """A fact that is no fault."""
        self._notes[key] = value

    def _publish(self) -> None:
        elapsed_s, self._since_s = time.monotonic() - self._since_s, time.monotonic()
        counts, self._counts = self._counts, defaultdict(int)
        faults = " ".join(filter(None, list(self._faults.values())))
        status = DiagnosticStatus(
            level=DiagnosticStatus.WARN if faults else DiagnosticStatus.OK,
            name=self._node.get_fully_qualified_name(),
            message=faults or "OK",
            hardware_id="mmec",
        )
        for what, latency_s in list(self._latencies_s.items()):
            status.values += [
                KeyValue(key=f"{what} per second", value=f"{counts[what] / elapsed_s:.1f}"),
                KeyValue(key=f"{what} latency in ms", value=f"{1000 * latency_s:.0f}"),
            ]
        status.values += [KeyValue(key=key, value=note) for key, note in list(self._notes.items())]
        report = DiagnosticArray(status=[status])
        report.header.stamp = self._node.get_clock().now().to_msg()
        self._publisher.publish(report)


@cache
def health(node: Node) -> Health:
    return Health(node)
