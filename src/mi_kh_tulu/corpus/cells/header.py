"""Find the header among a table's first rows."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from statistics import median

from mi_kh_tulu.corpus.options import ReadOptions
from mi_kh_tulu.corpus.values import names
from mi_kh_tulu.text import language

Cells = Sequence[str]
_MOST_TITLE_ROWS = 10
_CODE = re.compile(r"(?a)[a-z]{2,3}([-_]\w+)*")


@dataclass(frozen=True)
class Header:
    row: int
    """From 0."""
    names: tuple[str, ...]
    is_sure: bool = True
    """False for a first row that may as well be data."""
    data_above: int | None = None
    """A row above it that looks like data, not like a title."""


def filled_rows(head: Sequence[Cells]) -> dict[int, Cells]:
    return {number: cells for number, cells in enumerate(head) if any(map(str.strip, cells))}


def usual_width(filled: Iterable[Cells], default: int = 1) -> int:
    widths = Counter(map(len, filled))
    return max(widths, key=lambda width: (widths[width], width == 2), default=default)


def _is_short(cell: str) -> bool:
    words = cell.split(maxsplit=4)
    return 0 < len(words) <= 4 and not cell.endswith(("?", "!", "।")) and (len(words) <= 2 or not cell.endswith("."))


def is_name(cell: str, options: ReadOptions) -> bool:
    """Whether a cell of a header is surely a name, and so no text."""
    if not _is_short(cell):
        return False
    if names.is_known(cell) or names.is_identifier(cell):
        return True
    return language(cell) in map(language, options.languages or ()) and len(cell.split()) == 1


def _varies_below(cell: str, below: str) -> bool:
    """In a column of language codes or keys, the first cell is data like the others."""
    are_alike = all(map(_CODE.fullmatch, (cell, below))) and names.is_known(below)
    return cell != below and not are_alike and not (names.is_identifier(cell) and names.is_identifier(below))


def _identity(name: str) -> object:
    """A word list may well hold `Hindi` beside `हिन्दी`."""
    return (names.language_in(name) if len(names.words_of(name)) == 1 else None) or name.lower()


def is_header(cells: Cells, below: Cells, options: ReadOptions) -> bool:
    filled = [cell for cell in map(str.strip, cells) if cell]
    if len(filled) > 1 and filled == list(map(str, range(len(filled)))):  # As pandas numbers its columns.
        return not all(cell.strip().isdigit() for cell in below)
    if sum(map(_is_short, filled)) < 2:
        return False
    pairs = [(cell.strip(), under.strip()) for cell, under in zip_longest(cells, below, fillvalue="")]
    known = [cell for cell, under in pairs if is_name(cell, options) and _varies_below(cell, under)]
    if all(map(_CODE.fullmatch, known)) and not all(
        cell in known or (cell.isascii() and _is_short(cell)) for cell in filled
    ):
        return False
    # `time` and `hun` are a row of a Mizo word list, not a time and Hungarian.
    is_code = [len(cell) == 3 and cell.islower() and bool(names.language_in(cell)) for cell in known]
    if len(filled) == len(known) == 2 and any(is_code) and not all(map(names.language_in, known)):
        return False
    distinct = set(map(_identity, known))
    return len(distinct) >= 2 and not all(
        names.is_bookkeeping(cell) and len(names.words_of(cell)) == 1 for cell in known
    )


def _may_be_header(cells: Cells, below: Sequence[Cells], options: ReadOptions, is_sheet: bool) -> bool:
    """Whether a first row is a few plain words above rows of sentences."""
    filled = [cell for cell in map(str.strip, cells) if cell]
    if len(set(filled)) < max(2, len(filled)) or not all(cell.isascii() and _is_short(cell) for cell in filled):
        return False
    if len(below) < 2 or median(max(len(cell.split()) for cell in row) for row in below) < 4:
        return False
    if any(cell.endswith(".") or cell in below[0] or cell.isdigit() for cell in filled):
        return False
    return (is_sheet and all(map(str.islower, filled))) or any(is_name(cell, options) for cell in filled)


def find_header(head: Mapping[int, Cells], options: ReadOptions, *, is_sheet: bool) -> Header | None:
    """`head` has the filled rows. With one column, only CSV and XLSX may have a header that is not stated."""
    top = list(head)[:_MOST_TITLE_ROWS]
    is_stated = options.header or options.columns
    if options.header is False or not top or not (is_stated or any(_is_short(cell) for n in top for cell in head[n])):
        return None
    rows, width = list(head.values()), usual_width(head.values())
    full = [number for number in top if sum(bool(cell.strip()) for cell in head[number]) >= min(width, 2)]
    first = min(full or top)

    def at(number: int, *, is_sure: bool = True, data_above: int | None = None) -> Header:
        return Header(number, tuple(cell.strip() for cell in head[number]), is_sure, data_above)

    if wanted := [f"{column.strip().lower()}." for column in options.columns or () if isinstance(column, str)]:

        def has_wanted(cells: Cells) -> bool:
            return all(any(column.startswith(f"{cell.strip().lower()}.") for cell in cells) for column in wanted)

        return at(next((number for number in top if has_wanted(head[number])), first))
    if width == 1 or (is_sheet and len(head[top[0]]) == 1 and head[top[0]][0].strip().lower() in names.TEXT):
        number = first if width == 1 else top[0]
        is_named = is_sheet and _is_short(head[number][0]) and names.names_sentences(head[number][0])
        return at(number) if options.header or is_named else None
    for number, below in zip(top, [*rows[1:], ()], strict=False):
        if is_header(head[number], below, options):
            return at(number, data_above=first if number > first and not options.header else None)
    if options.header:
        return at(first)
    below_first = [cells for number, cells in head.items() if number > first]
    return at(first, is_sure=False) if _may_be_header(head[first], below_first, options, is_sheet) else None
