"""Ordinary talk round a correction, given its reading."""

import pytest

from mmec.correction.meaning import Act, Meaning
from mmec.dialog.robot import Beam, State
from support.conversation import BOXES, Conversation

A, B, C = BOXES


def correction(label="forky", **fields):
    return Meaning(Act.CORRECTION, label, **fields)


def test_words_alone_correct_and_the_other_one_is_not_the_first(talk):
    talk.in_view["cup"] = [A]
    talk.hear("fetch the cup")
    talk.in_view["cup"] = [A, C]
    talk.meanings["the other one"] = correction("cup", wanted="the cup")
    talk.hear("the other one", "yes")
    assert talk.published[0].region.box == C


def test_words_that_fit_nothing_lead_to_pointing_and_then_to_unresolved(talk):
    talk.meanings["no, the red one"] = correction(wanted="the red forky")
    talk.hear("no, the red one")
    assert "point" in talk.said[0] and talk.dialog.state is State.AWAITING_POINTING
    talk.wait(21)
    assert talk.given_up == ["no, the red one"] and len(talk.said) == 2


@pytest.mark.parametrize(("toward", "then"), [("left", A), ("right", C)])
def test_a_direction_steers_from_the_object_shown(talk, toward, then):
    talk.meanings["a bit"] = correction(toward=toward, wanted="the forky")
    talk.point([B, A, C])
    talk.hear("no, this one")
    talk.wait(2)
    talk.hear("a bit")
    assert talk.shown == [B, then]


def test_which_one_waits_for_its_answer_and_learns_nothing_from_it(talk):
    talk.in_view = {"block": [A, B], "red": [B]}
    talk.meanings["the red one"] = correction("block", wanted="the red block", keeps_name=True)
    talk.hear("fetch the block")
    assert talk.dialog.state is State.AWAITING_POINTING and "the 0 or the 100" in talk.said[0]
    talk.hear("the red one", "yes")
    assert talk.published[0].region.box == B and not talk.lessons


def test_a_hesitation_keeps_the_question_open_and_it_can_be_repeated(asked):
    asked.meanings["pardon?"] = Meaning(Act.REPEAT)
    asked.meanings["thanks"] = Meaning(Act.CHAT)
    for text in "um", "pardon?":
        asked.wait(15)
        asked.hear(text, "thanks")
    asked.hear("yes")
    assert asked.said[:2] == ["This one?"] * 2 and asked.published
    assert asked.commands[1:] == ["um", "thanks", "thanks"]


def test_the_rest_of_a_yes_reaches_the_robot_after_the_correction(asked):
    asked.meanings["yes, and go home"] = Meaning(Act.YES, rest="go home")
    asked.command = lambda text: asked.commands.append((text, len(asked.published)))
    asked.hear("yes, and go home")
    assert asked.commands[1:] == [("go home", 1)]


def test_words_that_are_not_understood_in_time_leave_the_command(talk):
    talk.responsive = False
    talk.hear("mumble")
    talk.wait(6)
    talk.replies.clear()
    talk.responsive = True
    talk.point()
    talk.hear("no, this one", "yes")
    assert talk.commands[1:] == ["mumble"] and talk.published[0].label == "forky"


def test_a_correction_reaches_past_a_command_that_names_nothing(talk):
    talk.meanings["no, that"] = lambda u1: correction("forky" if "forky" in u1 else None)
    talk.hear("go faster")
    talk.point()
    talk.hear("no, that", "yes")
    assert talk.published[0].command == "bring me forky"


def test_the_robots_own_question_is_no_answer(asked):
    asked.wait(1)
    asked.hear("This one?")
    assert asked.shown == [A] and asked.dialog.question and asked.commands == ["bring me forky"]


def test_without_a_beam_the_question_describes_the_object(talk):
    talk.beam = Beam()
    talk.point([B])
    talk.hear("no, this one")
    assert talk.said == ["The 100?"]


def test_a_correction_of_nothing_is_passed_on():
    talk = Conversation()
    talk.hear("no, this one")
    assert talk.commands == ["no, this one"] and "nothing to correct" in talk.said[0]


@pytest.mark.parametrize(("learn", "keeps_name"), [(False, True), (True, False)])
def test_a_name_is_learned_only_if_it_was_kept_and_learning_is_on(learn, keeps_name):
    talk = Conversation(learn=learn)
    talk.meanings["no, there"] = correction(keeps_name=keeps_name)
    talk.hear("bring me forky")
    talk.point()
    talk.hear("no, there", "yes")
    assert talk.published and not talk.lessons and talk.said[-1] == "Got it."


def test_forget_that_undoes_a_lesson_and_is_else_for_the_robot(asked):
    asked.meanings["forget that"] = Meaning(Act.FORGET)
    asked.hear("yes", "forget that")
    assert not asked.lessons and "forgotten" in asked.said[-1] and len(asked.commands) == 1
    asked.hear("forget that")
    assert asked.commands[1:] == ["forget that"]


def test_not_found_differs_from_still_searching(talk):
    talk.in_view["pen"], talk.responsive = [], False
    talk.hear("fetch the pen")
    talk.deliver()
    assert talk.dialog.searching and not talk.missed
    talk.responsive = True
    talk.wait(0.1)
    assert not talk.dialog.searching and talk.missed == ["fetch the pen"]


def test_words_that_come_just_after_their_gesture_do_not_refuse_its_object(talk):
    talk.in_view["block"] = [A, B]
    talk.hear("fetch the block")
    talk.point([B, A])
    talk.wait(1.5)
    talk.hear("I mean this one", "yes")
    assert talk.shown == [B] and talk.published


@pytest.mark.parametrize(("phrase", "learned"), [("the cup", []), ("my cup", ["my cup"])])
def test_choosing_among_cups_teaches_whose_it_is_but_not_what_a_cup_is(talk, phrase, learned):
    talk.in_view = {"cup": [A], "red": [C]}
    talk.meanings["no, the red one"] = correction("cup", wanted="the red cup", keeps_name=True)
    talk.hear(f"fetch {phrase}", "no, the red one", "yes")
    assert talk.published and [name for name, *_ in talk.lessons] == learned
