"""The real landmark networks, on rendered and on real people."""

import math
from itertools import count

import cv2
import numpy as np
import pytest

from mmec.geometry import angle_between, length
from mmec.media.sources import frames
from mmec.media.stream import Frame
from mmec.media.view import View
from mmec.pointing.cues import POINTING
from mmec.pointing.settings import PointingSettings
from mmec.pointing.tracker import Tracker
from mmec.pointing.watcher import Watcher
from support.demo import CASE, TOY, pointing_frame, resting_frame
from support.table import filmed, picture


@pytest.fixture(scope="module")
def tracker():
    return Tracker(PointingSettings(), threads=1)


def gestures(tracker, image):
    tracker.reset()
    return tracker.update(Frame(image, 0.0))


@pytest.mark.parametrize("scale", [0.6, 1, 4])
def test_the_ray_leaves_the_fingertip_towards_the_target(tracker, scale):
    gesture = gestures(tracker, cv2.resize(pointing_frame().image, None, fx=scale, fy=scale))[0]
    tip = gesture.tip / scale
    assert gesture.score > POINTING
    assert length(tip - CASE["landmarks"]["fingertip"]) < 10
    assert angle_between(gesture.ray, TOY.center - tip) < math.radians(12)


@pytest.mark.parametrize("rest_s", [0.5, 1.3, 2.1])
def test_the_hand_is_found_before_a_hold_begins_even_after_a_jump(tracker, rest_s):
    watcher = Watcher(tracker, PointingSettings(), count(1))
    shots = (0.6, picture(), 0, -10), (1, picture(), -10), (rest_s, picture())
    for stamp_s, image in filmed(*shots, (1, picture("toy figure"))):
        if hold := watcher.update(View(Frame(image, stamp_s)))[1]:
            break
    assert hold.score > POINTING


@pytest.mark.parametrize("shape", [(1, 1, 3), (480, 640, 3), (3, 2000, 3)])
def test_a_blank_picture_has_no_gesture(tracker, shape):
    assert not gestures(tracker, np.zeros(shape, np.uint8))


def test_a_person_at_rest_does_not_point(tracker):
    assert all(gesture.score < POINTING for gesture in gestures(tracker, resting_frame().image))


@pytest.mark.parametrize("name", ["nico_01", "higger_02", "egopoint_12", "vaddi_07"])
def test_lone_first_person_and_small_hands_are_found(tracker, shared_data, name):
    image = next(frames(shared_data / "pointing" / f"{name}.jpg")).image
    assert gestures(tracker, image)[0].score > POINTING


def test_two_people_who_point_are_both_found(tracker):
    image = pointing_frame().image
    found = gestures(tracker, np.hstack([image, image[:, ::-1]]))
    tips = [gesture.tip for gesture in found if gesture.score > POINTING and gesture.eye_ray.any()]
    x, y = CASE["landmarks"]["fingertip"]
    assert np.allclose(sorted(map(tuple, tips)), [(x, y), (2 * image.shape[1] - x, y)], atol=12)
