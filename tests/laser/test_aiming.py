import math
from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mmec.benchmarks.laser_aim import aiming
from mmec.errors import SettingError
from mmec.geometry import Box, Intrinsics, angle_between, unit
from mmec.laser import vision
from mmec.laser.kinematics import FORWARD, Pose, View, pose_toward
from mmec.laser.safety import Reason
from mmec.laser.settings import LaserSettings, SimSettings
from mmec.laser.sim import Truth, render
from mmec.media.stream import Frame
from mmec.testing.laser_bench import Bench, clutter

SIM = LaserSettings(head="sim")
FOV = math.radians(65)


def error_deg(bench, pixel):
    return math.degrees(angle_between(bench.dot, bench.source_view.direction(pixel)))


def test_pan_is_to_the_left_and_tilt_is_upward():
    assert Pose.from_degrees(90, 0).rotation @ FORWARD == pytest.approx([-1, 0, 0])
    assert Pose.from_degrees(0, 30).rotation @ FORWARD == pytest.approx([0, -0.5, 0.75**0.5])


@given(st.floats(-3, 3), st.floats(-1.2, 1.2), st.floats(-0.1, 0.1), st.floats(-0.1, 0.1))
def test_pose_toward_inverts_a_turn(pan, tilt, x, y):
    axis = unit(np.array([x, y, 1.0]))
    found = pose_toward(Pose(pan, tilt).rotation @ axis, axis)
    assert found == pytest.approx((pan, tilt), abs=1e-9)


def test_the_dot_lands_despite_the_heads_flaws():
    figures = aiming(count=12)
    assert figures["on_object_within_1_s"] == 1 and figures["median_error_deg"] < 0.3


def test_without_a_dot_the_head_aims_by_its_intrinsics(monkeypatch):
    monkeypatch.setattr(vision, "find_dot", lambda *_: None)
    bench = Bench().rest()
    assert bench.point((500, 100)).success
    assert 1.0 < error_deg(bench, (500, 100)) < 3.0


@pytest.mark.parametrize("intrinsics", [None, Intrinsics(1280, 720, 700, 720, 660, 340)])
def test_intrinsics_or_the_stated_field_of_view(intrinsics):
    bench = Bench(replace(SIM, fov_deg=90.0), scene=clutter(1, 1280, 720), intrinsics=intrinsics)
    assert bench.rest().point((1000, 500)).success
    assert error_deg(bench, (1000, 500)) < 0.3


@pytest.mark.parametrize("camera", ["head", "fixed"])
@pytest.mark.parametrize(
    "lens",
    [
        Intrinsics(640, 480, 400, 400, 325, 236, (-0.3, 0.08, 0.001, -0.002, 0.0)),
        Intrinsics(640, 480, 330, 330, 320, 240, (0.02, -0.01, 0.0, 0.0), fisheye=True),
    ],
    ids=["barrel", "fisheye"],
)
def test_a_lens_that_distorts(camera, lens):
    flawless = SimSettings(0.0, 0.0, 0.0, 0.0)
    bench = Bench(replace(SIM, camera=camera), flawless, intrinsics=lens).rest()
    pixel = 530, 330
    bench.ask(pixel)
    assert bench.run(2, lambda: bench.sim.lit)
    assert error_deg(bench, pixel) < 0.1
    pinhole = replace(lens, distortion=()).unproject(pixel)
    assert math.degrees(angle_between(bench.dot, pinhole)) > 2


@pytest.mark.parametrize("camera", ["head", "fixed"])
@pytest.mark.parametrize("turn_deg", [1.0, 3.5, 7.0, 10.0, 20.0])
def test_a_robot_that_has_turned_lights_the_same_thing_or_nothing(camera, turn_deg):
    bench = Bench(replace(SIM, camera=camera), SimSettings(sim_mount_error_deg=0.5)).rest()
    stamp_s, view = bench.stamp_s, bench.source_view
    turned = View(view.camera, Pose.from_degrees(turn_deg, 0).rotation)
    bench.scene = view.redraw(bench.scene, turned)
    there = turned.pixel(view.direction((280, 260)))
    bench.run(0.2)
    answer = bench.ask((280, 260), stamp_s)
    assert not bench.run(2, lambda: bench.sim.lit and error_deg(bench, there) > 2)
    if turn_deg < 5:
        assert answer.success and error_deg(bench, there) < 0.3
    else:
        assert answer.text == Reason.VIEW_CHANGED


def test_nothing_is_lit_where_something_else_has_taken_the_targets_place():
    bench = Bench().rest()
    stamp_s, place = bench.stamp_s, Box(330, 130, 470, 270)
    bench.scene = bench.scene.copy()
    place.cut(bench.scene)[:] = place.cut(clutter(1))
    answer = bench.ask(place.center, stamp_s)
    assert not bench.run(2, lambda: bench.sim.lit) and answer.text == Reason.VIEW_CHANGED


def test_a_camera_on_its_side_is_asked_in_its_own_pixels():
    bench = Bench(turns=1, people=[Box(100, 100, 200, 400)]).rest()
    own = bench.lock.frames.newest.mount.own_pixel
    assert bench.point(own((500, 300))).success and error_deg(bench, (500, 300)) < 0.3
    assert bench.rest().point(own((150, 130))).text == Reason.PERSON


def test_a_pixel_stays_right_after_a_move():
    bench = Bench(replace(SIM, watch_pan_deg=10.0, watch_tilt_deg=-15.0)).rest()
    stamp_s = bench.stamp_s
    assert bench.point((100, 100)).success
    assert bench.point((550, 400), stamp_s).success
    assert error_deg(bench, (550, 400)) < 0.3
    in_turned_view = bench.sim.truth.view @ bench.source_view.direction((250, 200))
    assert bench.point((250, 200)).success
    assert error_deg(bench, bench.source_view.pixel(in_turned_view)) < 1.0


def test_the_head_returns_to_the_very_same_view():
    bench = Bench().rest()
    frame = Frame(bench.scene, 0.0)
    for pixel in (100, 100), (550, 400):
        assert bench.point(pixel).success
        assert render(frame, bench.sim.truth, FOV) is not frame
        assert render(frame, bench.rest().sim.truth, FOV) is frame


def test_a_new_request_replaces_the_last():
    bench = Bench().rest()
    stamp_s, first = bench.stamp_s, bench.ask((100, 100))
    bench.run(0.1)
    assert bench.point((500, 300), stamp_s).success
    assert (first.success, first.text) == (False, Reason.CANCELLED)
    assert error_deg(bench, (500, 300)) < 0.3


@pytest.mark.parametrize(
    ("pixel", "age_s", "reason"),
    [
        ((10, 240), 0, Reason.OUT_OF_REACH),
        ((700, 240), 0, Reason.NOT_IN_PICTURE),
        ((math.nan, 240), 0, Reason.NOT_IN_PICTURE),
        ((320, 240), 60, Reason.UNKNOWN_PICTURE),
    ],
)
def test_refused_without_a_move(pixel, age_s, reason):
    bench = Bench(replace(SIM, pan_max_deg=20.0)).rest()
    answer = bench.ask(pixel, bench.stamp_s - age_s)
    assert not bench.run(0.5, lambda: bench.sim.moving)
    assert (answer.success, answer.text) == (False, reason)


def test_stamps_that_start_again():
    bench = Bench().rest()
    bench.clock_offset_s = -500.0
    bench.run(0.2)
    assert bench.lock.still_since <= bench.stamp_s
    assert bench.point((400, 300)).success


def test_the_simulated_head_has_a_speed_limit_and_backlash():
    bench = Bench(replace(SIM, speed_deg_s=20.0), SimSettings(sim_mount_error_deg=0.0)).rest()
    reached = []
    for pan in 10, 20, 10:
        started_s = bench.now
        bench.lock.move(Pose.from_degrees(pan, 0))
        bench.run(2, lambda: not bench.lock.moving)
        assert bench.now - started_s == pytest.approx(0.5, abs=0.03)
        reached.append(math.degrees(pose_toward(bench.sim.truth.view @ FORWARD).pan))
    assert reached == pytest.approx([10.3, 20.6, 10.7])


@pytest.mark.parametrize("color", [(0, 0, 0), (255, 255, 255), (20, 20, 230), (40, 200, 40)])
def test_the_dot_is_found_on_any_color(color):
    dark = Frame(np.full((480, 640, 3), color, np.uint8), 0.0)
    dot = Intrinsics.from_fov(640, 480, FOV).unproject((300.4, 250.7))
    lit = render(dark, Truth(np.eye(3), unit(dot)), FOV).image
    found = vision.find_dot(dark.image, lit, Box(0, 0, 640, 480), 500.0)
    assert found == pytest.approx((300.4, 250.7), abs=0.3)


def test_no_dot_in_a_change_of_light_or_among_several_spots():
    dark, everywhere = clutter(), Box(0, 0, 640, 480)
    assert vision.find_dot(dark, dark + 30, everywhere, 500.0) is None
    lit = dark.copy()
    for center in (100, 100), (300, 300):
        lit += cv2.circle(np.zeros_like(dark), center, 3, (128, 128, 128), -1)
    assert vision.find_dot(dark, lit, everywhere, 500.0) is None


@pytest.mark.parametrize(
    "bad",
    [
        {"watch_pan_deg": 60.0},
        {"head": "maestro", "beam_channel": 1},
        {"head": "jjrobots", "port": "a", "beam_port": "a"},
    ],
)
def test_settings_that_contradict_each_other(bad):
    with pytest.raises(SettingError, match=list(bad)[-1]):
        LaserSettings(**bad)
