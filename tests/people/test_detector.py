from itertools import islice

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mmec.benchmarks.laser_aim import coco_photos
from mmec.benchmarks.laser_faces import SHOWINGS
from mmec.benchmarks.laser_people import faces, outcomes
from mmec.geometry import Box
from mmec.laser.safety import MEMORY_S, Reason
from mmec.media.settings import SourceSettings
from mmec.media.sources import frames
from mmec.people.detector import PeopleDetector
from mmec.people.faces import FaceDetector
from mmec.people.settings import PeopleSettings
from mmec.regions.detr import STRIDE_PX, network_input, recipe
from mmec.runtime.settings import RuntimeSettings
from mmec.testing.laser_bench import Bench, clutter
from support.demo import TOY, pointing_frame

SETTINGS = PeopleSettings()


@pytest.fixture(scope="module")
def detector():
    return PeopleDetector(SETTINGS, RuntimeSettings(device="cpu"))


@pytest.fixture(scope="module")
def demo():
    return next(frames(SourceSettings().path)).image


@given(st.integers(1, 900), st.integers(1, 900))
def test_any_picture_fits_the_network(height, width):
    shape = network_input(np.zeros((height, width, 3), np.uint8), 288).shape
    assert all(side > 0 and side % STRIDE_PX == 0 for side in shape[1:3])
    if 1 / 4 < height / width < 4:
        assert shape[1] * shape[2] == pytest.approx(288**2, rel=0.2)


def test_everyone_is_found_and_nobody_in_an_empty_room(detector, demo):
    width = demo.shape[1]
    boxes = detector.detect(np.hstack([demo, demo[:, ::-1]]))
    assert {box.center[0] < width for box in boxes} == {True, False}
    assert detector.detect(clutter()) == []


def test_the_beam_spares_a_face_and_lights_a_toy_that_has_one(detector, demo):
    person = max(detector.detect(demo), key=lambda box: box.area)
    faces = FaceDetector(SETTINGS, RuntimeSettings(device="cpu"))
    bench = Bench(scene=demo, detector=detector.detect, faces=faces.detect).rest()
    answer = bench.ask((person.center[0], person.y1 + person.height / 10))
    assert not bench.run(3, lambda: bench.sim.lit) and answer.text == Reason.PERSON
    bench.scene = pointing_frame().image
    bench.run(MEMORY_S)
    assert bench.rest().point(TOY.center).success


def test_faces_that_have_no_body_get_no_beam(shared_data):
    cases = islice(faces(shared_data / "objects", repeats=1), 10)
    counts = outcomes(cases, RuntimeSettings(device="cpu"))
    assert set(SHOWINGS) < set(counts)
    assert all(set(ends) == {f"refused: {Reason.PERSON}"} for ends in counts.values()), counts


def test_compiled_matches_torch_and_transformers_own_forward(detector, demo):
    import torch

    from mmec.runtime.eager import build

    module = build(recipe(SETTINGS.people_model, int8=False)).module
    bgr = network_input(demo, SETTINGS.people_size_px)
    rgb = (bgr[..., ::-1] / 255 - (0.485, 0.456, 0.406)) / (0.229, 0.224, 0.225)
    with torch.inference_mode():
        scores, corners = (output[0].numpy() for output in module(torch.tensor(bgr)))
        own = module.detr(torch.tensor(rgb, dtype=torch.float32).permute(0, 3, 1, 2))
    assert scores == pytest.approx(own.logits.softmax(-1)[0].numpy(), abs=1e-3)
    scores = scores[:, module.detr.config.label2id["person"]]

    fast_scores, boxes = detector.scored(demo)
    expected = Box(*corners[scores.argmax()] * np.tile(demo.shape[1::-1], 2))
    assert fast_scores.max() == pytest.approx(scores.max(), abs=0.02)
    assert Box(*boxes[fast_scores.argmax()]).iou(expected) > 0.9


def test_real_people(detector, shared_data):
    photos = coco_photos(shared_data / "objects")
    tall = [(path, [box for box in people if box.height > 150]) for path, people, _ in photos]
    found = []
    for path, people in [photo for photo in tall if photo[1]][:10]:
        boxes = detector.detect(cv2.imread(str(path)))
        found += [any(box.contains(person.center) for box in boxes) for person in people]
    assert np.mean(found) >= 0.95
