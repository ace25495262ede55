import pytest

from mmec.reference.destinations import destination_in
from mmec.reference.language.parser import Parser


@pytest.fixture(scope="module")
def parser():
    return Parser(lambda _: None)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("put the mug next to the toy", "next to the toy"),
        ("put it in the container", "in the container"),
        ("put it behind the gizmo", "behind the gizmo"),
        ("put it on the floor", "on the floor"),
        ("next to the phone", "next to the phone"),
        ("go over there", "over there"),
        ("go to the kitchen", ""),
        ("take it to the conservatory", ""),
        ("put it in the conservatory", ""),
        ("bring me the cup next to the phone", ""),
    ],
)
def test_only_a_destination_that_could_be_in_view_is_looked_for(parser, text, words):
    assert destination_in(text, parser.parse(text), parser, ()) == words
