"""The list of alarms, which needs no model."""

import csv

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mmec.correction.alarms import is_alarm


def test_every_alarm_of_natural_talk(shared_data):
    with (shared_data / "language" / "natural_talk.tsv").open() as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    alarms = [row["u2"] for row in rows if row["kind"] == "alarm"]
    assert len(alarms) == 69
    assert [text for text in alarms if not is_alarm(text)] == []
    assert [r["u2"] for r in rows if r["kind"] == "answer + more" and is_alarm(r["u2"])] == []


@pytest.mark.parametrize(
    "text",
    [
        "STOOOP",
        "\uff53\uff54\uff4f\uff50",
        "Don\u2019t move!",
        "you're pinching my arm",
        "get that thing out of her eyes",
        "Tiago, wait",
        "mind the cable",
        "it's going to fall",
        "blah " * 100_000 + "stop",
    ],
    ids=lambda text: ascii(text[-20:]),
)
def test_alarms(text):
    assert is_alarm(text)


@pytest.mark.parametrize(
    "text",
    [
        "bring me the hand cream",
        "point at the stop sign",
        "fetch my eye drops",
        "wait for me in the hall",
        "bring me the bowl, no wait, the cup",
        "put it down on the table",
        "help me find my keys",
        "no, the one in my hand",
        "show me the cup with the pointer",
        "why don't you point at the cup",
        "my hands are full, open the door",
        "I don't know",
        "",
    ],
)
def test_ordinary_sentences(text):
    assert not is_alarm(text)


@given(st.text(max_size=80), st.text(max_size=80))
def test_nothing_round_a_stop_hides_it(before, after):
    assert is_alarm(f"{before}. Stop! {after}")
