import math

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from mmec.geometry import Box
from mmec.pointing.gesture import Gesture
from mmec.regions import fan


@st.composite
def gestures(draw):
    heading = draw(st.floats(-math.pi, math.pi))
    ray = np.array([math.cos(heading), math.sin(heading)])
    tip = np.array([draw(st.floats(-30, 670)), draw(st.floats(-30, 510))])
    spread, hand_px = draw(st.floats(0.05, 0.6)), draw(st.floats(10, 300))
    return Gesture(0.9, tip, ray, spread, ray, ray, hand_px, tip[None])


@given(gestures())
def test_the_likelihood_falls_away_from_the_ray(gesture):
    angles = math.atan2(gesture.ray[1], gesture.ray[0]) + np.linspace(0, 3, 12)
    points = gesture.tip + 4 * gesture.hand_px * np.column_stack([np.cos(angles), np.sin(angles)])
    values = fan.likelihood(gesture, points)
    assert values[0] > 0.999 and values[-1] < 0.02 and (np.diff(values) <= 1e-12).all()


@given(gestures())
def test_the_encoded_area_lies_in_the_picture_and_holds_the_ray(gesture):
    area, picture = fan.area(gesture, (640, 480)), Box(0, 0, 640, 480)
    assert area.area > 0 and picture.grown(1e-6).intersection(area) == area
    on_ray = [gesture.tip + distance * gesture.ray for distance in range(0, 800, 40)]
    assert all(area.grown(1).contains(point) for point in on_ray if picture.contains(point))


def test_the_papers_fan_is_shorter_at_its_sides():
    right = np.array([1.0, 0.0])
    gesture = Gesture(0.9, np.zeros(2), right, 0.2, right, right, 20.0, np.zeros((1, 2)))
    points = np.array([[600, 0], [100, 22], [600, 130], [100, 40]])
    assert fan.in_hard_fan(gesture, points, (640, 480)).tolist() == [True, True, False, False]
