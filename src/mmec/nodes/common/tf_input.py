"""A node's tf tree, kept up to date from `/tf` and `/tf_static`."""

from functools import cache, partial
from importlib.util import find_spec

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

from mmec.media.transforms import TransformTree

_MOVING = QoSProfile(depth=100, reliability=ReliabilityPolicy.BEST_EFFORT)
_STATIC = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)


@cache
def transforms(node: Node) -> TransformTree:
    """The first call subscribes."""
    tree = TransformTree()
    if find_spec("tf2_msgs"):
        from tf2_msgs.msg import TFMessage

        for topic, qos in (("/tf", _MOVING), ("/tf_static", _STATIC)):
            take = partial(tree.add_message, static=qos is _STATIC)
            node.create_subscription(TFMessage, topic, lambda m, take=take: take(m), qos)
    return tree
