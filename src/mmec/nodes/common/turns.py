"""Which way up the camera is. One node finds out, and all must agree."""

from rclpy.node import Node
from std_msgs.msg import UInt8

from mmec.nodes.common.base import LATCHED

_TOPIC = "camera_turns"


class SharedTurns:
    """`heard` is the number of quarter turns clockwise that stand the camera's image upright."""

    def __init__(self, node: Node) -> None:
        self.heard = 0
        self._publisher = node.create_publisher(UInt8, _TOPIC, LATCHED)
        node.create_subscription(UInt8, _TOPIC, self._hear, LATCHED)

    def announce(self, turns: int) -> None:
        if turns != self.heard:
            self.heard = turns
            self._publisher.publish(UInt8(data=turns))

    def _hear(self, message: UInt8) -> None:
        self.heard = message.data % 4
