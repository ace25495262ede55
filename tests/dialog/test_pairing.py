import pytest

from mmec.dialog.pairing import HoldSpan, pair
from mmec.dialog.settings import DialogSettings

SETTINGS = DialogSettings()
SPOKEN_S = 100.0


@pytest.mark.parametrize(
    ("began_s", "ended_s", "score", "at_once"),
    [
        (99.4, 100, 0.9, True),
        (98.5, 100, 0.4, True),  # An open hand, raised for these words.
        (99.4, 100, 0.4, False),  # It may be on its way.
        (90.0, 100, 0.4, False),  # It has been lying there.
        (96.5, 98, 0.4, False),
        (98.5, 100, 0.31, False),
    ],
)
def test_a_doubtful_gesture_waits_for_a_better_one(began_s, ended_s, score, at_once):
    hold = HoldSpan(1, began_s, ended_s, score)
    assert pair([hold], SPOKEN_S, SPOKEN_S, SETTINGS) == (hold if at_once else None)
    assert pair([hold], SPOKEN_S, SPOKEN_S + SETTINGS.after_s, SETTINGS) == hold


def test_a_hand_at_rest_does_not_beat_the_clear_gesture_before_it():
    clear, resting = HoldSpan(1, 95.0, 96.5, 0.9), HoldSpan(2, 98.5, 102, 0.4)
    assert pair([clear, resting], SPOKEN_S, 102, SETTINGS) == clear
