"""Write Markdown. Text from a recipe is escaped here, so that it stays text."""

import html
import re
from collections.abc import Iterable, Sequence
from urllib.parse import quote


class Markdown(str):
    """Text that we wrote, which is not escaped."""


def escape(text: str) -> str:
    text = html.escape(" ".join(text.split()), quote=False)
    return re.sub(r"[\\`*\[\]|~$#{}]|(?<![^\W_])_|_(?![^\W_])|^[-+=]", r"\\\g<0>", text)


def code(name: str) -> Markdown:
    return Markdown(f"`{name}`" if re.fullmatch(r"[\w./*-]+", name) else escape(name))


def code_block(text: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    # A comment at the start of a line could pass for one of the card's markers.
    lines = [f" {line}" if line.startswith("<!--") else line for line in text.strip().splitlines()]
    return "\n".join([fence, *lines, fence])


def link(text: str, address: str | None) -> Markdown:
    if not address or not address.startswith(("http://", "https://")):
        return Markdown(escape(text))
    return Markdown(f"[{escape(text)}]({quote(address, safe=':/?#=&%@+,;')})")


def in_words(names: Iterable[str], conjunction: str = "and") -> str:
    *others, last = names
    return f"{', '.join(others)} {conjunction} {last}" if others else last


def _cell(value: object) -> str:
    if value is None:
        return "–"
    if isinstance(value, Markdown):
        return value
    return f"{value:,}" if isinstance(value, int) else escape(str(value))


def table(header: Sequence[object], rows: Iterable[Sequence[object]]) -> str:
    """Without the columns that hold only None, and empty if there are no rows."""
    rows = list(rows)
    if not rows:
        return ""
    columns = [column for column in zip(header, *rows, strict=True) if any(cell is not None for cell in column[1:])]
    head, *body = (f"| {' | '.join(map(_cell, row))} |" for row in zip(*columns, strict=True))
    return "\n".join([head, "| --- " * len(columns) + "|", *body])
