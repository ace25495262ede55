"""Training the state machine, in torch, with cross-entropy."""

import json
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import torch
from safetensors.numpy import save_file

from mmec.errors import InputError
from mmec.reference.grounder import Grounder
from mmec.reference.reasoning.machine import FITS, INITIAL, Machine, Weights
from mmec.reference.reasoning.oracle import OracleGraph, Scene
from mmec.reference.reasoning.simulated import Case, cases
from mmec.reference.settings import ReferenceSettings
from mmec.runtime.settings import RuntimeSettings

SAMPLES = 104
TEST_CASES = 540
_EPOCHS, _BATCH, _RATE = 8, 8, 0.03
_PULL = 0.05  # Towards the initial weights: 104 samples say little about some of them.


def train(grounder: Grounder, samples: Iterable[Case], seed: int, epochs: int = _EPOCHS) -> Weights:
    """Each weight is its initial value times a learned factor, so that one rate suits them all."""
    problems = []
    for case in samples:
        scene = Scene.model_validate(case["scene"])
        ids = [*(each.id for each in scene.objects), None]
        expression = grounder.parser.parse(case["expression"], scene.names())
        problems.append(
            (expression, OracleGraph(scene, grounder.words), ids.index(case["target_id"]))
        )
    initial = {name: torch.tensor(values, dtype=torch.float64) for name, values in INITIAL.items()}
    logs = {name: torch.zeros_like(values, requires_grad=True) for name, values in initial.items()}
    optimizer, rng = torch.optim.Adam(logs.values(), _RATE), np.random.default_rng(seed)
    for _ in range(epochs):
        for batch in np.array_split(rng.permutation(len(problems)), -(-len(problems) // _BATCH)):
            weights = {name: initial[name] * logs[name].exp() for name in initial}
            losses = [_PULL * len(batch) * log.square().sum() for log in logs.values()]
            for expression, graph, answer in (problems[index] for index in batch):
                assert expression.target
                machine = Machine(graph, weights, expression.viewer, torch)
                state = machine.run(expression.target)
                nothing = 1 / (1 + (state.fit.max() / FITS) ** 2)
                chances = torch.cat([(1 - nothing) * machine.probabilities(state), nothing[None]])
                losses.append(-(chances[answer] + 1e-6).log())
            optimizer.zero_grad()
            torch.stack(losses).sum().backward()
            optimizer.step()
    return {name: (initial[name] * logs[name].exp()).detach().numpy() for name in initial}


def run(out: Path, seed: int) -> Path:
    """Write the weights, and the held-out cases that `mmec eval` measures them on."""
    if seed < 0:
        raise InputError(f"The seed must be 0 or more, not {seed}.")
    grounder = Grounder(ReferenceSettings(), RuntimeSettings())
    torch.set_num_threads(1)  # The tensors are tiny.
    weights = train(grounder, cases(SAMPLES, seed, test=False), seed)
    lines = [json.dumps(case) + "\n" for case in cases(TEST_CASES, seed, test=True)]
    try:
        out.mkdir(parents=True, exist_ok=True)
        (out / "cases.jsonl").write_text("".join(lines), encoding="utf-8")
        save_file(dict(weights), out / "machine.safetensors")
    except OSError as error:
        raise InputError(f"Cannot write to {out}: {error.strerror}.") from error
    return out / "machine.safetensors"
