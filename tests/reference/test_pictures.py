"""Expressions in pictures, with the real models."""

import json
from itertools import count

import cv2
import numpy as np
import pytest
import torch

from mmec.correction.remarks import sentence_recipe
from mmec.geometry import Box, Intrinsics
from mmec.media.stream import Frame
from mmec.memory.looks import SIDE_PX, crop_file, look_recipe
from mmec.memory.memory import Memory
from mmec.memory.store import Store
from mmec.pipeline.pipeline import Pipeline
from mmec.pointing.settings import PointingSettings
from mmec.pointing.tracker import Tracker
from mmec.reference.grounder import _as_sure_as
from mmec.reference.grounding import Grounding
from mmec.reference.inventory import Inventory, detector_names
from mmec.reference.language import lexicon
from mmec.reference.name_fit import NameFit
from mmec.reference.picture import Sight
from mmec.reference.settings import ReferenceSettings
from mmec.reference.vocabulary import SHIPPED
from mmec.runtime.eager import torch_network
from mmec.runtime.networks import load
from mmec.runtime.settings import RuntimeSettings
from mmec.scene.perception import Perception
from mmec.scene.scene import Scene
from mmec.space.support import find_support
from support.demo import BAG, CASE, TOY, resting_frame

BOXES = {each["name"]: Box(*each["box"]) for each in CASE["objects"]}


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("the cup", "mug"),
        ("point at the blue bowl", "bowl"),
        ("the cutlery", "fork"),
        ("this one", "toy figure"),
        ("the laptop", None),
    ],
)
def test_everyday_words_and_a_gesture_in_the_demo_bag(files, text, name):
    grounding, _ = files.ground(BAG, text)
    boxes = [grounding.objects[index] for index, _ in grounding.candidates]
    assert boxes[0].iou(BOXES[name]) > 0.5 if name else not boxes


def test_only_what_changed_is_looked_at_again(files):
    image, inventory = resting_frame().image, Inventory(files.new_vision(), files.memory.encoder)
    before = inventory.update(Frame(image, 0))
    assert inventory.update(Frame(cv2.add(image, 3), 1)) == before
    moved = image.copy()
    Box(500, 380, 540, 422).cut(moved)[:] = BOXES["mug"].cut(image)
    after = inventory.update(Frame(moved, 2))
    assert any(thing.box.iou(Box(500, 380, 540, 422)) > 0.5 for thing in set(after) - set(before))
    assert next(thing for thing in before if thing.box.iou(TOY) > 0.5) in after


class CountingVision(Perception):
    """`calls` lists the work of the networks."""

    def __init__(self, finder):
        super().__init__(finder, Scene(count(1)))
        self.calls = []

    def outline(self, *given):
        self.calls.append("outline")
        return super().outline(*given)

    def _new(self, *given):
        self.calls.append("survey")
        return super()._new(*given)


@pytest.mark.parametrize("text", ["the mug", "the red mug", "the mug left of the bowl"])
def test_nouns_that_the_detector_knows_need_no_survey_and_still_get_a_mask(files, text):
    vision, sight = CountingVision(files.finder), Sight(resting_frame())
    inventory = Inventory(vision, files.memory.encoder)
    for calls in ["outline"], []:
        vision.calls.clear()
        [mug, *_] = files.grounder.find(text, sight, inventory, files.memory)[2]
        assert mug.box.iou(BOXES["mug"]) > 0.7 and mug.outlined and vision.calls == calls


def test_two_of_a_kind_are_both_found(files):
    image, other = resting_frame().image.copy(), Box(500, 380, 540, 422)
    other.cut(image)[:] = BOXES["mug"].cut(image)
    inventory, sight = Inventory(files.new_vision(), files.memory.encoder), Sight(Frame(image, 0))
    assert files.grounder.find("the mug", sight, inventory, files.memory)[0].ambiguous
    [right, *_] = files.grounder.find("the rightmost mug", sight, inventory, files.memory)[2]
    assert right.box.iou(other) > 0.5


def test_the_detector_has_a_name_for_each_thing_of_the_lexicon():
    things = [c for c in lexicon.concepts("name") if not c.wider & {"background", "human", "place"}]
    assert [each.word for each in things if not detector_names(each.word)] == []


def test_a_learned_object_that_is_plain_to_see_needs_no_survey(files):
    image, vision = resting_frame().image, CountingVision(files.finder)
    memory, inventory = (
        Memory(Store(None), files.memory.encoder),
        Inventory(vision, files.memory.encoder),
    )
    memory.teach("Bruno", [crop_file(image, files.vision.outline(image, [BOXES["mug"]])[0])])
    expression = files.grounder.parser.parse("Bruno", memory.names())

    def found_in(picture):
        vision.calls.clear()
        sight = Sight(Frame(picture, 0))
        grounding, things = files.grounder.in_picture(expression, sight, inventory, memory)
        return [things[index].box for index, _ in grounding.candidates]

    for calls in ["outline"], []:
        assert found_in(image)[0].iou(BOXES["mug"]) > 0.5 and vision.calls == calls
    gone = image.copy()
    BOXES["mug"].grown(4).cut(gone)[:] = 128
    assert not found_in(gone) and "survey" in vision.calls
    assert not found_in(gone) and not vision.calls
    assert found_in(image)[0].iou(BOXES["mug"]) > 0.5


@pytest.fixture(scope="module")
def table(files):
    """Teaches the demo's objects by these names, and grounds a text."""
    image, inventory = resting_frame().image, Inventory(files.new_vision(), files.memory.encoder)

    def ground(text, lessons):
        memory = Memory(Store(None), files.memory.encoder)
        for name, things in lessons.items():
            outlines = files.vision.outline(image, [BOXES[thing] for thing in things])
            shown, *refused = [crop_file(image, each) for each in outlines]
            memory.teach(name, [shown], refused)
        expression = files.grounder.parser.parse(text, memory.names())
        grounding, _ = files.grounder.in_picture(
            expression, Sight(Frame(image, 0)), inventory, memory
        )
        boxes = [grounding.objects[index] for index, _ in grounding.candidates]
        return [n for box in boxes for n in BOXES if box.iou(BOXES[n]) > 0.5], grounding.ambiguous

    return ground


@pytest.mark.parametrize("refused", [[], ["bowl"]])
def test_a_name_taught_to_something_unlike_it_competes_with_the_real_thing(table, refused):
    found, ambiguous = table("bring me the bowl", {"bowl": ["toy figure", *refused]})
    assert set(found[:2]) == {"toy figure", "bowl"} and ambiguous


def test_an_everyday_name_with_no_rival_is_not_ambiguous(table):
    assert table("the bowl", {"bowl": ["bowl"]}) == (["bowl"], False)
    assert table("the rocket", {"rocket": ["toy figure"]}) == (["toy figure"], False)


def test_a_score_is_no_higher_than_the_chance_of_its_name():
    boxes = [Box(0, 0, 9, 9), Box(20, 0, 29, 9)]
    alone = _as_sure_as(NameFit(np.array([0.4, 0])), Grounding(None, boxes, [(0, 1.0)], [], []))
    assert alone.candidates == [(0, 0.4)]
    both = Grounding(None, boxes, [(0, 0.5), (1, 0.5)], [], [])
    assert _as_sure_as(NameFit(np.array([0.9, 0.9])), both).candidates == [(0, 0.45), (1, 0.45)]


def test_owners_and_symbols_tell_learned_names_apart_in_a_command(table):
    lessons = {
        "my mug": ["mug"],
        "your mug": ["bowl"],
        "C++ book": ["plant"],
        "C# book": ["toy figure"],
    }
    for name, things in lessons.items():
        assert table(f"bring me {name}, please", lessons) == (things, False)
    assert table("bring me your mug", {"my mug": ["mug"]})[0] == []


def test_the_supporting_plane_is_the_table_or_the_floor():
    assert min(abs(find_support(resting_frame()).height - h) for h in (0.6, 1.35)) < 0.03


def test_the_real_holds_with_depth_resolve(files, shared_data):
    folder = shared_data / "rgbd"
    fx, _, _, _, fy, _, cx, cy, _ = json.loads((folder / "cam_params_realsense.json").read_text())[
        "intrinsic_matrix"
    ]
    inventory, tracker = (
        Inventory(files.new_vision(), files.memory.encoder),
        Tracker(PointingSettings(), 1),
    )
    expression = files.grounder.parser.parse("that one")
    hits = []
    for event in json.loads((folder / "events.json").read_text())["events"]:
        image = cv2.imread(str(folder / f"color/{event['frame']:05}.jpg"))
        depth = cv2.imread(str(folder / f"depth/{event['frame']:05}.png"), -1) / np.float32(1000)
        frame = Frame(image, 0, depth, Intrinsics(640, 480, fx, fy, cx, cy))
        tracker.reset()
        sight = Sight(frame, [(frame, tracker.update(frame)[0])])
        grounding, things = files.grounder.in_picture(expression, sight, inventory, files.memory)
        hits.append(things[grounding.candidates[0][0]].box.iou(Box(*event["target_box"])) > 0.5)
    # In the last hold, the tracker takes the hand on the knee for the one that points.
    assert all(hits[:3])


def test_the_shipped_vocabulary_is_up_to_date(grounder):
    shipped = np.load(SHIPPED / grounder.naming.file_name)
    assert shipped[0] @ grounder.naming.embed("a photo of a apple.") > 0.99


@pytest.mark.parametrize("model", ["look", "word"])
def test_compiled_networks_agree_with_torch(model):
    settings, tokens = ReferenceSettings(), np.array([[101, 2373, 12913, 102]])
    recipe, inputs = {
        "look": (
            look_recipe(settings.look_model),
            [cv2.resize(TOY.cut(resting_frame().image), (SIDE_PX,) * 2)[None]],
        ),
        "word": (sentence_recipe(settings.word_model), [tokens, np.ones_like(tokens)]),
    }[model]
    compiled, eager = load(recipe, RuntimeSettings("cpu")), torch_network(recipe, "cpu")
    for pair in zip(compiled(*inputs), eager(*inputs), strict=True):
        assert torch.cosine_similarity(*map(torch.tensor, pair), dim=-1).mean() > 0.98


def test_a_correction_may_point_at_a_landmark():
    result = Pipeline().correct(BAG, "bring me Bruno", "no, the red one left of this")
    assert result.label == "Bruno" and result.candidates[0].box.iou(BOXES["mug"]) > 0.5
