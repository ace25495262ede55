"""Destinations: where a command sends an object or the robot, and corrections of that."""

from mmec.correction.language.english import (
    DETERMINER,
    HERE,
    POINTER,
    PREPOSITION,
    REFUSAL,
    pattern,
    same_noun,
)

PLACING = frozenset(
    {"put", "place", "set", "move", "drop", "leave", "lay", "stack", "push", "slide", "throw"}
    | {"hang", "pour", "store", "stick", "toss", "return"}
)
"""Verbs after which the last place is where the object should go."""
CARRYING = frozenset({"bring", "take", "carry", "deliver"})
"""Verbs after which only "to" or "there" gives a destination."""
TRAVELLING = frozenset({"go", "come", "walk", "drive", "stand", "wait", "head", "park", "navigate"})

_VERB = pattern(
    rf"(?<!the )(?<!\ba )(?<!\bmy )\b({'|'.join(sorted(PLACING | CARRYING | TRAVELLING))})\b"
)
_CLAUSE_END = pattern(
    rf"[.;!?]|(?:,? and|,) (?!(?:and )?(?:{DETERMINER}|two|three)\b)|,$| (?:then|please|for me"
    rf"|instead|now|not)\b|$"
)
_POINTED = rf"{HERE}\b(?!'s| is)|(?:this|that) (?:way|spot|side)\b|where i(?:'m| am)? point\w*"
_PLACE = pattern(rf"\b(?:{_POINTED}|{PREPOSITION} (?:{DETERMINER}|me|you|it)\b)")
_TO = r"(?:to|into|onto|towards?) (?!me\b|us\b|(?:the|my|your) (?:left|right)\b)"
_GOAL, _POINTED_GOAL = pattern(_TO), pattern(f"{_TO}|{_POINTED}")
_ONLY_PRONOUN = pattern(r"(?: (?:it|them|this|that|these|those|one|down|back|over|up))* ?")
_LEAD = (
    "no+|nope|nah|sorry|oops|oh|actually|rather|just|please|but|i|meant?|said|want|wanted|it|it's"
    "|should|goes|go|belongs|is|put|place|set|leave|them|down|more|a bit|further|robot"
)
_OTHER_PLACE = pattern(rf"(?:(?:{_LEAD})\b[ ]*)*")
_NOUN_PHRASE = pattern(rf"\b(?:the|{POINTER})(?: [\w-]+){{1,3}}")
_REFUSING = pattern(rf"\b{REFUSAL}\b")
_DEICTIC = pattern(rf"\b(?:{_POINTED}|{POINTER}\b)")


def destination(command: str) -> str:
    """The words for it in the last clause that has one, or nothing."""
    for verb in reversed(list(_VERB.finditer(command))):
        clause, word = _clause(command[verb.end() :]), verb[1].lower()
        places = [match.start() for match in _PLACE.finditer(clause)]
        if word in CARRYING:
            sent = word in ("carry", "deliver") or pattern(r" (?:it|them)\b").match(clause)
            goal = _POINTED_GOAL if sent else _GOAL  # "Take the cup over there" describes the cup.
            places = [start for start in places if goal.match(clause, start)]
            places = [] if pattern(r" (?:me|us)\b").match(clause) else places
        if places and _ONLY_PRONOUN.fullmatch(clause, 0, places[0]):
            return clause[places[0] :]
        if places and word not in TRAVELLING:
            goals = [start for start in places if _GOAL.match(clause, start)]
            pointed = [start for start in places[-2:] if pattern(HERE).match(clause, start)]
            return clause[(goals[-1:] or pointed or places[-1:])[0] :]
    return ""


def other_place(text: str, old: str) -> str:
    """The place that `text` gives in the stead of `old`, a destination; or nothing."""
    parts = pattern(r"[,.;!?]+ ?| (?=not )|(?<=not there) |(?<=not here) ").split(text)
    for part in reversed([part for part in parts if not pattern(r"(?:not|wrong)\b").match(part)]):
        part = _clause(part)
        if (place := _PLACE.search(part)) and _OTHER_PLACE.fullmatch(part, 0, place.start()):
            return part[place.start() :] if _REFUSING.search(text) or not place.start() else ""
        phrase = _NOUN_PHRASE.search(part)
        words = pattern(rf" {HERE}$").sub("", phrase[0]) if phrase else ""
        if phrase and same_noun(words, old) and _OTHER_PLACE.fullmatch(part, 0, phrase.start()):
            lead = pattern(PREPOSITION + r"\b").match(old)
            return f"{lead[0]} {part[phrase.start() :]}" if lead else part[phrase.start() :]
    return ""


def is_pointed(place: str) -> bool:
    return bool(_DEICTIC.search(place))


def _clause(text: str) -> str:
    end = _CLAUSE_END.search(text)
    return text[: end.start()] if end else text
