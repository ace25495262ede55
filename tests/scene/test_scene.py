"""Following objects, without any network."""

from dataclasses import replace
from itertools import count

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mmec.geometry import Box
from mmec.media.stream import Frame
from mmec.media.view import View
from mmec.pointing.frame_log import FrameLog
from mmec.regions.region import Region
from mmec.scene import scene as limits
from mmec.scene.objects import Presence
from mmec.scene.scene import Scene
from mmec.testing.warps import moved_box, turn_and_approach
from support.demo import resting_frame
from support.table import BOXES, CAMERA, box_of, turned

NAMES = ["toy figure", "mug", "bowl"]


@pytest.fixture
def scene():
    return known()


def known():
    scene = Scene(count(1))
    scene.adopt(resting_frame(), [Region(BOXES[name], BOXES[name].center) for name in NAMES])
    return scene


def boxes(scene, image, stamp_s):
    frame = Frame(image, stamp_s)
    scene.follow(frame)
    return {NAMES[each.id - 1]: each.box for each in scene.shown(frame)}


@settings(max_examples=15, deadline=None)
@given(st.floats(-12, 18), st.floats(0.85, 1.15), st.floats(0.8, 1.15))
def test_ids_last_through_one_leap_of_the_camera_and_of_its_exposure(turn_deg, zoom, gain):
    warp = turn_and_approach(CAMERA, -turn_deg / 2 - 3, zoom)
    image = cv2.warpPerspective(
        cv2.convertScaleAbs(resting_frame().image, alpha=gain), warp, (640, 480)
    )
    found = boxes(known(), image, 1)
    assert all(found[name].iou(moved_box(BOXES[name], warp)) > 0.7 for name in NAMES)


def test_a_look_away_and_back(scene):
    image = resting_frame().image
    for step, turn_deg in enumerate([6, 12, 24, 32], 1):
        boxes(scene, turned(image, turn_deg), step)
    elsewhere = Frame(np.ascontiguousarray(image[::-1]), 5)
    away = scene.locate(elsewhere, [1])
    assert away.presence is Presence.OUT_OF_VIEW and away.frame.stamp_s == 2
    back = scene.locate(Frame(turned(image, -5), 6), [1])
    assert back.presence is Presence.SEEN and back.regions[0].box.iou(box_of(NAMES[0], -5)) > 0.7


def test_what_a_passer_by_hides_is_missing_and_then_the_same_object(scene):
    hidden = resting_frame().image.copy()
    hidden[:, 420:540] = 40, 60, 50
    assert set(boxes(scene, hidden, 1)) == {"mug", "bowl"}
    assert scene.locate(Frame(hidden, 2), [1]).presence is Presence.MISSING
    assert boxes(scene, resting_frame().image, 3)[NAMES[0]] == BOXES[NAMES[0]]


def test_a_box_in_an_old_frame_is_the_object_that_was_there_then(scene):
    boxes(scene, turned(resting_frame().image, 7), 1)
    earlier = replace(resting_frame(), stamp_s=0.1)
    assert scene.adopt(earlier, [Region(BOXES["bowl"].grown(2), (0, 0))])[0].id == 3


def test_a_robot_that_drives_all_day_keeps_a_bounded_scene(monkeypatch):
    monkeypatch.setattr(limits, "MAX_OBJECTS", 12)
    monkeypatch.setattr(limits, "MAX_PIXELS", 3 * 160 * 120)
    scene, rng = Scene(count(1)), np.random.default_rng(0)
    for step in range(20):
        frame = Frame(cv2.resize(rng.integers(0, 255, (30, 40, 3), np.uint8), (160, 120)), step)
        scene.follow(frame)
        new = scene.adopt(frame, [Region(Box(x, 40, x + 30, 70), (x, 50)) for x in (10, 90)])
        assert len(scene) <= 8 and scene.shown(frame)[-1].id == new[-1].id


def test_the_frame_log_is_bounded_and_keeps_recent_frames_closest_together():
    log, rng = FrameLog(), np.random.default_rng(0)
    pictures = [np.full((1080, 1920, 3), level, np.uint8) for level in (0, 200)]
    for step in range(150):
        log.add(View(Frame(pictures[step % 2], step / 10)), None)
    kept = {log.at(stamp_s).stamp_s for stamp_s in rng.uniform(0, 15, 500)}
    assert len(kept) <= 6 and log.newest().stamp_s == 14.9
    assert sum(stamp_s > 10 for stamp_s in kept) >= 3 and log.at(5000) is None
