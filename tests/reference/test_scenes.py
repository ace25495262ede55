"""Expressions in oracle scenes, with the real parser, embeddings and shipped weights."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mmec.errors import InputError
from mmec.reference.reasoning.oracle import Scene

# As the robot sees it, with its left (+y) on the left:
#
#     c1  c2            b2    far
#     box       bowl    apple
#     red drill blue    green near
OBJECTS = [
    ("red", "cup", "red", "round", "small", 1.0, 0.8),
    ("blue", "cup", "blue", "round", "large", 1.0, 0.0),
    ("green", "cup", "green", "round", "medium", 1.1, -0.8),
    ("drill", "power drill", "black", "irregular", "large", 1.0, 0.45),
    ("box", "cracker box", "yellow", "boxy", "large", 1.6, 0.8),
    ("bowl", "bowl", "white", "round", "medium", 1.6, 0.0),
    ("apple", "apple", "red", "round", "small", 1.6, -0.8),
    ("c1", "clipper", "black", "long", "small", 2.0, 0.9),
    ("c2", "clipper", "black", "long", "small", 2.25, 0.7),
    ("b2", "Mr. Snuggles", "brown", "irregular", "medium", 2.2, -0.8),
]
HEAD = np.array([3.5, 0.0, 1.6])


def scene(speaker=False, pointing=None):
    keys = ("id", "name", "color", "shape", "size")
    objects = [dict(zip(keys, row[:5], strict=True), position=[*row[5:], 0]) for row in OBJECTS]
    wrists = [HEAD + np.array([-0.1, 0.2, -0.8])] * 20
    if pointing:
        aim = next(each["position"] for each in objects if each["id"] == pointing) - HEAD
        wrists += [HEAD + 0.65 * aim / np.linalg.norm(aim)] * 10
    track = [{"t": t, "head": HEAD.tolist(), "wrist": w.tolist()} for t, w in enumerate(wrists)]
    facing = {"position": [3.5, 0, 0], "yaw": math.pi} if speaker else None
    return Scene.model_validate({"objects": objects, "speaker": facing, "track": track})


def best(grounder, text, **options):
    result = grounder.in_scene(text, scene(**options)).as_json()
    assert not result["ambiguous"]
    return result["candidates"][0]["id"] if result["candidates"] else None


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("GRAB RED CUP", "red"),
        ("could you hand me the crimson mug, please?", "red"),
        ("the drill", "drill"),
        ("some fruit", "apple"),
        ("the big black tool", "drill"),
        ("the tiny cup", "red"),
        ("the red thing that is not a cup", "apple"),
        ("point at mr snuggles", "b2"),
        ("the cup left of the drill", "red"),
        ("the cup on the drill's left", "red"),
        ("the cup in front of the bowl", "blue"),
        ("the thing right behind the apple", "b2"),
        ("the cup nearest to the apple", "green"),
        ("the farthest cup from the box", "green"),
        ("the thing between the red cup and the blue one", "drill"),
        ("the cup between the other two cups", "blue"),
        ("second cup from the left", "blue"),
        ("the 3rd cup from the right", "red"),
        ("the right-most cup", "green"),
        ("point at the left cup", "red"),
        ("the middle cup", "blue"),
        ("the second biggest cup", "green"),
        ("the cup that is bigger than the green one", "blue"),
        ("the clipper closest to you", "c1"),
        ("the container with two clippers behind it that isn't a cup", "box"),
        ("the cup that has an apple behind it", "green"),
        ("the cup that is neither red nor blue", "green"),
        ("a red thing other than the apple", "red"),
        ("the cup in front of the thing that is right of the bowl", "green"),
        ("put the cup that is left of the drill next to the apple", "red"),
        ("There are three cups on the table. Pick the one on the right.", "green"),
        ("give Anna the bowl", "bowl"),
        ("the banana", None),
        ("the purple cup", None),
        ("the stethoscope", None),
        ("the cup behind the bowl", None),
        ("the cup next to the giraffe", None),
        ("the fourth cup from the left", None),
        ("this one", None),
    ],
)
def test_an_expression_picks_its_object(grounder, text, expected):
    assert best(grounder, text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("the leftmost cup", "green"),
        ("the cup on my left", "green"),
        ("the cup on your left", "red"),
        ("the cup behind the bowl", "blue"),
        ("the cup right of the drill", "red"),
        ("from your point of view, the cup left of the drill", "red"),
        ("the clipper nearest me", "c2"),
    ],
)
def test_sides_are_the_speakers_unless_the_words_say_otherwise(grounder, text, expected):
    assert best(grounder, text, speaker=True) == expected


@pytest.mark.parametrize(
    ("text", "pointing", "expected"),
    [
        ("this one", "bowl", "bowl"),
        ("that cup over there", "green", "green"),
        ("the cup", "red", "red"),
        ("the blue cup", "red", "blue"),
        ("the cup beside this tool", "drill", "red"),
        ("the black clipper beside this container", "box", "c1"),
        ("the cup behind the one I'm pointing at", "apple", "green"),
        ("not this clipper, the other clipper", "c2", "c1"),
    ],
)
def test_the_gesture_decides_what_words_leave_open(grounder, text, pointing, expected):
    assert best(grounder, text, speaker=True, pointing=pointing) == expected


def test_two_objects_that_fit_equally_are_both_offered(grounder):
    result = grounder.in_scene("the clipper", scene()).as_json()
    assert result["ambiguous"]
    assert [each["score"] for each in result["candidates"]] == pytest.approx([0.5, 0.5], abs=0.02)


def test_any_of_them_will_do_for_an_indefinite_phrase(grounder):
    assert best(grounder, "bring me a clipper") in ("c1", "c2")


def test_each_step_has_its_type_and_a_distribution(grounder):
    text = "Pick up the black clipper beside this tool"
    steps = grounder.in_scene(text, scene(pointing="drill")).as_json()["steps"]
    assert [step["type"] for step in steps] == [
        "demonstrative",
        "name",
        "name",
        "color",
        "relation",
    ]
    assert all(sum(step["probabilities"]) == pytest.approx(1, abs=0.01) for step in steps)


def test_words_that_cannot_be_used_are_reported(grounder):
    result = grounder.in_scene(
        "put the dusty bowl from the kitchen into the box", scene()
    ).as_json()
    assert result["candidates"][0]["id"] == "bowl"
    assert (result["unused"], result["task"]) == (["dusty", "from kitchen"], ["the box"])


def test_a_long_expression_is_refused(grounder):
    with pytest.raises(InputError, match="1,000"):
        grounder.in_scene("cup " * 300, scene())


WORDS = (
    "the a this that one cup cups red big left right of from to on in behind between and not with"
    " no two it its me you second last closest farthest most than bigger middle put is , . next"
    " there your side front bowl's table without except é 7"
)


@settings(max_examples=300)
@given(st.lists(st.sampled_from(WORDS.split()), max_size=12), st.sampled_from([None, "bowl"]))
def test_any_words_give_finite_scores(grounder, words, pointing):
    grounding = grounder.in_scene(" ".join(words), scene(pointing=pointing))
    assert sum(score for _, score in grounding.candidates) <= 1.001
    assert all(np.isfinite(after).all() for _, after in grounding.trace)
