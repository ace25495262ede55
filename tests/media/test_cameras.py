"""Every kind of camera gives the right 3D point, or none and a warning: from a bag, and live."""

import json
import subprocess
import sys
import time
from importlib import import_module
from itertools import count, takewhile

import numpy as np
import pytest
import rclpy
from diagnostic_msgs.msg import DiagnosticArray
from rclpy.executors import SingleThreadedExecutor
from rclpy.parameter import Parameter
from rclpy.qos import DurabilityPolicy, QoSProfile, qos_profile_sensor_data

from mmec.media.sources import frames
from mmec.nodes.common.camera_input import CameraInput
from support.cameras import (
    ALIGNED,
    COLOUR,
    INFO,
    PERIOD_S,
    ROS,
    START_S,
    cases,
    find_card,
    write_bag,
)

CASES = cases()
LIVE = [name for name in CASES if name not in ("foxglove", "ffmpeg")]  # Their types have no wheel.
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
TOLERANCE_M = 0.012  # Under two pixels.


def is_right(case, frame):
    point = find_card(frame)
    if not case.found:
        return point is None
    near = point is not None and np.linalg.norm(point - case.card) < TOLERANCE_M
    return near and frame.turns == case.turns


@pytest.mark.parametrize("name", CASES)
def test_from_a_bag(name, tmp_path, caplog):
    case = CASES[name]
    seen = list(frames(write_bag(tmp_path / "bag", case.topics)))
    assert len(seen) == (9 if name == "damaged_frame" else 12)
    # A bag lets a frame wait for its late depth, which only the last ones then lack.
    for frame in seen[-3:] if name == "late_moving" else seen:
        assert is_right(case, frame), find_card(frame)
    assert [case.warning in message for message in caplog.messages] == [True] * bool(case.warning)


class Driver:
    """Publishes a case in a namespace of its own, to a node that is told only the image's topic.

    Every other driver is best effort, and every other sends its camera_info only once.
    """

    def __init__(self, source, name, index):
        self.case, self.frames, self.statuses = CASES[name], [], []
        image = Parameter("image", value=f"/case{index}{self.case.image}")
        self.node = rclpy.create_node(
            name,
            context=source.context,
            namespace=f"case{index}",
            parameter_overrides=[image],
            start_parameter_services=False,
            enable_rosout=False,
        )
        CameraInput(self.node, self.frames.append)
        self._publishers, self._once = {}, set()
        for topic, message in self.case.topics.items():
            package, _, kind = message(START_S).__msgtype__.split("/")
            qos = qos_profile_sensor_data if index % 2 else QoSProfile(depth=2)
            if topic == "/tf_static" or (kind == "CameraInfo" and index % 2 == 0):
                qos = LATCHED
                self._once.add(topic)
            full = topic if topic.startswith("/tf") else f"/case{index}{topic}"
            kind = getattr(import_module(f"{package}.msg"), kind)
            self._publishers[topic] = source.create_publisher(kind, full, qos)

    def publish(self, index):
        for topic, publisher in self._publishers.items():
            if not (index and topic in self._once):
                message = self.case.topics[topic](START_S + index * PERIOD_S)
                publisher.publish(bytes(ROS.serialize_cdr(message, message.__msgtype__)))

    def has_settled(self):
        warned = any(self.case.warning in status.message for status in self.statuses)
        return len(self.frames) > 12 and warned and is_right(self.case, self.frames[-1])


@pytest.fixture(scope="module")
def drivers():
    context = rclpy.Context()
    rclpy.init(context=context)
    source, executor = (
        rclpy.create_node("drivers", context=context),
        SingleThreadedExecutor(context=context),
    )
    drivers = {name: Driver(source, name, index) for index, name in enumerate(LIVE)}

    def on_report(report):
        if driver := drivers.get(report.status[0].name.rpartition("/")[2]):
            driver.statuses.append(report.status[0])

    source.create_subscription(DiagnosticArray, "/diagnostics", on_report, 100)
    for node in source, *(driver.node for driver in drivers.values()):
        executor.add_node(node)
    busy, index, end_s = list(drivers.values()), 0, time.monotonic() + 90
    while (busy := [each for each in busy if not each.has_settled()]) and time.monotonic() < end_s:
        for driver in busy:
            driver.publish(index)
        index += 1
        for _ in range(6 * len(busy) + 10):
            executor.spin_once(timeout_sec=0.005)
    yield drivers
    executor.shutdown()
    context.shutdown()


@pytest.mark.parametrize("name", LIVE)
def test_live(name, drivers):
    driver = drivers[name]
    case = driver.case
    assert any(is_right(case, frame) for frame in driver.frames[12:])
    for frame in driver.frames:
        point = find_card(frame)
        assert point is None or (case.found and np.linalg.norm(point - case.card) < TOLERANCE_M)
    assert any(case.warning in status.message for status in driver.statuses)


def test_diagnostics_name_what_was_taken(drivers):
    notes = {each.key: each.value for each in drivers["plain"].statuses[-1].values}
    assert (
        notes["camera"] == f"image /case0{COLOUR}, camera_info /case0{INFO}, depth /case0{ALIGNED}."
    )


def test_doctor_listens_to_a_camera_topic(drivers):
    command = [
        sys.executable,
        "-c",
        "from mmec.cli.main import main; main()",
        "doctor",
        "source:=topic",
    ]
    doctor = subprocess.Popen(
        [*command, f"image:=/case0{COLOUR}", "--json"], stdout=subprocess.PIPE
    )
    for index in takewhile(lambda _: doctor.poll() is None, count(1000)):
        drivers["plain"].publish(index)
        time.sleep(0.1)
    (found,) = (each for each in json.load(doctor.stdout) if each["check"] == "camera")
    assert found["status"] == "ok"
    assert found["text"].endswith(f"depth /case0{ALIGNED}. It gives 3D points.")
