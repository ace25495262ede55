"""What a correction says of the object that is wanted, and whether the person kept its name."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from mmec.correction.language.english import (
    ANY_THING,
    COLOUR,
    DETERMINER,
    HERE,
    PAIR,
    POINTER,
    PREPOSITION,
    ROOM,
    pattern,
    same_noun,
    words_of,
)
from mmec.correction.meaning import Act, Meaning

_EDGE = r"(?![\w\x27\u2019-])"
_CLOSED = (
    f"{DETERMINER}|{PREPOSITION}|{HERE}|is|are|was|were|isn't|it|it's|that's|i|i'm|you|you're|we"
    f"|not"
    "|no|but|and|or|of|with|without|from|for|which|who|please|instead|rather|too|also|again|then"
    "|now|thanks|actually|obviously|silly|though|than|would|will|should|has|sitting|lying|standing"
)
_WORD = rf"(?!(?:{_CLOSED}){_EDGE})[\w\x27\u2019-]+"
_PHRASE = pattern(
    rf"\b(?!(?<=make )that)(?P<determiner>(?:(?:both|all|two|three) (?:of )?)?(?:{DETERMINER}"
    rf"|them)|(?<=said)"
    rf"|(?<=meant)|(?<=not)(?= \w+\W*$)){_EDGE}"
    rf"(?P<words>(?:(?<!\bone)(?<!\bones) (?:{COLOUR} and (?={COLOUR}))?{_WORD}| of {_WORD})*)"
)
_TAIL = pattern(
    rf" (?:(?:just|right|directly|over|further|sitting|lying|standing) )*(?:{PREPOSITION}|with"
    rf"|without"
    r"|from|of|(?:closest|nearest|furthest|farthest) (?:to|from)|(?:that|which)(?:'s| is| has)"
    r"(?: not)?) .+?(?=[,.;!?]| (?:not|but|please|instead|is|was|it's|i meant?|i want)\b|$)"
)
_POINTING = pattern(
    rf"\b(?:{HERE}(?!'s been)|point(?:ing|ed)?|showing|finger\w*|my (?:hand|arm)|look"
    rf"|(?:this|that) (?:way|side))\b"
)
_CLAUSE_START = pattern(
    r".*(?:[,.;:!?\u2013\u2014]|\b(?:but|it's(?= $)|i (?:meant?|want|said|need))\b)"
)
_TURNED_DOWN = pattern(
    r"\b(?:not|never|(?:is|was|did|do|does|ai|are)n't|instead of|rather than|forget|ignore|leave"
    r"|skip"
    r"|you(?:'ve| have|'re| are| just)? (?:got|gone|went|picked|cho\w+|took|brought|found|holding"
    r"|pointing|looking at|grabbed|lighting|have))\b"
)
_DENIED = pattern(r" ?(?:(?:is|'s|was) (?:not|wrong|the wrong)|isn't|ain't|wasn't)\b")
_MISTAKEN_FOR = pattern(r"(?:that's|that is|that's just|that's only) $")
_ASKING = pattern(
    r"(?:\W|\b(?:no+|nope|nah|sorry|oops|oh|wait|actually|just|yeah|please|but|and|i|it's|it is"
    r"|meant?"
    r"|said|want(?:ed)?|need|asked for|was after|make (?:it|that)|try)\b)*"
)
_NO_OBJECT = pattern(
    r"(?:way|side|direction|time|bit|little|moment|finger\S*|hands?|arms?|gripper|bad|mistake|fault"
    rf"|friend|dear|end|point|spot|area|laser|dot|beam|mind|question|opposite|{ROOM})"
)
_ADJECTIVE = pattern(
    rf"{COLOUR}|big|small|large|tall|short|long|round|square|dark|empty|full|left|right|middle"
    rf"|first"
    r"|second|third|last|(?:bigg|small|larg|tall|short|long|near|clos|furth|farth|dark)e(?:r|st)"
    r"|\w+most"
)
_EMPTY = pattern(r"other|different|next|very|exact|particular|real|actual|correct|same|here|there")
_SAID_OF_IT = pattern(
    rf"(?:^|[,.] ?|\b(?:no|is|it's|meant?|said|want|in) )({COLOUR})(?: one)?\W*(?:please\W*)?$"
)
_MANY = pattern(r"\b(?:both|all|two|three|four|five|ones)\b")
_NEW_MIND = pattern(
    r"\b(?:changed? (?:of |my )?(?:mind|plans?)|second thoughts?|after all|on reflection)\b"
)
_MAYBE_NEW_MIND = pattern(
    r"\b(?:instead|actually|rather(?! than)|prefer|better|swap|switch|change|make (?:it|that)|maybe"
    r"|i'll|i will|let's|how about|what about|in fact|never mind|scratch that|forget|today"
    r"|this time)\b"
)
_MEANT_ALL_ALONG = pattern(r"\b(?:meant?|said|asked for|talking about|referring|called|wrong)\b")
_DISMISSED = pattern(
    r"(?:(?<!s )(?<!is )\bnot|don't (?:want|need)|forget|leave|instead of|rather than) $"
)


@dataclass(frozen=True)
class _Phrase:
    """A noun phrase. `lead` is what stands before it in its clause, and `tail` describes it."""

    lead: str
    determiner: str
    words: tuple[str, ...]
    tail: str
    span: tuple[int, int]
    turned_down: bool

    @property
    def noun(self) -> str:
        """With its adjectives; empty for "the red one"."""
        last = self.words[-1] if self.words else "one"
        vague = pattern(ANY_THING).fullmatch(last) or _EMPTY.fullmatch(last)
        if vague or (_ADJECTIVE.fullmatch(last) and last.lower() != "orange"):
            return ""
        return " ".join(word for word in self.words if not _EMPTY.fullmatch(word))

    @property
    def adjectives(self) -> list[str]:
        words = self.words[:-1] if self.noun else self.words
        return [w for w in words if not (_EMPTY.fullmatch(w) or pattern(ANY_THING).fullmatch(w))]

    @property
    def pointed(self) -> bool:
        return bool(pattern(rf"\b{POINTER}\b").search(self.determiner))


def correction(text: str, name: str | None, described: tuple[int, int] | None) -> Meaning:
    """`name` is the command's, and `described` spans what VL-T5 takes for a description."""
    phrases = list(_phrases(text))
    offered = [each for each in phrases if not each.turned_down and not _is_no_object(each)]
    pointing = _POINTING.search(_without(text, [p.span for p in phrases if p.turned_down]))
    deictic = bool(pointing) or any(p.pointed or _points_at_anchor(p) for p in offered)
    restated = bool(name) and _restates(text, name or "", phrases)
    # A noun that VL-T5 passes over may be part of an idiom: "that's a good guess, but this one".
    doubtful = [p for p in offered if _is_doubtful(p, name, described, deictic)]
    unclear = not restated and any(p.pointed or _ASKING.fullmatch(p.lead) for p in doubtful)
    offered = [each for each in offered if each not in doubtful]
    others = [p for p in offered if p.noun and not same_noun(p.noun, name or "")]
    renamed = bool(others) and not restated
    several = _several(text, offered, name or "")
    if several:
        wanted = text[offered[0].span[0] : offered[-1].span[1]]
        wanted = _with_plural(wanted, name) if name and not any(p.noun for p in offered) else wanted
    else:
        wanted = _description(text, offered, name, described)
    if not wanted and not deictic:  # "The other one", "wrong one".
        wanted = f"the {name}" if name else ""
    kept = name is not None and not (renamed or unclear or several or _recoloured(name, wanted))
    return Meaning(
        Act.CORRECTION,
        others[-1].noun if renamed else name,
        keeps_name=kept and not _changed_mind(text, name or "", phrases, restated),
        wanted=wanted,
        deictic=deictic,
        several=several,
    )


def is_bare_description(text: str) -> bool:
    """Whether it names an object and asks for nothing else: "no, both of those", "the bowl"."""
    phrases = [each for each in _phrases(text) if each.determiner]
    objects = [each for each in phrases if not (each.turned_down or _is_no_object(each))]
    rest = _without(text, [each.span for each in phrases if each in objects or each.turned_down])
    said = bool(objects) and bool(_ASKING.fullmatch(re.sub(r"\bnot\b", "", rest)))
    colour = _SAID_OF_IT.search(text)
    return said or bool(colour and _ASKING.fullmatch(text, 0, colour.start(1)))


def is_about_no_object(text: str) -> bool:
    """ "No, use your other arm", "the kitchen"."""
    phrases = [each for each in _phrases(text) if not each.turned_down]
    return bool(phrases) and all(map(_is_no_object, phrases)) and not _POINTING.search(text)


def _phrases(text: str) -> Iterator[_Phrase]:
    start = 0
    while match := next((each for each in _PHRASE.finditer(text, start) if each[0]), None):
        lead = _CLAUSE_START.sub("", text[start : match.start()], 1)
        tail = _TAIL.match(text, match.end())
        end, words = (tail or match).end(), tuple(match["words"].split())
        denied = _DENIED.match(text, end) or "wrong" in words_of(match[0])
        mistaken = _MISTAKEN_FOR.search(lead) and words_of(match[0])[0] in ("a", "an", "my")
        turned_down = bool(_TURNED_DOWN.search(lead) or denied or mistaken)
        span = match.start(), end
        yield _Phrase(lead, match["determiner"], words, tail[0] if tail else "", span, turned_down)
        start = end


def _without(text: str, spans: list[tuple[int, int]]) -> str:
    for start, end in reversed(spans):
        text = f"{text[:start]} {text[end:]}"
    return pattern(rf"\bnot {HERE}").sub(" ", text)


def _is_no_object(phrase: _Phrase) -> bool:
    return bool(phrase.noun and _NO_OBJECT.fullmatch(phrase.words[-1]))


def _points_at_anchor(phrase: _Phrase) -> bool:
    return bool(pattern(rf"\b{POINTER}{_EDGE}(?! is| has)").search(phrase.tail))


def _is_doubtful(
    phrase: _Phrase, name: str | None, described: tuple[int, int] | None, deictic: bool
) -> bool:
    """Whether its noun may be something else than the wanted object's."""
    if pattern(rf"\bit(?:'s| is)\b.* {PREPOSITION} $").search(phrase.lead):
        return True  # a landmark: "it's next to the laptop"
    if not phrase.noun or same_noun(phrase.noun, name or ""):
        return False
    if described and described[0] < phrase.span[1] and phrase.span[0] < described[1]:
        return False
    plain = _ASKING.fullmatch(phrase.lead) or pattern(r"\bis $").search(phrase.lead)
    return deictic or not plain or len(phrase.words) > 3


def _restates(text: str, name: str, phrases: list[_Phrase]) -> bool:
    """Whether the name is said again, of the object that is wanted."""
    noun = re.escape(name.split()[-1])
    rest = _without(text, [(p.span[0] - len(p.lead), p.span[1]) for p in phrases if p.turned_down])
    for phrase in phrases:
        rest = rest.replace(phrase.tail, " ") if phrase.tail else rest
    return bool(re.search(rf"(?<!not )\b{noun}\b", rest, re.IGNORECASE))


def _several(text: str, offered: list[_Phrase], name: str) -> bool:
    if any(each.lead.strip().lower() == "and" for each in offered[1:]):
        return True
    heads = " ".join(" ".join([each.determiner, *each.words]) for each in offered)
    plural = pattern(r"\b(?:these|those)\b").search(heads)
    return bool(
        _MANY.search(heads) or (plural and not pattern(rf"\b{PAIR}\b").search(f"{name} {text}"))
    )


def _with_plural(phrase: str, name: str) -> str:
    """ "All the red ones" are "all the red cups", and "both of them" "both of the cups"."""
    plural = name.split()[-1].removesuffix("s") + "s"
    if " and " in phrase:
        return phrase
    named = pattern(r"\bones\b").sub(lambda _: plural, re.sub(r"\bthem$", "the", phrase))
    return named if plural in named else f"{named} {plural}"


def _description(
    text: str, offered: list[_Phrase], name: str | None, described: tuple[int, int] | None
) -> str:
    """All that the phrases say of one object, as one phrase."""
    nouns = [each.words[-1] for each in offered if each.noun]
    others = [noun for noun in nouns if not same_noun(noun, name or "")]
    old = [] if others else (name or "one").split()
    adjectives = [word for each in offered for word in each.adjectives if word not in old]
    if any(_MEANT_ALL_ALONG.search(each.tail) for each in offered) or len(offered) > 1:
        adjectives = [word for word in adjectives if word.lower() != "right"]
    if colour := _SAID_OF_IT.search(text):
        adjectives.append(colour[1])
    elif described and not any(
        p.span[0] < described[1] and described[0] < p.span[1] for p in offered
    ):
        said = text[slice(*described)].split()
        adjectives += [w for w in said if w not in old and not pattern(ANY_THING).fullmatch(w)]
    whereabouts = [_TAIL.match(text, it.end()) for it in pattern(r"\bit(?:'s| is)").finditer(text)]
    tails = [each[0] for each in whereabouts if each] + [each.tail for each in offered]
    tails = [tail for tail in tails if tail and not _POINTING.search(tail)]
    tails = [
        tail
        for tail in tails
        if not pattern(r" in (?:mind|question)|.* (?:it|you \w+.*)$").match(tail)
    ]
    if not (adjectives or others or tails):
        return ""
    article = "a" if others and offered[-1].determiner.lower() in ("a", "an") else "the"
    if any(pattern(COLOUR).fullmatch(word) for word in adjectives):
        old = [word for word in old[:-1] if not pattern(COLOUR).fullmatch(word)] + old[-1:]
    return " ".join([article, *dict.fromkeys(adjectives), *(others[-1:] or old)]) + "".join(
        tails[-1:]
    )


def _recoloured(name: str, wanted: str) -> bool:
    """After "the red cup", "no, the blue one" is another wish, and no "red cup"."""
    old, new = (
        {word.lower() for word in pattern(rf"\b{COLOUR}\b").findall(each)}
        for each in (name, wanted)
    )
    return bool(old and new - old)


def _changed_mind(text: str, name: str, phrases: list[_Phrase], restated: bool) -> bool:
    dismissed = any(
        same_noun(each.noun, name)
        and not each.pointed
        and not each.adjectives
        and _DISMISSED.search(each.lead)
        for each in phrases
    )
    doubtful = _MAYBE_NEW_MIND.search(text) and not (restated or _MEANT_ALL_ALONG.search(text))
    return bool(dismissed or doubtful or _NEW_MIND.search(text))
