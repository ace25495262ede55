"""Two utterances as T5's input, with the way back from its tokens to the person's own text."""

import unicodedata
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import regex
from tokenizers import Tokenizer

from mmec.errors import InputError

MAX_CHARACTERS = 1000
_WORD = regex.compile(
    r"[\p{L}\p{N}][\p{L}\p{N}\p{M}]*(?:['\u2019\-][\p{L}\p{N}][\p{L}\p{N}\p{M}]*)*"
)
# A letter can unfold into dozens of tokens, and T5's cost grows with the square of their number.
# English within `MAX_CHARACTERS` stays below both limits.
MAX_TOKENS, _WORD_TOKENS = 320, 24
_END, _UNKNOWN = 1, 2  # T5's </s> and <unk>.


class Word(NamedTuple):
    """Its characters in the utterance, and its first and last token in the prompt."""

    start: int
    end: int
    first: int
    last: int


Span = tuple[Word, Word]
"""The first and the last word of a phrase."""


@dataclass(frozen=True)
class Prompt:
    u1: str
    u2: str
    confirming: bool
    tokens: list[int]
    words1: list[Word]
    words2: list[Word]


def check_length(utterance: str) -> None:
    if len(utterance) > MAX_CHARACTERS:
        raise InputError(
            f"An utterance may have {MAX_CHARACTERS} characters, but this has {len(utterance)}."
        )


def quote(text: str, span: Span) -> str:
    return text[span[0].start : span[1].end]


class Prompter:
    """The model sees words only: no letter case, accents, punctuation or emoji."""

    def __init__(self, backbone: Path) -> None:
        self._tokenizer = Tokenizer.from_file(str(backbone / "tokenizer.json"))
        self._tokens = lru_cache(maxsize=50_000)(self._tokenize)

    def prompt(self, u1: str | None, u2: str, confirming: bool) -> Prompt:
        u1 = u1 or ""
        tokens = list(self._tokens("correction:"))
        words1 = self._append(u1, tokens)
        tokens += self._tokens("answer:" if confirming else "then:")
        words2 = self._append(u2, tokens)
        return Prompt(u1, u2, confirming, [*tokens, _END], words1, words2)

    def _append(self, utterance: str, tokens: list[int]) -> list[Word]:
        check_length(utterance)
        words, limit = [], len(tokens) + MAX_TOKENS
        for match in _WORD.finditer(utterance):
            first = len(tokens)
            if first + len(spelt := self._tokens(match[0])) > limit:
                break
            tokens += spelt
            words.append(Word(match.start(), match.end(), first, len(tokens) - 1))
        return words

    def _tokenize(self, word: str) -> list[int]:
        letters = unicodedata.normalize("NFKD", word.upper().casefold().replace("\u2019", "'"))
        plain = "".join(letter for letter in letters if not unicodedata.combining(letter))
        tokens = self._tokenizer.encode(plain, add_special_tokens=False).ids
        return tokens[:_WORD_TOKENS] or [_UNKNOWN]
