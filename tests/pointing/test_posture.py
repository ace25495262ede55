from dataclasses import replace

import numpy as np
import pytest

from mmec.pointing.bodies import BodyFinder
from mmec.pointing.posture import Posture
from support.demo import pointing_frame


@pytest.fixture(scope="module")
def bodies():
    return BodyFinder("", threads=1)


@pytest.mark.parametrize("turns", range(4))
def test_a_person_shows_which_way_is_up(bodies, turns):
    upright, posture = pointing_frame(), Posture(bodies)
    own = replace(upright.turned(-turns), turns=0)
    for step in range(5):
        posture.update(replace(own.turned(posture.turns), stamp_s=step))
        assert posture.turns == turns
    assert posture.is_final


def test_posture_yields_to_what_is_known_and_says_nothing_of_an_empty_room(bodies):
    lying, posture = replace(pointing_frame().turned(1), turns=0), Posture(bodies)
    posture.update(replace(lying, up_is_known=True))
    posture.update(replace(lying, image=np.full_like(lying.image, 120), stamp_s=100))
    assert posture.turns == 0 and not posture.is_final
