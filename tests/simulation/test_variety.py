from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from mmec.geometry import angle_between
from mmec.simulation import aims
from mmec.simulation.demo import demo_scene
from mmec.simulation.depth import DepthFlaws
from mmec.simulation.film import Film
from mmec.simulation.recorder import random_film
from mmec.simulation.scene import ACTOR_ID, BYSTANDER_ID, CARRIED_ID, ROOM_ID
from mmec.simulation.things import OwnShapes
from mmec.simulation.truth import gesture_truths
from mmec.simulation.variety import second_pointer, varied

demo = cache(demo_scene)


def finger_error_deg(actor, time_s, goal):
    pose, side = actor.pose(time_s), actor.manner.side
    tip = pose.fingertip(side)
    return np.degrees(angle_between(tip - pose.joint(f"finger2-1.{side}"), goal - tip))


def test_a_seed_gives_the_scene_that_it_always_gave():
    film, script, _ = random_film(0, 0)
    assert (script.u1, script.u2) == ("point at the pillow", "not that one, this one here")
    assert film.shot(film.scene.key_time_s).seen[0].box == pytest.approx(
        (436, 289, 470, 323), abs=1
    )


def test_variety_keeps_the_layout_and_the_aim():
    scenes = [varied(demo(), OwnShapes(), np.random.default_rng(seed)) for seed in range(16)]
    assert {tag for scene in scenes for tag in scene.tags} >= {"lazy", "open-hand", "holding"}
    usual = demo().actor.pose(2).fingertip("L")
    for scene in scenes:
        assert scene.things is demo().things and scene.camera is demo().camera
        assert finger_error_deg(scene.actor, 2, scene.actor.goal) < 8
        assert (scene.actor.pose(2).fingertip("L")[2] < usual[2] - 0.03) == ("lazy" in scene.tags)
    holding = next(scene for scene in scenes if "holding" in scene.tags)
    assert (Film(holding).shot(2).view.ids == CARRIED_ID).sum() > 50


def test_depth_noise_grows_with_distance_and_an_edge_casts_a_hole():
    depth, grey = np.full((480, 640), 3.0), np.full((480, 640, 3), 128, np.uint8)
    depth[:, 320:] = 1.0
    flaws = DepthFlaws(noise_m=0.003, shift_px=(0, 0))
    seen = flaws.spoil(depth, grey, 500, np.random.default_rng(0))
    far, near = (part[part > 0] for part in (seen[:, :290], seen[:, 330:]))
    assert (far.std(), near.std()) == pytest.approx((0.027, 0.003), rel=0.25)
    assert not seen[:, 306:319].any() and (seen[:, 322:] > 0).mean() > 0.98
    assert replace(flaws, filled=True).spoil(depth, grey, 500, np.random.default_rng(0)).all()


@pytest.mark.parametrize("on_floor", [False, True])
def test_a_spot_is_bare_and_its_point_agrees_with_the_depth(on_floor):
    scene = replace(demo(), camera=replace(demo().camera, position=np.array([0, -1, 1.0])))
    spot = aims.random_spot(scene, np.random.default_rng(1), on_floor)
    film = Film(aims.at_point(scene, spot))
    [truth] = gesture_truths(film)
    x, y = map(int, truth["pixel"])
    assert spot[2] == (0 if on_floor else 0.75) and truth["box"] is None
    assert film.shot(0).view.ids[y, x] == ROOM_ID
    assert film.frame(0).depth[y, x] == pytest.approx(truth["point"][2], abs=0.06)
    assert finger_error_deg(film.scene.actor, 2, spot) < 8


@pytest.mark.parametrize("gap_s", [0.3, None])
def test_two_gestures_follow_each_other_smoothly(gap_s):
    film = Film(aims.then_at(demo(), demo().things[2].center, gap_s))
    actor, truths = film.scene.actor, gesture_truths(film)
    for truth, number in zip(truths, (0, 2), strict=True):
        time_s = np.mean(truth["hold"])
        assert truth["box"] == film.shot(time_s).seen[number].box
        assert finger_error_deg(actor, time_s, demo().things[number].center) < 8
    between = np.arange(truths[0]["hold"][1], truths[1]["hold"][0], 0.05)
    tips = np.array([actor.pose(time_s).fingertip("L") for time_s in between])
    assert np.linalg.norm(np.diff(tips, axis=0), axis=1).max() < 0.2
    assert (np.ptp(tips[:, 2]) > 0.3) == (gap_s is not None)


def test_a_second_person_points_at_their_own_time():
    person = replace(demo().actor, place=np.array([1.2, 2.8, 0]))
    film = Film(second_pointer(demo(), person, 3, start_s=4.0))
    before, during = (film.shot(time_s).view.ids for time_s in (3.9, 5.0))
    assert ((before == BYSTANDER_ID) != (during == BYSTANDER_ID)).sum() > 200
    assert ((before == ACTOR_ID) == (during == ACTOR_ID)).all()
    assert [truth["person"] for truth in gesture_truths(film)] == [0, 1]
