"""`ros2 launch` on a robot's own launch file, with those of mmec's nodes that load no model."""

import re
import signal
import subprocess
import time
from contextlib import contextmanager

import psutil
import pytest

pytest.importorskip("ros2launch", reason="ros2launch has no wheel; it comes with ROS 2")

ROBOT = """
<launch>
  <arg name="namespace" default="r1"/>
  <arg name="params_file" default="nav2.yaml"/>
  <arg name="param_file" default="base.yaml"/>
  <arg name="camera" default="oakd"/>
  <arg name="depth" default="true"/>
  <executable cmd="sleep 600" name="driver"/>
  <group>
    <push-ros-namespace namespace="$(var namespace)"/>
    <set_remap from="camera/camera_info" to="eye/camera_info"/>
    <include file="$(find-pkg-share mmec)/launch/laser_robot.launch.py">
      <arg name="source" value="$(var clip)"/>
      <arg name="nodes" value="camera,laser"/>
      <arg name="head" value="$(var neck none)"/>
    </include>
  </group>
</launch>
"""


@pytest.fixture
def robot(tmp_path, ros_env):
    (tmp_path / "robot.launch.xml").write_text(ROBOT)
    (tmp_path / "clip.mp4").write_text("no video")

    @contextmanager
    def launched(*arguments):
        command = ["env", "--default-signal=INT", "ros2", "launch", *arguments]
        environment = ros_env | {"PYTHONUNBUFFERED": "1"}
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        with psutil.Popen(command, cwd=tmp_path, env=environment, text=True, **pipes) as launch:
            try:
                yield launch
            finally:
                if launch.poll() is None:
                    time.sleep(1)  # Launch hangs if it is interrupted just as it starts a process.
                    launch.send_signal(signal.SIGINT)
                print(launch.stdout.read())

    return launched


def wait_for(launch, pattern):
    for line in launch.stdout:
        print(line, end="")
        if found := re.search(pattern, line):
            return found
    raise AssertionError(f"The launch ended without {pattern!r}.")


def started(launch, name):
    pid = int(wait_for(launch, rf"\[{name}-\d+\].*started with pid .(\d+)")[1])
    return psutil.Process(pid)


def test_a_node_starts_and_restarts_in_the_robots_namespace_with_its_remaps(robot):
    with robot("robot.launch.xml", "clip:=demo") as launch:
        wanted = {"__ns:=/r1", "camera/camera_info:=eye/camera_info"}
        first = started(launch, "camera")
        assert wanted < set(first.cmdline())
        first.kill()
        assert wanted < set(started(launch, "camera").cmdline())


def test_a_node_that_cannot_run_stops_mmec_and_not_the_drivers(robot):
    with robot("robot.launch.xml", "clip:=clip.mp4") as launch:
        driver, laser = started(launch, "driver"), started(launch, "laser")
        wait_for(launch, "camera node stopped.*goes on without mmec")
        laser.wait(30)
        with pytest.raises(psutil.TimeoutExpired):
            driver.wait(2)
        assert launch.children() == [driver]


def test_a_bad_argument_leaves_the_drivers_running(robot):
    with robot("robot.launch.xml", "clip:=demo", "neck:=mastro") as launch:
        wait_for(launch, "maestro.*goes on without mmec")
        with pytest.raises(psutil.TimeoutExpired):
            launch.wait(2)


@pytest.mark.parametrize(
    ("argument", "message"),
    [("source:=clip.mp4", "camera node stopped"), ("beam_s:=1", "no launch argument")],
)
def test_launched_alone_it_fails_as_a_whole(robot, argument, message):
    with robot("mmec", "laser_robot.launch.py", "nodes:=camera,laser", argument) as launch:
        wait_for(launch, message)
        assert launch.wait(30) == 1
