"""What the person meant to say: without noises, hesitations and words that they took back."""

import re

from mmec.correction.language.english import DETERMINER, PREPOSITION, ROOM, pattern

_SOUND = (
    r"(?:cough|laugh|chuckl|sigh|sneez|sniff|throat|breath|music|noise|silence|inaudible|static"
    r"|applause|beep|audio|pause|mumbl|speaking)"
)
_TAG = pattern(
    rf"^\W*[\[(*<][^\[\]()*<>]*[\])*>]\W*$"
    rf"|[\[(*<][^\[\]()*<>]{{0,30}}{_SOUND}[^\[\]()*<>]{{0,30}}[\])*>]"
)
# "Uh-huh", "uh uh" and "mm hmm" are answers.
_HESITATION = pattern(
    r"\b(uh[ -]h?uh|n?uh[ -]uh|u?m+[ -]h?m+|uh[ -]oh)\b|(?<![\w-])(?:u+[hm]+|e+r+m*|h+m+|mm+)"
    r"(?![\w-])[,.]*"
)
_STUTTER = pattern(rf"\b({DETERMINER})(?:,? \1\b)+")
_EDIT = r"(?:no+|wait|sorry|oops|oh|i meant?|or rather|rather|actually|make that|scratch that)"
_REPAIR = pattern(
    rf"(?<=\w)(?P<pause>[,.;!\u2026\u2013\u2014]+| -+)? (?P<edit>{_EDIT}(?:,? {_EDIT})*)"
    rf"(?P<after>[,.]*) (?=\w)"
)
_NOUN_PHRASE = pattern(rf"\b{DETERMINER}\b(?![\x27\u2019])")
_PLACE = pattern(rf"\b{PREPOSITION}(?= {DETERMINER}\b)|\b(?:over )?t?here\b")
_SURFACE = pattern(rf"{DETERMINER}(?: \w+)? (?:{ROOM}|table|desk|shelf|counter|floor|left|right)\b")
_REMARK = pattern(r"\b(?:is|are|was|it's|that's|not|my (?:bad|mistake|fault)|a bit|a little)\b")
_ONE = pattern(r"\bones?\b")


def tidied(text: str) -> str:
    """Without a recogniser's tags, such as `[BLANK_AUDIO]`, and without "um"."""
    spoken = _HESITATION.sub(lambda match: match[1] or " ", _TAG.sub(" ", text))
    return _STUTTER.sub(r"\1", " ".join(spoken.split()))


def repaired(command: str) -> str:
    """ "Bring the bowl, no wait, the cup" gives "Bring the cup"."""
    text, start = tidied(command), 0
    while match := _REPAIR.search(text, start):
        before, after = text[: match.start()], text[match.end() :]
        cut = _taken_back(before, after, bool(match["pause"] and match["after"]))
        if cut is None or (match["edit"].lower() == "oh" and not match["after"]):
            start = match.end()
            continue
        if after.lower().startswith("the ") and len(old := _head(before[cut:]).split()) > 1:
            after = _ONE.sub(old[-1].replace("\\", ""), after, 1)  # "the red cup, no, the blue one"
        text, start = before[:cut] + after, cut
    return text


def _taken_back(before: str, after: str, set_off: bool) -> int | None:
    """Where the words begin that `after` replaces: at the last phrase that starts as it does."""
    phrases = [match.start() for match in _NOUN_PHRASE.finditer(before)]
    if not phrases or _REMARK.search(re.split("[,.]| that | which ", after)[0]):
        return None
    if _NOUN_PHRASE.match(after):
        things = [start for start in phrases if not _SURFACE.match(before, start)]
        return (phrases if _SURFACE.match(after) else things or phrases)[-1]
    if _PLACE.match(after):
        return max((match.start() for match in _PLACE.finditer(before)), default=None)
    first = re.escape(re.split(r"\W", after)[0])
    if again := re.search(rf"\b{first}\b", before[: phrases[-1]], re.IGNORECASE):
        return again.start()
    if _NOUN_PHRASE.search(" ".join(after.split()[1:3])):  # another verb: "no, fetch the cup"
        return 0 if set_off else None
    short = len(before[phrases[-1] :].split()) == 2 and set_off  # "the red, no, blue cup"
    return before.rfind(" ") + 1 if short else None


def _head(phrase: str) -> str:
    place = _PLACE.search(phrase)
    return phrase[: place.start()] if place else phrase
