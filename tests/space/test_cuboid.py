from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from mmec.geometry import Box
from mmec.space.cuboid import Cuboid, cuboid
from mmec.space.support import find_support
from support.solids import LENS, Solid, Tabletop, standing

CARTON = standing("block", 1.1, 0.1, (0.2, 0.08, 0.15), 55)


def fitted(top, frame=None, bleed_px=0):
    region = top.region(0, bleed_px)
    return cuboid(frame or top.frame, region.box, region.mask)


def assert_fits(top, solid, found):
    assert np.linalg.norm(top.world(found.center) - solid.center) < 0.015
    assert found.size == pytest.approx(solid.size, rel=0.2)


@pytest.mark.parametrize(
    "solid",
    [
        CARTON,
        standing("block", 1.3, -0.3, (0.24, 0.16, 0.04), -20),
        standing("can", 1.2, 0.3, (0.08, 0.08, 0.2)),
        standing("ball", 1.4, 0.0, (0.16, 0.16, 0.16)),
        standing("ball", 2.9, 0.2, (0.25, 0.25, 0.25), on=0),
        Solid("can", (1.0, 0.0, 1.1), (0.08, 0.08, 0.15)),
    ],
    ids=["carton", "book", "can", "ball", "on the floor", "held up"],
)
@pytest.mark.parametrize("bleed_px", [0, 2])
def test_the_box_includes_the_hidden_back_but_not_the_background(solid, bleed_px):
    top = Tabletop(solid, eye=(0, 0, 1.3 if solid.center[2] > 0.5 else 1.8))
    assert_fits(top, solid, fitted(top, bleed_px=bleed_px))


@pytest.mark.parametrize(("pitch_deg", "eye"), [(5, (-0.4, 0, 1.1)), (88, (1.1, 0, 1.4))])
def test_z_is_up_and_x_along_the_longer_side(pitch_deg, eye):
    top = Tabletop(CARTON, pitch_deg=pitch_deg, eye=eye)
    found = fitted(top)
    axes = top.turn.T @ found.axes
    assert axes[2, 2] > 0.999
    assert abs(axes[:, 0] @ CARTON.axes[:, 0]) > np.cos(np.radians(5))
    assert np.linalg.det(axes) == pytest.approx(1)
    assert_fits(top, CARTON, found)


def test_depth_may_be_smaller_than_the_picture_and_have_holes():
    top = Tabletop(CARTON)
    depth = Tabletop(CARTON, lens=LENS.resized(320, 240)).frame.depth
    depth[np.random.default_rng(0).random(depth.shape) < 0.2] = 0
    assert_fits(top, CARTON, fitted(top, replace(top.frame, depth=depth)))


def test_a_lens_that_bends_lines_does_not_bend_the_box():
    solid = standing("block", 1.1, 0.5, (0.2, 0.08, 0.15), 55)
    top = Tabletop(solid, lens=replace(LENS, distortion=(-0.25, 0.06, 0.0, 0.0)))
    assert_fits(top, solid, fitted(top))


def test_there_is_no_box_without_depth_on_the_object():
    top = Tabletop(CARTON)
    assert fitted(top, replace(top.frame, depth=None)) is None
    assert fitted(top, replace(top.frame, depth=top.frame.depth * (top.ids != 0))) is None


def test_any_box_and_mask_give_a_proper_box_or_none():
    frame, rng, found = Tabletop(CARTON).frame, np.random.default_rng(0), 0
    for _ in range(300):
        corner = rng.uniform(-60, 500, 2)
        box = Box(*corner, *corner + rng.choice([0, 0.4, 3, 40, 900], 2))
        mask = rng.random(rng.choice([1, 2, 20], 2)) < rng.choice([0, 0.5, 1])
        if result := cuboid(frame, box, mask):
            found += 1
            assert np.isfinite(result.center).all() and (result.size > 0).all()
            assert result.axes @ result.axes.T == pytest.approx(np.eye(3), abs=1e-6)
    assert found > 10


def test_a_wall_is_no_support():
    assert find_support(Tabletop(pitch_deg=0, eye=(2, 0, 1.3)).frame) is None


def test_the_quaternion_and_a_transform_agree_with_scipy():
    half_turns = Rotation.from_rotvec(np.pi * np.vstack([np.eye(3), np.zeros(3), [0.6, 0.8, 0]]))
    for turn in [*Rotation.random(50, random_state=0), *half_turns]:
        matrix = np.vstack([np.column_stack([turn.as_matrix(), (1, 2, 3)]), (0, 0, 0, 1)])
        moved = Cuboid(np.array([1.0, 0, 0]), np.eye(3), np.ones(3)).transformed(matrix)
        assert abs(moved.quaternion @ turn.as_quat()) == pytest.approx(1)
        assert moved.center == pytest.approx(turn.apply([1, 0, 0]) + np.array([1, 2, 3]))
