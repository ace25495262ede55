"""Trains the remark classifier, in about two minutes on one core.

`python -m mmec.training.remarks LANGUAGE_FOLDER OUT.safetensors`
"""

import sys
from collections import OrderedDict
from collections.abc import Iterator
from pathlib import Path
from random import Random

import numpy as np
import torch
from safetensors.torch import save_file
from torch import nn

from mmec.correction.alarms import is_alarm
from mmec.correction.language.tidying import tidied
from mmec.correction.meaning import Act
from mmec.correction.remarks import REMARK_ACTS, Sentences
from mmec.runtime.pretrained import MINILM
from mmec.runtime.settings import RuntimeSettings
from mmec.training.corpora import human_rules
from mmec.training.dialogues import Writer
from mmec.training.grammar import Grammar

# For each 100 dialogues, so many sentences of these rules.
_RULES = {
    "alarm": (Act.ALARM, 8),
    "wait": (Act.WAIT, 4),
    "human_wait": (Act.WAIT, 1),
    "repeat": (Act.REPEAT, 3),
    "human_repeat": (Act.REPEAT, 1),
    "small_talk": (Act.CHAT, 8),
    "human_small_talk": (Act.CHAT, 1),
    "stray_word": (Act.CHAT, 2),
    "forget": (Act.FORGET, 2),
    "whose_it_is": (Act.TEACH, 2),
    "errand": (Act.COMMAND, 4),
    "human_command": (Act.COMMAND, 4),
    "human_talk": (Act.COMMAND, 3),
    "terse": (Act.COMMAND, 2),
    "abort": (Act.ABORT, 2),
}
# These kinds mix several acts of the classifier, or show only beside the first utterance.
_MIXED = ("remark", "unsure", "stray_unsure", "stray_correction", "stray_no", "stray_yes")
_MIXED_CORRECTIONS = ("restated", "relesson", "denial")
_HIDDEN, _BATCH, _EPOCHS = 256, 256, 30


def examples(grammar: Grammar, hundreds: int, rng: Random) -> Iterator[tuple[str, Act]]:
    writer = Writer(grammar, rng, rough=False)
    for _ in range(hundreds):
        for dialogue in (writer.dialogue() for _ in range(100)):
            if dialogue.kind not in (*_MIXED, *_MIXED_CORRECTIONS):
                yield dialogue.u2.text, dialogue.act
        for rule, (act, count) in _RULES.items():
            for name in (grammar.say("thing", rng) for _ in range(count)):
                yield grammar.say(rule, rng, {"SAME": name, "THE_SAME": f"the {name}"}), act


def train(language: Path, out: Path, hundreds: int = 300) -> None:
    grammar = Grammar(human_rules(language, held_out=False))
    drawn = [(tidied(text), act) for text, act in examples(grammar, hundreds, Random(0))]
    drawn = [(text, act) for text, act in drawn if act is Act.ALARM or not is_alarm(text)]
    texts = sorted({text for text, _ in drawn}, key=lambda text: (len(text), text))
    sentences = Sentences(MINILM, RuntimeSettings(device="cpu"))
    parts = [sentences.vectors(texts[start : start + 64]) for start in range(0, len(texts), 64)]
    vectors = dict(zip(texts, np.concatenate(parts), strict=True))
    inputs = torch.tensor(np.array([vectors[text] for text, _ in drawn]))
    network = _fitted(inputs, torch.tensor([REMARK_ACTS.index(act) for _, act in drawn]))
    save_file({name: each.half() for name, each in network.state_dict().items()}, out)


def _fitted(vectors: torch.Tensor, acts: torch.Tensor) -> nn.Module:
    torch.manual_seed(0)
    size = vectors.shape[1]
    hidden = nn.Linear(size, _HIDDEN)
    layers = OrderedDict[str, nn.Module](noise=nn.Dropout(0.2), hidden=hidden, relu=nn.ReLU())
    layers.update(drop=nn.Dropout(0.3), acts=nn.Linear(_HIDDEN, len(REMARK_ACTS)))
    network, scale = nn.Sequential(layers), size**0.5
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.1)
    batches = [b for _ in range(_EPOCHS) for b in torch.randperm(len(acts)).split(_BATCH)]
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 3e-3, len(batches))
    for batch in batches:
        logits = network(scale * vectors[batch])
        nn.functional.cross_entropy(logits, acts[batch], label_smoothing=0.01).backward()
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()
    hidden.weight.data *= scale
    return network


if __name__ == "__main__":
    train(Path(sys.argv[1]), Path(sys.argv[2]))
