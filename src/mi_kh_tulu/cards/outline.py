"""Read the headings, tables and paragraphs of Markdown, each with its lines."""

import re
from dataclasses import dataclass, field
from itertools import pairwise

from markdown_it import MarkdownIt
from markdown_it.token import Token


@dataclass(frozen=True)
class Text:
    lines: range
    text: str


@dataclass(frozen=True)
class Table:
    lines: range
    heading: str
    rows: list[list[str]] = field(default_factory=list)
    """The header first, and without markup."""


class Outline:
    def __init__(self, markdown: str) -> None:
        self.title: str | None = None
        self.headings: list[Text] = []
        self.paragraphs: list[Text] = []
        self.tables: list[Table] = []
        tokens = MarkdownIt("commonmark").enable("table").parse(markdown)
        for token, following in pairwise(tokens):
            lines = range(*token.map or (0, 0))
            if token.type == "heading_open":
                self.headings.append(Text(lines, _plain(following)))
                if token.tag == "h1" and len(self.headings) == 1:
                    self.title = _plain(following)
            elif token.type == "paragraph_open":
                self.paragraphs.append(Text(lines, _plain(following)))
            elif token.type == "table_open":
                self.tables.append(Table(lines, self.headings[-1].text if self.headings else ""))
            elif token.type == "tr_open":
                self.tables[-1].rows.append([])
            elif token.type in ("th_open", "td_open"):
                self.tables[-1].rows[-1].append(_plain(following))


def lines_of(markdown: str) -> list[str]:
    """As Markdown counts them, with their ends."""
    return re.findall(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+", markdown)


def _plain(inline: Token) -> str:
    parts = (" " if part.type.endswith("break") else part.content for part in inline.children or ())
    return "".join(parts).strip()
