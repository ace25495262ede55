"""Joints lifted by depth, against the simulator's own."""

import math
from dataclasses import replace

import numpy as np
import pytest

from mmec.fitting.rooms import with_stereo_depth
from mmec.geometry import Box, angle_between, length
from mmec.pointing.gesture import EYE, UNSEEN
from mmec.pointing.settings import PointingSettings
from mmec.pointing.space import measured_aim
from mmec.pointing.tracker import Tracker
from mmec.simulation.demo import demo_scene
from mmec.simulation.scene import Stage
from support.demo import pointing_frame


@pytest.fixture(scope="module")
def seen():
    """The demo's hold, its gesture, and the true fingertip and eye."""
    scene = demo_scene()
    view, pose = Stage(scene).view(scene.key_time_s), scene.actor.pose(scene.key_time_s)
    frame = replace(pointing_frame(), image=view.image, depth=view.depth_m.astype(np.float32))
    truth = scene.camera.optical(np.array([pose.fingertip(scene.actor.manner.side), pose.eye]))
    return frame, Tracker(PointingSettings(), 1).update(frame)[0], *truth


def test_the_fingertip_and_the_eye_are_lifted_to_where_they_are(seen):
    frame, gesture, tip, eye = seen
    aim = measured_aim(frame, gesture)
    assert length(aim.origin - tip) < 0.04 and length(aim.joints[EYE] - eye) < 0.05


@pytest.mark.parametrize("seed", range(6))
def test_noise_and_holes_hardly_turn_the_ray(seen, seed):
    frame, gesture, *_ = seen
    spoilt = with_stereo_depth(frame, np.random.default_rng(seed))
    assert angle_between(*(measured_aim(f, gesture).sight for f in (frame, spoilt))) < 0.1


def test_a_finger_that_depth_misses_is_not_put_on_the_wall(seen):
    frame, gesture, tip, _ = seen
    depth = frame.depth.copy()
    Box(*gesture.tip, *gesture.tip).grown(0.35 * gesture.hand_px).cut(depth)[:] = 5.0
    assert length(measured_aim(replace(frame, depth=depth), gesture).origin - tip) < 0.07


def test_depth_of_a_smaller_size_gives_the_same_ray(seen):
    frame, gesture, *_ = seen
    rays = (
        measured_aim(f, gesture).sight for f in (frame, replace(frame, depth=frame.depth[::2, ::2]))
    )
    assert angle_between(*rays) < math.radians(4)


def test_without_depth_or_joints_there_is_no_aim(seen):
    frame, gesture, *_ = seen
    for depth in (None, 0 * frame.depth, 0 * frame.depth + 30):
        assert measured_aim(replace(frame, depth=depth), gesture) is None
    assert measured_aim(frame, replace(gesture, joints=UNSEEN)) is None
