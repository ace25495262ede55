"""The vocabulary of concepts: which words agree, and which rule each other out."""

import re
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

from mmec.memory.names import name_key

SAME, SYNONYM, RELATED, OTHER = 0.99, 0.9, 0.15, 0.002
"""How well one text can stand for another."""
_ENDINGS = (
    ("(kni|wi)ves$", r"\1fe"),
    ("([la])ves$", r"\1f"),
    ("(..[^aeiou])(ies|ie)$", r"\1y"),
    ("(ch|sh|x|ss|[tg]o|^bus)es$", r"\1"),
    ("^mice$", "mouse"),
    ("(..[^su])s$", r"\1"),
)


@dataclass(frozen=True)
class Concept:
    """`word` is its first word, and `wider` the words that cover it, as "fruit" does "apple"."""

    word: str
    words: frozenset[str]
    wider: frozenset[str]


@lru_cache(maxsize=8192)
def stem(text: str) -> str:
    """The text as a key that is the same for singular and plural."""
    words = name_key(text).split()
    for index, word in enumerate(words):
        changed = (re.sub(old, new, word) for old, new in _ENDINGS if re.search(old, word))
        words[index] = next(changed, word)
    return " ".join(words)


@cache
def concepts(kind: str) -> tuple[Concept, ...]:
    """The concepts of `kind`: name, color, shape or size."""
    found, heading = [], [""]
    for line in Path(__file__).with_name("concepts.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            heading = re.split("[:,] ", line.strip("[]"))
        elif line and not line.startswith("#") and heading[0] == kind:
            words = line.split(", ")
            found.append(
                Concept(words[0], *(frozenset(map(stem, w)) for w in (words, heading[1:])))
            )
    return tuple(found)


@cache
def known_words(kind: str) -> frozenset[str]:
    return frozenset().union(*(concept.words | concept.wider for concept in concepts(kind)))


@lru_cache(maxsize=8192)
def meanings(kind: str, text: str) -> frozenset[Concept]:
    """The concepts of the longest known ending of `text`: "old coffee mug" is a mug."""
    words = stem(text).split()
    for start in range(len(words)):
        ending = " ".join(words[start:])
        if found := frozenset(each for each in concepts(kind) if ending in each.words):
            return found
    return frozenset()


def members(word: str) -> list[str]:
    """What a wide word such as "fruit" covers."""
    return [concept.word for concept in concepts("name") if stem(word) in concept.wider]


def is_everyday(name: str) -> bool:
    return stem(name) in known_words("name")


def is_place(name: str) -> bool:
    return any("place" in concept.wider for concept in meanings("name", name))


def size_level(text: str) -> int | None:
    """From -2 for tiny to 2 for huge."""
    said = set(stem(text).split())
    return next((i - 2 for i, concept in enumerate(concepts("size")) if said & concept.words), None)


@lru_cache(maxsize=65536)
def agreement(kind: str, word: str, text: str) -> float | None:
    """How well an attribute's `text` fits the spoken `word`; None if one of them is unknown."""
    said, given = stem(word).split(), stem(text).split()
    if not said or not given:
        return None
    if "".join(said) == "".join(given):
        return SAME
    meant, shown = meanings(kind, word), meanings(kind, text)
    if set(said) <= set(given):
        # "Drill" is a power drill, more surely than "apple" is apple juice.
        return SAME if said[-1] == given[-1] or kind != "name" else SYNONYM
    if said[-1] == given[-1] or meant & shown:
        listed = any(" ".join(said) in concept.words for concept in meant & shown)
        rivals = len(said) > 1 and len(given) > 1 and not set(said[:-1]) & set(given[:-1])
        return RELATED if rivals and not listed else SYNONYM
    parts = shown.union(*(meanings(kind, each) for each in given))
    if any({said[-1], " ".join(said)} & concept.wider for concept in parts):
        return SAME
    if meant & parts or set(given) <= set(said):
        return SYNONYM if kind != "name" or len(said) == 1 else RELATED
    if any(" ".join(given) in concept.wider for concept in meant):
        return RELATED
    return OTHER if shown and (meant or members(word)) else None
