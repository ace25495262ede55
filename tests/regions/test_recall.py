"""A gesture in a scene that has been surveyed before."""

from itertools import count

import pytest

from mmec.geometry import Box
from mmec.media.stream import Frame
from mmec.pipeline.models import Models
from mmec.scene.perception import Perception
from mmec.scene.scene import Scene
from support.table import BOXES, picture, turned

TOY = "toy figure"


@pytest.fixture(scope="module")
def models():
    return Models()


@pytest.fixture(scope="module")
def recalled(models):
    perception = Perception(models.finder, Scene(count(1)))
    perception.survey(Frame(picture(), 0))

    def recall(image):
        models.tracker.reset()
        frame = Frame(image, 1)
        return perception.recalled(frame, models.tracker.update(frame)[0])

    return recall


def test_it_needs_no_new_look(recalled):
    best = recalled(picture(TOY))[0]
    assert best.box.iou(BOXES[TOY]) > 0.7 and best.outlined and best.feature.any()


def test_the_survey_does_not_serve_once_the_camera_or_an_object_has_moved(recalled):
    assert not recalled(turned(picture(TOY), 2))
    assert not recalled(picture(TOY, without=TOY))
    assert not recalled(picture(TOY, without=TOY, instead="mug"))
    added = picture(TOY).copy()
    Box(380, 250, 420, 292).cut(added)[:] = BOXES["mug"].cut(added)
    assert not recalled(added)
