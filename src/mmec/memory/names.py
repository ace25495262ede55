"""Names, in a form that does not depend on case, accents, punctuation or article.

Whose it is and its symbols belong to a name: "my mug" is not "your mug", nor "C++" "C#".
"""

import re
import unicodedata
from collections.abc import Iterable

from mmec.errors import InputError

MAX_NAME_CHARACTERS = 200
OWNERS = ("my", "our", "your")
_ARTICLES = ("the", "a", "an", "this", "that", *OWNERS)
_MARKS = re.escape("".join(c for c in map(chr, range(0x3100)) if unicodedata.category(c)[0] == "M"))
_LETTERS = rf"(?:[^\W_]|[{_MARKS}]|(?<=\d)[.,/](?=\d))+"
WORD = re.compile(rf"{_LETTERS}(?:['\u2019][^\W_]+|[+#]+(?![\w+#]))?")


def fold(word: str) -> str:
    return re.sub(r"[\u0300-\u036f'\u2019]", "", unicodedata.normalize("NFKD", word.casefold()))


def name_key(name: str) -> str:
    """What is left without an article or an owner: "My  Café-Cup" gives "cafe cup"."""
    words = _words(name)
    return " ".join(words[1:] if len(words) > 1 and words[0] in _ARTICLES else words)


def lesson_key(name: str) -> str:
    """What tells one learned name from another: "My ★ Café-Cup" gives "my cafe cup ★"."""
    between = WORD.sub("", name)
    symbols = "".join(c for c in between if unicodedata.category(c) in ("Sc", "Sm", "So"))
    return " ".join(filter(None, [owner_of(name), name_key(name), symbols]))


def checked_key(name: str) -> str:
    if len(name) > MAX_NAME_CHARACTERS:
        raise InputError(f"A name may have {MAX_NAME_CHARACTERS} characters, not {len(name):,}.")
    shown = re.sub(r"[\s\u200c\u200d]", " ", name)  # Persian and emoji need the two joiners.
    if not name_key(name) or not shown.isprintable():
        raise InputError(f"A name needs a letter or a digit, and only printable text: {name!r}.")
    return lesson_key(name)


def owner_of(name: str) -> str:
    """The "my" of "my mug", or nothing."""
    words = _words(name)
    return words[0] if len(words) > 1 and words[0] in OWNERS else ""


def with_owner(label: str, sentence: str) -> str:
    """ "mug" in "bring me my mug" is "my mug"."""
    said = f" {' '.join(_words(sentence))} "
    owners = [owner for owner in OWNERS if f" {owner} {lesson_key(label)} " in said]
    return f"{owners[0]} {label}" if owners else label


class Keys:
    """The stored keys, and which of them a spoken or typed name means."""

    def __init__(self, keys: Iterable[str]) -> None:
        self._stored = frozenset(keys)
        self._shortened: dict[str, list[str]] = {}
        others = set()
        for key in sorted(self._stored):
            bare = key.partition(" ")[2] if owner_of(key) else key
            forms = {key, bare, " ".join(_words(key)), " ".join(_words(bare))}
            for form in forms | {" ".join(_words(re.sub("[+#.,/]", " ", f))) for f in forms}:
                self._shortened.setdefault(form, []).append(key)
            if owner_of(key):
                others |= {f"{owner} {bare}" for owner in OWNERS}
        self.phrases = frozenset(self._shortened.keys() | others)
        """What a parser must keep whole: beside "my mug" also "mug" and "your mug"."""

    def meant_by(self, name: str) -> list[str]:
        """The name itself, else those that it is short for. "My mug" may be the taught "mug"."""
        key = lesson_key(name)
        if exact := [each for each in (name, key) if each in self._stored]:
            return exact[:1]
        if key in self._shortened or not owner_of(key):
            return self._shortened.get(key, [])
        return [each for each in self.meant_by(key.partition(" ")[2]) if not owner_of(each)]


def _words(text: str) -> list[str]:
    return [fold(word) for word in WORD.findall(text)]
