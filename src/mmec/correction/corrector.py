"""The correction model: what an utterance means, and which region a correction is about."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np

from mmec.correction.decoding import Reading
from mmec.correction.inputs import MAX_REGIONS, Inputs, Phrase, caption, inputs, padded
from mmec.correction.language.tidying import repaired, tidied
from mmec.correction.meaning import ANSWERS, Act, Meaning, Resolution
from mmec.correction.prompt import Prompt, Prompter, Span, check_length, quote
from mmec.correction.reader import Reader
from mmec.correction.remarks import Remarks
from mmec.correction.settings import CorrectionSettings
from mmec.correction.weights import checked_weights, phrasebook
from mmec.errors import InputError
from mmec.geometry import softmax
from mmec.regions.region import Region
from mmec.regions.siglip import TextEncoder
from mmec.runtime.hub import model_folder
from mmec.runtime.networks import Recipe, load
from mmec.runtime.settings import RuntimeSettings

# Between two objects of one command, the model trusts the look too little on unseen photos.
_LOOK_WEIGHT = 2.0


def vlt5_recipe(settings: CorrectionSettings) -> Recipe:
    weights = str(checked_weights(settings))
    return Recipe(
        "mmec.correction.vlt5:vlt5",
        settings.backbone,
        {"weights": weights},
        files=(weights, str(Path(__file__).with_name("backbone.py"))),
    )


class Corrector:
    """One thread at a time may use it. An utterance over `MAX_CHARACTERS` is an `InputError`."""

    def __init__(self, settings: CorrectionSettings, runtime: RuntimeSettings) -> None:
        self._network = load(vlt5_recipe(settings), runtime)
        self._prompter = Prompter(model_folder(settings.backbone))
        self.text = TextEncoder(runtime, settings.feature_model)
        self._phrasebook = phrasebook(checked_weights(settings))
        self._read_text = lru_cache(maxsize=32)(self._read_words)
        remarks = lru_cache(maxsize=16)(Remarks(settings.sentence_model, runtime))
        self._reader = Reader(self._read_text, remarks, settings.yes_probability)

    def read(self, u1: str | None, u2: str, confirming: bool = False) -> Meaning:
        """All that `u2` means, after `u1`. With `confirming`, the robot has asked a question."""
        return self._reader.read(u1 or "", u2, confirming)

    def understand(
        self, u1: str | None, u2: str, confirming: bool = False, strays: bool = False
    ) -> Meaning:
        """`read`, cut down to one of `MODEL_ACTS` and a label. A correction's is from `u1`.

        A yes, no or "stop" to no question is a command, unless `strays` asks to tell it apart:
        the utterance to correct is still the one before it.
        """
        check_length(u2)
        u1, meaning = u1 or "", self.read(u1, u2, confirming)
        act, said = meaning.act, self._read_text(repaired(u1), tidied(u2), confirming)
        if act is Act.PLACE and meaning.label:
            return Meaning(Act.CORRECTION, meaning.label)
        if act is Act.CORRECTION or (act is Act.ALARM and meaning.corrects):
            if confirming and (said.act is Act.NO or meaning.toward):
                return Meaning(Act.NO)
            label = meaning.label if meaning.label and meaning.label in u1 else None
            label = label or self._reader.name(u1)
            return Meaning(Act.CORRECTION, label) if label else Meaning(Act.COMMAND)
        if act in (Act.TEACH, Act.POINT):
            return Meaning(act, meaning.label)
        if act in (Act.ALARM, Act.FORGET) and said.act is Act.ABORT:
            act = Act.ABORT
        return Meaning(act if act in ANSWERS and (confirming or strays) else Act.COMMAND)

    def anticipate(self, u1: str) -> None:
        """Encode the names in the command `u1` now, so that a later `resolve` need not."""
        u1 = repaired(u1)
        text = self._read_text(u1, "no, this one", False)
        if name := text.name():
            self._phrase(u1, name)
            self._phrase(u1, text.rival(name))

    def resolve(
        self, u1: str, u2: str, regions: Sequence[Region], size: tuple[int, int]
    ) -> Resolution:
        """Score the regions of a picture of `size` (width, height) for the correction `u2`.

        Only the `MAX_REGIONS` with the highest prior can score. Where `u1` names two objects, the
        regions' look can change the label that `understand` gave.
        """
        check_length(u1)
        check_length(u2)
        u1, u2 = repaired(u1), tidied(u2)
        text = self._read_text(u1, u2, False)
        prompt, name = text.prompt, text.name()
        if name is None:
            raise InputError(f"The first utterance, {u1!r}, names nothing to correct.")
        if not regions:
            return Resolution(quote(u1, name), ())
        rival = text.rival(name)
        phrases = [
            self._phrase(u1, name),
            self._phrase(u1, rival),
            self._phrase(u2, text.description()),
        ]
        order = sorted(range(len(regions)), key=lambda i: (-regions[i].prior, regions[i].box))
        order = order[:MAX_REGIONS]
        both = self._read(prompt, inputs(prompt, phrases, [regions[i] for i in order], size))
        scores = np.zeros(len(regions))
        scores[order] = softmax(both.regions)[1:]
        if rival:
            said, seen = text.lead(rival, name), both.lead(rival, name)
            name = rival if said + _LOOK_WEIGHT * (seen - said) > 0 else name
        return Resolution(quote(u1, name), tuple(scores.tolist()))

    def _phrase(self, utterance: str, span: Span | None) -> Phrase | None:
        if span is None:
            return None
        text = caption(quote(utterance, span))
        known = self._phrasebook.get(text)
        return Phrase(span, self.text.encode(text) if known is None else known)

    def _read_words(self, u1: str, u2: str, confirming: bool) -> Reading:
        prompt = self._prompter.prompt(u1, u2, confirming)
        return self._read(prompt, inputs(prompt))

    def _read(self, prompt: Prompt, example: Inputs) -> Reading:
        outputs = self._network(*(array[None] for array in padded(example)))
        acts, pointers, regions = (output[0] for output in outputs)
        return Reading(
            prompt, acts, pointers[:, : len(prompt.tokens)], regions[: len(example.priors)]
        )
