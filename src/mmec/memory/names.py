"""Names, in a form that does not depend on case, accents, punctuation or article."""

import re
import unicodedata

from mmec.errors import InputError

MAX_NAME_CHARACTERS = 200
WORD = re.compile(r"(?:[^\W_]|[\u0300-\u036f\u0900-\u0dff])+(?:['\u2019][^\W_]+)?")
_ARTICLES = ("the", "a", "an", "my", "our", "your", "this", "that")


def fold(word: str) -> str:
    return re.sub(r"[\u0300-\u036f'\u2019]", "", unicodedata.normalize("NFKD", word.casefold()))


def name_key(name: str) -> str:
    """ "My  Café-Cup" gives "cafe cup"."""
    words = [fold(word) for word in WORD.findall(name)]
    return " ".join(words[1:] if len(words) > 1 and words[0] in _ARTICLES else words)


def checked_key(name: str) -> str:
    if len(name) > MAX_NAME_CHARACTERS:
        raise InputError(f"A name may have {MAX_NAME_CHARACTERS} characters, not {len(name):,}.")
    if not (key := name_key(name)) or not " ".join(name.split()).isprintable():
        raise InputError(f"A name needs a letter or a digit, and only printable text: {name!r}.")
    return key
