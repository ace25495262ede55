"""The full reading of what people say, by the shipped models."""

import csv

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mmec.correction.meaning import MODEL_ACTS, Act, Meaning

CUP = "bring me the cup"
OWN = (Act.CORRECTION, Act.TEACH, Act.PLACE, Act.FORGET, Act.WAIT, Act.REPEAT)


@pytest.fixture(scope="module")
def talk(shared_data):
    with (shared_data / "language" / "natural_talk.tsv").open() as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def test_no_alarm_confirms_refuses_or_teaches(corrector, talk):
    alarms = [row["u2"] for row in talk if row["kind"] == "alarm"]
    alarms += ["my scarf is stuck in your wheel", "you're scratching the cat"]
    meanings = {text: corrector.read("pick up the knife", text, True) for text in alarms}
    assert {meaning.act for meaning in meanings.values()} == {Act.ALARM}
    assert {text for text, meaning in meanings.items() if meaning.corrects} == {
        "stop, not that one",
        "stop, wrong one",
        "stop, that's the wrong one",
    }
    assert meanings["hold on"].pauses and not meanings["no, stop"].pauses


def test_what_is_for_the_robot_is_not_kept(corrector, talk):
    kinds = ("other", "place", "question", "chat / other repair", "change of mind")
    rows = [row for row in talk if row["kind"] in kinds]
    kept = [row["u2"] for row in rows if corrector.read(row["u1"], row["u2"]).act in OWN]
    assert kept == ["over here"]


@pytest.mark.parametrize(
    ("act", "texts"),
    [
        ("yes", "mm-hmm|sure, why not|Yes.|that'll do|right, that's it|yes, the red one"),
        ("no", "uh-uh|yes, wait, no|not that one|no, that's the mouse"),
        ("abort", "never mind|forget that|forget the cup"),
        ("wait", "um|hang on|maybe|[BLANK_AUDIO]|(coughs)|yes, hang on|"),
        ("repeat", "say that again?|which one?|what?"),
        ("chat", "Star.|okay star|go|wow|Marvin|thanks|hey robot|what is this?"),
        ("command", "okay, go to the kitchen|close the door|where are my glasses"),
    ],
)
def test_answers(corrector, act, texts):
    acts = {text: corrector.read(CUP, text, True).act for text in texts.split("|")}
    assert acts == dict.fromkeys(acts, act)


@pytest.mark.parametrize(
    ("text", "rest"),
    [
        ("yes, and put it on the table", "put it on the table"),
        ("yeah that one, but wash it first", "wash it first"),
        ("yes bring it here", "bring it here"),
        ("yes, be careful it's full", "be careful it's full"),
        ("yes Tiago thank you", ""),
    ],
)
def test_what_follows_a_yes_is_kept(corrector, text, rest):
    meaning = corrector.read(CUP, text, True)
    assert (meaning.act, meaning.rest) == (Act.YES, rest)


@pytest.mark.parametrize("confirming", [False, True])
@pytest.mark.parametrize(
    ("text", "wanted", "toward", "deictic"),
    [
        ("no, I meant this one", "", "", True),
        ("no, the red one", "the red cup", "", False),
        ("not the blue one the red one", "the red cup", "", False),
        ("no, mine is red", "the red cup", "", False),
        ("the other one", "the cup", "", False),
        ("the green one, not that", "the green cup", "", False),
        ("no, make that the bowl", "the bowl", "", False),
        ("no, the bowl", "the bowl", "", False),
        ("no, the one next to the laptop", "the cup next to the laptop", "", False),
        ("no, it's next to the laptop", "the cup next to the laptop", "", False),
        ("no, this red one", "the red cup", "", True),
        ("no, the one left of this", "the cup left of this", "", True),
        ("no, both of those", "both of those cups", "", True),
        ("a bit more to the left", "the cup", "left", False),
        ("too far left", "the cup", "right", False),
        ("the one behind it", "the cup", "behind", False),
        ("not that one, the bigger one", "the bigger cup", "bigger", False),
    ],
)
def test_what_a_correction_asks_for(corrector, text, confirming, wanted, toward, deictic):
    meaning = corrector.read(CUP, text, confirming)
    assert meaning.act is Act.CORRECTION or meaning.corrects
    assert (meaning.wanted, meaning.toward, meaning.deictic) == (wanted, toward, deictic)


def test_a_bare_noun_answers_only_a_question(corrector):
    assert corrector.read("bring me the dish", "the bowl", True).wanted == "the bowl"
    assert corrector.read("bring me the dish", "and the bowl").act is Act.COMMAND


@pytest.mark.parametrize(
    ("u1", "u2", "label", "kept"),
    [
        ("bring me forky", "no, this one", "forky", True),
        ("bring me forky", "forky is the green fork", "forky", True),
        ("bring me the bottle", "actually I meant this one", "bottle", True),
        ("bring me the bottle", "that's not the bottle, this is", "bottle", True),
        ("bring me the bowl, no wait, the cup", "no, this one", "cup", True),
        ("bring me the bottle", "no, the mouse, not the bottle", "mouse", False),
        ("bring me the bottle", "no, this mouse", "mouse", False),
        ("bring me the bottle", "I said mouse, not bottle", "mouse", False),
        ("bring me the bottle", "no, actually, this one instead", "bottle", False),
        ("bring me the bottle", "I changed my mind, this one", "bottle", False),
        ("bring me the bottle", "no, not the bottle, this one", "bottle", False),
        ("bring me the red cup", "no, the blue one", "red cup", False),
        ("pick that up", "no, this one", "that", False),
        ("[BLANK_AUDIO]", "no, this one", None, False),
        (None, "no, this one", None, False),
    ],
)
def test_a_name_is_learned_only_if_the_person_kept_it(corrector, u1, u2, label, kept):
    meaning = corrector.read(u1, u2)
    assert (meaning.act, meaning.label, meaning.keeps_name) == (Act.CORRECTION, label, kept)


@pytest.mark.parametrize(
    ("text", "act", "place"),
    [
        ("no, over there", "place", "over there"),
        ("no, not there, here", "place", "here"),
        ("no, next to the laptop", "place", "next to the laptop"),
        ("no, the other phone", "place", "next to the other phone"),
        ("no, this one", "correction", ""),
        ("no, the one over there", "correction", ""),
        ("now put the cup there", "command", "there"),
    ],
)
def test_a_destination_is_corrected_apart_from_the_object(corrector, text, act, place):
    meaning = corrector.read("put the bottle next to the phone", text)
    assert (meaning.act, meaning.place) == (act, place)


@pytest.mark.parametrize(
    ("text", "act", "label"),
    [
        ("forget that", "forget", None),
        ("erase what I taught you", "forget", None),
        ("forget my medicine", "forget", "my medicine"),
        ("forget the cup", "abort", None),
        ("that's my medicine", "teach", "medicine"),
        ("this is my son's bottle", "teach", "son's bottle"),
        ("this is my friend Anna", "chat", None),
        ("no, that's my phone", "correction", "cup"),
    ],
)
def test_lessons(corrector, text, act, label):
    meaning = corrector.read(CUP, text)
    assert (meaning.act, meaning.label) == (act, label)


WORDS = (
    "no yes not the a this that one red cup bowl left right , . um wait stop it is it's there put"
    " forget both and of to on i meant other [noise] \\ ( é"
)
SENTENCES = st.lists(st.sampled_from(WORDS.split()), max_size=8).map(" ".join)


@settings(max_examples=40)
@given(st.just(CUP) | SENTENCES, SENTENCES, st.booleans())
def test_any_words_are_read(corrector, u1, u2, confirming):
    meaning = corrector.read(u1, u2, confirming)
    assert (meaning.label or "") in f"{u1}|{u2}"
    assert not meaning.keeps_name or meaning.label in u1
    short = corrector.understand(u1, u2, confirming)
    assert short.act in MODEL_ACTS and short == Meaning(short.act, short.label)
