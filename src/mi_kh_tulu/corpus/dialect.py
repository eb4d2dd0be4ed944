"""Tell a text file's format, separator and quoting from its name and content."""

import csv
import io
import pickle
import tempfile
from collections import Counter
from collections.abc import Iterator
from itertools import chain

import numpy as np

from mi_kh_tulu.corpus.columns import is_header
from mi_kh_tulu.corpus.input_file import Block, InputFile, suffix_of
from mi_kh_tulu.corpus.options import ReadOptions
from mi_kh_tulu.corpus.records import BadQuoteError, Records, split
from mi_kh_tulu.errors import InputError

FORMAT_OF_SUFFIX = {
    ".tsv": "tsv",
    ".tab": "tsv",
    ".csv": "csv",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "jsonl",
    ".parquet": "parquet",
    ".xlsx": "xlsx",
}
_SEPARATORS = ",;\t|"
_SAMPLE_BYTES = 1 << 16


def _sample(file: InputFile) -> list[str]:
    lines = file.head[:_SAMPLE_BYTES].decode(errors="ignore").replace("\r", "").split("\n")
    return [line for line in lines[: max(1, len(lines) - (len(file.head) > _SAMPLE_BYTES))] if line.strip()]


def format_of(file: InputFile, options: ReadOptions) -> str:
    named = FORMAT_OF_SUFFIX.get(suffix_of(file.name))
    if options.format or named not in (None, "tsv"):
        return str(options.format or named)
    if options.delimiter:
        return "tsv" if options.delimiter == "\t" else "csv"
    lines = _sample(file)
    if named is None and lines and all(line.startswith('{"') for line in lines):
        return "jsonl"
    if not lines or 2 * sum("\t" in line.strip(" ").rstrip("\t") for line in lines) >= len(lines):
        return "tsv"
    separator = max(",;|", key=lambda candidate: _fit(lines, candidate))
    share, is_tight = _fit(lines, separator)
    if share > 0.5 and (len(options.languages or options.columns or ()) == 2 or is_header(lines[0].split(separator))):
        return "csv"
    if len(lines) > 1 and share > 0.5 and (is_tight or all(" ||| " in line for line in lines)):
        raise InputError(
            f"{file.name} has no tabs, but its lines look like columns separated by {separator!r}. Use "
            f"{options.spell('format', 'csv')} if they are, or {options.spell('format', 'text')} if not"
        )
    return named or ("tsv" if len(options.languages or options.columns or ()) == 2 else "text")


def _fit(lines: list[str], separator: str) -> tuple[float, bool]:
    """The share of rows with the usual number of columns, and whether cells mostly start without a space."""
    rows = list(csv.reader(io.StringIO("\n".join(lines)), delimiter=separator))
    split_rows = [row for row in rows if sum(bool(cell.strip()) for cell in row) > 1]
    if not split_rows:
        return 0.0, False
    spaced = sum(any(cell.startswith(" ") for cell in row[1:]) for row in split_rows)
    return max(Counter(map(len, split_rows)).values()) / len(rows), 2 * spaced < len(split_rows)


def csv_separator(file: InputFile, options: ReadOptions) -> str:
    lines = _sample(file)
    if options.delimiter or not lines:
        return options.delimiter or ","
    if len(lines[0]) == len("sep=;") and lines[0].lower().startswith("sep="):  # Excel's own hint.
        return lines[0][-1]
    fits = {separator: _fit(lines, separator) for separator in _SEPARATORS}
    # A comma before a space is usually the sentence's own.
    ranks = {separator: (tight and share > 0.5, share) for separator, (share, tight) in fits.items()}
    best, second = sorted(ranks, key=ranks.__getitem__, reverse=True)[:2]
    if fits[best][0] and ranks[best] == ranks[second]:
        raise InputError(
            f"{file.name}: the separator could be {best!r} or {second!r}; "
            f"choose with {options.spell('delimiter', best)}"
        )
    return best if fits[best][1] or fits[best][0] > 0.5 else ","


def tsv_records(blocks: Iterator[Block]) -> Iterator[Records]:
    """Records of a TSV, unwrapped only if every cell in the file that holds a quote is a well-formed quoted cell."""
    for block in blocks:
        if b'"' in block.data:
            break
        yield Records(block, "\t", quoted=False)
    else:
        return
    # The answer can lie at the very end, and the file may be a pipe, so what is read meanwhile waits on disk.
    with tempfile.TemporaryFile() as spool:

        def spooled() -> Iterator[Block]:
            for seen in chain([block], blocks):
                pickle.dump(seen, spool)
                yield seen

        try:
            quoted = not any(r.has_stray_quote or _swallows_rows(r) for r in split(spooled(), "\t", quoted=True))
        except BadQuoteError:
            quoted = False
        end = spool.tell()
        spool.seek(0)
        replayed = iter(lambda: pickle.load(spool) if spool.tell() < end else None, None)
        yield from split(chain(replayed, blocks), "\t", quoted)


def _swallows_rows(records: Records) -> bool:
    """Whether a "quoted cell" is really ordinary rows, of which one opens a quotation and another closes it."""
    if not records.hides_separators:
        return False
    plain = Records(records.block, "\t", quoted=False)
    usual = np.bincount(plain.widths).argmax()
    owner = np.searchsorted(records.offsets, plain.offsets[:-1], side="right") - 1
    cells = np.bincount(owner, plain.widths)[: len(records)]
    is_blank = np.diff(plain.offsets) <= len("\r\n")
    odd_lines = np.bincount(owner, (plain.widths != usual) & ~is_blank)[: len(records)]
    return bool(usual > 1 and ((cells != records.widths) & (odd_lines == 0)).any())
