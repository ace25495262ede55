"""Speech to text. Whisper hears a few seconds instead of its usual thirty, which is far quicker."""

import json
import re
from collections.abc import Sequence

import numpy as np
from tokenizers import Tokenizer

from mmec.errors import ModelError
from mmec.geometry import Array
from mmec.runtime.hub import model_folder
from mmec.runtime.networks import Recipe, load
from mmec.runtime.settings import RuntimeSettings
from mmec.voice import RATE_HZ

LEAST_S = 6
_PROMPT_TOKENS = 60
_TOKENS_PER_S = 8
_LEAST_LOG_CHANCE = -1.2  # A token's mean. Below it, Whisper is making words of a noise.


def recipe(part: str, source: str) -> Recipe:
    return Recipe(f"mmec.voice.whisper_torch:whisper_{part}", source)


class Whisper:
    def __init__(self, source: str, runtime: RuntimeSettings) -> None:
        folder = model_folder(source)
        self._config = json.loads((folder / "generation_config.json").read_text())
        if self._config.get("is_multilingual", True):
            raise ModelError(
                f"'{source}' is no English-only Whisper, such as openai/whisper-base.en."
            )
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._listen = load(recipe("listener", source), runtime)
        self._spell = load(recipe("speller", source), runtime)

    def transcribe(self, samples: Array, names: Sequence[str] = ()) -> str:
        """The words in up to 30 s of sound, or nothing. `names` are expected, the first most."""
        seconds = len(samples) / RATE_HZ
        padded = np.zeros(min(max(LEAST_S, int(seconds) + 3), 30) * RATE_HZ, np.float32)
        padded[: len(samples)] = samples * (0.5 / max(np.abs(samples).max(), 1e-4))
        heard = self._listen(padded[None])
        config, end = self._config, self._config["eos_token_id"]
        tokens = [*self._prompt(names), config["decoder_start_token_id"]]
        tokens.append(config["no_timestamps_token_id"])
        past = np.zeros((len(heard), heard[0].shape[1], 1, heard[0].shape[3]), np.float32)
        spelt: list[int] = []
        log_chances = []
        while len(spelt) < 8 + _TOKENS_PER_S * seconds:
            (logits,), past = self._spell(np.array(tokens), past, *heard)
            logits[config["suppress_tokens"]] = logits[end + 1 :] = -np.inf
            tokens = [int(logits.argmax())]
            log_chances.append(-np.log(np.exp(logits - logits.max()).sum()))
            if tokens == [end]:
                break
            spelt += tokens
        text: str = self._tokenizer.decode(spelt).strip()
        self.last = np.mean(log_chances)
        return text if np.mean(log_chances) > _LEAST_LOG_CHANCE and re.search(r"\w", text) else ""

    def _prompt(self, names: Sequence[str]) -> list[int]:
        """Whisper spells a word as it was spelt in what it takes to be the sentence before."""
        if not names:
            return []
        ids = self._tokenizer.encode(f" {', '.join(names)}.", add_special_tokens=False).ids
        words = [token for token in ids if token < self._config["eos_token_id"]]
        return [self._config["prev_sot_token_id"], *words[:_PROMPT_TOKENS]]
