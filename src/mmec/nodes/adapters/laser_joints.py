"""The laser node's joints: those of a ros2_control head, or those that it publishes itself."""

import time
from collections.abc import Mapping

from rcl_interfaces.srv import GetParameters
from rclpy.duration import Duration
from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data
from rclpy.task import Future
from sensor_msgs.msg import JointState
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from mmec.laser.head import Mount
from mmec.laser.joints import Joints
from mmec.laser.settings import LaserSettings
from mmec.nodes.common.base import STEADY

JOINT_NAMES = ["mmec_pan_joint", "mmec_tilt_joint"]


def connect_joints(node: Node, settings: LaserSettings) -> Joints:
    publisher = node.create_publisher(JointTrajectory, settings.trajectory_topic, 1)

    def send(positions: Mapping[str, float], duration_s: float) -> None:
        point = JointTrajectoryPoint(
            positions=list(positions.values()),
            time_from_start=Duration(seconds=duration_s).to_msg(),
        )
        publisher.publish(JointTrajectory(joint_names=list(positions), points=[point]))

    def receive(state: JointState) -> None:
        joints.report(dict(zip(state.name, state.position, strict=False)), time.monotonic())

    joints = Joints(settings, send)
    node.create_subscription(JointState, "joint_states", receive, qos_profile_sensor_data)
    _follow_controller(node, publisher.topic_name.rpartition("/")[0], joints)
    return joints


def _follow_controller(node: Node, controller: str, joints: Joints) -> None:
    """A ros2_control controller is a node that is named like its topic, and lists its `joints`."""
    client = node.create_client(GetParameters, f"{controller}/get_parameters")
    asked: Future | None = None

    def take(answer: Future) -> None:
        for value in answer.result().values:
            joints.controlled = list(value.string_array_value)

    def ask() -> None:
        nonlocal asked
        if asked and not asked.done():
            client.remove_pending_request(asked)
        if client.service_is_ready():
            asked = client.call_async(GetParameters.Request(names=["joints"]))
            asked.add_done_callback(take)

    node.create_timer(1.0, ask, clock=STEADY)


def publish_joints(node: Node, mount: Mount) -> None:
    publisher = node.create_publisher(JointState, "joint_states", 5)

    def publish() -> None:
        if not mount.fault:
            state = JointState(name=JOINT_NAMES, position=list(mount.pose))
            state.header.stamp = node.get_clock().now().to_msg()
            publisher.publish(state)

    node.create_timer(0.1, publish)
