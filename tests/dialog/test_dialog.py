import pytest

from mmec.dialog.robot import Beam, Outcome, State
from support.conversation import BOXES


def test_a_yes_publishes_the_candidate_that_was_shown(asked):
    assert asked.lit and not asked.published
    asked.hear("yes")
    [confirmed] = asked.published
    assert (confirmed.command, confirmed.utterance) == ("bring me forky", "no, this one")
    assert (confirmed.label, confirmed.region.box, confirmed.tries) == ("forky", BOXES[0], 1)
    assert asked.commands == ["bring me forky"]
    assert (asked.dialog.state, asked.dialog.outcome) == (State.LISTENING, Outcome.CONFIRMED)
    assert not asked.lit


def test_each_no_brings_the_next_candidate_and_then_a_request_to_point(asked):
    asked.hear("no", "no", "no")
    assert asked.shown == BOXES
    assert (asked.dialog.state, asked.dialog.outcome) == (
        State.AWAITING_POINTING,
        Outcome.EXHAUSTED,
    )
    new = BOXES[0]._replace(y1=200, y2=250)
    asked.point([*BOXES, new])
    asked.hear("yes")
    assert (asked.published[0].region.box, asked.published[0].tries) == (new, 4)


def test_a_no_also_removes_near_duplicates(talk):
    talk.point([BOXES[0], BOXES[0].grown(2), BOXES[1]])
    talk.hear("no, this one", "no")
    assert talk.shown == BOXES[:2]


def test_the_robots_own_choice_is_out_from_the_start(talk):
    talk.dialog.robot_chose("", BOXES[0])
    talk.point()
    talk.hear("no, this one")
    assert talk.shown == [BOXES[1]]


def test_a_command_can_be_corrected_twice_and_a_new_one_replaces_it(asked):
    asked.hear("yes")
    for command in (None, "fetch woody"):
        asked.wait(1)
        asked.hear(*filter(None, [command]))
        asked.point()
        asked.hear("no, this one", "yes")
    assert [confirmed.label for confirmed in asked.published] == ["forky", "forky", "woody"]


@pytest.mark.parametrize("gesture_s", [-4.0, -0.5, 0.5, 1.5])
def test_the_gesture_may_come_before_or_after_the_words(talk, gesture_s):
    steps = [talk.point, lambda: talk.hear("no, this one")]
    first, second = steps if gesture_s < 0 else reversed(steps)
    first()
    talk.wait(abs(gesture_s))
    second()
    talk.wait(2.1)
    assert talk.said == ["This one?"]


def test_without_a_gesture_the_robot_asks_for_one(talk):
    talk.point()
    talk.wait(10)
    talk.hear("no, this one")
    talk.wait(2.1)
    assert talk.dialog.state is State.AWAITING_POINTING
    assert "point" in talk.said[0] and not talk.shown
    talk.point(BOXES[2:])
    assert talk.shown == BOXES[2:]


def test_a_hold_that_has_ended_serves_one_correction(asked):
    asked.hear("yes")
    asked.wait(1)
    asked.hear("no, this one")
    asked.wait(2.1)
    assert asked.dialog.state is State.AWAITING_POINTING


def test_a_correction_during_a_question_starts_again_without_the_refused_object(asked):
    asked.wait(1)
    asked.point()
    asked.hear("no, this one", "yes")
    assert [confirmed.region.box for confirmed in asked.published] == [BOXES[1]]


@pytest.mark.parametrize("text", ["stop", "go to the kitchen"])
def test_stop_and_a_new_command_end_the_question_and_reach_the_robot(asked, text):
    asked.hear(text, "yes")
    assert asked.commands[1:] == [text, "yes"]
    assert asked.dialog.outcome is Outcome.ABORTED
    assert not asked.published and not asked.lit


def test_a_question_times_out(asked):
    asked.wait(21)
    assert (asked.dialog.state, asked.dialog.outcome) == (State.LISTENING, Outcome.TIMED_OUT)
    assert not asked.lit


def test_a_yes_spoken_before_the_candidate_was_shown_does_not_confirm_it(asked):
    asked.wait(2)
    asked.hear("no")
    asked.hear("yes", age_s=1.0)
    assert not asked.published
    assert asked.commands[-1] == "yes"


@pytest.mark.parametrize(("after_s", "shown"), [(1.2, BOXES[0]), (3.0, BOXES[1])])
def test_the_rest_of_a_spoken_correction_does_not_refuse_the_first_candidate(asked, after_s, shown):
    asked.wait(after_s)
    asked.point()
    asked.hear("no, this one", age_s=0.9)
    assert asked.shown == [BOXES[0], shown]


def test_an_answer_by_id_counts_only_for_the_open_question(asked):
    first = asked.dialog.question.id
    assert asked.dialog.answer(first, yes=False)
    asked.wait(0.1)
    assert not asked.dialog.answer(first, yes=True)
    assert not asked.published


def test_a_refused_beam_is_explained_and_the_picture_confirms(talk):
    talk.beam = Beam(refusal="a person is in the way")
    talk.point()
    talk.hear("no, this one", "yes")
    assert "a person is in the way" in talk.said[0]
    assert len(talk.published) == 1


def test_with_a_silent_correction_node_utterances_reach_the_robot_within_two_seconds(talk):
    talk.responsive = False
    for text in ("go on", "stop"):
        talk.dialog.hear(text)
    talk.wait(1.95)
    assert talk.commands[1:] == ["go on", "stop"]
    talk.responsive = True
    talk.wait(1)
    assert talk.commands[1:] == ["go on", "stop"]


def test_a_resolution_that_never_comes_is_reported_soon(talk):
    talk.point()
    talk.responsive = False
    talk.hear("no, this one")
    talk.deliver()
    talk.wait(10)
    assert talk.said and talk.dialog.outcome is Outcome.ABORTED


def test_a_disabled_dialog_passes_everything_on(asked):
    asked.dialog.enabled = False
    asked.hear("yes", "no, this one")
    assert asked.commands[1:] == ["yes", "no, this one"]
    assert not asked.published and not asked.lit
