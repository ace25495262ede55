"""Speech to text.

Whisper expects thirty seconds of sound, and repeats itself if it is given less. So the silence
after the speech is kept, but as one state in sixteen that draws the attention of all sixteen.
"""

import json
import re
from collections.abc import Sequence

import numpy as np
from tokenizers import Tokenizer

from mmec.correction.language.answers import affirms, is_plain_yes
from mmec.errors import ModelError
from mmec.geometry import Array, softmax
from mmec.runtime.hub import model_folder
from mmec.runtime.networks import Recipe, load
from mmec.runtime.settings import RuntimeSettings
from mmec.voice import RATE_HZ

_PLACES, _PLACE_SAMPLES = 1500, 320
_SILENCE_STRIDE = 16
_NAMES, _PROMPT_TOKENS = 30, 60
_STARTS_NAME, _CONTINUES_NAME = 2.0, 4.0  # Added to a token's logit.
_NEARLY = 0.15  # "Stuff" is "stop" if Whisper gives that this share of its own choice's chance.
_SURE_WORD = 0.6  # Below it, "great" may be "eight".
_TOKENS_PER_S = 8
_NO_SPEECH = 0.6
_LEAST_LOG_CHANCE = -1.5  # A token's mean. Below it, Whisper is making words of a noise.


def recipe(part: str, source: str) -> Recipe:
    return Recipe(f"mmec.voice.whisper_torch:whisper_{part}", source)


class Whisper:
    def __init__(self, source: str, runtime: RuntimeSettings) -> None:
        self._listen = load(recipe("listener", source), runtime)
        self._spell = load(recipe("speller", source), runtime)
        folder = model_folder(source)
        self._config = json.loads((folder / "generation_config.json").read_text())
        if self._config.get("is_multilingual", True):
            raise ModelError(f"'{source}' is not English-only, as openai/whisper-base.en is.")
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))

    def transcribe(self, samples: Array, names: Sequence[str] = ()) -> str:
        """The words in up to 29 s of sound, or nothing. The first thirty `names` are favoured."""
        heard = self.listen(samples * (0.5 / max(np.abs(samples).max(), 1e-4)))
        config, end = self._config, self._config["eos_token_id"]
        if self._is_noise(heard):
            return ""
        spellings = [self._encode(f" {name}") for name in names[:_NAMES]]
        tokens = [config["decoder_start_token_id"], config["no_timestamps_token_id"]]
        if names:  # Whisper spells a word as it was spelt in the sentence before.
            before = self._encode(f" {', '.join(names[:_NAMES])}.")[:_PROMPT_TOKENS]
            tokens = [config["prev_sot_token_id"], *before, *tokens]
        past, spelt, log_chances, opening = None, list[int](), [], None
        while len(spelt) < 8 + _TOKENS_PER_S * len(samples) / RATE_HZ:
            logits, past = self.spell(tokens, past, heard)
            logits[config["suppress_tokens"]] = logits[end + 1 :] = -np.inf
            for token, bonus in _bonuses(spelt, spellings).items():
                logits[token] += bonus
            tokens, opening = [int(logits.argmax())], logits if opening is None else opening
            log_chances.append(-np.log(np.exp(logits - logits.max()).sum()))
            if tokens == [end]:
                break
            spelt += tokens
        text: str = self._tokenizer.decode(spelt).strip()
        if (
            opening is not None
            and len(text.split()) == 1
            and (word := self._safer(text, opening)) != text
        ):
            return word
        return text if np.mean(log_chances) > _LEAST_LOG_CHANCE and re.search(r"\w", text) else ""

    def listen(self, samples: Array) -> list[Array]:
        """What `spell` needs of the sound."""
        count = len(samples) // _PLACE_SAMPLES + 20  # The last of these states is pure silence.
        padded = np.pad(samples, (0, (count + 4) * _PLACE_SAMPLES - len(samples))).astype("f4")
        places = np.r_[:count, _PLACES - 1 : count : -_SILENCE_STRIDE]
        bias = np.where(places < count, 0, np.log(_SILENCE_STRIDE)).astype("f4")
        return [bias, *self._listen(padded[None], np.minimum(places, count), places, bias)]

    def spell(
        self, tokens: list[int], past: Array | None, heard: list[Array]
    ) -> tuple[Array, Array]:
        """The logits of the token after `tokens`, and the `past` for the next call."""
        if past is None:
            past = np.zeros((len(heard) - 1, heard[1].shape[1], 1, heard[1].shape[3]), np.float32)
        logits, past = self._spell(np.array(tokens), past, *heard)
        return logits[0], past

    def _safer(self, word: str, logits: Array) -> str:
        """A lone word has no context to go by. In doubt it refuses or stops, and never confirms."""
        if affirms(word):
            return word
        chances = softmax(logits)
        safe = {each: chances[self._encode(f" {each}")[0]] for each in ("Stop", "No")}
        best = max(safe, key=safe.__getitem__)
        if _NEARLY * chances.max() < safe[best] < chances.max():
            return f"{best}."
        return "" if is_plain_yes(word) and chances.max() < _SURE_WORD else word

    def _is_noise(self, heard: list[Array]) -> bool:
        """Asked without the names: given them, Whisper recites them for a clatter, and is sure."""
        logits, _ = self.spell([self._config["decoder_start_token_id"]], None, heard)
        no_speech = self._config["no_timestamps_token_id"] - 1
        return bool(softmax(logits)[no_speech] > _NO_SPEECH)

    def _encode(self, text: str) -> list[int]:
        ids = self._tokenizer.encode(text, add_special_tokens=False).ids
        return [token for token in ids if token < self._config["eos_token_id"]]


def _bonuses(spelt: list[int], names: list[list[int]]) -> dict[int, float]:
    """The tokens that would start a name, or go on with one."""
    bonuses = {name[0]: _STARTS_NAME for name in names}
    for name in names:
        bonuses |= {name[n]: _CONTINUES_NAME for n in range(1, len(name)) if spelt[-n:] == name[:n]}
    return bonuses
