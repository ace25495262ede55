"""Descriptions of objects in oracle scenes, grounded again from their text."""

import numpy as np
import pytest

from mmec.reference.appearance import Appearance
from mmec.reference.describing import Describer, Description
from mmec.reference.reasoning.oracle import OracleGraph, Scene


def describer(grounder, rows):
    objects = [
        {"id": index, "name": name, "color": colour, "position": [x, y, 0]}
        for index, (name, colour, x, y) in enumerate(rows)
    ]
    scene = Scene.model_validate({"objects": objects})
    appearances = [Appearance(name, colour) for name, colour, _, _ in rows]
    return Describer(OracleGraph(scene, grounder.words), appearances, grounder.weights), scene


TABLE = [
    ("cup", "red", 1.0, 0.9),
    ("cup", "red", 1.0, 0.3),
    ("laptop", "black", 1.0, 0.1),
    ("cup", "red", 1.0, -0.5),
    ("cup", "blue", 1.0, -0.9),
]


def test_the_shortest_phrase_is_taken(grounder):
    table, _ = describer(grounder, TABLE)
    assert [table.describe(index).text for index in range(5)] == [
        "the leftmost cup",
        "the cup left of the laptop",
        "the laptop",
        "the rightmost red cup",
        "the blue cup",
    ]


@pytest.mark.parametrize(
    ("pair", "question"),
    [
        ((0, 4), "The red one or the blue one?"),
        ((1, 2), "The cup or the laptop?"),
        ((3, 1), "The one on the right or the one on the left?"),
    ],
)
def test_the_question_that_splits_two(grounder, pair, question):
    assert describer(grounder, TABLE)[0].question(*pair) == question


def test_twins_in_one_place_get_a_true_phrase_that_is_not_unique(grounder):
    twins, _ = describer(grounder, [("cup", "red", 1.0, 0.0)] * 2)
    assert twins.describe(0) == Description("the red cup", False)


@pytest.mark.parametrize("seed", range(5))
def test_a_unique_phrase_grounds_back_to_its_object(grounder, seed):
    rng = np.random.default_rng(seed)
    kinds = rng.choice(["cup", "bowl", "apple", "book"], 8), rng.choice(["red", "blue"], 8)
    cells = np.divmod(rng.permutation(32)[:8], 8)  # No two stand in one another.
    x, y = 0.25 * np.array(cells) + rng.uniform(0, 0.1, (2, 8)) + [[1], [-1]]
    rows = list(zip(*kinds, x, y, strict=True))
    room, scene = describer(grounder, rows)
    unique = {i: said.text for i in range(8) if (said := room.describe(i)).unique}
    assert len(unique) >= 7
    found = {i: grounder.in_scene(text, scene).candidates[0][0] for i, text in unique.items()}
    assert found == {i: i for i in unique}
