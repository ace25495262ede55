"""Examples as padded tensors. Each step's batch depends only on the seed and the step."""

from collections.abc import Sequence
from random import Random
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence
from torch.utils.data import Dataset

from mmec.correction.decoding import ACTS
from mmec.correction.inputs import MAX_REGIONS, Phrase, inputs
from mmec.correction.meaning import Act
from mmec.correction.prompt import Prompt, Prompter, Span, Word
from mmec.training.dialogues import NAMED_AGAIN, Writer
from mmec.training.grammar import Grammar
from mmec.training.scenes import Example, Scenes
from mmec.training.settings import TrainingSettings
from mmec.training.speech import Utterance

IGNORED = -100  # The default `ignore_index` of torch's cross entropy.
_LONGEST_TOKENS = 88


class Batch(NamedTuple):
    inputs: list[Tensor]
    acts: Tensor
    pointers: Tensor
    regions: Tensor  # A distribution for each example, or zeros where none is to be learned.


def prompt_of(example: Example, prompter: Prompter) -> Prompt:
    dialogue = example.dialogue
    return prompter.prompt(dialogue.u1.text, dialogue.u2.text, dialogue.confirming)


def collate(examples: Sequence[Example], prompts: Sequence[Prompt]) -> Batch:
    rows, pointers, targets = [], [], []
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
        corrects = dialogue.act is Act.CORRECTION
        name = spans.get(dialogue.meant) if corrects or "rival" not in spans else None
        nothing = len(prompt.tokens) - 1 if corrects else IGNORED
        pointers.append([*_ends(name, IGNORED), *_ends(spans.get("phrase"), nothing)])
        none = np.zeros(1 + len(example.regions))
        targets.append(none if example.target is None else example.target)
    return Batch(
        [_padded(column) for column in zip(*rows, strict=True)],
        torch.tensor([ACTS.index(example.dialogue.act) for example in examples]),
        torch.tensor(pointers),
        _padded(targets).float(),
    )


class Batches(Dataset[Batch]):
    """Every third batch has regions, so that the others need no padding for them."""

    def __init__(
        self, grammar: Grammar, scenes: Scenes, prompter: Prompter, settings: TrainingSettings
    ) -> None:
        self._grammar, self._scenes, self._prompter = grammar, scenes, prompter
        self._settings = settings

    def __getitem__(self, step: int) -> Batch:
        rng = Random(f"{self._settings.seed}/{step}")
        most = 0 if step % 3 else rng.choice((6, 6, 6, 6, 8, 8, 12, MAX_REGIONS))
        examples: list[Example] = []
        prompts = []
        while len(examples) < self._settings.batch:
            example = self._example(rng, most)
            prompt = prompt_of(example, self._prompter)
            if len(prompt.tokens) <= _LONGEST_TOKENS:
                examples.append(example)
                prompts.append(prompt)
        return collate(examples, prompts)

    def _example(self, rng: Random, most: int) -> Example:
        if most and rng.random() < 0.9:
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
