import math
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mmec.media.transforms import (
    TransformError,
    TransformLate,
    TransformTree,
    pose_matrix,
    pose_values,
)

T0 = 1.7e9


def yawed(x, y, yaw):
    return x, y, 0, 0, 0, math.sin(yaw / 2), math.cos(yaw / 2)


def robot(seconds=2.0, rate_hz=10):
    """The base drives along x at 1 m/s and turns at 2 rad/s."""
    tree = TransformTree()
    tree.add("base", "camera", None, yawed(0.5, 0, 0))
    tree.add("/base", "lidar", None, yawed(0, 0.5, math.pi / 2))
    for t in np.arange(0, seconds + 1e-6, 1 / rate_hz):
        tree.add("odom", "base", T0 + t, yawed(t, 0, 2 * t))
    return tree


@given(st.floats(0, 2))
def test_a_lookup_is_of_its_own_moment(t):
    tree = robot()
    expected = t + 1.5 * math.cos(2 * t), 1.5 * math.sin(2 * t), 0, 1
    there = tree.lookup("odom", "camera", T0 + t)
    assert there @ (1, 0, 0, 1) == pytest.approx(expected, abs=1e-4)
    assert tree.lookup("camera", "odom", T0 + t) @ there == pytest.approx(np.eye(4), abs=1e-9)
    assert pose_matrix(pose_values(there)) == pytest.approx(there, abs=1e-4)


def test_static_links_hold_at_any_time():
    assert robot().lookup("lidar", "camera", 0.0) @ (0, 0, 0, 1) == pytest.approx(
        (-0.5, -0.5, 0, 1)
    )


def test_nothing_is_guessed():
    tree = robot()
    tree.add("dock", "charger", None, yawed(0, 0, 0))
    with pytest.raises(TransformLate, match=r"'odom' to 'base' ends 0\.050 s before"):
        tree.lookup("odom", "camera", T0 + 2.05)
    tree.add("odom", "base", T0 + 9, yawed(0, 0, 0))
    for target, stamp_s, cause in [
        ("odom", T0 - 1, "begins 1.000 s after"),
        ("odom", T0 + 5, "silent for 7.0 s"),
        ("map", T0, "no frame 'map'.*odom"),
        ("dock", T0, "does not connect"),
    ]:
        with pytest.raises(TransformError, match=cause):
            tree.lookup(target, "camera", stamp_s)


def test_a_looping_bag_a_cycle_and_rubbish_do_no_harm():
    tree = robot(seconds=10)
    tree.add("odom", "base", T0, yawed(7, 0, 0))
    tree.add("odom", "base", T0 + 0.1, (math.nan, 0, 0, 0, 0, 0, 1))
    tree.add("odom", "base", T0 + 0.1, (0,) * 7)
    tree.add("camera", "odom", None, yawed(0, 0, 0))
    assert tree.lookup("odom", "base", T0)[0, 3] == 7
    with pytest.raises(TransformLate):
        tree.lookup("odom", "base", T0 + 0.1)


def test_memory_is_bounded_in_time_rate_and_frames():
    tree = robot(seconds=70, rate_hz=250)
    assert tree.lookup("odom", "base", T0 + 41)[0, 3] == pytest.approx(41)
    assert len(pickle.dumps(tree._links)) < 400_000
    for index in range(2000):
        tree.add("camera", f"marker_{index}", T0, yawed(0, 0, 0))
    assert len(tree._links) == 512 and tree.root("marker_1999") == "base"
