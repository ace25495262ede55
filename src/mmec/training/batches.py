"""Examples as padded tensors. Each step's batch depends only on the seed and the step."""

import math
from collections.abc import Sequence
from random import Random
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from mmec.correction.inputs import MAX_REGIONS, Phrase, inputs
from mmec.correction.meaning import MODEL_ACTS, Act
from mmec.correction.prompt import Prompt, Prompter, Span, Word
from mmec.training.dialogues import NAMED_AGAIN, Writer
from mmec.training.grammar import Grammar
from mmec.training.scenes import Example, Scenes
from mmec.training.settings import TrainingSettings
from mmec.training.speech import Utterance

IGNORED = -100  # The default `ignore_index` of torch's cross entropy.
_LONGEST_TOKENS = 64
_SCENES = 128
_MOST_REGIONS = (6,) * 12 + (8, 8, 12, MAX_REGIONS)


class Batch(NamedTuple):
    inputs: list[Tensor]
    acts: Tensor
    pointers: Tensor
    rivals: Tensor  # The same, but for the other object where nothing tells the two apart.
    regions: Tensor  # A distribution for each example, or zeros where none is to be learned.


def prompt_of(example: Example, prompter: Prompter) -> Prompt:
    dialogue = example.dialogue
    return prompter.prompt(dialogue.u1.text, dialogue.u2.text, dialogue.confirming)


def collate(examples: Sequence[Example], prompts: Sequence[Prompt]) -> Batch:
    rows, pointers, rivals, targets = [], [], [], []
    for example, prompt in zip(examples, prompts, strict=True):
        dialogue = example.dialogue
        spans = _spans(dialogue.u1, prompt.words1) | _spans(dialogue.u2, prompt.words2)
        # The name comes first, unless the correction itself names the rival.
        named = dialogue.meant == "rival" and dialogue.kind in NAMED_AGAIN
        phrases = [
            Phrase(spans[role], example.vectors[role])
            if role in spans and role in example.vectors
            else None
            for role in (("rival", "name", "phrase") if named else ("name", "rival", "phrase"))
        ]
        rows.append(inputs(prompt, phrases, example.regions, example.size))
        nothing = len(prompt.tokens) - 1 if dialogue.act is Act.CORRECTION else IGNORED
        name, phrase = spans.get(dialogue.meant), _ends(spans.get("phrase"), nothing)
        decided = example.target is not None or dialogue.kind in NAMED_AGAIN
        pointers.append([*_ends(name, IGNORED), *phrase])
        rivals.append([*_ends(name if decided else spans.get("rival", name), IGNORED), *phrase])
        none = np.zeros(1 + len(example.regions))
        targets.append(none if example.target is None else example.target)
    return Batch(
        [_padded(column) for column in zip(*rows, strict=True)],
        torch.tensor([MODEL_ACTS.index(example.dialogue.act) for example in examples]),
        torch.tensor(pointers),
        torch.tensor(rivals),
        _padded(targets).float(),
    )


class Batches:
    """Each step's examples, in `pieces` of like length, so that little time goes on padding.

    The first `text_steps` have no regions. After them, every fourth step has.
    """

    def __init__(
        self,
        grammar: Grammar,
        scenes: Scenes,
        prompter: Prompter,
        settings: TrainingSettings,
        pieces: int,
    ) -> None:
        self._grammar, self._scenes, self._prompter = grammar, scenes, prompter
        self._settings, self._piece = settings, math.ceil(settings.batch / pieces)

    def step(self, step: int) -> list[Batch]:
        rng, size = Random(f"{self._settings.seed}/{step}"), self._settings.batch
        text_only = step < self._settings.text_steps or step % 4
        most = 0 if text_only else rng.choice(_MOST_REGIONS)
        rows: list[tuple[Example, Prompt]] = []
        while len(rows) < size:
            example = self._example(rng, most)
            prompt = prompt_of(example, self._prompter)
            if len(prompt.tokens) <= _LONGEST_TOKENS:
                rows.append((example, prompt))
        rows.sort(key=lambda row: len(row[1].tokens))
        pieces = (rows[start : start + self._piece] for start in range(0, size, self._piece))
        return [collate(*zip(*piece, strict=True)) for piece in pieces]

    def scenes(self, step: int) -> Batch:
        """Corrections with regions only, for `fit_evidence`."""
        rng = Random(f"{self._settings.seed}/scenes/{step}")
        most = rng.choice(_MOST_REGIONS)
        examples = [self._scenes.example(rng, most, rough=False) for _ in range(_SCENES)]
        return collate(examples, [prompt_of(example, self._prompter) for example in examples])

    def _example(self, rng: Random, most: int) -> Example:
        if most and rng.random() < 0.7:
            return self._scenes.example(rng, most)
        dialogue = Writer(self._grammar, rng).dialogue()
        if most and dialogue.act is not Act.CORRECTION:  # People point without correcting, too.
            return Example(dialogue, *self._scenes.regions(rng, most)[1:])
        return Example(dialogue)


def _spans(utterance: Utterance, words: list[Word]) -> dict[str, Span]:
    spans = {}
    for role, (start, end) in utterance.spans.items():
        if inside := [word for word in words if word.start < end and word.end > start]:
            spans[role] = inside[0], inside[-1]
    return spans


def _ends(span: Span | None, default: int) -> tuple[int, int]:
    return (span[0].first, span[1].last) if span else (default, default)


def _padded(arrays: Sequence[np.typing.ArrayLike]) -> Tensor:
    return pad_sequence([torch.as_tensor(array) for array in arrays], batch_first=True)
