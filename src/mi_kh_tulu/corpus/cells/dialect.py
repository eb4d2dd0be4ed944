"""Tell the separator of delimited text from its first lines."""

import csv
import io
from collections import Counter
from typing import NamedTuple

from mi_kh_tulu.corpus.cells.header import is_header
from mi_kh_tulu.corpus.choosing.columns import HEAD_ROWS
from mi_kh_tulu.corpus.formats.table import FORMAT_OF_SUFFIX, suffix_of
from mi_kh_tulu.corpus.input_file import HEAD_BYTES, InputFile
from mi_kh_tulu.corpus.options import LONG_DELIMITERS, ReadOptions
from mi_kh_tulu.corpus.values.texts import MAX_TEXT_BYTES

_SEPARATORS = ",;\t|"
_ENOUGH_LINES = 12


class Dialect(NamedTuple):
    separator: str
    others: tuple[str, ...] = ()
    """Separators that might be meant instead. A line end stands for none."""
    question: str = ""
    """What to ask where the columns must be known."""


class _Fit(NamedTuple):
    share: float
    """Of the rows with the usual number of columns."""
    is_tight: bool
    """Whether cells mostly start without a space. A comma before a space is usually the sentence's own."""


def first_lines(file: InputFile, head: bytes | None = None) -> bytes:
    """Whole lines from the start: enough to hold a title and a header, even where a line is a document."""
    size, start = HEAD_BYTES, file.peek() if head is None else head
    while len(start) == size < MAX_TEXT_BYTES and start.count(b"\n") < _ENOUGH_LINES:
        size *= 32
        start = file.peek(size)
    whole = start if len(start) < size else start[: start.rfind(b"\n") + 1] or start
    return whole.decode(errors="replace").encode()


def _sample(start: bytes) -> list[str]:
    lines = start.decode().replace("\r", "").split("\n", HEAD_ROWS)[:HEAD_ROWS]
    return [line for line in lines if line.strip()]


def _fit(lines: list[str], separator: str) -> _Fit:
    if not any(separator in line for line in lines):
        return _Fit(0.0, False)
    try:
        rows = list(csv.reader(io.StringIO("\n".join(lines)), delimiter=separator))
    except csv.Error:  # A cell longer than the module's limit.
        rows = [line.split(separator) for line in lines]
    split_rows = [row for row in rows if sum(bool(cell.strip()) for cell in row) > 1]
    if not split_rows:
        return _Fit(0.0, False)
    spaced = sum(any(cell.startswith(" ") for cell in row[1:]) for row in split_rows)
    return _Fit(max(Counter(map(len, split_rows)).values()) / len(rows), 2 * spaced < len(split_rows))


def _long_delimiter(lines: list[str]) -> str | None:
    """Verse also has `||`, but at the end of a line."""
    for delimiter in LONG_DELIMITERS:
        split = [line for line in lines if delimiter in line and line.rpartition(delimiter)[2].strip()]
        if 2 * len(split) > len(lines):
            return delimiter
    return None


def _is_declared(lines: list[str], separator: str, options: ReadOptions) -> bool:
    """Whether a header, or the number of columns that the user asks for, shows that the lines are a table."""
    rows = [[cell.strip('"') for cell in line.split(separator)] for line in [*lines[:2], ""]]
    return len(options.languages or ()) == 2 or bool(options.columns) or is_header(rows[0], rows[1], options)


def table_format(file: InputFile, head: bytes, named: str | None, options: ReadOptions) -> str:
    """`tsv`, `csv` or `text`."""
    if named == "csv":
        return named
    if options.delimiter:
        return "tsv" if options.delimiter == "\t" else "csv"
    lines = _sample(first_lines(file, head))
    if not lines or 2 * sum("\t" in line.strip(" ").rstrip("\t") for line in lines) >= len(lines):
        return "tsv"
    if _long_delimiter(lines):
        return "csv"
    fits = {separator: _fit(lines, separator) for separator in ",;|"}
    separator = max(fits, key=fits.__getitem__)
    is_likely = len(lines) > 1 and (fits[separator].is_tight or separator == "|")
    if fits[separator].share > 0.5 and (is_likely or _is_declared(lines, separator, options)):
        return "csv"
    return named or ("tsv" if len(options.languages or options.columns or ()) == 2 else "text")


def csv_dialect(file: InputFile, start: bytes, options: ReadOptions) -> Dialect:
    lines = _sample(start)
    if options.delimiter or not lines:
        return Dialect(options.delimiter or ",")
    if len(lines[0]) == len("sep=;") and lines[0].lower().startswith("sep="):  # Excel's own hint.
        return Dialect(lines[0][-1])
    fits = {separator: _fit(lines, separator) for separator in _SEPARATORS}
    ranks = {separator: (fit.is_tight and fit.share > 0.5, fit.share) for separator, fit in fits.items()}
    best, second = sorted(ranks, key=ranks.__getitem__, reverse=True)[:2]
    others = ("\n", *(separator for separator in _SEPARATORS if fits[separator].share > 0.5 and separator != best))
    has_header = is_header(lines[0].split(best), (), options)
    if (delimiter := _long_delimiter(lines)) and not (has_header and best != "|"):
        is_sure = delimiter != "||" and others[1:] in ((), ("|",)) and best == "|"
        return Dialect(delimiter, () if is_sure else (*others, best) if best != "|" else others)
    if fits[best].share and ranks[best] == ranks[second] and not has_header:
        choose = options.spell("delimiter", best)
        return Dialect(best, others, f"the separator could be {best!r} or {second!r}; choose with {choose}")
    is_csv = (options.format or FORMAT_OF_SUFFIX.get(suffix_of(file.name))) == "csv"
    if not is_csv and not _is_declared(lines, best, options):
        question = (
            f"it has no tabs, but its lines look like columns separated by {best!r}. Use "
            f"{options.spell('format', 'csv')} if they are, or {options.spell('format', 'text')} if not"
        )
        return Dialect(best, others, question)
    is_clear = has_header or (is_csv and ranks[best][0] and not ranks[second][0]) or not fits[best].share
    return Dialect(best if fits[best].is_tight or fits[best].share > 0.5 else ",", () if is_clear else others)
