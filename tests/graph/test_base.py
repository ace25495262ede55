"""What all nodes share."""

import subprocess
import sys
from pathlib import Path

import pytest
from rclpy.context import Context

from mmec.errors import EXIT_REFUSED
from mmec.graph.description import describe
from mmec.nodes.common.base import ModelNode


class Counting(ModelNode):
    loaded = 0

    def load(self):
        self.loaded += 1

    def unload(self):
        self.loaded -= 1


@pytest.mark.parametrize("deactivated", [False, True])
def test_a_finalised_node_has_unloaded_once(deactivated):
    context = Context()
    context.init()
    node = Counting("counting", context=context).start()
    assert node.loaded == 1
    if deactivated:
        node.trigger_deactivate()
    node.trigger_shutdown()
    assert node.loaded == 0
    node.destroy_node()
    context.shutdown()


def start(code, environment):
    code = f"from mmec.nodes.common.base import run; run(lambda: {code})"
    node = subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True)
    assert node.returncode == EXIT_REFUSED and b"Traceback" not in node.stderr
    return node.stderr.decode()


def test_a_home_that_cannot_be_written_and_a_missing_library(ros_env):
    homeless = {k: v for k, v in ros_env.items() if k != "ROS_LOG_DIR"} | {"ROS_HOME": __file__}
    assert "set ROS_LOG_DIR" in start("None", homeless)
    added = describe({}, homeless).environment
    assert "make install" in start("__import__('no_such_library')", homeless | added)
    assert Path(added["ROS_LOG_DIR"]).is_dir()
