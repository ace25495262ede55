import numpy as np
import torch

from mmec.reference.reasoning.machine import INITIAL, Machine
from mmec.reference.reasoning.oracle import OracleGraph, Scene
from mmec.reference.reasoning.simulated import cases
from mmec.reference.reasoning.training import train


def test_torch_and_numpy_run_the_same_machine(grounder):
    tensors = {name: torch.tensor(values) for name, values in grounder.weights.items()}
    for case in cases(18, seed=5, test=False):
        expression = grounder.parser.parse(case["expression"])
        graph = OracleGraph(Scene.model_validate(case["scene"]), grounder.words)
        machines = Machine(graph, grounder.weights, ""), Machine(graph, tensors, "", torch)
        first, second = (each.probabilities(each.run(expression.target)) for each in machines)
        np.testing.assert_allclose(first, second.numpy(), atol=1e-9)


def test_training_is_seeded_and_follows_the_labels(grounder):
    samples = [case for case in cases(24, seed=0, test=False) if case["tags"][0] == "pointed"]
    for case in samples:  # Labels that ignore the gesture.
        named = {each["id"]: each["name"] for each in case["scene"]["objects"]}
        twins = [key for key, name in named.items() if name == named[case["target_id"]]]
        case["target_id"] = next(key for key in twins if key != case["target_id"])
    first, second = (train(grounder, samples, seed=0, epochs=3) for _ in range(2))
    assert all(np.array_equal(first[name], second[name]) for name in INITIAL)
    assert first["pointed"][0] < 0.95 * INITIAL["pointed"][0]


def test_the_shipped_weights_carry_to_unseen_objects_and_wording(grounder):
    hits = []
    for case in cases(144, seed=9, test=True):
        result = grounder.in_scene(
            case["expression"], Scene.model_validate(case["scene"])
        ).as_json()
        hits.append(next((each["id"] for each in result["candidates"]), None) == case["target_id"])
    assert np.mean(hits) >= 0.92  # A floor for this small sample; the docs give the figure.
