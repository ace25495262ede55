"""Which gesture counts, and what becomes of objects that were chosen, refused or taken away."""

import pytest

from mmec.dialog.robot import Outcome, State
from mmec.geometry import Box
from support.conversation import BOXES

A, B, C = BOXES


def test_a_gesture_just_after_the_words_beats_one_that_ended_before(talk):
    talk.point([A], score=1.0)
    talk.wait(0.6)
    talk.hear("no, this one")
    talk.wait(0.8)
    talk.point([B], duration_s=0.5, score=0.7)
    assert talk.shown == [B]


def test_after_a_no_a_newer_gesture_wins(asked):
    asked.wait(1)
    asked.point([C, B])
    asked.hear("no")
    assert asked.shown == [A, C]


def test_a_command_uses_its_own_gesture_up(talk):
    talk.in_view["cup"] = [A]
    talk.point([A, C])
    talk.hear("bring this cup")
    talk.wait(1)
    talk.hear("no, this one")
    talk.wait(1.5)
    talk.point([B])
    assert talk.shown == [B]


@pytest.mark.parametrize(("priors", "first"), [([0.5, 0.2], B), ([0.9, 0.02], A)])
def test_the_robots_choice_is_offered_only_if_it_is_clearly_pointed_at(talk, priors, first):
    talk.dialog.robot_chose("", A)
    talk.point([A, B], priors=priors)
    talk.hear("no, this one", "yes")
    assert talk.lessons == [("forky", first, [] if first is A else [A])]


def test_only_what_the_person_saw_chosen_counts_against(talk):
    talk.in_view["mug"] = [A]
    talk.hear("fetch mug")
    talk.dialog.robot_chose("fetch mug", B)
    talk.point([A, C], priors=[0.4, 0.3])
    talk.hear("no, this one", "yes")
    assert talk.lessons == [("mug", A, [B])]


def test_a_command_that_nobody_spoke_can_be_corrected(talk):
    talk.dialog.robot_chose("tidy away the pen")
    talk.point()
    talk.hear("no, this one", "yes")
    assert (talk.published[0].command, talk.published[0].label) == ("tidy away the pen", "pen")


@pytest.mark.parametrize("objectness", [0.6, 0.9])
def test_a_no_takes_the_objects_parts_with_it_and_one_of_a_stack_comes_last(talk, objectness):
    handle, body = Box(35, 10, 50, 40), Box(0, 0, 28, 50)
    talk.objectness = {handle: 0.2, body: objectness}
    talk.point([A, handle, body, B])
    talk.hear("no, this one", "no", "no")
    assert talk.shown == [A, B] + [body] * (objectness > 0.8)


def test_an_object_that_has_gone_by_the_yes_is_neither_published_nor_learned(asked):
    asked.hidden.add(A)
    asked.hear("yes")
    asked.wait(3)
    assert "gone" in asked.said[-1] and asked.given_up == ["no, this one"]
    assert not asked.published and not asked.lessons and not asked.displaying
    assert (asked.dialog.state, asked.dialog.outcome) == (State.LISTENING, Outcome.ABORTED)


def test_a_passer_by_only_delays_the_correction(asked):
    asked.hidden.add(A)
    asked.hear("yes", "go home")
    asked.wait(1)
    assert asked.commands == ["bring me forky"]
    asked.hidden.clear()
    asked.wait(0.5)
    assert asked.published[0].region.box == A and asked.commands[-1] == "go home"


@pytest.mark.parametrize("when", ["before the words", "after them", "during the question"])
def test_a_tap_counts_as_pointing(talk, when):
    accepted = []
    steps = [
        lambda: talk.hear("no, this one"),
        lambda: talk.dialog.select(talk.id_of(C), accepted.append),
    ]
    if when == "during the question":
        talk.point([A, B])
    for step in steps[:: -1 if when == "before the words" else 1]:
        step()
        talk.wait(1.5)
    talk.hear("yes")
    assert accepted == [True] and talk.lessons == [("forky", C, [])]


def test_a_hand_that_points_at_nothing_gives_way_to_the_gesture_before_it(talk):
    talk.point([B], score=0.4)
    talk.wait(2)
    talk.point([], score=0.4)
    talk.hear("no, this one")
    talk.wait(2.1)
    assert talk.shown == [B] and talk.said == ["This one?"]
