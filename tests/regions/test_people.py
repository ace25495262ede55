"""Which proposals are taken for parts of a person."""

import numpy as np

from mmec.geometry import Box
from mmec.regions.detectors import Detection
from mmec.regions.people import without_people
from mmec.regions.proposals import Proposal
from mmec.regions.sam import Grid

GRID = Grid(Box(0, 0, 100, 100), 100)
BODY = Detection(Box(30, 0, 70, 70), 0.1, person=0.9)


def kept(thing, *others, on_person=False):
    mask = np.zeros((100, 100), bool)
    thing.box.cut(mask)[:] = True
    proposal = Proposal(thing.box, thing.box.center, mask, 0.9, 0.9, thing)
    return bool(without_people([proposal], GRID, mask & on_person, [thing, *others]))


def test_a_hand_is_dropped_and_what_it_holds_is_kept():
    box = Box(40, 30, 50, 40)
    assert not kept(Detection(box, 0.6), Detection(box, 0.1, person=0.8), BODY)
    assert not kept(Detection(box, 0.6), BODY, on_person=True)
    assert kept(Detection(box, 0.95), BODY, on_person=True)


def test_a_shoe_is_dropped_on_a_foot_and_kept_elsewhere():
    assert not kept(Detection(Box(40, 60, 50, 70), 0.95, worn=True), BODY)
    assert not kept(Detection(Box(40, 85, 50, 95), 0.95, worn=True), BODY)  # Under a table.
    assert kept(Detection(Box(0, 60, 10, 70), 0.95, worn=True), BODY)


def test_a_shoe_that_fills_a_photo_is_no_leg():
    shoe = Detection(Box(10, 10, 90, 90), 0.95, worn=True)
    assert kept(shoe, Detection(Box(5, 0, 95, 95), 0.1, person=0.6))
