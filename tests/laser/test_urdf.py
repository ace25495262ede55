from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from mmec.laser.kinematics import Pose
from mmec.media.settings import SourceSettings
from mmec.nodes.adapters.laser_joints import JOINT_NAMES

JOINTS = ElementTree.parse(Path(__file__).parents[2] / "config" / "mmec.urdf").findall("joint")


def numbers(element, name):
    return np.array(element.get(name, "0 0 0").split(), float)


def orientation(link, angles):
    joint = next((each for each in JOINTS if each.find("child").get("link") == link), None)
    if joint is None:
        return Rotation.identity()
    turn = Rotation.from_euler("xyz", numbers(joint.find("origin"), "rpy"))
    if joint.get("type") == "revolute":
        turn *= Rotation.from_rotvec(numbers(joint.find("axis"), "xyz") * angles[joint.get("name")])
    return orientation(joint.find("parent").get("link"), angles) * turn


def test_the_published_joints_turn_the_camera_as_the_kinematics_do():
    def camera(pose):
        return orientation(SourceSettings().frame_id, dict(zip(JOINT_NAMES, pose, strict=True)))

    pose = Pose(0.5, -0.3)
    assert camera((0, 0)).apply([0, 0, 1]) == pytest.approx([1, 0, 0], abs=1e-6)
    turn = camera((0, 0)).inv() * camera(pose)
    assert turn.as_matrix() == pytest.approx(pose.rotation, abs=1e-6)
