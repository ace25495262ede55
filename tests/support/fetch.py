"""`examples/fetch_robot.py` in the simulated room of the demo."""

import json
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from sensor_msgs.msg import CameraInfo, Image

from mmec.geometry import Box
from mmec.media.sources import frames
from mmec.msg import Reference
from mmec.nodes.common.base import LATCHED
from mmec.nodes.common.convert import image_message, info_message, roi_box
from mmec.testing.scripted_person import CORRECTION
from support.demo import BAG, CASE, TOY, pointing_frame

EXAMPLE = Path(__file__).parents[2] / "examples" / "fetch_robot.py"
MUG = next(Box(*each["box"]) for each in CASE["objects"] if each["name"] == "mug")


@contextmanager
def with_depth(person):
    """The person's camera also gives its intrinsics, and the depth of the room."""
    graph, pack = person.observer, person.pack
    room = next(each for each in frames(BAG) if each.depth is not None)
    depth = graph.create_publisher(Image, "camera/depth", 2)
    info = graph.create_publisher(CameraInfo, "camera/camera_info", 2)

    def pack_all(header, image):
        header.frame_id = "eye"
        info.publish(info_message(header, room.size, room.intrinsics))
        depth.publish(image_message(header, room.depth))
        return pack(header, image)

    person.pack = pack_all
    try:
        yield
    finally:
        graph.destroy_publisher(depth)
        graph.destroy_publisher(info)


def correct_the_robot(person):
    graph = person.observer
    graph.record(Reference, "robot_choice", LATCHED)  # The robot may choose before it finds us.
    assert graph.spin(30, lambda: graph.count_subscribers("camera/depth"))
    command = [sys.executable, EXAMPLE, "the red mug", "--approach", "300"]
    command += ["--ros-args", "-r", f"__ns:={graph.get_namespace()}"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as robot:
        try:
            assert graph.spin(90, lambda: graph.messages("robot_choice")), graph.messages("speech")
            assert roi_box(graph.messages("robot_choice")[0].roi).iou(MUG) > 0.5
            person.show = lambda: pointing_frame().image
            graph.spin(1)
            person.say(CORRECTION)
            correction = person.answer(TOY)
            assert correction and correction.command == "fetch the red mug"
            graph.spin(30, lambda: robot.poll() is not None)
            assert robot.returncode == 0, robot.returncode
        finally:
            robot.kill()
        grasp = json.loads(robot.stdout.read())
    assert Box(*grasp["box"]).iou(TOY) > 0.5 and grasp["frame"] == "eye"
    assert np.linalg.norm(np.subtract(grasp["centre"], CASE["target_point"])) < 0.08
    assert all(0.01 < side < 0.4 for side in grasp["size"])
