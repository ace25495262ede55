"""The laser node's joints: those of a ros2_control head, or those that it publishes itself."""

import time
from collections.abc import Mapping

from rclpy.duration import Duration
from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import JointState
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from mmec.laser.head import Mount
from mmec.laser.joints import Joints
from mmec.laser.settings import LaserSettings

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
    return joints


def publish_joints(node: Node, mount: Mount) -> None:
    publisher = node.create_publisher(JointState, "joint_states", 5)

    def publish() -> None:
        if not mount.fault:
            state = JointState(name=JOINT_NAMES, position=list(mount.pose))
            state.header.stamp = node.get_clock().now().to_msg()
            publisher.publish(state)

    node.create_timer(0.1, publish)
