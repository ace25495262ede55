"""The robot's own words, heard again."""

import pytest

from mmec.correction.echo import is_echo, without_echo

POINT = 'More than one fits. Please point at it, and say "this one".'


@pytest.mark.parametrize(
    ("heard", "spoken", "echo"),
    [
        ("this one", "This one?", True),
        ("The blue mag.", "The blue mug?", True),
        ("cup left of a laptop", "The cup left of the laptop?", True),
        ("more than one fits", POINT, True),
        ("the red one or the blue one", "The red one or the blue one?", True),
        ("no, this one", "This one?", False),
        ("that one", "This one?", False),
        ("this one", POINT, False),
        ("the red mug", "The blue mug?", False),
        ("the blue one", "The red one or the blue one?", False),
        ("the cup right of the laptop", "The cup left of the laptop?", False),
        ("the one on the right", "The one on the left or the one on the right?", False),
        ("the red one", "The one on the left?", False),
        ("the blue mug, yes", "The blue mug?", False),
        ("", "This one?", False),
        ("yes", "", False),
    ],
)
def test_is_echo(heard, spoken, echo):
    assert is_echo(heard, spoken) == echo


def test_an_answer_is_what_remains():
    assert without_echo("The blue mug? No, the red one.", "The blue mug?") == "No, the red one."
    assert without_echo("The cup left of the lap, stop!", "The cup left of the laptop?") == "stop!"
    assert without_echo("Yes.", "This one?") == "Yes."
