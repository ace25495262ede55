"""Whatever a cell holds, an independent Markdown parser reads it back as that text."""

from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from mmec.evaluation.markdown import Table, literal, markdown_table

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
PIECES = [*"\\`*_[]()<>&|~!#$:;/ aü1", "<b>", "&amp;", "![x](y)", "<http://a.example>", "__"]


@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
@example("a\\|b")
@example("_a_b_")
def test_a_cell_reads_back_as_its_text(text):
    tokens = PARSER.parse(markdown_table(Table("title", ["first", "second"], [[text, "next"]])))
    *_, cell, following = (token.children for token in tokens if token.type == "inline")
    assert {token.type for token in cell} <= {"text"}
    assert "".join(token.content for token in cell) == text.strip()
    assert following[0].content == "next"


def test_bare_addresses_are_no_links_and_plain_text_is_left_alone():
    assert literal("http://a.example www.a.example") == r"http\://a.example www\.a.example"
    plain = "first_middle: 3 of 4, 75.0 (30-95)"
    assert literal(plain) == plain
