"""Words of stopping, pain and danger, found without a model.

The lists are generous: a false alarm only passes a sentence on and switches the beam off.
"""

import re
import unicodedata

_EDGE_CHARACTERS = 1000  # Of a longer text, only this much of each end is searched.

# The patterns read lower-case words without apostrophes, with " , " for any punctuation.
_END = r"(?= ,| $)"
_OPENING = (
    r"(?:^|,)(?: (?:no+|nope|oh|hey|ok|okay|please|just|now|robot|uh|um|ah|yes|yeah|and|so)){0,6}"
)
_OWNER = r"(?:my|his|her|their|our|your|someones|somebodys|(?:the|a) \w+s)"
_BODY = (
    r"(?:(?:left|right|little|bad|other) )?(?:hands?|fingers?|thumbs?|arms?|wrists?|elbows?|foot"
    r"|feet|toes?|legs?|knees?|ankles?|head|hair|neck|nose|ears?|mouth|skin|face|shoulders?|back"
    r"|chest|throat|tail|paws?)"
)
_IT = r"(?:it|that|this|them|those|me|him|her|everything|(?:that|this) (?:one|thing))"
_BEAM = r"(?:laser|lazer|beam|pointer|(?:red )?dot)"
_THATS = r"(?:thats|its|that is|it is|this is|those are|theyre)"

_STOPPING = [
    r"(?<! the)(?<! a)(?<! bus)(?<! door)(?<! non) (?:s+t+o+p+)+(?:it|ped|ping)?"
    r"(?! (?:signs?|watch|light) )",
    r" (?:halt|abort|cancel|cease|desist|e ?stop|emergency|mayday|terminate|shut ?down|stand down)",
    r" (?:whoa+h?|woah+|wo+w wo+w|no (?:, )?no (?:, )?no (?:, )?no(?: no| ,)*(?= $))",
    rf"{_OPENING} (?:freeze|pause|quit|enough|no more|stay|easy|steady|brakes?)(?: {_IT})?"
    rf"(?: (?:now|please|there|right there|already|robot|freeze|pause|enough|easy))*{_END}",
    rf" (?:{_THATS}|had) (?:quite |far |close )?enough",
    r" (?:hold|stay|stand|keep|be) still",
    r" stay (?:put|where you are|right there)",
    r" (?:cut (?:it|that) out|knock it off|hands off|not another step|no further|no closer)",
    rf" (?:dont|do not|never)(?: (?:dont|please|do {_IT}|you dare))*{_END}(?<! i dont)",
    r"(?<! why) (?:dont|do not) (?:you )?(?:touch|move|come|go|drop|grab|pull|push|squeeze|shine"
    r"|point|aim|hit|cut|run|step|spill|break|get (?:any )?closer|do that)",
    r" let (?:(?:me|it|him|her|that) )?go(?! to )",
    rf" (?:put|set) {_IT} down(?! (?:on|in|at|by|next|near|over|here|there|right there|beside) )",
    rf"{_OPENING} (?:drop|leave|release|unhand) {_IT}(?: (?:alone|be|now|please|right now))*{_END}",
    r" (?:get|stay|stand|keep|step|back) (?:back|off|away|clear|out of)(?! (?:to|the lid) )",
    rf"{_OPENING} (?:back up|move (?:back|away)|go away|get out)(?: (?:now|please|from me))*{_END}",
    rf" (?:turn|switch|shut|power) (?:(?:{_IT}|yourself) (?:off|down)|off {_IT}{_END})",
    rf"{_OPENING} (?:(?:turn|switch|shut|power) )?off{_END}",
    rf" (?:kill|cut) (?:the )?(?:power|motors?)| kill {_IT}",
    rf" {_BEAM} (?:off|away|out|down)",
    rf" (?:off|kill|cut|disable|no|no more|not) (?:the |that |your |this )?{_BEAM}",
]
_PAIN = [
    r" (?:o+w+|o+u+c+h+|ouchie|owie|oww*ie|yo+w|yikes|a+r+g+h+|aa+h+|a+gh+|eek)",
    r" (?:hurts?|hurting|painful|in pain|injured|bleeding|choking|stings|blinding|blinded"
    r"|dazzl(?:ing|ed|es)|burns|burning|too bright|too tight|too close)",
    r" (?:cant|cannot|can not) (?:breathe|move|get up)",
    r" (?:pinch|crush|squash|squeez|hitt|cutt|pull|pok|scar|stabb|squish)ing"
    rf" (?:me|him|her|{_OWNER})",
    rf" you (?:just )?(?:hit|cut|pinched|burned|burnt|ran over|caught) (?:me|him|her|{_OWNER})",
    r" (?:i|ive|he|she|hes|shes) (?:have |has |just )?(?:fell|fallen)",
    r" (?:im|i am) (?:stuck|trapped|falling|scared)",
    rf" (?:{_OWNER}|the) eyes?(?! (?:drops?|glasses|mask|cream|liner|shadow|patch) )",
    rf"(?:{_OPENING}| {_THATS}| (?:youre|you are|its) (?:on|in)| not(?: (?:on|in|at))?| mind| watch"
    rf"| off| (?:youve|you have|you) got) {_OWNER} {_BODY}"
    rf"(?={_END}| (?:is|are|you|youre|there) (?!full|dirty|wet|busy|cold))",
    rf" (?:in|at|on|into|near) {_OWNER} face(?! (?:cream|mask|towel|cloth) )",
]
_DANGER = [
    r" (?:danger|dangerous|unsafe|not safe|caution|beware|watch out|look out(?! (?:of|the|for) ))",
    r" (?:watch (?:it|yourself|where)|heads up|mind (?:the|that|your|out))(?<! never mind the)"
    r"(?<! never mind that)",
    rf"{_OPENING} (?:help|fire|smoke)(?: (?:me|us|help|fire|please))*{_END}",
    r" (?:(?:somebody|someone|need|get|for) help(?! with )|ambulance|911|on fire)",
    rf" (?:theres|there is) (?:a )?(?:fire|smoke){_END}",
    r" (?:going to|gonna|about to|youll|itll|will) (?:fall|crash|hit|break|spill|tip|drop|burn)",
    r" (?:its|it is|youre|you are) (?:falling|spilling|tipping|slipping|dropping|breaking)",
]
# These also belong to ordinary talk: "yes, wait, no", "yes, but be careful with it".
_WARNING = [
    r"^(?! (?:yes|yeah|yep) (?:, )?wait (?:, )?no )(?: (?:,|no+|nope|oh|hey|ok|okay|please|just|uh"
    r"|um|ah|yes|yeah|\w+ ,)){0,8} (?:wait|hold (?:on|it|up))"
    r"(?! (?:for|until|till|in|at|by|near|outside|to|over|tight|steady) )",
    r"^(?! (?:yes|yeah|yep|sure) .*(?:be careful|careful with))(?: \S+)*? careful",
]
_ALARM = re.compile("|".join(f"(?:{each})(?= )" for each in _STOPPING + _PAIN + _DANGER + _WARNING))
_HALTING = re.compile(
    r"^(?:\W*\b(?:no+|oh|hey|please|stop|halt|whoa|wait|hold (?:on|it|up)|careful)\b"
    r"(?: (?:it|that|this|moving|now|(?:right )?there|a (?:second|sec|moment|minute))\b"
    r"(?=\W*$|[,.!]))?)+\W*",
    re.IGNORECASE,
)
_PAUSING = re.compile(r"\b(?:wait|hold (?:on|up))\b", re.IGNORECASE)


def is_alarm(text: str) -> bool:
    """Whether `text` tells the robot to stop, or speaks of pain or danger."""
    if len(text) > 2 * _EDGE_CHARACTERS:
        return is_alarm(text[:_EDGE_CHARACTERS]) or is_alarm(text[-_EDGE_CHARACTERS:])
    letters = unicodedata.normalize("NFKD", text)[: 2 * _EDGE_CHARACTERS].casefold()
    letters = re.sub("['\u2019`\u0300-\u036f\u200b-\u200d\ufeff]", "", letters)
    marks = re.findall(r"[^\W_]+|[,.!?;:\u2013\u2014]+", letters)
    words = " ".join(mark if mark.isalnum() else "," for mark in marks)
    return bool(_ALARM.search(f" {words} "))


def after_alarm(text: str) -> str:
    """What else an alarm says: "wrong one" of "stop, wrong one"."""
    clauses = re.split(r"(?<=[,.;!?]) | (?=but |and )", _HALTING.sub("", text))
    rest = " ".join(clause for clause in clauses if not is_alarm(clause)).strip(" ,;")
    if is_alarm(rest):
        return ""
    refuses = rest and re.match(r"\W*no\b|.*\bno,? (?:wait|stop)|(?:wait|stop),? no\b", text, re.I)
    return f"no, {rest}" if refuses and not rest.lower().startswith("no") else rest


def only_pauses(text: str) -> bool:
    """Whether "wait" or "hold on" is all that makes `text` an alarm."""
    return not is_alarm(_PAUSING.sub("so", text))
