"""Tell whether a TSV's quotes are ordinary text, or wrap cells as a spreadsheet's do."""

import pickle
import re
import tempfile
from collections.abc import Iterator
from itertools import chain

import numpy as np

from mi_kh_tulu.corpus.cells.records import BadQuoteError, Records, split
from mi_kh_tulu.corpus.streams.blocks import Block


def may_wrap_cells(lines: bytes, separator: str) -> bool:
    """Whether a quote opens a cell that is well formed, or still open where the lines end.

    Far quicker than `Records`, which counts in a folder of small files.
    """
    edge = re.escape(separator.encode())
    return bool(re.search(rb'"(?<![^\n%b]")(?:[^"]++|"")*+(?:"(?![^\r\n%b])|\Z)' % (edge, edge), lines))


def is_surely_quoted(start: bytes) -> bool:
    """Whether the first lines have quotes that only a CSV writer would have put there."""
    if not may_wrap_cells(start, "\t"):
        return False
    try:
        records = Records(Block(start, 1), "\t", quoted=True)
    except BadQuoteError:
        return False
    has_proof = b'""' in start or bool((np.diff(records.lines) > 1).any())
    return has_proof and not records.has_stray_quote and not _swallows_rows(records)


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
