from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mmec.geometry import Box, angle_between
from mmec.simulation.actor import random_manner
from mmec.simulation.demo import demo_scene
from mmec.simulation.layout import random_stage
from mmec.simulation.meshes import all_vertices
from mmec.simulation.posing import Arm, Pose, hand_turn, wrist_to_tip
from mmec.simulation.scene import ACTOR_ID, Stage, seen_things
from mmec.simulation.things import OwnShapes

shared_scene = cache(demo_scene)


@pytest.fixture
def demo():
    return shared_scene()


@pytest.fixture(scope="module")
def random_scenes():
    rngs = map(np.random.default_rng, range(10))
    return [random_stage(rng, OwnShapes(), "pointing", (320, 240)).scene for rng in rngs]


def test_rendered_boxes_and_depth_agree_with_the_geometry(demo):
    view = Stage(demo).view(demo.key_time_s)
    toy, vertices = seen_things(demo, view)[0], all_vertices(demo.things[0].meshes)
    assert toy.box == pytest.approx(Box.around(demo.camera.pixels(vertices)), abs=1.5)

    table = demo.room.table
    bare_spot = np.array([table.x + 0.1, table.y - 0.15, table.z])
    x, y = demo.camera.pixels(bare_spot).astype(int)
    assert view.depth_m[y, x] == pytest.approx(demo.camera.optical(bare_spot)[2], abs=0.01)


def test_a_frame_does_not_depend_on_those_before_it(demo):
    stage = Stage(demo)
    first = stage.view(0.8)
    assert (stage.view(2.0).image != first.image).any()
    assert (stage.view(0.8).image == first.image).all()


def test_the_demo_toy_is_clear_of_the_person_and_the_edge(demo):
    stage = Stage(demo)
    view = stage.view(demo.key_time_s)
    edge = np.ones_like(view.ids, dtype=bool)
    edge[1:-1, 1:-1] = False

    def rays(mask):
        y, x = np.nonzero(mask)
        rays = np.column_stack([x, y, np.ones_like(x)]) @ np.linalg.inv(lens.matrix).T
        return rays / np.linalg.norm(rays, axis=1, keepdims=True)

    lens = demo.camera.intrinsics
    toy = rays(seen_things(demo, view)[0].mask)[::7]
    assert np.degrees(np.arccos((rays(view.ids == ACTOR_ID)[::3] @ toy.T).max())) > 15
    assert np.degrees(np.arccos((rays(edge) @ toy.T).max())) > 12


@settings(max_examples=25)
@given(st.sampled_from("LR"), st.floats(-0.25, 0.25), st.floats(-0.25, 0.2), st.floats(-3, 3))
def test_the_hand_goes_where_it_is_sent(side, across, up, yaw):
    demo = shared_scene()
    body = demo.actor.body
    pose = Pose(body, np.array([1.0, 2.0, 0.0]), yaw)
    reach = pose.facing.apply([across, -0.3, up])
    wrist = pose.joint(f"upperarm01.{side}") + reach
    turn = hand_turn(body, side, reach, np.array([0.0, 0.0, -1.0]))
    pose.place_arm(side, Arm(wrist, turn, 1.0))

    tip = pose.fingertip(side)
    assert pose.joint(f"wrist.{side}") == pytest.approx(wrist, abs=0.002)
    assert tip == pytest.approx(wrist + turn.apply(wrist_to_tip(body, side)), abs=0.002)
    assert angle_between(tip - pose.joint(f"finger2-1.{side}"), reach) < 1e-3
    assert np.linalg.norm(pose.skin(demo.actor.clothed).vertices - tip, axis=1).min() < 0.005


def test_the_hand_rises_wobbles_and_drops(demo):
    manner = demo.actor.manner

    def tips(*times):
        return np.array([demo.actor.pose(t).fingertip(manner.side) for t in times])

    before, after = tips(0, manner.end_s + 0.1)
    held = tips(*np.linspace(*manner.hold, 12))
    assert before == pytest.approx(after)
    assert held[:, 2].min() > before[2] + 0.25
    assert 0.002 < np.ptp(held, axis=0).max() < 0.05


def test_aim_errors_are_those_of_real_photos(random_scenes):
    rng, errors = np.random.default_rng(0), []
    for scene in random_scenes * 30:
        manner = replace(random_manner(rng), side=scene.actor.manner.side)
        scene = replace(scene, actor=replace(scene.actor, manner=manner))
        at = scene.landmarks(scene.key_time_s)
        tip, target = at["fingertip"], scene.camera.pixels(scene.things[0].center)
        errors.append(
            [angle_between(tip - at[joint], target - tip) for joint in ("eye", "knuckle")]
        )
    eye, finger = np.degrees(np.median(errors, axis=0))
    assert eye == pytest.approx(7, abs=2.5)
    assert finger == pytest.approx(12, abs=3)


def test_scenes_vary_and_objects_do_not_overlap(random_scenes):
    tags = {tag for scene in random_scenes for tag in scene.tags}
    assert tags >= {"left-hand", "right-hand", "seated", "standing", "look-alike", "second-person"}
    assert tags >= {"light-skin", "medium-skin", "dark-skin", "near", "far"}
    for scene in random_scenes:
        target, *others = scene.things
        assert ("look-alike" in scene.tags) == any(other.name == target.name for other in others)
        for other in others:
            assert np.linalg.norm((other.center - target.center)[:2]) > target.radius
