"""The launch file, included in a robot's own. Run by pytest, `launch_test` or `colcon test`."""

import json
import os
import time
import unittest

import pytest

# `import launch` would find the repository's launch/ folder, so ask for launch_ros.
pytest.importorskip("launch_ros", reason="launch_ros has no wheel; it comes with ROS 2")

import launch_testing
import rclpy
from launch.actions import IncludeLaunchDescription, OpaqueFunction
from launch_testing.actions import ReadyToTest

from launch import LaunchDescription
from mmec.geometry import Box
from mmec.graph.description import ARGUMENTS, describe
from mmec.graph.environment import isolated, share_folder
from mmec.media.settings import DEMO_FOLDER
from mmec.msg import Correction

NAMESPACE = f"robot_{os.getpid()}"


@pytest.mark.launch_test
def generate_test_description():
    private = isolated(os.environ, 19)
    os.environ.clear()
    os.environ.update(private)
    leaked = []
    include = IncludeLaunchDescription(
        str(share_folder() / "launch" / "laser_robot.launch.py"),
        launch_arguments={"namespace": NAMESPACE}.items(),
    )
    check = OpaqueFunction(function=lambda context: leaked.extend(context.launch_configurations))
    return LaunchDescription([include, check, ReadyToTest()]), {"leaked": leaked}


class TestDemo(unittest.TestCase):
    def test_an_outside_subscriber_gets_the_correction(self):
        rclpy.init()
        self.addCleanup(rclpy.shutdown)
        node, received = rclpy.create_node("robot", namespace=NAMESPACE), []
        node.create_subscription(Correction, "correction", received.append, 10)
        deadline_s = time.monotonic() + 550  # The first run downloads and compiles the models.
        while not received and time.monotonic() < deadline_s:
            rclpy.spin_once(node, timeout_sec=0.2)
        case = json.loads((DEMO_FOLDER / "cases.jsonl").read_text().splitlines()[0])
        self.assertEqual([each.label for each in received], [case["label"]])
        roi = received[0].roi
        box = Box(roi.x_offset, roi.y_offset, roi.x_offset + roi.width, roi.y_offset + roi.height)
        self.assertGreater(box.iou(Box(*case["target_box"])), 0.5)
        self.assertLessEqual(set(describe({}).nodes), set(node.get_node_names()))

    def test_its_arguments_stay_out_of_the_including_file(self, leaked):
        self.assertEqual(set(leaked) & set(ARGUMENTS), {"namespace"})


@launch_testing.post_shutdown_test()
class TestShutdown(unittest.TestCase):
    def test_every_node_ends_cleanly(self, proc_info):
        launch_testing.asserts.assertExitCodes(proc_info)
