"""From text to tagged chunks: the grammar's phrases, known names, and spaCy for the other words."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from mmec.memory.names import WORD, fold
from mmec.reference.language import lexicon
from mmec.reference.language.grammar import PATTERNS

_LONGEST = 9  # words in a phrase or a name
_BEFORE_NOUN = {"article", "this", "number", "ordinal", "word"}
_AFTER_VERB = {"article", "this", "that", "it", "viewer"}


@dataclass(eq=False)
class Chunk:
    """`tag` is one of the grammar's, or "word" for a noun or adjective, "name" for one of the
    given names, or "unread". `pause` is the punctuation before it, and `token` spaCy's."""

    tag: str
    value: str
    text: str
    span: tuple[int, int]
    pause: str = ""
    token: Any = None

    @property
    def viewer(self) -> str:
        words = set(self.text.split())
        if words & {"your", "you", "youre", "robot", "robots", "camera", "cameras"}:
            return "robot"
        return "speaker" if words & {"my", "me", "i", "im", "our", "speakers"} else ""


def chunks(text: str, parse: Callable[[list[str]], Any], names: Collection[str]) -> list[Chunk]:
    """`names` are keys that stay whole, whatever words they hold."""
    matches = list(WORD.finditer(text))
    words = [fold(match[0]) for match in matches]
    ends = [0, *(match.end() for match in matches)]
    gaps = [text[end : match.start()] for end, match in zip(ends, matches, strict=False)]
    pauses = [
        "." if re.search("[.!?;:]", g) else "," * bool(re.search("[,(]| - ", g)) for g in gaps
    ]
    spoken = [each for pair in zip(pauses, words, strict=True) for each in pair if each]
    tokens = [token for token in parse(spoken) if token.text not in (".", ",")]
    found: list[Chunk] = []
    start = 0
    while start < len(words):
        stop = next((i for i in range(start + 1, len(words)) if pauses[i]), len(words))
        options = _readings(words[start : start + _LONGEST], stop - start, names)
        coming = words[start + options[0][2] : stop][:_LONGEST]
        if options[0][0] in ("side", "from") and coming and options[0][2] > 1:
            following = _readings(coming, len(coming), names)[0][0]
            if following in ("word", "name", "one") or coming[0] == "most":  # "at the left cup"
                options = [each for each in options if each[0] not in ("side", "from")] + options
        tag, value, count = options[0]
        last = start + count - 1
        span = matches[start].start(), matches[last].end()
        said = " ".join(words[start : last + 1])
        found.append(Chunk(tag, value, said, span, pauses[start], tokens[last]))
        start += count
    edge = Chunk("edge", "", "", (0, 0))
    for before, chunk, after in zip([edge, *found], found, [*found[1:], edge], strict=False):
        chunk.tag = _in_context(edge if chunk.pause else before, chunk, after)
    return _without_possessives(found, text)


def _without_possessives(found: list[Chunk], text: str) -> list[Chunk]:
    """Read "on the bowl's left" as "left of the bowl"."""
    for owner, side in pairwise(list(found)):
        owned = side.tag == "side" and re.fullmatch("['\u2019][sS]", text[slice(*owner.span)][-2:])
        leads = [each for each in found[: found.index(owner)] if each.text in ("on", "to", "at")]
        if owned and leads and side.value in ("left", "right", "front", "back"):
            leads[-1].tag, leads[-1].value, leads[-1].text = "relation", side.value, side.text
            owner.text, side.tag = owner.text[:-1], "filler"
    return found


def _readings(
    words: list[str], unbroken: int, names: Collection[str]
) -> list[tuple[str, str, int]]:
    """Each way to read the first words, as tag, value and number of words: the longest first."""
    ahead = " ".join(words[:unbroken])
    ends = [match.end() for match in re.finditer(r"\S+", ahead)]
    options = []
    for count in range(len(words), 0, -1):
        phrase = " ".join(words[:count])
        everyday = count <= unbroken and lexicon.is_everyday(f"the {phrase}")
        if phrase in names and not everyday:
            options.append(("name", "", count))
        elif everyday and count > 1:
            options.append(("word", "", count))
    for tag, value, pattern in PATTERNS:
        if match := pattern.match(ahead):
            # Alternatives match in their order, and a later one may be longer.
            end = max([match.end(), *(e for e in ends if pattern.fullmatch(ahead, 0, e))])
            options.append((tag, value, ends.index(end) + 1))
    return sorted(options, key=lambda option: -option[2]) or [("word", "", 1)]


def _in_context(before: Chunk, chunk: Chunk, after: Chunk) -> str:
    """The tag of a word that could be several things."""
    tag, token = chunk.tag, chunk.token
    in_phrase = before.tag in _BEFORE_NOUN
    follows = "edge" if after.pause else after.tag
    if tag == "that":
        relative = before.tag in ("word", "name", "one", "viewer", "side", "order", "and")
        joined = before.tag == "and" and follows in ("word", "name", "one", "edge", "there")
        given = before.tag == "viewer" and follows not in ("is", "with", "viewer", "filler")
        return "is" if relative and not (joined or given) else "this"
    if tag == "one" and chunk.text == "one" and follows == "word" and not in_phrase:
        chunk.value = "1"
        return "number" if before.tag not in ("order", "side") else tag
    if tag == "verb" and before.tag == "article" and follows != "article":
        return "word"
    if tag == "side" and chunk.text in ("back", "lower") and before.tag in ("verb", "it", "viewer"):
        return "filler"
    if tag == "relation" and chunk.text == "next" and before.tag == "article":
        return "filler"
    if tag == "no" and not chunk.value and before.tag not in ("with", "is", "and"):
        return "filler"
    if tag != "word":
        return tag
    if chunk.text == "robot" and not in_phrase and follows in ("verb", "filler", "word"):
        return (
            "filler"
            if before.tag in ("edge", "filler") and not lexicon.is_everyday(after.text)
            else tag
        )
    known = any(lexicon.meanings(kind, chunk.text) for kind in ("name", "color", "shape", "size"))
    opens_clause = before.tag in ("edge", "filler", "and", "to", "viewer")
    particle = after.text in ("up", "at") and not known
    if opens_clause and (follows in _AFTER_VERB - {"that"} or particle):
        return "verb"
    if known or before.tag in ("article", "this", "number", "ordinal"):
        return tag
    # The parse decides for words that nothing else knows.
    if token.pos_ in ("VERB", "AUX") and token.dep_ not in ("amod", "compound"):
        governs = any(child.dep_ in ("dobj", "prt", "prep", "ccomp") for child in token.rights)
        if opens_clause and governs and follows != "relation":
            return "verb"
        if before.tag in ("word", "one", "is", "name") and token.tag_ != "VB" and follows != "word":
            return "unread" if lexicon.meanings("name", before.text) or not in_phrase else tag
    closed = token.pos_ in ("ADP", "SCONJ", "CCONJ", "PRON") or token.text.endswith("ly")
    return "unread" if closed and token.pos_ not in ("NOUN", "PROPN", "ADJ") else tag
