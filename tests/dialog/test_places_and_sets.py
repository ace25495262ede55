"""Which gesture goes to which word. A spot's pixel is (hold id, 0) here."""

import re

import pytest

from mmec.correction.language.places import destination, is_pointed
from mmec.correction.meaning import Act, Meaning
from mmec.dialog.request import Goal
from mmec.dialog.robot import Found, Outcome, Parsed, Sample, State
from mmec.space.surfaces import Spot
from support.conversation import BOXES, Conversation

PUT = "put the bottle next to the phone"
THERE = Meaning(Act.PLACE, deictic=True, place="over there")
TWO = "this one and that one"


class Talk(Conversation):
    sees_spots = True

    def parse(self, text, done):
        place = destination(text)
        pointers = len(re.findall(r"\b(this|that)\b", text)) + 2 * ("those" in text)
        refers = pointers > 0 or any(word in self.in_view for word in text.split())
        parsed = Parsed(refers, pointers > 0, False, pointers + is_pointed(place), place)
        self.replies.append(lambda: done(parsed))

    def ground(self, query, done):
        if query.place:
            spot = Spot((query.hold_id, 0)) if self.sees_spots else None
            found = Found(query.text, Sample([]), spot=spot)
        elif query.pointed:
            found = Found(query.text, query.pointed, count=1 + ("those" in query.text))
        elif "cups" in query.text:
            boxes = [box for box in BOXES[:2] if self.id_of(box) not in query.excluded]
            found = Found(query.text, self.sample(boxes), count=len(boxes))
        else:
            return super().ground(query, done)
        return self.replies.append(lambda: done(found))


@pytest.fixture
def talk():
    talk = Talk()
    talk.in_view = {"bottle": BOXES[2:], "cups": BOXES[:2]}
    talk.meanings = {
        f"bring {TWO}": Meaning(Act.COMMAND, deictic=True),
        "no, over there": THERE,
        "stop, over there": Meaning(Act.ALARM, corrects=True, deictic=True, place="over there"),
        "no, on the shelf": Meaning(Act.PLACE, place="on the shelf"),
        f"no, {TWO}": Meaning(Act.CORRECTION, "bottle", wanted=TWO, deictic=True, several=True),
        "no, both cups": Meaning(Act.CORRECTION, "cups", wanted="both cups", several=True),
    }
    return talk


def point_in_turn(talk, *choices):
    for boxes in choices:
        talk.wait(1.2)
        talk.point(boxes)
    talk.wait(0.6)


def test_a_named_destination_comes_with_the_object(talk):
    talk.hear(PUT)
    assert talk.places == [(PUT, "next to the phone", (0, 0))]
    assert talk.references == [(PUT, BOXES[2])] and talk.commands == [PUT] and not talk.said


def test_there_takes_a_gesture_and_is_silent_without_one(talk):
    talk.hear("go over there")
    talk.wait(3)
    assert not talk.places and not talk.said and not talk.dialog.searching
    talk.hear("put it there")
    point_in_turn(talk, BOXES)
    assert talk.places == [("put it there", "there", (1, 0))]


def test_put_this_there_takes_the_first_gesture_for_the_object(talk):
    talk.point(BOXES[:1])
    talk.hear("put this there")
    point_in_turn(talk, BOXES[1:])
    assert talk.sets == [BOXES[:1]] and talk.places == [("put this there", "there", (2, 0))]


def test_put_this_there_with_one_gesture_has_no_place(talk):
    talk.point()
    talk.hear("put this there")
    talk.wait(3)
    assert talk.sets == [BOXES[:1]] and not talk.places


@pytest.mark.parametrize("words", ["no, over there", "stop, over there"])
def test_over_there_corrects_the_destination_and_never_the_object(talk, words):
    talk.hear(PUT)
    talk.point()
    talk.hear(words)
    talk.wait(1)
    assert talk.places[1:] == [(PUT, "over there", (1, 0))] and talk.said == ["Got it."]
    assert not (talk.published or talk.lessons or talk.shown or talk.given_up)
    assert talk.commands == [PUT, *[words] * words.startswith("stop")]


def test_the_old_destination_never_follows_the_new_one(talk):
    talk.responsive = False
    talk.hear(PUT)
    talk.deliver()
    talk.hear("no, on the shelf")
    talk.replies.rotate()
    talk.responsive = True
    talk.wait(1)
    assert [phrase for _, phrase, _ in talk.places] == ["on the shelf"]
    assert talk.commands == [PUT, "no, on the shelf"] and talk.references


def test_the_robot_asks_for_a_missing_gesture(talk):
    talk.hear(PUT, "no, over there")
    talk.wait(3)
    assert talk.said == ["Please point at the spot."]
    assert talk.dialog.state is State.AWAITING_POINTING
    point_in_turn(talk, BOXES)
    assert len(talk.places) == 2 and talk.dialog.state is State.LISTENING


@pytest.mark.parametrize("ending", ["silence", "no spot", "go home", "stop"])
def test_words_that_lead_to_no_spot_are_given_back(talk, ending):
    talk.hear(PUT, "no, over there")
    if ending == "silence":
        talk.wait(25)
    elif ending == "no spot":
        talk.sees_spots = False
    else:
        talk.hear(ending)
    point_in_turn(talk, BOXES)
    assert talk.given_up == ["no, over there"] and len(talk.places) == 1
    assert talk.dialog.state is State.LISTENING


def test_two_gestures_give_two_objects_even_if_both_favour_one(talk):
    talk.point(BOXES[:1])
    talk.hear(f"bring {TWO}")
    point_in_turn(talk, BOXES)
    assert talk.sets == [BOXES[:2]]


def test_one_gesture_serves_for_both_of_those(talk):
    talk.point()
    talk.hear("bring both of those")
    talk.wait(3)
    assert talk.sets == [BOXES[:2]]


def test_a_set_is_confirmed_as_a_whole_and_teaches_nothing(talk):
    talk.hear("bring the bottle")
    talk.point(BOXES[:1])
    talk.hear(f"no, {TWO}")
    point_in_turn(talk, BOXES[1:])
    talk.hear("no", "yes")
    [confirmed] = talk.published
    assert [each.box for each in confirmed.regions] == [BOXES[0], BOXES[2]]
    assert talk.said == ["These two?", "These two?", "Got it."] and not talk.lessons


def test_both_includes_what_the_robot_chose(talk):
    talk.dialog.robot_chose("bring the cup", BOXES[0])
    talk.point(BOXES[2:])  # Words that name them all need no gesture, and heed none.
    talk.hear("no, both cups", "yes")
    assert [each.box for each in talk.published[0].regions] == BOXES[:2]


@pytest.mark.parametrize("confirm", [True, False])
def test_a_goal_may_ask_for_several(talk, confirm):
    results = []
    talk.dialog.ask(Goal(lambda *result: results.append(result), "", "the cups", confirm))
    talk.wait(0.5)
    assert bool(results) != confirm
    talk.hear("yes")
    [(outcome, found, _)] = results
    assert outcome is Outcome.CONFIRMED and [each.box for each in found.regions] == BOXES[:2]
