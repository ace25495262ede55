"""Small closed sets of words, as parts of regular expressions."""

import re
import unicodedata

POINTER = "(?:this|that|these|those)"
DETERMINER = f"(?:the|an?|{POINTER}|my|your|our|his|her|their|some|another|both|all)"
PRONOUN = f"(?:{POINTER}|it|them|him|her|me|us|you|one|ones|something|anything|here|there)"
PREPOSITION = (
    "(?:on top of|in front of|(?:(?:to|on) the )?(?:left|right) of|next to|close to|near(?: to)?"
    "|beside|behind|between|under(?:neath)?|beneath|below|above|inside|into|onto|in|on|at|by"
    "|towards?|to|against)"
)
HERE = "(?:(?:right|just|over|down|up|back|in|on) )*(?:here|there|yonder)"
COLOUR = (
    "(?:red|orange|yellow|green|blue|purple|violet|pink|brown|black|white|gr[ae]y|silver"
    "|gold(?:en)?"
    "|beige|turquoise|teal|navy|maroon|cream)"
)
ANY_THING = (
    "(?:ones?|things?|thingy|objects?|items?|guys?|fellow|fella|chap|piece|stuff|un|others?|two"
    "|three|four|five|pair|lot|won|lad|buddy|baby|beauty|sucker|critter|specimen|article|unit"
    "|contraption|gizmo|doodad|thingamajig|target)"
)
"""Nouns that say nothing of an object."""
PAIR = (
    "(?:scissors|shears|pliers|tongs|tweezers|clippers|glasses|sunglasses|spectacles|specs|goggles"
    "|binoculars|headphones|earphones|earbuds|trousers|pants|jeans|shorts|keys|pills|tablets|chips"
    "|crisps|crackers|cookies|biscuits|noodles|matches|cards|tissues|wipes|drops|grapes|flowers)"
)
"""Plurals that mostly stand for one object."""
PERSON = (
    "(?:friend|wife|husband|partner|son|daughter|mother|father|mum|mom|dad|brother|sister|aunt"
    "|uncle"
    "|cousin|niece|nephew|grand(?:ma|pa|mother|father|son|daughter|child)|granny|boyfriend"
    "|girlfriend|neighbou?r|colleague|coworker|boss|guest|visitor|doctor|nurse|carer|teacher"
    "|student|roommate|flatmate|family|kid|child|man|woman|lady|gentleman|person)"
)
ROOM = (
    "(?:kitchen|(?:bed|bath|class|rest|store)?room|hall(?:way)?|corridor|office|garage|garden"
    "|lounge|lab|basement|attic|balcony|house|home|apartment|entrance|exit|lobby|place)"
)
REFUSAL = (
    "(?:no+|nope|nah|not|wrong|incorrect|sorry|oops|whoops|actually|rather|instead|meant?|said"
    "|other|different|(?:is|was|did|do|does|ai|are)n't)"
)
"""Words with which people take back or turn down."""
_WORD = re.compile(r"[^\W_]+(?:'[^\W_]+)*")


def pattern(source: str) -> re.Pattern[str]:
    """For any letter case, and any apostrophe or none."""
    return re.compile(source.replace("'", "['\u2019]?"), re.IGNORECASE)


def words_of(text: str) -> list[str]:
    """In lower case and without accents."""
    letters = unicodedata.normalize("NFKD", text).casefold().replace("\u2019", "'")
    return _WORD.findall(re.sub("[\u0300-\u036f]", "", letters))


def same_noun(first: str, second: str) -> bool:
    """Whether two phrases end in the same word, singular or plural."""
    one, other = ([word.rstrip("s") for word in words_of(each)[-1:]] for each in (first, second))
    return bool(one) and bool(other) and one[0].rstrip("e") == other[0].rstrip("e")


def pronoun_in(command: str) -> str | None:
    """The word that stands for an object without a name: "that" in "pick that up"."""
    match = pattern(rf"\b(?:{POINTER}|it|them|something)\b(?![\x27\u2019])").search(command)
    return match[0] if match else None
