"""The words that can confirm. A recogniser turns any noise into some word, so no other may."""

from collections.abc import Iterator

from mmec.correction.language.english import pattern, words_of

_PLAIN = (
    "y+e+s+|ye+a+h*|ye+p+|yu+p|yeh|yah|yip|aye|yessir|mh+m+|m+ ?h+m+|uh ?huh|correct|exactly"
    "|precisely|absolutely|definitely|certainly|indeed|affirmative|confirm(?:ed)?|bingo|of course"
    "|agreed|accepted|approved|roger|totally|okey dokey|okie dokie|yessiree|righto|positive"
    "|bullseye|jackpot|spot on|bang on|you bet"
)
# These also open a new sentence: "okay, go to the kitchen".
_MILD = "ok|okay|alright|all right|right|sure|fine|good|great|perfect|excellent|brilliant|true"
_ONLY_YES = pattern(
    rf"(?:(?:(?:{_PLAIN}|{_MILD}) )+|(?:(?:{_PLAIN}) )+that one )"
    "(?:why not |please |thanks |thank you )*"
)
_ONLY_NO = pattern(r"(?:(?:no+|know|nope|nah|n?uh uh|mm mm) )+(?:thanks |thank you )?")
_AFFIRMING = pattern(
    rf"\b(?:{_PLAIN}|(?:that|this|it)(?:'s| is) (?:it|the one|right)|(?:got|found|nailed) it"
    rf"|that(?:'ll| will) do"
    r"|that(?:'s| is) (?:what|the \w+) i (?:want|need|meant|asked for"
    r"|was (?:after|looking for))\w*)\b"
)
_MILDLY = pattern(r"^(?:ok|okay|alright|right|oh|so) ")
_JOINT = pattern(r"[,.;!]+ (?:(?:and|but|so|then|now),? )*| (?:(?:and|but|so|then|now),? )+")
_OPENING_YES = pattern(rf"\W*(?:{_PLAIN})\b ")
_SECOND_THOUGHT = pattern(r"\b(?:instead|rather|other|different|wrong|no|not|isn't|actually)\b")


def is_plain_yes(text: str) -> bool:
    return bool(_ONLY_YES.fullmatch(_spaced(text)))


def is_plain_no(text: str) -> bool:
    return bool(_ONLY_NO.fullmatch(_spaced(text)))


def affirms(text: str) -> bool:
    """Whether it has a word that says yes and little else."""
    return bool(_AFFIRMING.search(_spaced(text)))


def is_one_word(text: str) -> bool:
    """Apart from an "okay" or the like: a misheard "okay, stop" must not confirm."""
    return len(_MILDLY.sub("", _spaced(text), 1).split()) <= 1


def yes_and_more(text: str) -> Iterator[tuple[str, str]]:
    """The ways to cut `text` into what may be a yes and what may follow it, earliest first."""
    cuts = [match.span() for match in _JOINT.finditer(text)][:3]
    if not cuts and (opening := _OPENING_YES.match(text)):
        cuts = [(opening.end(), opening.end())]
    for end, start in cuts:
        head, tail = text[:end], text[start:]
        sure = affirms(head) or words_of(head) == ["sure"]
        if sure and words_of(tail) and not _SECOND_THOUGHT.search(tail):
            yield head, tail


def _spaced(text: str) -> str:
    return "".join(f"{word} " for word in words_of(text))
