"""The robot's own words, as a recogniser hears them."""

import re
from difflib import SequenceMatcher

from mmec.correction.alarms import is_alarm
from mmec.correction.language.answers import affirms, is_plain_no, is_plain_yes
from mmec.correction.language.english import words_of

_ALIKE = 0.6  # A misheard word shares this much of its letters with the spoken one.
_HEARD_SHARE = 0.7  # An echo has this much of a sentence's words.
_SMALL_WORDS = {"the", "a", "an", "is", "and", "uh", "um"}
_ANSWERS = {"yes", "no", "not", "stop"}
_LONGEST = 2000  # characters


def is_echo(heard: str, spoken: str) -> bool:
    """Whether `heard` is whole sentences of the robot's line `spoken`, and nothing more.

    "The blue one" is no echo of "The red one or the blue one?", nor "no, this one" of "This one?".
    """
    return len(heard) <= _LONGEST and bool(words_of(heard)) and not without_echo(heard, spoken)


def without_echo(heard: str, spoken: str) -> str:
    """`heard` without each sentence of `spoken` that it holds: "This one? Yes." gives "Yes."."""
    pieces = heard.split()
    for sentence in re.split(r"(?<=[.!?:]) ", spoken[:_LONGEST]):
        if span := _find(words_of(sentence), ["".join(words_of(piece)) for piece in pieces]):
            del pieces[span[0] : span[1]]
    return " ".join(pieces) if words_of(" ".join(pieces)) else ""


def interjection(heard: str, spoken: str) -> str:
    """A yes, a no or an alarm among the words of `spoken`. Any other word may be a misheard one."""
    rest = without_echo(heard, spoken)
    own = set(words_of(spoken))
    others = " ".join(word for word in words_of(rest) if word not in own)
    if is_alarm(others):
        return rest
    return others if is_plain_no(others) or (is_plain_yes(others) and affirms(others)) else ""


def _find(said: list[str], heard: list[str]) -> tuple[int, int] | None:
    """The first stretch of `heard` that repeats most of `said`, in order."""
    for start in range(len(heard)):
        end, at, found = start, 0, 0
        while end < len(heard):
            ahead = [i for i in range(at, min(at + 3, len(said))) if _alike(heard[end], said[i])]
            if ahead:
                at, found = ahead[0] + 1, found + (said[ahead[0]] not in _SMALL_WORDS)
            elif heard[end] not in _SMALL_WORDS or at == len(said):
                break
            end += 1
        if found and found >= _HEARD_SHARE * sum(word not in _SMALL_WORDS for word in said):
            return start, end
    return None


def _alike(heard: str, said: str) -> bool:
    if heard in _ANSWERS or {heard, said} <= _SMALL_WORDS:
        return heard == said or heard in _SMALL_WORDS
    return SequenceMatcher(None, heard, said).ratio() >= _ALIKE
