"""The ways in which people ask for a thing. They say nothing of the thing, so they are left out."""

import re

from mmec.correction.language.english import pattern

_WE = "(?:i|we)"
# These read like a relation, a negation or a description, and only mean "get".
_GETTING = pattern(
    r"\b(?:"
    rf"(?:(?:can|could|may|might|shall) {_WE}|{_WE}(?:'ll|'d| will| would| must| need to| want to"
    r"| have to|'d like to| would like to|'d love to)|let (?:me|us)|let's|(?<=possible )to"
    r"|(?:like|nice) to)"
    r"(?: (?:please|just|also|maybe|rather|possibly))* (?:have(?! to)(?: a (?:look|go) at)?|borrow"
    r"|try)"
    rf"|{_WE}(?:'d| could| would| can)(?: really)? (?:do with|love|prefer|fancy|appreciate"
    rf"|kill for)(?! (?:it|to|you)\b)"
    rf"|{_WE} (?:wouldn't|would not) (?:mind|say no to)(?: having)?"
    rf"|{_WE}(?:'m|'re| am| are| was) (?:after|in need of|missing|lost without|asking for"
    rf"|waiting for)"
    rf"|{_WE} (?:can't|cannot|can not|couldn't|don't|do not) (?:find|reach|see|get(?: to| at)?"
    rf"|seem to find)"
    rf"|{_WE}(?:'ve| have)? (?:lost|misplaced|forgot(?:ten)?)"
    r"|(?:do you|you) (?:happen to )?have(?! to| a (?:moment|sec|min|chance)| time)|have you "
    r"(?:got|seen|found)"
    r"|have a look (?:at|for)|(?:don't|do not) forget(?! to)|(?:help|provide|supply) (?:me|us)"
    r"(?: out)? with"
    r"|(?:come back|come|return) with|(?:get|take|grab|lay) (?:a )?hold of|get your "
    r"(?:hands|gripper) on"
    r"|(?:go|reach|opt) for|(?:trouble|bother|ask) you for|any (?:chance|sign) of|what happened to"
    r")\b"
)
_POLITE = (
    "have|get|got|find|a|an|the|moment|minute|second|sec|chance|time|can|could|would|will|do|don't"
    "|not|mind|are|is|be|so|kind|ready|done|finished|finish|free|able|like|please|too|much|trouble"
    "|go|leave|come|back|there|at it|up|ok|okay|alright|with you|busy|no|bother|possible|convenient"
)
_COURTESY = pattern(
    r"\b(?:"
    rf"(?:if|when|whenever|once|as soon as|while|before|after) (?:you|it|that)(?:'re|'ve|'s)?"
    rf"(?: (?:{_POLITE}))+"
    r"(?<! the)(?<! a)(?<! an)(?=\W*$|[,.;!?]| (?:please|can|could|would|bring|get|fetch|grab|pass"
    r"|hand|give|pick)\b)"
    r"|(?:if|when|as soon as|as (?:fast|quickly) as) (?:possible|convenient)|asap"
    r"|why (?:don't you|not)|(?:can't|couldn't|won't|wouldn't) you|(?:don't|do not) forget to"
    rf"|{_WE} (?:don't suppose|wonder(?:ed)?|was wondering|am wondering|hope|was hoping)"
    r"|(?:would|do) you mind|be (?:so kind|kind enough|good enough|able|a dear|an angel|a pal)"
    r"(?: as)?"
    r"|(?:it|that)(?:'d| would) be (?:great|nice|lovely|helpful|good|wonderful)"
    rf"|{_WE}(?:'d| would) (?:be (?:\w+ )?(?:grateful|glad|happy)|appreciate it|love it)"
    r"|(?:is it|would it be) possible|is there any (?:way|chance)|(?:by )?any chance"
    r"|do me a favou?r"
    r"|right (?:now|away)|straight away|at once|in a (?:minute|moment|second|hurry|bit)"
    r"|for a (?:minute|moment|second|sec|bit|while)|by the way|on (?:your|the) way(?: back| here"
    r"| out| in)?"
    r"|on second thoughts?|after (?:that|all)(?=,| please|\W*$| (?:bring|get|fetch)\b)"
    r"|in that case|first of all"
    r"|as well|too(?=\W*$|,)|with you(?=\W*$|,)|one more time|once more|excuse me|pardon me"
    r"|in advance"
    r"|thanks? (?:you )?(?:a lot|so much|very much)|(?:is|are) what i (?:want|need|meant?)"
    r"|would be (?:great|nice|lovely)"
    r")\b"
)
_REASON = pattern(
    rf"(?<=\w),? (?:because|since|so that|so {_WE}|as {_WE}(?:'m| am| need| want| can't))\b[^.;!?]*"
)
_WISH = re.compile(r"\b(?:bring|get|fetch|grab|pass|hand|give|pick|take)\b", re.IGNORECASE)


def plainly(text: str) -> str:
    """ "Can I have that cup, if you don't mind" gives "get that cup"."""
    text = _COURTESY.sub(" ", _GETTING.sub("get", text))
    text = _REASON.sub(
        lambda reason: (
            reason[0]
            if _WISH.search(reason[0]) and not _WISH.search(text, 0, reason.start())
            else ""
        ),
        text,
    )
    return " ".join(text.split())
