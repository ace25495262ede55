from importlib.resources import files

import cv2
import numpy as np
import pytest

from mmec.evaluation.key_frames import Snapshot, read_key_frames
from mmec.geometry import Box, Intrinsics
from mmec.media.sources import frames

BAG = files("mmec") / "assets" / "demo" / "bag"
BOX = Box(438, 259, 497, 346)


@pytest.fixture(scope="module")
def images():
    return [frame.image for frame in frames(BAG)]


def test_a_moving_person_does_not_move_the_box(images):
    assert Snapshot.of(images[39]).carry(BOX, images[0]) == BOX


def test_the_box_follows_a_moving_camera(images):
    panned = cv2.warpAffine(images[30], np.array([[1.0, 0, -40], [0, 1, 15]]), (640, 480))
    assert Snapshot.of(images[39]).carry(BOX, panned) == pytest.approx((398, 274, 457, 361), abs=2)


def test_unrelated_pictures_leave_the_box_alone(images):
    noise = np.random.default_rng(0).integers(0, 255, (480, 640, 3), dtype=np.uint8)
    assert Snapshot.of(images[39]).carry(BOX, noise) == BOX
    assert Snapshot.of(0 * noise).carry(BOX, images[39]) == BOX


def test_only_frames_that_exist_are_read(images):
    assert read_key_frames(BAG, None, {39, 9999}) == {39: Snapshot.of(images[39])}


def test_a_box_follows_a_head_that_has_turned_far(images):
    image = images[0]
    lens, box = Intrinsics.from_fov(640, 480, 1.1).matrix, BOX
    turn = lens @ cv2.Rodrigues(np.radians([8.0, -22, 0]))[0] @ np.linalg.inv(lens)
    expected = Box.around(cv2.perspectiveTransform(np.reshape(box, (1, 2, 2)) * 1.0, turn)[0])
    turned = cv2.warpPerspective(image, turn, (640, 480))
    assert Snapshot.of(turned).carry(expected, image).iou(box) > 0.8
