from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from std_msgs.msg import Header

from mmec.geometry import Box, Intrinsics, transformed
from mmec.media.camera_info import decode_camera
from mmec.media.depth import register
from mmec.media.mount import Upright
from mmec.media.stream import Frame
from mmec.media.transforms import pose_matrix
from mmec.nodes.common.convert import frame_from, image_message, info_message
from support.cameras import (
    BARREL,
    CARD,
    FISHEYE,
    RATIONAL,
    SIZE,
    K,
    find_card,
    info,
    matrix,
    render,
)

PRISM = (*RATIONAL, 0.004, -0.001, 0.003, 0.002)
LENSES = [(), BARREL, RATIONAL, PRISM, FISHEYE]
PIXELS = st.tuples(st.floats(10, 310), st.floats(10, 230))


def camera(lens):
    return Intrinsics(*SIZE, *K, lens, fisheye=lens is FISHEYE)


def card_frame(lens=(), **more):
    colour, millimetres = render(d=lens)
    return Frame(colour, 0.0, millimetres / np.float32(1000), camera(lens), **more)


@given(st.sampled_from(LENSES), PIXELS)
def test_rays_and_pixels_agree_with_opencvs_projection(lens, pixel):
    ray, zero = camera(lens).unproject(pixel, 2.0), np.zeros(3)
    project = cv2.fisheye.projectPoints if lens is FISHEYE else cv2.projectPoints
    expected = project(ray[None, None], zero, zero, matrix(K), np.array(lens))[0].ravel()
    assert expected == pytest.approx(pixel, abs=0.01)
    assert camera(lens).project(ray) == pytest.approx(pixel, abs=0.01)


@pytest.mark.parametrize("lens", [BARREL, (-0.4, 0, 0, 0, 0), RATIONAL])
def test_what_lies_far_outside_the_view_never_folds_into_it(lens):
    points = np.array([(x, 0, 1.0) for x in np.geomspace(1.3, 100, 200)])
    assert (camera(lens).pixels(points)[:, 0] > SIZE[0]).all()


def test_a_corner_that_the_calibration_does_not_reach_has_no_point():
    frame = Frame(render()[0], 0, np.ones((240, 320), "f4"), camera((-0.4, 0, 0, 0, 0)))
    assert frame.locate((3, 3)) is None and not len(frame.points(Box(0, 0, 8, 8)))
    assert frame.locate((100, 100)) is not None


def test_a_rectified_window_lies_where_the_raw_ones_corners_fall():
    corners = np.array([[(40.0, 30)], [(240, 30)], [(40, 190)], [(240, 190)]])
    straight = cv2.undistortPoints(corners, matrix(K), np.array(BARREL), P=matrix(K))[:, 0]
    box = Box.around(straight)
    message = info(d=BARREL, roi=(40, 30, 160, 200, True))(0)
    found, _ = decode_camera(message, (round(box.width), round(box.height)), rectified=True)
    assert (found.cx, found.cy) == pytest.approx((K[2] - box.x1, K[3] - box.y1), abs=0.5)


def test_points_are_those_under_the_mask_even_where_its_box_leaves_the_picture():
    frame = card_frame()
    x, y = frame.intrinsics.project(CARD)
    mask = np.zeros((25, 25), bool)
    mask[12, 12] = True
    points = frame.points(Box(x, y, x, y).grown(200), mask)
    assert len(points) == 256 and points.mean(axis=0) == pytest.approx(CARD, abs=0.01)
    for outside in Box(-50, -50, -10, -10), Box(400, 300, 450, 350), Box(-50, 10, -10, 40):
        assert frame.points(outside, mask).shape == (0, 3)


@settings(max_examples=30)
@given(st.sampled_from(LENSES), st.integers(0, 3), PIXELS)
def test_a_turned_frame_shows_the_same_world(lens, turns, pixel):
    own = card_frame(lens, pose=pose_matrix((1, 2, 3, 0.5, -0.5, 0.5, -0.5)))
    view, box = own.turned(turns), Box(*pixel, 315, 235)
    mount = view.mount
    assert mount.own_box(mount.view_box(box)) == pytest.approx(box)
    assert (mount.own_picture(view.image) == own.image).all() and mount.own_size == SIZE
    ray = view.intrinsics.unproject(mount.view_pixel(pixel))
    assert mount.own_point(ray) == pytest.approx(own.intrinsics.unproject(pixel), abs=1e-4)
    assert transformed(view.pose, ray) == pytest.approx(transformed(own.pose, mount.own_point(ray)))
    assert find_card(view) == pytest.approx(CARD, abs=0.012)
    assert view.turned(0).intrinsics == own.intrinsics


@pytest.mark.parametrize("turns", range(4))
@pytest.mark.parametrize("lens", [None, *LENSES])
def test_a_frame_that_is_sent_on_keeps_its_camera_and_mount(lens, turns):
    stereo = pose_matrix((0.1, 0, 0, 0.01, 0.02, 0.01, 1))
    frame = card_frame(lens, rectification=stereo) if lens is not None else Frame(render()[0], 0)
    frame, header = frame.turned(turns), Header(frame_id="optical")
    image = image_message(header, frame.image)
    depth = type(image)() if frame.depth is None else image_message(header, frame.depth)
    sent = frame_from(image, depth, info_message(header, frame.size, frame.intrinsics, frame.mount))
    assert (sent.intrinsics, sent.turns, sent.frame_id) == (frame.intrinsics, turns, "optical")
    assert sent.mount.matrix == pytest.approx(frame.mount.matrix)


def test_tf_says_which_way_is_up_only_where_it_can_know():
    def pose(roll, down=0.0):
        level = pose_matrix((0, 0, 1, 0.5, -0.5, 0.5, -0.5))
        for vector in (-down, 0, 0), (0, 0, roll):
            level[:3, :3] = level[:3, :3] @ cv2.Rodrigues(np.radians(vector))[0]
        return level

    assert [Upright(None).turns_for(pose(90 * i + 9, 40), "odom") for i in range(4)] == [0, 1, 2, 3]
    assert Upright(2).turns_for(pose(90), "odom") == 2
    upright = Upright(None)
    upright.seen = 3
    assert upright.turns_for(pose(0), "camera_link") == 3
    assert upright.turns_for(pose(90), "base_link") == 1
    assert upright.turns_for(pose(180, down=88), "base_link") == 1


@pytest.mark.parametrize("lens", LENSES)
def test_the_grid_of_a_large_picture_has_each_pixels_ray(lens):
    large = camera(lens).resized(1283, 961)
    pixels = np.array([(0, 0), (1282, 960), (640, 3), (333, 777)])
    rays = large.ray_grid[pixels[:, 1], pixels[:, 0]]
    assert large.pixels(rays) == pytest.approx(pixels + 0.5, abs=0.1)


@pytest.mark.parametrize("lens", [(), BARREL])
def test_registered_depth_hides_what_the_colour_camera_cannot_see(lens):
    aside = pose_matrix((0.2, 0, 0, 0, 0, 0, 1))
    depth = register(
        render(shift=(-0.2, 0, 0))[1] / np.float32(1000), camera(()), aside, camera(lens)
    )
    frame = replace(card_frame(lens), depth=depth)
    x, y = frame.intrinsics.project(CARD)
    assert frame.points(Box(x, y, x, y).grown(7))[:, 2] == pytest.approx(1.5)
