"""A light graph round one real node: this process publishes and serves what the others would."""

import subprocess
import sys
import threading
import time
from contextlib import contextmanager

import rclpy
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from rclpy.context import Context
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.signals import SignalHandlerOptions

_KEPT = QoSProfile(depth=20, durability=DurabilityPolicy.TRANSIENT_LOCAL)


def eventually(holds, seconds=30):
    deadline = time.monotonic() + seconds
    while not (result := holds()):
        assert time.monotonic() < deadline, "It did not happen in time."
        time.sleep(0.02)
    return result


class StandIn(Node):
    """`faults` has the nodes that report on `/diagnostics`, and `calls` each service request."""

    def __init__(self, context):
        super().__init__("stand_in", context=context, namespace="/stand_in")
        self.faults, self.calls, self.processes, self._by_topic = {}, [], [], {}
        self._diagnostics = self.create_publisher(DiagnosticArray, "/diagnostics", 5)
        self.create_timer(0.2, self._report)

    def start(self, node, **parameters):
        command = [sys.executable, "-m", f"mmec.nodes.{node}", "--ros-args"]
        command += ["-r", f"__ns:={self.get_namespace()}"]
        for name, value in parameters.items():
            command += ["-p", f"{name}:={value}"]
        self.processes.append(subprocess.Popen(command))
        return self.processes[-1]

    def offer(self, topics):
        for topic, kind in topics.items():
            self._by_topic[topic] = self.create_publisher(kind, topic, _KEPT)

    def is_heard(self):
        return all(each.get_subscription_count() for each in self._by_topic.values())

    def publish(self, topic, message):
        self._by_topic[topic].publish(message)

    def serve(self, kind, name, fields):
        def respond(request, _):
            self.calls.append(request)
            return kind.Response(**fields(request))

        self.create_service(kind, name, respond)

    def _report(self):
        statuses = [
            DiagnosticStatus(
                level=DiagnosticStatus.WARN if fault else DiagnosticStatus.OK,
                name=f"{self.get_namespace()}/{node}",
                message=fault,
                hardware_id="mmec",
            )
            for node, fault in list(self.faults.items())
        ]
        self._diagnostics.publish(DiagnosticArray(status=statuses))


@contextmanager
def standing_in():
    context, done = Context(), threading.Event()
    rclpy.init(args=[], context=context, signal_handler_options=SignalHandlerOptions.NO)
    node, executor = StandIn(context), SingleThreadedExecutor(context=context)
    executor.add_node(node)

    def spin():
        while not done.is_set():
            executor.spin_once(timeout_sec=0.05)

    spinner = threading.Thread(target=spin)
    spinner.start()
    try:
        yield node
    finally:
        for process in node.processes:
            process.terminate()
            process.wait()
        done.set()
        spinner.join()
        node.destroy_node()
        rclpy.try_shutdown(context=context)
