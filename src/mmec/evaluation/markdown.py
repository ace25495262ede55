"""Tables, and their Markdown, in which any text stays text."""

import html
import re
from collections.abc import Iterable
from dataclasses import dataclass

_MARKUP = re.compile(
    r"""
    [\\`*\[\]|~$@]
    | (?<![^\W_])_ | _(?![^\W_])  # Inside a word, an underscore is no emphasis.
    | :(?=\S) | (?<=www)\.        # A bare address would become a link.
    """,
    re.VERBOSE | re.IGNORECASE,
)


@dataclass(frozen=True)
class Table:
    title: str
    header: list[str]
    rows: list[list[str]]


def document(headline: str, tables: Iterable[Table]) -> str:
    return "\n\n".join([literal(headline), *map(markdown_table, tables)])


def markdown_table(table: Table) -> str:
    lines = [[literal(cell) for cell in row] for row in (table.header, *table.rows)]
    widths = [max(3, *map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    rows = (" | ".join(map(str.ljust, line, widths)) for line in lines)
    return "\n".join([f"**{literal(table.title)}**", "", *(f"| {row} |" for row in rows)])


def literal(text: str) -> str:
    """`text` on one line, with nothing that Markdown, HTML or a terminal would act on."""
    return _MARKUP.sub(r"\\\g<0>", html.escape(printable(text), quote=False))


def printable(text: str) -> str:
    return "".join(c if c.isprintable() else " " for c in text)
