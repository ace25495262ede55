"""Whole conversations with a moving robot, through `replay` and the real models."""

import json
from dataclasses import replace

import numpy as np
import pytest

from mmec.cli.main import main
from mmec.geometry import Box
from mmec.media.stream import RobotChoice, Utterance
from mmec.memory.store import Store
from mmec.pipeline.pipeline import Pipeline
from mmec.scene.settings import ResultSettings
from mmec.simulation.film import Film
from mmec.simulation.recorder import record
from mmec.simulation.script import Script
from mmec.simulation.settings import RecordingSettings
from mmec.simulation.timeline import Change, Move, Timeline
from mmec.testing.warps import write_bag
from support.demo import BAG
from support.table import BOXES, box_of, filmed, picture, scene

TOY, MUG, BOWL = "toy figure", "mug", "bowl"
THIS = "no, this one"


@pytest.fixture(scope="module")
def shared():
    return Pipeline(store=Store(None))


@pytest.fixture
def pipeline(shared):
    preset = shared.preset
    yield shared
    shared.preset = preset
    for entry in shared.memory.entries():
        shared.memory.forget(entry.name)


@pytest.fixture
def replay(pipeline, tmp_path):
    """Unless the words begin with a command, the robot has one from its own stack."""

    def play(shots, *said):
        said = [each if isinstance(each, RobotChoice) else Utterance(*each[::-1]) for each in said]
        if not (isinstance(said[0], RobotChoice) or said[0].text.startswith("bring")):
            said.insert(0, RobotChoice(0.05, None, "bring me forky"))
        write_bag(tmp_path / "bag", filmed(*shots), said)
        return pipeline.replay(tmp_path / "bag")

    return play


def on(messages, topic):
    return [each for each in messages if each["topic"] == topic]


def shown(messages):
    return [Box(*each["box"]) for each in on(messages, "dialog/state") if "box" in each]


def published(messages):
    [correction] = on(messages, "correction")
    return Box(*correction["box"])


def test_the_base_turns_between_the_gesture_and_the_words(replay):
    shots = (1, picture(TOY)), (1, picture(), 0, 10), (1.5, picture(), 10), (1, picture(), 10, -8)
    messages = replay([*shots, (0.5, picture(), -8)], (2.1, THIS), (4.8, "yes"))
    assert shown(messages)[0].iou(box_of(TOY, 10)) > 0.7
    assert published(messages).iou(box_of(TOY, -8)) > 0.7
    assert on(messages, "correction")[0]["stamp"] > 4.6


@pytest.mark.parametrize("instead", [None, MUG])
def test_an_object_that_is_taken_away_or_swapped_is_not_published(replay, pipeline, instead):
    shots = (1.5, picture(TOY)), (1, picture(without=TOY, instead=instead))
    messages = replay(shots, (0.8, THIS), (2.0, "yes"))
    assert shown(messages)[0].iou(BOXES[TOY]) > 0.7
    assert not on(messages, "correction") and not pipeline.memory.entries()
    assert "gone" in on(messages, "speech")[-1]["text"] and on(messages, "unresolved")


def test_the_robots_choice_stays_out_after_a_pan(replay, pipeline):
    shots = (0.5, picture()), (0.7, picture(), 0, 7), (1.5, picture(TOY), 7)
    choice = RobotChoice(1.3, BOXES["bowl"], "bring me forky", seen_s=0.2)
    messages = replay(shots, choice, (2.2, THIS), *((2.3 + i / 10, "no") for i in range(4)))
    assert shown(messages)[0].iou(box_of(TOY, 7)) > 0.7
    assert all(box.iou(box_of("bowl", 7)) < 0.3 for box in shown(messages))


def test_no_part_of_a_refused_mug_comes_next(replay):
    messages = replay([(1.5, picture(MUG))], (1, THIS), *((1.1 + i / 10, "no") for i in range(6)))
    mug, *others = shown(messages)
    assert mug.iou(BOXES[MUG]) > 0.6 and others
    assert all(box.intersection(mug).area < 0.6 * box.area for box in others)


def test_the_gesture_just_after_the_words_counts_and_a_newer_one_after_a_no(replay):
    shots = (1, picture(TOY)), (0.8, picture()), (1.6, picture(BOWL)), (1.5, picture(TOY))
    first, second = shown(replay(shots, (1.5, THIS), (4.8, "no")))[:2]
    assert first.iou(BOXES[BOWL]) > 0.6 and second.iou(BOXES[TOY]) > 0.6


def test_aiming_again_slightly_is_a_new_gesture(replay):
    messages = replay([(1.5, picture(TOY)), (2, picture("plant"))], (1, THIS), (3.2, "no"))
    assert shown(messages)[1].iou(BOXES["plant"]) > 0.6


def test_a_commands_own_gesture_is_not_used_again(replay):
    shots = (2.5, picture(BOWL)), (1.5, picture(TOY))
    messages = replay(shots, (0.8, "bring me this"), (2.0, THIS))
    assert Box(*on(messages, "reference")[0]["box"]).iou(BOXES[BOWL]) > 0.6
    assert shown(messages)[0].iou(BOXES[TOY]) > 0.6


def test_a_right_choice_that_is_clearly_pointed_at_is_offered(replay):
    choice = RobotChoice(0.1, BOXES[TOY], "bring me forky")
    messages = replay([(1.5, picture(TOY))], choice, (1, THIS), (1.2, "yes"))
    assert published(messages).iou(BOXES[TOY]) > 0.7


def test_only_the_stacks_choice_counts_against_the_name(replay, pipeline):
    said = (0.1, "bring me the bowl"), RobotChoice(0.3, BOXES["fork"]), (1.5, THIS), (1.7, "yes")
    messages = replay([(0.5, picture()), (1.5, picture(BOWL))], *said)
    [reference], [correction] = on(messages, "reference"), on(messages, "correction")
    assert correction["objects"][0]["id"] == reference["objects"][0]["id"]
    assert published(messages).iou(BOXES[BOWL]) > 0.6 and correction["tries"] == 1
    assert [(each.name, each.refused) for each in pipeline.memory.entries()] == [("bowl", 1)]


def test_three_holds_in_quick_succession_get_an_answer(replay):
    shots = (0.5, picture(TOY)), (0.6, picture(BOWL)), (0.4, picture(TOY)), (0.5, picture())
    assert on(replay(shots, (0.9, THIS)), "speech")[0]["t"] < 3.5


def test_a_gesture_is_found_while_the_head_pans(replay):
    messages = replay([(2, picture(TOY), -10, 10)], (1, THIS), (1.8, "yes"))
    assert published(messages).iou(box_of(TOY, 8)) > 0.6


def test_the_object_is_followed_through_a_drive_into_a_tf_frame(pipeline, tmp_path):
    film = Film(scene(), Timeline((Move(2.9, 3.9, turn_deg=-15, forward_m=0.4),)))
    script = Script("go on, get forky", THIS, 2.0, "forky", [], (Utterance("yes", 4.1),))
    case = record(tmp_path / "bag", film, script, RecordingSettings(fps=5, tf=True))
    pipeline.preset = replace(pipeline.preset, results=ResultSettings("odom"))
    [correction] = on(pipeline.replay(tmp_path / "bag"), "correction")
    assert Box(*correction["box"]).iou(Box(*case["last_box"])) > 0.7
    assert np.linalg.norm(correction["objects"][0]["center"] - scene().things[0].center) < 0.04


def test_an_object_that_was_put_elsewhere_is_found_by_its_look(replay):
    toy = scene().things[0]
    later = Film(scene(), Timeline(changes=(Change(0, 0, toy.placed(0.75, 1.45, toy.foot[2], 0)),)))
    shots = (1.5, picture(TOY)), (1, later.frame(0, depth=False).image)
    assert published(replay(shots, (0.8, THIS), (2.0, "yes"))).iou(later.shot(0).seen[0].box) > 0.6


def test_the_command_prints_the_same_lines_on_every_run_and_takes_parameters(capsys, tmp_path):
    (tmp_path / "params.yaml").write_text("dialog:\n  ros__parameters:\n    learn: false\n")
    words = ["--say", "go on, get forky", "--say", THIS, "--say", "yes"]
    runs = []
    for _ in range(2):
        assert not main(
            ["replay", str(BAG), *words, "--json", "--params", str(tmp_path / "params.yaml")]
        )
        runs.append([json.loads(line) for line in capsys.readouterr().out.splitlines()])
    assert runs[0] == runs[1] and published(runs[0]).iou(BOXES[TOY]) > 0.7
    assert on(runs[0], "correction")[0]["learned_as"] == ""
