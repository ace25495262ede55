"""The real networks and the shipped ranker, in simulated rooms that no fit has seen."""

from dataclasses import replace

import numpy as np
import pytest

from mmec.fitting.eyes import Eyes
from mmec.fitting.rooms import Rooms
from mmec.geometry import Box
from mmec.regions.detectors import Detection
from mmec.regions.finder import RegionFinder
from mmec.regions.settings import RegionSettings
from mmec.regions.survey import Surveyor
from mmec.runtime.settings import RuntimeSettings

CPU = RuntimeSettings(device="cpu")
ROOMS = 20


@pytest.fixture(scope="module")
def finder():
    return RegionFinder(RegionSettings(max_features=0), CPU)


@pytest.fixture(scope="module")
def found(finder, tmp_path_factory):
    """Each room, with its gesture and its regions."""
    source, eyes = Rooms(tmp_path_factory.mktemp("rooms"), None), Eyes(CPU)
    rooms = [source.room("test", number) for number in range(ROOMS)]
    gestures = [eyes.gesture(room.frame) for room in rooms]
    return [(r, g, finder.find(r.frame, g)) for r, g in zip(rooms, gestures, strict=True)]


def share_on(people, region):
    under = region.box.cut(people)
    return under[region.mask_of_size(*under.shape[::-1])].mean()


def is_object(room, region):
    return any(region.box.iou(box) > 0.5 for box in room.objects)


def test_the_target_mostly_comes_first(found):
    right = [[each.box.iou(room.target) > 0.5 for each in regions] for room, _, regions in found]
    assert sum(any(each[:1]) for each in right) >= 11
    assert sum(any(each[:3]) for each in right) >= 16


def test_priors_are_in_order_and_leave_room_for_none_of_them(found):
    for _, _, regions in found:
        priors = [each.prior for each in regions]
        assert priors == sorted(priors, reverse=True) and 0 < sum(priors) < 1


def test_objectness_tells_whole_objects_from_the_rest(found):
    pairs = [(each.objectness, is_object(room, each)) for room, _, all in found for each in all]
    objectness, whole = np.transpose(pairs)
    assert whole[objectness >= 0.5].mean() > 0.75
    assert whole[objectness < 0.3].mean() < 0.3


def test_no_part_of_a_person_is_a_candidate(found):
    assert max(share_on(room.people, each) for room, _, all in found for each in all) < 0.5


def test_not_even_when_pointed_at_and_given_by_a_detector(found, finder):
    for room, gesture, _ in found[:3]:
        fist, head = (Box(*p, *p).grown(0.4 * gesture.hand_px) for p in gesture.joints[[4, 0], :2])
        backwards = replace(gesture, ray=-gesture.ray, finger_ray=-gesture.finger_ray)
        given = [Detection(fist, 0.6), Detection(head, 0.6), Detection(fist, 0.99, "person")]
        regions = finder.find(room.frame, backwards, given)
        assert all(share_on(room.people, each) < 0.5 for each in regions)


def test_a_survey_finds_the_objects_and_no_part_of_a_person(found, finder):
    surveyor, hits = Surveyor(finder.sam, finder.detector), []
    for room, _, _ in found[:4]:
        regions = surveyor.survey(room.frame.image)
        assert all(share_on(room.people, each) < 0.5 for each in regions)
        large = [box for box in room.objects if box.area > 300]
        hits += [any(each.box.iou(box) > 0.5 for each in regions) for box in large]
    assert np.mean(hits) > 0.85
