"""The goals of the action `ask`."""

import pytest

from mmec.correction.meaning import Act, Meaning
from mmec.dialog.request import Goal
from mmec.dialog.robot import Outcome, State
from support.conversation import BOXES, Conversation

A, B, C = BOXES


@pytest.fixture
def talk():
    conversation = Conversation()
    conversation.in_view = {"mug": [C], "block": [A, B], "pen": []}
    return conversation


def ask(talk, **fields):
    results = []
    goal = Goal(
        lambda outcome, found, _: results.append((outcome, found and found.region.box)), **fields
    )
    talk.dialog.ask(goal)
    talk.wait(0.1)
    return results, goal


def test_one_fit_needs_no_question_but_two_do(talk):
    assert ask(talk, phrase="the mug", confirm=False)[0] == [(Outcome.CONFIRMED, C)]
    results, _ = ask(talk, phrase="the block", confirm=False)
    talk.hear("no", "yes")
    assert results == [(Outcome.CONFIRMED, B)]
    assert not talk.published and not talk.lessons and not talk.commands


def test_what_is_not_there_is_not_found(talk):
    assert ask(talk, phrase="the pen")[0] == [(Outcome.EXHAUSTED, None)]


@pytest.mark.parametrize("answer", ["a gesture", "the mug", "give me the mug"])
def test_without_a_phrase_the_person_shows_or_says_it(talk, answer):
    talk.meanings["the mug"] = Meaning(Act.CORRECTION, "mug", wanted="the mug")
    talk.point([A])
    talk.wait(1)
    results, _ = ask(talk, prompt="What shall I fetch?")
    talk.wait(3)
    assert talk.said == ["What shall I fetch?"] and talk.dialog.state is State.AWAITING_POINTING
    talk.point([C]) if answer == "a gesture" else talk.hear(answer)
    talk.hear("yes")
    assert results == [(Outcome.CONFIRMED, C)]


def test_a_goal_can_be_corrected_by_pointing(talk):
    results, _ = ask(talk, phrase="the mug")
    talk.wait(1)
    talk.point([C, A])
    talk.hear("no, this one", "yes")
    assert results == [(Outcome.CONFIRMED, A)]


def test_a_second_goal_is_turned_away_and_the_first_can_be_cancelled(talk):
    results, goal = ask(talk, phrase="the mug")
    assert ask(talk, phrase="the block")[0] == [(Outcome.ABORTED, None)] and talk.lit
    talk.dialog.cancel(goal)
    assert results == [(Outcome.ABORTED, None)] and not talk.lit


@pytest.mark.parametrize("seconds", [3, 40])
def test_a_goal_has_its_own_time(talk, seconds):
    results, _ = ask(talk, deadline_s=talk.now_s + seconds)
    talk.wait(seconds - 1)
    assert not results
    talk.wait(2)
    assert results == [(Outcome.TIMED_OUT, None)]


def test_a_goal_outlasts_the_restart_of_the_scenes_node(talk):
    results, _ = ask(talk, phrase="the mug")
    talk.dialog.report(ready=False)
    talk.scene.clear()
    talk.wait(3)
    talk.dialog.report(ready=True)
    talk.hear("yes")
    talk.wait(4)
    talk.hear("yes")
    assert results == [(Outcome.CONFIRMED, C)]
