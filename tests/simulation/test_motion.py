import json
from functools import cache
from itertools import product

import numpy as np
import pytest
from rclpy.serialization import deserialize_message
from rosbags.rosbag2 import Reader
from rosbags.typesys import Stores, get_typestore
from scipy.spatial.transform import Rotation

from mmec.cli.main import main
from mmec.evaluation.cases import load_cases
from mmec.geometry import Box, angle_between
from mmec.media.sources import frames
from mmec.media.stream import Utterance
from mmec.msg import Reference
from mmec.simulation import motions
from mmec.simulation.demo import demo_scene
from mmec.simulation.film import Film
from mmec.simulation.meshes import all_vertices
from mmec.simulation.recorder import random_film
from mmec.simulation.scene import BYSTANDER_ID
from mmec.simulation.timeline import Move, Timeline

demo = cache(demo_scene)


def film_of(motion):
    return Film(demo(), motions.random_timeline(motion, demo(), 4.0, np.random.default_rng(3)))


def test_a_left_turn_shifts_things_right_and_a_drive_brings_them_nearer():
    film = Film(demo(), Timeline((Move(4, 5, turn_deg=10), Move(6, 7, forward_m=0.3))))
    first, turned, driven = (film.shot(time_s) for time_s in (3.9, 5, 7))
    assert turned.seen[0].box.x1 > first.seen[0].box.x1 + 70
    assert driven.seen[0].box.height > 1.1 * turned.seen[0].box.height
    corners = driven.camera.pixels(all_vertices(driven.things[2].meshes))
    assert driven.seen[2].box == pytest.approx(Box.around(corners), abs=1.5)


def test_moments_that_look_alike_are_drawn_once_whatever_else_was_drawn():
    film, other = film_of("look-away"), film_of("taken-away")
    held, before = film.frame(2.0), film.shot(3.9)
    assert not film.shot(5.6).seen and 0 not in other.shot(5).seen
    assert film.shot(20) is before
    assert (film_of("still").frame(2.0).image == held.image).all()
    assert (film.frame(20).image != film.frame(21).image).any()


@pytest.mark.parametrize("seed", range(8))
def test_a_drive_keeps_its_limits_and_the_target(seed):
    timeline = motions.random_timeline("drive", demo(), 4, np.random.default_rng(seed))
    first, last = demo().camera, timeline.camera(demo().camera, 9)
    assert 0 < np.linalg.norm(last.position - first.position) <= 0.5
    assert 0 < np.degrees(angle_between(last.rotation[2], first.rotation[2])) <= 20
    assert last.sees(all_vertices(demo().things[0].meshes), 0)


def test_a_pan_keeps_its_speed_through_the_hold():
    timeline, (start_s, end_s) = motions.pan(demo()), demo().actor.manner.hold
    first, last = (timeline.camera(demo().camera, t).rotation for t in (start_s, end_s))
    turn = np.degrees(Rotation.from_matrix(first.T @ last).magnitude())
    assert turn / (end_s - start_s) == pytest.approx(10)


def test_objects_are_moved_and_swapped_at_their_time():
    moved, swapped = film_of("moved"), film_of("swapped")
    old = moved.shot(3.9).seen[0].box
    assert moved.shot(4).seen[0].box.iou(old) == 0
    seen, new = swapped.shot(4).seen, len(demo().things)
    assert 0 not in seen and seen[new].name != "toy figure" and seen[new].box.iou(old) > 0


def test_a_passer_by_hides_the_target_for_a_moment():
    film = film_of("passer-by")
    target = film.shot(3.9).seen[0].mask
    hidden = [(film.shot(t).view.ids[target] == BYSTANDER_ID).mean() for t in (5.3, 5.7, 7.0)]
    assert max(hidden) > 0.5 and hidden[-1] == 0


def test_an_oriented_box_turns_with_its_object():
    fork = demo().things[1]
    turned = fork.placed(1, 2, 0.5, 30)
    assert turned.bounds.size == pytest.approx(fork.bounds.size)
    inside = (all_vertices(turned.meshes) - turned.bounds.center) @ turned.bounds.axes
    assert np.abs(inside).max(axis=0) == pytest.approx(turned.bounds.size / 2)


def test_play_gives_words_and_frames_in_order():
    events = list(film_of("still").play([Utterance("hello", 0.15)], 0.3, depth=False))
    assert [event.stamp_s for event in events] == [0, 0.1, 0.15, 0.2]
    assert events[0].depth is None


@pytest.fixture(scope="module")
def driven(tmp_path_factory):
    out = tmp_path_factory.mktemp("driven")
    options = "--count 1 --seed 7 --fps 5 --motion drive --tf --robot-choice"
    assert main(["simulate", str(out), *options.split()]) == 0
    bag = out / "bag_0000"
    truths = [json.loads(line) for line in (bag / "truth.jsonl").read_text().splitlines()]
    with Reader(bag) as reader:
        messages = [(connection.topic, data) for connection, _, data in reader.messages()]
    return bag, json.loads((out / "cases.jsonl").read_text()), truths, messages


def test_a_motion_leaves_the_seeds_room_as_it_is(driven):
    bag, case, truths, _ = driven
    film, script, _ = random_film(7, 0)
    box = film.shot(case["key_frame"] / 5).seen[0].box
    assert (script.u1, script.u2, list(box)) == (case["u1"], case["u2"], case["target_box"])
    assert load_cases([bag.parent / "cases.jsonl"])[0].target == box
    assert case["last_box"] == truths[case["last_frame"]]["objects"][0]["box"] != list(box)


def test_tf_depth_and_truth_agree_in_every_frame(driven):
    bag, _, truths, messages = driven
    store, in_the_world = get_typestore(Stores.ROS2_JAZZY), []
    poses = [store.deserialize_cdr(d, "tf2_msgs/msg/TFMessage") for t, d in messages if t == "/tf"]
    for frame, truth, pose in zip(frames(bag), truths, poses, strict=True):
        target, tf = truth["objects"][0], pose.transforms[0].transform
        turn = Rotation.from_quat([getattr(tf.rotation, axis) for axis in "xyzw"])
        in_the_world.append(
            turn.apply(target["center"]) + [getattr(tf.translation, a) for a in "xyz"]
        )
        assert np.abs(Box(*target["box"]).cut(frame.depth) - target["center"][2]).min() < 0.1
        half = np.array(list(product([-0.5, 0.5], repeat=3))) * target["size"]
        corners = Rotation.from_quat(target["quaternion"]).apply(half) + target["center"]
        around = Box.around(np.array([frame.intrinsics.project(each) for each in corners]))
        assert around.grown(2).intersection(Box(*target["box"])) == Box(*target["box"])
    assert np.ptp(in_the_world, axis=0).max() < 0.001


def test_ros_reads_the_robots_choice(driven):
    _, case, truths, messages = driven
    [choice] = [deserialize_message(d, Reference) for t, d in messages if t == "/robot_choice"]
    x, y, roi = choice.roi.x_offset, choice.roi.y_offset, choice.roi
    others = [each["box"] for each in truths[0]["objects"][1:]]
    assert choice.command == case["u1"] and [x, y, x + roi.width, y + roi.height] in others
