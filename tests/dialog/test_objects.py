"""Commands that refer to objects, and lessons."""

import pytest

from mmec.dialog.robot import State
from support.conversation import BOXES, Conversation

FORK, TOY, MUG = BOXES


@pytest.fixture
def talk():
    conversation = Conversation()
    conversation.in_view = {"forky": [FORK], "mug": [MUG], "block": [FORK, TOY]}
    return conversation


def test_point_at_lights_the_object_for_a_while_and_publishes_it(talk):
    talk.hear("point at mug")
    assert talk.references == [("point at mug", MUG)]
    assert talk.commands == ["point at mug"]
    assert talk.lit and talk.dialog.busy and talk.dialog.state is State.LISTENING
    talk.wait(3)
    assert not talk.lit and not talk.dialog.busy


def test_another_command_is_passed_on_first_and_gets_its_reference_in_silence(talk):
    talk.responsive = False
    talk.hear("fetch the mug")
    talk.deliver()
    assert talk.commands and not talk.references and not talk.dialog.busy
    talk.responsive = True
    talk.hear("fetch forky", "go home")
    assert talk.references == [("fetch the mug", MUG), ("fetch forky", FORK)]
    assert not talk.said and not talk.lit


@pytest.mark.parametrize(("name", "words"), [("woody", "don't see woody"), ("block", "Which one")])
def test_the_robot_asks_where_nothing_fits_or_two_do(talk, name, words):
    talk.hear(f"point at {name}")
    assert words in talk.said[0]
    assert not talk.references and not talk.lit
    talk.point([TOY])
    talk.hear("this one", "yes")
    assert talk.published[0].region.box == TOY
    assert talk.lessons == [("woody", TOY, [])] * (name == "woody")  # Both are blocks.


def test_this_waits_for_the_gesture(talk):
    talk.hear("fetch this mug")
    talk.wait(1)
    assert not talk.references
    talk.point()
    assert talk.references


def test_the_wrong_choice_and_each_refused_candidate_count_against_the_name(talk):
    talk.hear("point at forky")
    talk.point([FORK, MUG, TOY])
    talk.hear("no, this one", "no", "yes")
    assert talk.shown == [FORK, MUG, TOY]
    assert talk.lessons == [("forky", TOY, [MUG, FORK])]


def test_a_second_correction_counts_against_the_first(talk):
    talk.hear("fetch woody")
    for box in (MUG, TOY):
        talk.wait(1)
        talk.point([box])
        talk.hear("no, this one", "yes")
    assert talk.lessons[-1] == ("woody", TOY, [MUG])


def test_a_lesson_needs_a_yes_and_is_no_correction_or_command(talk):
    talk.point([MUG, TOY])
    talk.hear("this is Woody", "no")
    assert not talk.lessons
    talk.hear("yes")
    assert talk.lessons == [("Woody", TOY, [MUG])]
    assert not talk.published and not talk.commands


def test_a_lesson_can_be_corrected_during_its_question(talk):
    talk.point([MUG])
    talk.hear("this is Woody")
    talk.wait(1)
    talk.point([MUG, TOY])
    talk.hear("no, this one", "yes")
    assert talk.lessons == [("Woody", TOY, [MUG])]


@pytest.mark.parametrize("fault", ["none", "full disk", "dead node"])
def test_the_robot_says_that_it_has_learned_only_once_it_has(talk, fault):
    talk.hear("fetch woody")
    talk.point()
    talk.hear("no, this one")
    talk.responsive, talk.disk_works = False, fault != "full disk"
    talk.dialog.answer(talk.dialog.question.id, yes=True)
    talk.wait(1)
    talk.deliver()  # The object is still there.
    assert talk.published and talk.said == ["This one?"]
    talk.responsive = fault != "dead node"
    talk.wait(61)
    assert ("I will remember" if fault == "none" else "could not save") in talk.said[1]


def test_a_correction_may_point_at_a_landmark(talk):
    talk.hear("fetch woody")
    talk.point([TOY])
    talk.hear("no, the mug left of this one", "yes")
    assert talk.published[0].region.box == MUG


def test_a_gesture_outlasts_a_restart_that_gave_its_objects_new_ids():
    talk = Conversation()
    talk.hear("bring me forky")
    hold_id = talk.point()
    talk.scene.clear()
    talk.hear("no, this one")
    talk.wait(1)
    talk._holds[hold_id] = [talk.sample(BOXES)]
    talk.wait(2)
    assert talk.said == ["This one?"] and talk.shown == BOXES[:1]
