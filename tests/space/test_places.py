from dataclasses import replace

import numpy as np
import pytest

from mmec.geometry import unit
from mmec.pointing.gesture import Gesture
from mmec.pointing.space import Aim
from mmec.space.places import spot_by, spot_on
from mmec.space.pointed import aimed_spot, pointed_spot
from support.solids import LENS, TABLE_M, Tabletop, standing

CUP = standing("can", 1.2, 0.0, (0.08, 0.08, 0.1))
PHONE = standing("block", 1.2, 0.14, (0.16, 0.12, 0.006))
TIN = standing("can", 1.2, -0.4, (0.1, 0.1, 0.12))
TOP = Tabletop(CUP, PHONE, TIN)
REGIONS = cup, phone, tin = [TOP.region(number) for number in range(3)]
TABLE = TOP.region(3)
FLAT = replace(TOP.frame, depth=None)


def in_world(spot):
    assert LENS.project(spot.point) == pytest.approx(spot.pixel)
    return TOP.world(spot.point)


def room(point):
    gaps = [np.abs(point - each.center)[:2] - np.divide(each.size[:2], 2) for each in (PHONE,)]
    cans = [np.linalg.norm((point - each.center)[:2]) - each.size[0] / 2 for each in (CUP, TIN)]
    return min(*cans, np.linalg.norm(np.maximum(gaps[0], 0)))


@pytest.mark.parametrize(
    ("relation", "way"),
    [("left", (0, 1)), ("right", (0, -1)), ("front", (-1, 0)), ("back", (1, 0)), ("near", None)],
)
def test_a_spot_beside_an_object_is_on_that_side_of_the_table_and_free(relation, way):
    point = in_world(spot_by(TOP.frame, relation, [cup], [*REGIONS, TABLE]))
    offset = (point - CUP.center)[:2]
    assert point[2] == pytest.approx(TABLE_M, abs=0.01)
    assert room(point) > 0.04 and np.linalg.norm(offset) < (0.35 if way else 0.16)
    assert not way or unit(offset) @ way > 0.55


def test_left_is_the_speakers():
    across = TOP.optical(np.array([2.4, 0, 1.6]))
    for view in ({"speaker": across}, {"mirrored": True}):
        assert in_world(spot_by(TOP.frame, "left", [cup], REGIONS, **view))[1] < -0.08


def test_on_a_small_thing_is_its_top_and_on_a_table_a_free_part():
    top = in_world(spot_by(TOP.frame, "on", [tin], REGIONS))
    assert top == pytest.approx([1.2, -0.4, TABLE_M + 0.12], abs=0.012)
    assert in_world(spot_by(TOP.frame, "above", [tin], REGIONS))[2] > top[2] + 0.05
    for spot in spot_by(TOP.frame, "on", [TABLE], REGIONS), spot_on(TOP.frame, True, REGIONS):
        point = in_world(spot)
        assert point[2] == pytest.approx(TABLE_M, abs=0.01) and room(point) > 0.1
        assert 0.9 < point[0] < 1.5 and abs(point[1]) < 0.5
    assert in_world(spot_on(TOP.frame, False))[2] == pytest.approx(0, abs=0.01)


def test_between_is_in_the_middle():
    point = in_world(spot_by(TOP.frame, "between", [cup, tin], REGIONS))
    assert point == pytest.approx([1.2, -0.2, TABLE_M], abs=0.03)


def test_there_is_no_spot_past_the_edge_nor_on_a_table_that_is_not_in_view():
    top = Tabletop(standing("can", 1.2, -0.55, (0.1, 0.1, 0.12)))
    assert spot_by(top.frame, "right", [top.region(0)]) is None
    assert spot_on(Tabletop(eye=(2, 0, 1.3)).frame, raised=True) is None


def test_without_depth_there_is_a_free_pixel_and_no_point():
    for relation in ("left", "right", "front", "back", "near", "above", "below", "between"):
        spot = spot_by(FLAT, relation, [cup, tin][: 1 + (relation == "between")], REGIONS)
        x, y = map(int, spot.pixel)
        assert spot.point is None and (TOP.ids[y, x] == 3 or relation == "above")
        assert {"left": x < cup.box.x1, "right": x > cup.box.x2}.get(relation, True)
    assert cup.box.contains(spot_by(FLAT, "on", [cup], REGIONS).pixel)
    assert spot_on(FLAT, raised=True) is None


def aimed_at(goal):
    eye = np.array([1.9, 0.9, 1.6])
    way = unit(np.subtract(goal, eye))
    joints = [eye, eye, *(eye + reach * way for reach in (0.3, 0.5, 0.58, 0.66))]
    return Aim(TOP.optical(np.array(joints)), LENS)


@pytest.mark.parametrize("goal", [(1.0, -0.15, TABLE_M), (1.45, 0.35, TABLE_M), (3.7, 0, 0)])
def test_a_true_aim_finds_its_spot(goal):
    assert np.linalg.norm(in_world(aimed_spot(TOP.frame, aimed_at(goal))) - goal) < 0.15


def test_an_aim_just_past_the_edge_means_the_table_and_one_out_of_view_nothing():
    point = in_world(aimed_spot(TOP.frame, aimed_at((1.65, 0.2, TABLE_M))))
    assert point[2] == pytest.approx(TABLE_M, abs=0.01)
    assert aimed_spot(TOP.frame, aimed_at((0, 4, 2))) is None


def test_without_depth_a_gesture_gives_a_pixel_on_its_line_inside_the_picture():
    def spot(tip, ray):
        ray = unit(np.array(ray, float))
        gesture = Gesture(0.9, np.array(tip, float), ray, 0.1, ray, ray, 30.0, np.zeros((0, 2)))
        return pointed_spot(FLAT, gesture)

    assert spot((100, 100), (1, 0)).pixel == (250, 100) and spot((100, 100), (1, 0)).point is None
    assert 430 <= spot((400, 100), (1, 0)).pixel[0] < 480
    assert spot((470, 100), (1, 0)) is None
