"""The camera node's part of the simulated head: it turns the view and draws the dot."""

import time

import numpy as np
from rclpy.node import Node

from mmec.laser.sim import Truth, render
from mmec.media.stream import Frame
from mmec.msg import SimHead

SIM_TOPIC = "laser/sim"
_TIMEOUT_S = 0.5  # Like a Maestro's: without its driver the head goes home, and the beam off.


class SimView:
    def __init__(self, node: Node) -> None:
        self._newest: tuple[SimHead, float] | None = None
        node.create_subscription(SimHead, SIM_TOPIC, self._receive, 1)

    def _receive(self, message: SimHead) -> None:
        self._newest = message, time.monotonic()

    def turn(self, frame: Frame) -> Frame:
        """What the head sees of `frame`: the frame itself at the watch pose with the beam off."""
        if not self._newest:
            return frame
        message, heard_s = self._newest
        if time.monotonic() - heard_s > _TIMEOUT_S:
            return frame
        dot = np.array(message.dot) if message.beam_on else None
        return render(frame, Truth(np.reshape(message.view, (3, 3)), dot), message.fov)
