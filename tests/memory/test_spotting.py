import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mmec.geometry import Box
from mmec.memory.looks import crop_file
from mmec.memory.spotting import MAX_SPOTS, spots
from mmec.regions.region import Region
from support.demo import TOY, resting_frame


@pytest.fixture(scope="module")
def toy():
    return crop_file(resting_frame().image, Region(TOY.grown(-4), TOY.center))


@pytest.mark.parametrize(("scale", "light"), [(1, 1), (0.5, 1), (4, 1), (1, 0.8)])
def test_the_object_is_among_the_spots_at_any_size_and_in_dimmer_light(toy, scale, light):
    image = cv2.resize(resting_frame().image, None, fx=scale, fy=scale)
    found = spots((image * light).astype(np.uint8), toy)
    assert any(box.iou(Box(*np.multiply(TOY, scale))) > 0.4 for box in found)


def test_a_blank_picture_has_none(toy):
    assert spots(np.full((480, 640, 3), (200, 40, 120), np.uint8), toy) == []


@given(st.integers(1, 90), st.integers(1, 900), st.integers(0, 9))
def test_spots_are_few_and_inside_a_picture_of_any_shape(toy, height, width, seed):
    image = np.random.default_rng(seed).integers(0, 256, (height, width, 3), np.uint8)
    found = spots(image, toy)
    assert len(found) <= MAX_SPOTS
    assert all(0 <= b.x1 < b.x2 < width + 1e-6 and 0 <= b.y1 < b.y2 < height + 1e-6 for b in found)
