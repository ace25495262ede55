"""The laser node's surroundings, for its benchmarks and tests: a camera, a clock and a client."""

import math
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import rclpy
from rclpy.context import Context
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import Image as ImageMessage
from std_msgs.msg import Header
from std_srvs.srv import Trigger

from mmec.errors import MmecError
from mmec.geometry import Image, Point
from mmec.laser.kinematics import Pose
from mmec.laser.settings import LaserSettings
from mmec.laser.sim import Truth, render
from mmec.media.stream import Frame
from mmec.msg import LaserState
from mmec.nodes.adapters.sim_view import SimView
from mmec.nodes.common.base import LATCHED
from mmec.nodes.common.convert import image_message, time_message
from mmec.srv import PointLaser


class Stage(Node):
    """`camera` gives each picture, or None to skip it. Callbacks run only inside `run`."""

    def __init__(self, context: Context, camera: Callable[[], Image | None]) -> None:
        super().__init__("laser_stage", context=context)
        self.camera = camera
        self.clock_runs = True
        self.state = LaserState()
        self.frame: Frame | None = None
        self.view = SimView(self)
        self.processes: list[subprocess.Popen[bytes]] = []
        self._spinner = SingleThreadedExecutor(context=context)
        self._spinner.add_node(self)
        self._images = self.create_publisher(ImageMessage, "camera/image_raw", 2)
        self._clocks = self.create_publisher(Clock, "/clock", 1)
        self._pointing = self.create_client(PointLaser, "laser/point")
        self._triggers = {
            name: self.create_client(Trigger, f"laser/{name}") for name in ("off", "calibrate")
        }
        self.create_subscription(LaserState, "laser/state", self._take_state, LATCHED)
        self.create_timer(1 / 30, self._shoot)

    def start(self, node: str, **parameters: object) -> subprocess.Popen[bytes]:
        """Run one of mmec's nodes as a process of its own."""
        command = [sys.executable, "-m", f"mmec.nodes.{node}", "--ros-args"]
        for name, value in parameters.items():
            command += ["-p", f"{name}:={value}"]
        self.processes.append(subprocess.Popen(command))
        return self.processes[-1]

    def start_laser(self, **parameters: object) -> subprocess.Popen[bytes]:
        """Run the laser node, and wait until it can be asked."""
        self.state = LaserState()
        laser = self.start("laser", **parameters)
        clients = [self._pointing, *self._triggers.values()]
        self.expect(lambda: self.state.head and all(c.service_is_ready() for c in clients))
        if self.state.ready and self.state.head != "none":
            self.expect(lambda: self.state.still)
        return laser

    def run(self, seconds: float, until: Callable[[], object] = lambda: False) -> bool:
        """True if `until` came true in time."""
        deadline = time.monotonic() + seconds
        while not until():
            if time.monotonic() > deadline:
                return False
            self._spinner.spin_once(timeout_sec=0.005)
        return True

    def expect(self, until: Callable[[], object], seconds: float = 60.0) -> None:
        if not self.run(seconds, until):
            raise MmecError(f"The laser node did not get there in time. {self.state.fault}")

    def ask(self, pixel: Point) -> Any:
        """Ask for a pixel of the newest frame. Gives the future of the reply."""
        header = Header(stamp=time_message(self.frame.stamp_s if self.frame else 0.0))
        request = PointLaser.Request(header=header, x=float(pixel[0]), y=float(pixel[1]))
        return self._pointing.call_async(request)

    def reply(self, future: Any) -> Any:
        self.expect(future.done)
        return future.result()

    def trigger(self, name: str) -> Any:
        return self.reply(self.send(name))

    def send(self, name: str) -> Any:
        """Call `laser/off` or `laser/calibrate`. Gives the future of the reply."""
        return self._triggers[name].call_async(Trigger.Request())

    def _take_state(self, state: LaserState) -> None:
        self.state = state

    def _shoot(self) -> None:
        stamp = time_message(now := time.time())
        if self.clock_runs:
            self._clocks.publish(Clock(clock=stamp))
        if (image := self.camera()) is not None:
            self.frame = self.view.turn(Frame(image, now))
            if self.state.head != "sim":  # The camera rides on a real head too.
                turn = Truth(Pose(self.state.pan, self.state.tilt).rotation, None)
                self.frame = render(self.frame, turn, math.radians(LaserSettings.fov_deg))
            self._images.publish(image_message(Header(stamp=stamp), self.frame.image))


@contextmanager
def staged(camera: Callable[[], Image | None]) -> Iterator[Stage]:
    """A stage in this process's ROS environment. Its processes end with it."""
    context = Context()
    rclpy.init(args=[], context=context, signal_handler_options=SignalHandlerOptions.NO)
    stage = Stage(context, camera)
    try:
        yield stage
    finally:
        for process in stage.processes:
            process.send_signal(signal.SIGCONT)
            process.terminate()
            process.wait()
        stage.destroy_node()
        rclpy.try_shutdown(context=context)
