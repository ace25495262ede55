"""An alarm reaches the robot before any model has answered, and is never an answer."""

import pytest

from mmec.correction.meaning import Act, Meaning
from mmec.dialog.robot import Outcome, State
from support.conversation import BOXES

ALARMS = ["stop", "no, stop right there", "ow, that's my foot", "that's my eye"]


@pytest.mark.parametrize("text", ALARMS)
@pytest.mark.parametrize("misread", [Act.YES, Act.NO, Act.TEACH, Act.CORRECTION])
def test_an_alarm_goes_out_at_once_whatever_the_model_makes_of_it(asked, text, misread):
    asked.meanings[text] = Meaning(misread, "foot")
    asked.dialog.hear(text)
    assert asked.commands[-1] == text and not asked.lit
    asked.point()
    asked.wait(3)
    assert asked.commands.count(text) == 1 and asked.shown == BOXES[:1]
    assert not asked.published and not asked.lessons
    assert (asked.dialog.state, asked.dialog.outcome) == (State.LISTENING, Outcome.ABORTED)


def test_no_earlier_command_reaches_the_robot_after_an_alarm_and_no_earlier_yes_counts(asked):
    for text in "yes", "go forward", "stop":
        asked.dialog.hear(text)
    assert asked.commands[1:] == ["yes", "go forward", "stop"]
    asked.wait(3)
    assert len(asked.commands) == 4 and not asked.published


def test_the_model_is_a_second_net(asked):
    asked.meanings["mind the cat"] = Meaning(Act.ALARM)
    asked.hear("mind the cat")
    assert asked.commands[-1] == "mind the cat" and not asked.lit and not asked.dialog.question


def test_an_alarm_ends_a_point_at(talk):
    talk.in_view["mug"] = BOXES[:1]
    talk.hear("point at mug")
    assert talk.lit
    talk.dialog.hear("ouch")
    assert not talk.lit


def test_stop_wrong_one_also_starts_a_correction(talk):
    talk.meanings["stop, wrong one"] = Meaning(Act.ALARM, "forky", corrects=True, deictic=True)
    talk.point()
    talk.hear("stop, wrong one")
    assert talk.commands[-1] == "stop, wrong one" and talk.dialog.state is State.CONFIRMING


def test_while_the_graph_starts_everything_goes_to_the_robot(talk):
    talk.dialog.report(ready=False)
    talk.point()
    for text in "no, this one", "this is Woody", "fetch woody":
        talk.dialog.hear(text)
        assert talk.commands[-1] == text
    talk.wait(3)
    assert not talk.shown and len(talk.commands) == 4
    assert len(talk.said) == 1 and "missed" in talk.said[0]


def test_hold_on_reaches_the_robot_and_ends_the_beam_but_not_the_question(asked):
    asked.meanings["hold on"] = Meaning(Act.ALARM, pauses=True)
    asked.dialog.hear("hold on")
    assert asked.commands[-1] == "hold on" and not asked.lit
    asked.wait(1)
    asked.hear("yes")
    assert asked.published
