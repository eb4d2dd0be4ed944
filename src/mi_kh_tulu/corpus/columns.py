"""Find a table's header, and the one or two columns that hold its sentences."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from mi_kh_tulu.corpus.options import ReadOptions
from mi_kh_tulu.errors import InputError, unknown
from mi_kh_tulu.text import BY_LABEL, language

HEAD_ROWS = 200
_MOST_TITLE_ROWS = 10
_ALIGNED = "; a tab separates columns, and two line-aligned files are written as one path, `a.en,a.tcy`"
_ROLES = (
    {"source", "src", "original", "input"},
    {"target", "tgt", "trg", "translation", "translated", "reference", "ref", "output"},
)
_TEXT = {"text", "sentence", "sentences", "segment", "phrase", "word"}
_SCRIPTS = {"latn", "deva", "knda", "arab", "beng"}
_BOOKKEEPING = {"id", "idx", "index", "no", "number", "sl", "lang", "language", "score", "note", "notes", "comment"}


def _words(label: str) -> set[str]:
    return set(re.split(r"[\s_.:()/-]+", label.lower())) - {""}


def _names_sentences(label: str) -> bool:
    words = _words(label)
    return bool(words) and words - _SCRIPTS <= _TEXT | _ROLES[0] | _ROLES[1] | BY_LABEL.keys()


def is_header(cells: Sequence[str]) -> bool:
    return len({cell.strip().lower() for cell in cells if _names_sentences(cell)}) >= 2 or (
        any(_words(cell) == {"id"} for cell in cells) and any(map(_names_sentences, cells))
    )


@dataclass(frozen=True)
class Layout:
    first_row: int
    """The first row of data, from 0."""
    width: int
    picks: tuple[int, ...]
    unused: tuple[int, ...]
    """Columns that were passed over only because they seemed empty."""
    description: str


def find_layout(name: str, head: Sequence[Sequence[str]], options: ReadOptions, *, is_sheet: bool) -> Layout:
    """Read the layout from a table's first rows. With one column, only CSV and XLSX may have an unstated header."""
    filled = {number: cells for number, cells in enumerate(head) if "".join(cells).strip()}
    widths = Counter(map(len, filled.values()))
    width = max(widths, key=lambda count: (widths[count], count == 2), default=len(options.languages or "12"))
    header = _header_row(name, filled, width, options, is_sheet)
    if header is not None:
        names = [cell.strip() for cell in head[header]]
        picks = pick_columns(
            name, names, [n for n, label in enumerate(names) if label or _has_text(filled, n)], options
        )
        title = ", title above it skipped" if header > min(filled) else ""
        return Layout(header + 1, len(names), picks, (), f"header in row {header + 1}{title}, {describe(names, picks)}")
    usable = [column for column in range(width) if width <= 2 or _has_text(filled, column)]
    picks = pick_columns(name, [""] * width, usable, options)
    unused = () if options.columns else tuple(set(range(width)) - set(picks))
    return Layout(0, width, picks, unused, f"no header, {describe([''] * width, picks)}")


def _has_text(filled: dict[int, Sequence[str]], column: int) -> bool:
    return any(column < len(cells) and cells[column].strip() for cells in filled.values())


def _header_row(
    name: str, filled: dict[int, Sequence[str]], width: int, options: ReadOptions, is_sheet: bool
) -> int | None:
    top = dict(list(filled.items())[:_MOST_TITLE_ROWS])
    if options.header is False or not top:
        return None
    full = [number for number, cells in top.items() if sum(bool(cell.strip()) for cell in cells) >= min(width, 2)]
    first_full = min(full or top)
    if wanted := {column.strip().lower() for column in options.columns or () if isinstance(column, str)}:
        return next((n for n, cells in top.items() if wanted <= {c.strip().lower() for c in cells}), first_full)
    if width == 1:
        return first_full if options.header or (is_sheet and _names_sentences(top[first_full][0])) else None
    header = next((number for number, cells in top.items() if is_header(cells)), None)
    if header is None:
        return first_full if options.header else None
    if header > first_full and not options.header:
        raise InputError(
            f"{name}: row {header + 1} looks like a header, but row {first_full + 1} above it looks like data. Use "
            f"{options.spell('header', True)} to skip the rows above it, or {options.spell('header', False)}"
        )
    return header


def pick_columns(name: str, names: Sequence[str], usable: Sequence[int], options: ReadOptions) -> tuple[int, ...]:
    """The positions, from 0, of the source and target columns, or of the one column of text."""
    picks = tuple(_find(name, names, column) for column in options.columns or ()) or _guess(names, usable, options)
    if len(set(picks)) < len(picks):
        raise InputError(f"{name}: the same column is named twice")
    expected = (len(options.languages),) if options.languages else (1, 2)
    if len(picks) not in expected:
        found = ", ".join(repr(names[column]) for column in picks if names[column])
        fix = f"; choose with {options.spell('columns', [1, 2][: max(expected)])}" if len(picks) > 1 else _ALIGNED
        raise InputError(
            f"{name}: found {len(picks)} column(s) of text{found and f' ({found})'} where "
            f"{' or '.join(map(str, expected))} are needed{fix}"
        )
    return picks


def _find(name: str, names: Sequence[str], column: str | int) -> int:
    if isinstance(column, int):
        if not 1 <= column <= len(names):
            raise InputError(f"{name} has no column {column}: its columns are numbered 1 to {len(names)}")
        return column - 1
    matching = [position for position, label in enumerate(names) if label.lower() == column.strip().lower()]
    if len(matching) != 1:
        problem = f"two columns are named {column!r}" if matching else unknown("column", column, filter(None, names))
        raise InputError(f"{name}: {problem}")
    return matching[0]


def _guess(names: Sequence[str], usable: Sequence[int], options: ReadOptions) -> tuple[int, ...]:
    words = {column: _words(names[column]) for column in usable if not _words(names[column]) & _BOOKKEEPING}
    codes = [language(code).code for code in options.languages or ()]

    def only(columns: list[int]) -> list[int]:
        return columns if len(columns) == 1 else []

    def in_language(code: str) -> list[int]:
        return only([column for column in words if code in {language(word).code for word in words[column]}])

    plain_text = only([column for column in words if words[column] and words[column] <= _TEXT])
    if len(codes) == 1:
        return tuple(in_language(codes[0]) or plain_text or words)
    source, target = (
        (in_language(codes[side]) if codes else []) or only([column for column in words if words[column] & role])
        for side, role in enumerate(_ROLES)
    )
    if source and target and source != target:
        return *source, *target
    labelled = [column for column in words if _names_sentences(names[column])]
    if plain_text and not codes and not target and not any(words[column] & BY_LABEL.keys() for column in labelled):
        return tuple(plain_text)  # Beside "text", a column named "source" tells where the text is from.
    candidates = labelled if len(labelled) == 2 else list(words)
    return tuple(sorted(candidates, key=lambda column: (column in target) - (column in source)))


def describe(names: Sequence[str], picks: Sequence[int]) -> str:
    labels = [repr(names[column]) if names[column] else str(column + 1) for column in picks]
    return f"column{'s' * (len(picks) > 1)} {' and '.join(labels)}"
