"""Words that lead from the object last shown to another: "a bit to the left", "the bigger one"."""

from mmec.correction.language.english import pattern, words_of

_WAYS = {
    "left": "left|leftwards?",
    "right": "right|rightwards?",
    "up": "up|upwards?|higher|high|above|over(?= (?:it|that))|on top",
    "down": "down|downwards?|lower|low|below|under|underneath|beneath",
    "behind": "behind|back|backwards?|beyond|(?:further|farther)(?: away| off|(?= one| $))"
    "|far(?= $)|far (?:away|off)",
    "front": "front|forwards?|closer|nearer|near|close|towards? (?:me|us)",
    "bigger": "bigger|larger|taller|(?<=too )(?:big|large|tall)",
    "smaller": "smaller|littler|shorter|(?<=too )(?:small|little|short)",
}
_PAIRS = {"left": "right", "up": "down", "behind": "front", "bigger": "smaller"}
_OPPOSITE = _PAIRS | {second: first for first, second in _PAIRS.items()}
_WAY = pattern("|".join(rf"\b(?P<{way}>{words})\b" for way, words in _WAYS.items()))
_DEGREE = (
    "bit|little|touch|tad|smidge|hair|slightly|just|more|further|farther|much|lot|too|next|over"
    "|immediately|directly|along|still|even|way"
)
_BY_DEGREE = pattern(rf"\b(?:{_DEGREE})\b")
_ROUND_IT = (
    f"{_DEGREE}|no|nope|nah|not|quite|almost|nearly|close|but|and|sorry|please|oh|okay|ok|yeah|well"
    "|wrong|the|an?|one|thing|to|towards?|of|from|in|on|it|it's|that|that's|is|i|meant?|want(?:ed)?"
    "|need|try|go|move|look|keep|going|you|you're|went|are|my|your|side|hand|tiny|wee|far|there"
    "|than|step|spot|place|should|be|aim|point|robot|actually"
)
_ONLY_STEERING = pattern(rf"(?:(?:{_ROUND_IT}) )*")
# "The left one" and "the one on the left" hold of the whole scene, and "the right one" is praise.
_ABSOLUTE = pattern(
    r"\b(?:(?:on|at|in) (?:the|my|your) (?:far )?(?:left|right|back|front)"
    r"(?! (?:hand )?(?:side )?of)"
    r"|the (?:far )?(?:left|right|back|front|near|close|high|low) (?:one|thing)|(?:that's|is|are"
    r"|you're|not|quite|almost|nearly) right)\b"
)
_NOT_A_WAY = pattern(
    r"^(?:(?:very |so )?close )|\bright (?=behind|in front|above|below|under|next|there)"
)
_REFUSED = pattern(rf"\bnot (?:to )?(?:the )?(?:{'|'.join(_WAYS.values())}) ")
_RIGHTWARDS = pattern(
    rf"\b(?:{_DEGREE}|no|to|towards?|go|move|look|far|try)\b.* right|^no right|right of"
)
_MOVING = pattern(r"\b(?:go|move|keep going|step)\b")


def toward(text: str, name: str, confirming: bool) -> str:
    """The way that `text` leads, if it does nothing else. `name` is what the object is called.

    With no question open, "left" or "go left" is for the robot's wheels.
    """
    known = set(words_of(name))
    said = "".join(f"{'one' if word in known else word} " for word in words_of(text))
    said = _REFUSED.sub("", _NOT_A_WAY.sub("", said))
    ways = list(_WAY.finditer(said))
    rest = " ".join(_WAY.sub(" ", said).split())
    if not ways or _ABSOLUTE.search(said) or not _ONLY_STEERING.fullmatch(rest and f"{rest} "):
        return ""
    if not confirming and (_MOVING.search(said) or not (_BY_DEGREE.search(said) or "one " in said)):
        return ""
    way, before = str(ways[-1].lastgroup), said[: ways[-1].start()]
    if way == "right" and not _RIGHTWARDS.search(said):
        return ""
    overshot = pattern(r"\btoo (?:(?:far|much) )?(?:to the )?$").search(before)
    return _OPPOSITE[way] if overshot else way
