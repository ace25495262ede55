"""The closed classes of English that referring expressions use, as patterns over folded words.

Each row is a tag, a value and a pattern. The longest match wins, then the earliest row.
"""

import re

from mmec.correction.language.places import PLACING

ORDINALS = ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth"]
ORDINALS += ["tenth", "eleventh", "twelfth"]
NUMBERS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
GOING = {"go", "come", "walk", "drive", "reach", "raise", "enter", "ignore", "stand", "turn"}
LOOKING = {"look", "looking", "see", "find", "search", "locate", "check", "notice", "spot"}
_TAKING = "pick|pickup|grab|grasp|take|get|fetch|bring|give|pass|show|point|lift|carry|want|need"
FETCHING = {*_TAKING.split("|"), *PLACING, "find", "hand"}
"""Verbs whose object is a thing, even if its name is unknown."""
_ALSO_NOUNS = {"stick", "store"}
_VERBS = (
    f"{_TAKING}|select|choose|retrieve|collect|remove|touch|inspect|identify|indicate|highlight"
    "|mean|meant|use|hold|follow|deliver|catch|hand(?= (me|over|us|it|the|that|this)\\b)"
    "|light up|shine|aim|tell|ask|start|would like|id like|talking about|referring to"
    "|(turn|switch) (on|off)|(?:bring|gett|fetch|grabb|pass|hand|giv|pick|tak)ing|gimme"
)
_WHOSE = "(?:(?:the )?robots|my|your|our|the)"
_PLACE = "(?:to|on|at|in|towards?|near|by|along)"
_VERY = "(?:(?:far|very|extreme|immediate|direct|utmost|own) )?"
_PART = "(?: ?hand)?(?: (?:side|corner|edge|end|part|half|row|area))?"
_SIDES = {
    "left": "left|lefthand",
    "right": "right|righthand",
    "front": "front|foreground",
    "back": "back|rear|background",
    "top": "top|upper",
    "bottom": "bottom|lower",
    "middle": "middle|center|centre|central",
}
_ORDERS = {
    "near": "closest|nearest|closer|nearer|most close|closet(?= to)",
    "far": "(?:farthest|furthest|farther|further|furtherest|(?:most|more) distant)"
    "(?: ?most)?(?: away| off)?",
    "big": "biggest|largest|bigger|larger|hugest|bulkiest|greatest",
    "small": "smallest|tiniest|littlest|smaller|tinier",
    "tall": "tallest|taller",
    "short": "shortest|shorter",
    "long": "longest|longer",
    "wide": "widest|wider|thickest|thicker|broadest",
    "thin": "thinnest|thinner|narrowest|narrower",
    "top": "highest|higher|uppermost",
    "bottom": "lowest|lower(?= than)",
    "front": "foremost",
    "back": "hindmost",
}
_RELATIONS = {
    "front": "(?:(?:in|at|to) (?:the )?)?(?:in)?front of|ahead of|before",
    "back": "behind|(?:in|at|to|on) (?:the )?(?:back|rear|far side) of|beyond|past|after",
    "near": "next to|next|besides?|near(?: ?by)?(?: to)?|close (?:to|by|with)|by|adjacent(?: to)?"
    "|along(?:side)?|facing|touch(?:ing|es)|against|neighbou?ring|around|bordering|at the side of"
    "|side by side with|surround(?:ed)? by|among|amongst|amid|in contact with",
    "far": "(?:far|far away|away|apart|separated?|distant|isolated) from",
    "between": "(?:in ?)?between|betwixt|flanked by",
    "above": "above|over(?= (?:the|a|an|this|that)\\b)",
    "below": "below|under|underneath|beneath",
    "on": "on|upon|on top of|atop|in|inside(?: of)?|within|from|off(?: of)?|at|out of",
}
_FILLERS = (
    "please|kindly|thanks|thank you|hey|hi|hello|ok|okay|yes|yeah|nope|oh|um+|uh+|er|erm|hmm|well"
    "|now|just|also|actually|really|very|quite|directly|immediately|slightly|somewhat|almost"
    "|nearly|straight(?= (?:ahead|in|behind|to)\\b)|a (?:little )?bit|kind of|sort of|up|down|over"
    "|away|out|for (?:me|us)|(?:can|could|would|will|do|may) (?:you|i|we)|would|should|will|could"
    "|i|id|im|ill|we|lets|let us|do|does|go ahead and|i think|maybe|probably|sorry|instead|again"
    "|colou?red|in colou?r|colou?r|sized?|in size|shaped|in shape|looking(?= one)|counting|starting"
    "|where|wheres|what|whats|how about|what about|there (?:is|are)|theres|if|whether|so"
    "|(?:that )?(?:you|i) (?:can )?see|in (?:view|sight|a row|line)|of (?:them )?all|together"
    "|(?:in|of|from) (?:the|this) (?:picture|image|photo|scene|frame|view)"
    "|(?:with )?(?:the|your) laser|on (?:all|both) sides|(?:tell|ask) (?:the robot|them|him|her) to"
    "|carefully|slowly|quickly|gently|all the way|more|currently|roughly|exactly|diagonally"
    "|completely|perfectly|fairly|relatively|closely|simply|dead(?= (?:center|middle|ahead))"
    "|a little(?= (?:to|on|more|further|left|right)\\b)|let s|lined up|close together"
    "|(?:with|using) your (?:left |right )?(?:hand|arm|gripper)"
)

_ROWS = [
    (
        "filler",
        "",
        "right(?= (?:next|beside|behind|in|above|below|under|between|by|near|on|now)\\b)",
    ),
    (
        "view",
        "",
        f"(?:from|in) {_WHOSE}(?: speakers| cameras)? (?:own )?(?:point of view|perspective|view"
        "|viewpoint|pov|position|angle|standpoint|vantage point)|from (?:my|your) side"
        "|(?:as )?(?:seen|viewed) (?:from|by) (?:me|you|(?:my|your) \\w+|the robot|the camera)"
        "|as (?:i|you) (?:see|look at|face) (?:it|them|things)"
        "|(?:as seen )?from where (?:i|you|im|youre)(?: am| are)?(?: (?:stand|sit)\\w*)?",
    ),
    *(
        row
        for side, words in _SIDES.items()
        for row in [
            ("order", side, f"(?:{words})(?: ?most|est)|most (?:{words})|(?:far|extreme) {side}"),
            ("from", side, f"from (?:{_WHOSE} )?{_VERY}(?:{words}){_PART}"),
            ("its", side, f"{_PLACE} (?:its|their) {_VERY}(?:{words}){_PART}"),
            ("side", side, f"(?:(?:{_PLACE} )?{_WHOSE} (?=.)|{_PLACE} )?{_VERY}(?:{words}){_PART}"),
        ]
    ),
    *(
        row
        for side, other in [("left", "right"), ("right", "left")]
        for row in [
            ("from", side, f"(?:from )?(?:{_WHOSE} )?{side} to (?:{_WHOSE} )?{other}"),
            (
                "relation",
                side,
                f"(?:{_PLACE} )?(?:{_WHOSE} )?{_VERY}{side}{_PART} (?:of|from)",
            ),
            (
                "side",
                side,
                f"{_PLACE} the {side}{_PART} of the (?:picture|image|photo|scene|frame)",
            ),
        ]
    ),
    ("side", "here", "(?:on|at) (?:my|your) (?:side|end)"),
    ("side", "back", "far away|far off|in the distance|(?:on|at) the (?:far|other|opposite) side"),
    ("side", "alone", "(?:all )?(?:by itself|alone|on its own)|isolated|lone|solitary|set apart"),
    ("side", "ahead", "(?:straight )?ahead"),
    *(("order", axis, words) for axis, words in _ORDERS.items()),
    *(("relation", relation, words) for relation, words in _RELATIONS.items()),
    ("ordinal", "last", "last|final"),
    ("ordinal", "penultimate", "(?:second|next) (?:to |from )?(?:the )?last|penultimate"),
    *(("ordinal", str(n), f"{word}|{n}(?:st|nd|rd|th)") for n, word in enumerate(ORDINALS, 1)),
    (
        "one",
        "",
        "ones?|things?|objects?|items?|something|anything|stuff|others|rest|group(?:ing)?|cluster"
        "|bunch|pile",
    ),
    *(("number", str(n), f"{word}|{n}") for n, word in enumerate(NUMBERS)),
    ("number", "2", "(?:a )?(?:pair|couple) of"),
    ("number", "1", "(?:exactly|only|just) one|a single"),
    ("bound", "least", "at least"),
    ("bound", "most", "at most|no more than"),
    ("bound", "more", "more than"),
    ("bound", "fewer", "(?:fewer|less) than"),
    ("bound", "greatest", "(?:the )?most"),
    ("bound", "fewest", "(?:the )?(?:fewest|least)"),
    ("this", "", "this|these|those"),
    ("that", "", "that"),
    ("there", "", "(?:over |right )?(?:there|here)|yonder"),
    ("there", "", "(?:that |which |where )?(?:i am|im) (?:pointing|showing)(?: at| to| you)?"),
    ("article", "", "the|an?|my|your|our|his|her|their|some|any|all|another|other|only|single"),
    ("article", "", "both(?: of)?|all of|(?:any|either|each) (?:one )?of|one of"),
    ("article", "", "(?:group(?:ing)?|cluster|bunch|row|pile|line|set|stack) of|each|every|either"),
    ("viewer", "speaker", "me|us|myself|where i (?:am|stand)"),
    ("viewer", "robot", "you|yourself|the camera(?! \\w)|where you (?:are|stand)"),
    ("it", "", "it|them|itself|they|each other|one another"),
    ("not", "", "not|non|isnt|arent|dont|doesnt|neither|nor|(?:other|rather) than|instead of"),
    ("not", "", "except(?: for)?|excluding|but(?= (?:the|this|that)\\b)"),
    ("no", "", "no"),
    ("no", "thing", "nothing"),
    ("with", "", "with|has|have|having|containing|holding|wearing"),
    ("with", "out", "without"),
    (
        "is",
        "",
        "(?:(?:that|which|who) )?(?:is|are|was|be|sits|lies|stands|sitting|lying|laying|standing"
        "|located|positioned|placed|situated|resting|sandwiched)|thats|its|which|who",
    ),
    ("and", "", "and|but|then|while"),
    ("of", "", "of"),
    ("than", "", "than"),
    ("to", "", "to|into|onto|towards?|for|about"),
    ("verb", "", "|".join([_VERBS, *sorted((PLACING - _ALSO_NOUNS) | GOING | LOOKING)])),
    ("filler", "", _FILLERS),
]
PATTERNS = [(tag, value, re.compile(f"(?:{words})(?= |$)")) for tag, value, words in _ROWS]
_SPATIAL = "|".join(words for relation, words in _RELATIONS.items() if relation != "on")
ANY_RELATION = (
    f"\\b(?:left|right|closest|nearest|{_SPATIAL})\\b.* (?:this|that|it|here|there|pointing)\\b"
)
"""Every expression in which a landmark is pointed at matches this."""
