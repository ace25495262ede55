"""From a command or a bare phrase to reasoning steps."""

import re
import threading
from collections.abc import Callable, Collection
from dataclasses import replace

from mmec.correction.language.places import destination, is_pointed
from mmec.correction.language.tidying import repaired
from mmec.errors import InputError
from mmec.reference.language.asking import plainly
from mmec.reference.language.chunks import Chunk, chunks
from mmec.reference.language.english import load_parser
from mmec.reference.language.expression import Expression, Place
from mmec.reference.language.reading import Reading

MAX_CHARACTERS = 1000


class Parser:
    """`kind_of` tells a colour, shape or size from other adjectives that the lexicon lacks.

    `names` are the keys of learned or listed objects, which stay whole.
    """

    def __init__(self, kind_of: Callable[[str], str | None], folder: str = "") -> None:
        self._kind_of, self._parse = kind_of, load_parser(folder)
        self._lock = threading.Lock()

    def parse(self, text: str, names: Collection[str] = ()) -> Expression:
        text = plainly(repaired(_checked(text)))
        place = self.place(words, names) if (words := destination(text)) else None
        if place and place.deictic:  # That gesture is not at the object.
            before, _, after = text.rpartition(words)
            expression = self._expression(before + after, names)
            return replace(expression, place=place, task=[*expression.task, words])
        return replace(self._expression(text, names), place=place)

    def place(self, words: str, names: Collection[str] = ()) -> Place:
        """The destination that `words` give by themselves: "over there", "next to the phone"."""
        found = [each for each in self._chunks(_checked(words), names) if each.tag != "filler"]
        place = Place(words, deictic=is_pointed(words))
        if not found or found[0].tag not in ("relation", "to", "side"):
            return place
        first, rest = found[0], words[found[0].span[1] :].strip()
        relation = first.value or ("on" if first.text in ("into", "onto") else "near")
        if len(found) > 1 and found[1].tag == "viewer":
            return replace(place, relation=relation, viewer=found[1].value)
        parts = re.split(" and ", rest, maxsplit=1) if relation == "between" else [rest]
        anchors = [self._expression(part, names) for part in parts]
        named = tuple(each for each in anchors if each.steps)
        return replace(place, relation=relation, anchors=named, viewer=first.viewer)

    def _expression(self, text: str, names: Collection[str]) -> Expression:
        return Reading(self._chunks(text, names), self._kind_of).expression(text)

    def _chunks(self, text: str, names: Collection[str]) -> list[Chunk]:
        with self._lock:
            return chunks(text, self._parse, names)


def _checked(text: str) -> str:
    if len(text) > MAX_CHARACTERS:
        raise InputError(
            f"An expression may have {MAX_CHARACTERS:,} characters, not {len(text):,}."
        )
    return text
