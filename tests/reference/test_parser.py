"""What the parser makes of the words round a phrase, of destinations, and of several objects."""

import pytest

ASKING = (
    """
Can I have {}|could I please have {}?|may I have {}|I'll have {}|let me have {}|I'd like {}
I would like to have {}|I'd love {}|I could do with {}|I could use {}|I'm after {}|I need {} now
I'm looking for {}|I can't find {}|I can't reach {}|do you have {}|have you got {}|have you seen {}
help me with {}|help me find {}|would you mind bringing me {}|do you mind passing {}|go for {}
would you be so kind as to fetch {}|is it possible to have {}|why don't you grab {}|hand over {}
don't forget {}|can't you get {}|come back with {}|get hold of {}|I wouldn't mind {}|how about {}
I wonder if you could pass me {}|it would be great if you could get {}|I want you to pick up {}
by the way, bring me {}|on your way back, grab {}|before you go, get {}|after that bring me {}
when you have a moment bring me {}|pass me {} if you don't mind|bring me {} when you get a chance
get {} right now|fetch {} at once|give me {} for a second|grab {} as well|take {} with you
bring me {} because the soup is on the stove|pass {} so I can cut the cake|{} is what I want
I want to make tea, bring me {}|{}, please|could you hand me {}, thanks a lot|gimme {}
um, can you get me, uh, {}|bring me the plate, no wait, {}|may I trouble you for {}
excuse me, could I borrow {}|have a look at {}|I'd be grateful if you could get {}|I've lost {}
I don't suppose you could reach {}|do me a favour and get {}|go and get me {}|where is {}
""".strip()
    .replace("\n", "|")
    .split("|")
)


def shape(referent):
    return sorted(
        (step.kind, step.value or step.word, step.negated, [shape(a) for a in step.anchors])
        for step in referent.steps
    )


@pytest.fixture(scope="module")
def parse(grounder):
    return grounder.parser.parse


@pytest.mark.parametrize(
    "phrase", ["that cup", "this one", "the red mug", "the cup behind the bowl"]
)
def test_the_words_round_a_phrase_do_not_change_it(parse, phrase):
    alone = shape(parse(phrase).target)
    asked = {frame: parse(frame.format(phrase)) for frame in ASKING}
    wrong = [f for f, each in asked.items() if not each.target or shape(each.target) != alone]
    wrong += [frame for frame, each in asked.items() if each.several]
    assert not wrong, "\n".join(wrong)


@pytest.mark.parametrize(
    ("text", "targets"),
    [
        ("bring me the cup and the bowl", [("cup", 1), ("bowl", 1)]),
        ("the cup, the bowl and two apples", [("cup", 1), ("bowl", 1), ("apples", 2)]),
        ("this one and that one", [("", 1), ("", 1)]),
        ("take this and that", [("", 1), ("", 1)]),
        ("get the red cup and the blue one", [("cup", 1), ("cup", 1)]),
        ("both of those", [("", 2)]),
        ("pick up these three", [("", 3)]),
        ("bring me those", [("", None)]),
        ("all the red ones", [("", None)]),
        ("bring me the cups", [("cups", None)]),
        ("two of the cups", [("cups", 2)]),
        ("the biggest of the cups", [("cups", 1)]),
        ("pass me those scissors", [("scissors", 1)]),
        ("the black and white cup", [("cup", 1)]),
        ("the cup between the bowl and the plate", [("cup", 1)]),
        ("get the cup and open the door", [("cup", 1)]),
        ("the red cup, no, the blue one", [("cup", 1)]),
    ],
)
def test_several_objects(parse, text, targets):
    assert [(each.target.name, each.count) for each in parse(text).targets] == targets


def test_an_indefinite_phrase_takes_any_that_fits(parse):
    texts = ["bring me a wine glass", "any cup", "one of the cups", "something red", "two apples"]
    assert [text for text in texts if not parse(text).indefinite] == []
    assert not any(parse(text).indefinite for text in ["the cup next to a bowl", "forky", "that"])


@pytest.mark.parametrize(
    ("text", "phrase", "relation", "anchors", "deictic"),
    [
        ("put it there", "it", "", [], True),
        ("put this one and that one in the bowl", "this one", "on", ["the bowl"], False),
        ("put the cup and a spoon there", "the cup", "", [], True),
        ("go over there", "", "", [], True),
        ("put this cup right here please", "this cup", "", [], True),
        ("put the bottle next to the phone", "the bottle", "near", ["the phone"], False),
        (
            "put the cup on the plate into the sink",
            "the cup on the plate",
            "on",
            ["the sink"],
            False,
        ),
        ("leave it on that table", "it", "on", ["that table"], True),
        ("set it down left of the red bowl", "it", "left", ["the red bowl"], False),
        ("put it between the cup and the bowl", "it", "between", ["the cup", "the bowl"], False),
        ("take the mug to the table", "the mug", "near", ["the table"], False),
        ("put the cup in front of me", "the cup", "front", [], False),
    ],
)
def test_a_destination(parse, text, phrase, relation, anchors, deictic):
    expression = parse(text)
    place = expression.place
    assert (expression.phrase, place.relation, place.deictic) == (phrase, relation, deictic)
    assert [each.phrase for each in place.anchors] == anchors
    assert expression.is_deictic == ("this" in phrase)


@pytest.mark.parametrize(
    "text", ["bring me the cup next to the phone", "take the cup over there", "grab that one there"]
)
def test_where_an_object_is_is_no_destination(parse, text):
    assert parse(text).place is None
