"""How well a trained model does on wording and photos that it was not trained on."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
import torch

from mmec.correction.decoding import Reading
from mmec.correction.meaning import Act, Meaning
from mmec.correction.prompt import Prompter
from mmec.correction.settings import CorrectionSettings
from mmec.correction.vlt5 import VLT5
from mmec.geometry import softmax
from mmec.regions.region import Region
from mmec.training.batches import collate, prompt_of
from mmec.training.corpora import table
from mmec.training.dialogues import Dialogue, Name, Writer
from mmec.training.grammar import Grammar
from mmec.training.phrases import Phrases
from mmec.training.scenes import NAMINGS, Example, Scenes
from mmec.training.speech import Utterance, parse

# Sets that may measure but not train, and the column that holds their sentences.
COMMAND_SETS = {
    "gpsr_crowd_paraphrases.tsv": "utterance",
    "epic100_val_unique.tsv": "narration",
    "cmu_tabletop_blocks.tsv": "instruction",
}
_BATCH = 128


class Validator:
    """Each measure takes `count` seeded examples. `misses` collects the wrong meanings."""

    def __init__(self, model: VLT5, prompter: Prompter, count: int) -> None:
        self._model, self._prompter, self._count = model, prompter, count
        self._rng = Random("validation")
        self.misses: list[dict[str, Any]] = []

    def templates(self, grammar: Grammar) -> dict[str, float]:
        """The share with the right act and the exact label, for each kind of utterance."""
        writer = Writer(grammar, self._rng)
        dialogues = [writer.dialogue() for _ in range(8 * self._count)]
        right, false_yes = defaultdict(list), []
        for dialogue, meaning in zip(dialogues, self._meanings(dialogues), strict=True):
            good = self._judge("templates", dialogue, meaning, meaning == dialogue.meaning)
            right[str(dialogue.meaning.act)].append(good)
            if dialogue.confirming and dialogue.act is not Act.YES:
                false_yes.append(meaning.act is Act.YES)
        return {act: _share(goods) for act, goods in right.items()} | {
            "false_yes": _share(false_yes)
        }

    def human_text(self, grammar: Grammar, folder: Path) -> dict[str, float]:
        """`grammar` holds the held-out part of the sets that train."""
        rng, rules, report = self._rng, grammar.rules, {}
        for file, column in COMMAND_SETS.items():
            if (folder / file).exists():
                texts = [Utterance(row[column], {}) for row in table(folder / file)]
                drawn = (rng.sample(texts, 2) for _ in range(2 * self._count))
                pairs = [Dialogue(file, Act.COMMAND, u1, u2) for u1, u2 in drawn]
                report[f"no_correction/{file}"] = _share(
                    [
                        self._judge(file, pair, meaning, meaning.act is not Act.CORRECTION)
                        for pair, meaning in zip(pairs, self._meanings(pairs), strict=True)
                    ]
                )
        this_one, command = parse("no, this one"), parse("bring me the <name:cup>")
        sets = {
            "label/huric": [
                Dialogue("huric", Act.CORRECTION, parse(text), this_one)
                for text in rules["human_request"]
            ]
        }
        for act in (Act.YES, Act.NO, Act.ABORT):
            texts = [parse(text) for text in rules[f"human_{act}"]]
            sets[f"answer/{act}"] = [Dialogue(act, act, command, text, True) for text in texts]
        for name, dialogues in sets.items():
            dialogues = dialogues[: self._count]
            meanings = zip(dialogues, self._meanings(dialogues), strict=True)
            report[name] = _share([self._judge(name, d, m, m == d.meaning) for d, m in meanings])
        return report

    def names(self, scenes: Scenes) -> dict[str, float]:
        """First tries with each kind of name, beside the prior alone, and their calibration."""
        report, confident = {}, []
        for naming in NAMINGS:
            rng = Random("names")
            seeds = [Random(rng.random()) for _ in range(2 * self._count)]
            examples = [scenes.example(seed, 8, naming) for seed in seeds]
            targets = np.array([np.argmax(e.target) for e in examples if e.target is not None])
            scores = [softmax(reading.regions) for reading in self._read(examples)]
            chosen = np.array([1 + score[1:].argmax() for score in scores])
            report[naming] = _share(chosen == targets)
            report["prior_alone"] = _share(targets == 1)
            report["prior_in_three"] = _share((targets >= 1) & (targets <= 3))
            near = [0.75 <= score[1:].max() <= 0.85 for score in scores]
            confident += (chosen == targets)[near].tolist()
        return report | {"right_at_0.8": _share(confident)}

    def ties(self, scenes: Scenes, phrases: Phrases, grammar: Grammar) -> dict[str, float]:
        """Two objects with one prior and one box, of which a description fits one."""
        report, rng = {}, self._rng
        for key, wording in (("colour", "{} one"), ("name", "{}")):
            crops = [crop for crop in scenes.crops if getattr(crop, key)]
            if len({getattr(crop, key) for crop in crops}) < 2:
                continue
            examples: list[Example] = []
            while len(examples) < self._count:
                pair, target = rng.sample(crops, 2), len(examples) % 2
                if getattr(pair[0], key) == getattr(pair[1], key):
                    continue
                words, name = (
                    wording.format(getattr(pair[target], key)),
                    rng.choice(phrases.invented),
                )
                dialogue = Writer(grammar, rng).correction(
                    Name(name), Name("box"), words, described=True
                )
                vectors = {
                    "name": phrases["box"],
                    "rival": phrases["box"],
                    "phrase": phrases[words],
                }
                regions = [Region(pair[0].box, (0, 0), 0.46, crop.feature) for crop in pair]
                vectors[dialogue.meant] = phrases[name]
                examples.append(Example(dialogue, regions, (640, 640), vectors))
            others = rng.sample(examples, len(examples))
            shuffled = [
                replace(e, regions=o.regions) for e, o in zip(examples, others, strict=True)
            ]
            for label, cases in ((key, examples), (f"{key}_shuffled", shuffled)):
                chosen = [reading.regions[1:3].argmax() for reading in self._read(cases)]
                report[label] = _share([choice == i % 2 for i, choice in enumerate(chosen)])
        return report

    def _judge(self, source: str, dialogue: Dialogue, meaning: Meaning, good: bool) -> bool:
        if not good:
            wanted = dialogue.meaning
            self.misses.append(
                {
                    "set": source,
                    "u1": dialogue.u1.text,
                    "u2": dialogue.u2.text,
                    "confirming": dialogue.confirming,
                    "wanted": [wanted.act, wanted.label],
                    "got": [meaning.act, meaning.label],
                }
            )
        return good

    def _meanings(self, dialogues: Sequence[Dialogue]) -> list[Meaning]:
        readings = self._read([Example(dialogue) for dialogue in dialogues])
        return [reading.meaning(CorrectionSettings.yes_probability) for reading in readings]

    def _read(self, examples: Sequence[Example]) -> Iterator[Reading]:
        for start in range(0, len(examples), _BATCH):
            part = examples[start : start + _BATCH]
            prompts = [prompt_of(example, self._prompter) for example in part]
            with torch.inference_mode():
                device = self._model.queries.device
                outputs = self._model(*(x.to(device) for x in collate(part, prompts).inputs))
            for prompt, *logits in zip(prompts, *(x.cpu().numpy() for x in outputs), strict=True):
                yield Reading(prompt, *logits)


def _share(flags: Any) -> float:
    return round(float(np.mean(flags)), 4) if len(flags) else 0.0
