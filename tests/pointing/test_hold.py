from dataclasses import replace
from itertools import count

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mmec.media.stream import Frame
from mmec.pointing.gesture import Gesture
from mmec.pointing.hold import HoldDetector
from mmec.pointing.sampling import LiveSampler, Strategy, sample_stamps
from mmec.pointing.settings import LIVE_STRATEGIES, PointingSettings

RIGHT = np.array([1.0, 0.0])
STEADY = Gesture(0.9, np.array([100.0, 100.0]), RIGHT, 0.2, RIGHT, RIGHT, 50.0, np.zeros((1, 2)))


def holds(gesture_at, seconds, rate_hz=30):
    detector, found = HoldDetector(PointingSettings(), count(1)), {}
    for stamp_s in np.arange(0, seconds, 1 / rate_hz):
        if hold := detector.update(stamp_s, list(filter(None, [gesture_at(stamp_s)]))):
            found[hold.id] = hold
    return list(found.values())


@given(st.integers(4, 60))
def test_a_hold_is_measured_in_seconds_at_any_frame_rate(rate_hz):
    [hold] = holds(lambda t: STEADY if 1 <= t <= 2.5 else None, 4, rate_hz)
    assert (hold.start_s, hold.end_s) == pytest.approx((1, 2.5), abs=1.01 / rate_hz)


def test_a_sweeping_hand_and_an_unlikely_gesture_make_no_hold():
    assert not holds(lambda t: replace(STEADY, tip=STEADY.tip + 200 * t * RIGHT), 2)
    assert not holds(lambda t: replace(STEADY, score=0.1), 2)


def test_a_hold_outlasts_a_lost_hand_but_not_a_move_to_another_object():
    assert len(holds(lambda t: None if 1 < t < 1.15 else STEADY, 2)) == 1
    assert len(holds(lambda t: replace(STEADY, tip=STEADY.tip + 80 * (t > 1)), 2)) == 2


def test_the_strategies_choose_their_frames():
    [hold] = holds(lambda t: STEADY, 3)
    frames = {s: np.round(np.multiply(sample_stamps(hold, s, 10), 30)).tolist() for s in Strategy}
    assert frames[Strategy.MIDDLE] == [44] and frames[Strategy.FIRST_MIDDLE] == [14]
    assert frames[Strategy.FIRST_AVERAGED] == [4, 14, 24]
    assert frames[Strategy.AVERAGED] == list(range(4, 90, 10))
    assert frames[Strategy.ONSET] == [6]


@given(st.floats(0.25, 3), st.sampled_from(LIVE_STRATEGIES).map(Strategy))
def test_live_every_hold_is_sampled_once_to_three_times(duration_s, strategy):
    detector, sampler = HoldDetector(PointingSettings(), count(1)), LiveSampler(strategy)
    sampled = []
    for stamp_s in np.arange(0, 4, 1 / 30):
        hold = detector.update(stamp_s, [STEADY] * int(stamp_s <= duration_s))
        sampled += filter(None, [sampler.update(Frame(np.zeros((1, 1, 3)), stamp_s), hold)])
    assert 1 <= len(sampled) <= (3 if strategy is Strategy.FIRST_AVERAGED else 1)
    assert all(frame.stamp_s in hold.gestures for hold, frame in sampled)
    if strategy is Strategy.ONSET:  # Then a replay takes the very frame that the graph takes.
        assert sample_stamps(sampled[0][0], strategy, 1) == [sampled[0][1].stamp_s]


@pytest.mark.parametrize(("turn_deg", "count"), [(2, 1), (8, 2)])
def test_a_slightly_new_aim_is_a_new_hold(turn_deg, count):
    turned = replace(
        STEADY, ray=np.array([np.cos(np.radians(turn_deg)), np.sin(np.radians(turn_deg))])
    )
    found = holds(lambda t: STEADY if t < 1.5 else turned, 3)
    assert len(found) == count
    assert found[-1].gesture_at(found[-1].end_s).ray == pytest.approx(turned.ray)
