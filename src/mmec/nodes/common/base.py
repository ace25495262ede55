"""What all nodes share: start and stop, lifecycle and a worker thread."""

import gc
import os
import signal
import sys
import threading
import traceback
from collections import deque
from collections.abc import Callable
from typing import Any, NoReturn

import rclpy
from rclpy.clock import Clock, ClockType
from rclpy.executors import Executor, SingleThreadedExecutor
from rclpy.lifecycle import LifecycleNode, LifecycleState, TransitionCallbackReturn
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.signals import SignalHandlerOptions

from mmec.errors import EXIT_REFUSED, MmecError, missing_library
from mmec.graph.nodes import NODES, parameters
from mmec.graph.shared_memory import reclaim
from mmec.nodes.common.health import health
from mmec.nodes.common.parameters import refuse_misspelt

HOLDS = 6
"""So many sampled frames can wait for their regions."""
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
OF_A_HOLD = QoSProfile(depth=HOLDS, durability=DurabilityPolicy.TRANSIENT_LOCAL)
"""A hold is sampled only at its start, and a node that restarts in it still needs that."""
STEADY = Clock(clock_type=ClockType.STEADY_TIME)
"""For timers that must run while simulated time stands still."""
_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def run(
    make_node: Callable[[], Node], make_executor: Callable[[], Executor] = SingleThreadedExecutor
) -> NoReturn:
    """Be a node's whole process. The node's `destroy_node` runs however it ends."""
    stop = threading.Event()
    spinning = False
    status = 0

    def on_signal(*_: object) -> None:
        # A callback is left to finish, but loading a model can take minutes.
        first = not stop.is_set()
        stop.set()
        if first and not spinning:
            raise KeyboardInterrupt

    def on_thread_crash(crash: threading.ExceptHookArgs) -> None:
        nonlocal status
        if not stop.is_set():
            status = _report(crash.exc_value)
            stop.set()

    threading.excepthook = on_thread_crash
    node = None
    try:
        for number in _STOP_SIGNALS:
            signal.signal(number, on_signal)
        reclaim()
        _start_ros()
        node = make_node()
        if node.get_name() in NODES:
            refuse_misspelt(node, list(parameters(node.get_name())))
        health(node)
        executor = make_executor()
        executor.add_node(node)
        spinning = True
        while not stop.is_set():
            executor.spin_once(timeout_sec=0.2)
    except BaseException as error:
        status = 0 if stop.is_set() else _report(error)
    finally:
        stop.set()
        if node:
            node.destroy_node()
        rclpy.try_shutdown()
        # A worker may be inside a model, which neither joins quickly nor survives finalisation.
        os._exit(status)


def _start_ros() -> None:
    try:
        rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    except RuntimeError as error:  # Bad arguments, or a log folder that cannot be written.
        raise MmecError(
            f"ROS does not start: {error}\nWith a read-only home, set ROS_LOG_DIR."
        ) from error


def _report(error: BaseException | None) -> int:
    if isinstance(error, MmecError):
        print(f"mmec: {error}", file=sys.stderr, flush=True)
        return EXIT_REFUSED
    if isinstance(error, ImportError):  # Some libraries are imported only as a model loads.
        print(f"mmec: {missing_library(error)}", file=sys.stderr, flush=True)
        return EXIT_REFUSED
    traceback.print_exception(error)
    return 1


def reporting(handle: Callable[[Any, Any], None]) -> Callable[[Any, Any], Any]:
    """A service callback: `handle` fills the response, and its `MmecError` goes into `error`."""

    def respond(request: Any, response: Any) -> Any:
        try:
            handle(request, response)
        except MmecError as error:
            response.error = str(error)
        return response

    return respond


class ModelNode(LifecycleNode):
    """A lifecycle node that holds its models, and offers its outputs, only while it is active."""

    def load(self) -> None:
        raise NotImplementedError

    def unload(self) -> None:
        raise NotImplementedError

    def start(self) -> "ModelNode":
        """Configure and activate; raise what made that fail."""
        self._failure: Exception | None = None
        self.trigger_configure()
        self.trigger_activate()
        if self._failure:
            raise self._failure
        return self

    def on_activate(self, state: LifecycleState) -> TransitionCallbackReturn:
        try:
            self.load()
        except Exception as error:  # rclpy would swallow it without a word.
            self.get_logger().error(f"Cannot activate: {str(error).splitlines()[0]}")
            self._failure = error
            return TransitionCallbackReturn.FAILURE
        health(self).fault("lifecycle", "")
        return TransitionCallbackReturn.SUCCESS

    def on_deactivate(self, state: LifecycleState) -> TransitionCallbackReturn:
        self.unload()
        gc.collect()  # Models may sit in reference cycles.
        health(self).fault("lifecycle", "Deactivated.")
        return TransitionCallbackReturn.SUCCESS

    def on_shutdown(self, state: LifecycleState) -> TransitionCallbackReturn:
        if state.label == "active":
            self.on_deactivate(state)
        health(self).fault("lifecycle", "Shut down.")
        return TransitionCallbackReturn.SUCCESS


class NewestWorker:
    """Runs `work` on a thread of its own, on the newest item first. Only `depth` items can wait."""

    def __init__(self, work: Callable[[Any], None], depth: int = 1) -> None:
        self._work = work
        self._items: deque[Any] = deque(maxlen=depth)
        self._changed = threading.Condition()
        threading.Thread(target=self._loop, daemon=True).start()

    def submit(self, item: Any) -> None:
        with self._changed:
            self._items.append(item)
            self._changed.notify()

    def _loop(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._items)
                item = self._items.pop()
            self._work(item)
