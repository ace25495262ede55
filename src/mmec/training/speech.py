"""Generated text as it is spoken or typed, with the places of its marked spans."""

import re
from dataclasses import dataclass
from random import Random

from mmec.training.grammar import Grammar

_MARK = re.compile(r"<(\w+):([^>]*)>")
_CHUNK = re.compile(r"(?:<[^>]*>|[^\s<])+")
_CLITIC = re.compile(r" ('(?:s|d|re|m|ll|ve)\b|n't\b)")
_FORMS = [
    ("that's", "that is"),
    ("it's", "it is"),
    ("i'm", "i am"),
    ("don't", "do not"),
    ("isn't", "is not"),
    ("you're", "you are"),
    ("i meant", "i ment"),
    ("want to", "wanna"),
    ("give me", "gimme"),
    ("okay", "ok"),
    ("you", "u"),
    ("please", "pls"),
    ("colour", "color"),
    ("this one", "this 1"),
    ("one", "on"),
    ("one", "won"),
    ("no", "know"),
    ("there", "their"),
    ("here", "hear"),
    ("right", "write"),
    ("meant", "mint"),
    ("this", "dis"),
    ("the", "teh"),
]
_ENOUGH_WORDS = 6  # With fewer, one wrong word can change the meaning.
_TRUE_FORMS = 6  # The forms before this one are equal, and so swap both ways.


@dataclass(frozen=True)
class Utterance:
    """`spans` gives the characters of the first span of each role."""

    text: str
    spans: dict[str, tuple[int, int]]

    def span_text(self, role: str) -> str | None:
        return self.text[slice(*self.spans[role])] if role in self.spans else None


def unmarked(text: str) -> str:
    return _MARK.sub(r"\2", text)


def parse(marked: str) -> Utterance:
    pieces = _MARK.split(_CLITIC.sub(r"\1", " ".join(marked.split())).replace(" ,", ","))
    text, spans = pieces[0], dict[str, tuple[int, int]]()
    for role, inside, after in zip(pieces[1::3], pieces[2::3], pieces[3::3], strict=True):
        spans.setdefault(role, (len(text), len(text) + len(inside)))
        text += inside + after
    return Utterance(text, spans)


def roughen(marked: str, grammar: Grammar, rng: Random) -> str:
    """Add fillers, stutters, slips and dropped articles. Marked spans stay whole."""
    marked = _CLITIC.sub(r"\1", marked)
    index = rng.randrange(len(_FORMS))
    usual, other = _FORMS[index][:: rng.choice((1, -1)) if index < _TRUE_FORMS else 1]
    if index < _TRUE_FORMS or rng.random() < 0.25:
        marked = re.sub(rf"\b{usual}\b(?![^<]*>)", other, marked)
    if rng.random() < 0.12:
        marked = marked.replace("'", "")
    chunks = _CHUNK.findall(marked)
    # A misheard word also stands for any word that the templates lack.
    if len(chunks) >= _ENOUGH_WORDS and rng.random() < 0.15:
        at = rng.randrange(len(chunks))
        if "<" not in chunks[at]:
            chunks[at] = grammar.say("misheard", rng)
    if rng.random() < 0.7:
        return " ".join(chunks)
    for _ in range(rng.choice((1, 1, 2))):
        at, roll = rng.randrange(len(chunks)), rng.random()
        word = chunks[at]
        if roll < 0.45:
            chunks.insert(at + (rng.random() < 0.2), grammar.say("filler", rng))
        elif roll < 0.62 and "<" not in word:
            chunks.insert(at, word)
        elif roll < 0.8 and word.isalpha() and len(word) > 4:
            cut = rng.randrange(1, len(word) - 1)
            slip = rng.choice(("", word[cut] * 2))
            chunks[at] = word[:cut] + slip + word[cut + 1 :]
        elif roll >= 0.8:
            chunks = [chunk for chunk in chunks if chunk not in ("the", "a")] or chunks
    return " ".join(chunks)
