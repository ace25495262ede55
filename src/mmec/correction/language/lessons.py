"""Sentences that look like a lesson and are none, and sentences that take a lesson back."""

from mmec.correction.language.english import PERSON, PRONOUN, ROOM, pattern, same_noun
from mmec.correction.meaning import Act, Meaning

_NAMING = pattern(r"\b(?:call(?:ed|s)?|named?|known?|remember|learn|refer|label)\b")
_SOMEBODY = pattern(
    rf"\b(?:my|our|the|a|his|her)(?: \w+)? {PERSON}s?\b(?![\x27\u2019])(?=,? \w+\W*$|\W*$)"
)
_PLACE = pattern(rf"\b{ROOM}$")
_HANDING_OVER = pattern(
    r"\W*(?:(?:and|okay|so|now),? )?(?:here(?:'s| is| are)|it(?:'s| is)) (?:the|your|an?|some)\b"
)
_PHONING = pattern(
    r"\b(?:call|remember|save|mark|note) (?:this|that) (?:number|person|guy|date|day|time"
    r"|address)\W*$"
)
_OPENING = r"\W*(?:(?:no|oh|oops|okay|ok|actually|sorry|please|just|robot|hey|you|can|could)\W+)*"
_CLOSING = r"(?:\W+(?:please|again|now|thanks|robot))*\W*"
_FORGET = pattern(
    rf"{_OPENING}(?:(?:forget|unlearn)(?P<about> about)?|(?:delete|erase|remove)"
    rf"(?=.*\b(?:name|memory)\b))"
    r"(?: (?:the|that) (?:name|word)(?= \w))?(?: what)? (?P<article>(?:the|my|our|that|this) )?"
    rf"(?P<name>[\w\x27\u2019+#-]+(?: [\w\x27\u2019+#-]+){{0,3}}?)"
    rf"(?: is| from (?:your )?memory)?{_CLOSING}"
)
_NO_NAME = pattern(
    rf"\b(?:{PRONOUN}|i|about|everything|all|whole|and|then|to|the|name|lesson|last|request"
    rf"|command|search)\b"
)
_THE_LAST = pattern(r"this|that|(?:the|that) last (?:one|thing|name|lesson)")
_OF_MEMORY = pattern(r"\b(?:remember|(?:un)?learn\w*|taught|memory|lesson|name|saved?|stored?)\b")


def teaches(text: str, name: str) -> bool:
    """Not "this is my friend Anna", "this is the kitchen" or "here is the key"."""
    if _PLACE.search(name) or _PHONING.search(text) or pattern(PRONOUN).fullmatch(name):
        return False
    if (somebody := _SOMEBODY.search(text)) and not text[somebody.end() :].startswith(","):
        return False
    return bool(_NAMING.search(text)) or not _HANDING_OVER.match(text)


def forgetting(text: str, commanded: str | None, confirming: bool) -> Meaning | None:
    """`commanded` is the object of the last command: "forget the cup" only calls that off."""
    match = _FORGET.fullmatch(text)
    if not match:
        return None
    name, article = match["name"], (match["article"] or "").strip().lower()
    if _THE_LAST.fullmatch(f"{article} {name}".strip()) and not match["about"]:
        return Meaning(Act.ABORT if confirming else Act.FORGET)
    if _NO_NAME.search(name):
        return None
    called_off = same_noun(name, commanded or "") and (article == "the" or confirming)
    if (called_off or match["about"]) and not speaks_of_memory(text):
        return Meaning(Act.ABORT if same_noun(name, commanded or "") else Act.COMMAND)
    owned = article in ("my", "our")
    return Meaning(Act.FORGET, text[match.start("article") : match.end("name")] if owned else name)


def speaks_of_memory(text: str) -> bool:
    return bool(_OF_MEMORY.search(text))
