"""Write the rows of a corpus that are kept."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from mi_kh_tulu.arrays import Array
from mi_kh_tulu.corpus import COMPRESSIONS, FORMAT_OF_SUFFIX, Chunk, Corpus, output_files, suffix_of, tsv_bytes
from mi_kh_tulu.errors import InputError
from mi_kh_tulu.text import Texts, normalise


def fits(corpus: Corpus, paths: Sequence[Path]) -> bool:
    """Whether files of these names would be read back in this corpus's format."""
    if len(paths) != len(corpus.files):
        return False
    own_suffix, suffix = suffix_of(corpus.files[0].name), suffix_of(paths[0].name)
    if corpus.format in ("parquet", "xlsx") and paths[0].suffix.lower() in COMPRESSIONS:
        return False
    if len(paths) == 2 or suffix == own_suffix or (not paths[0].is_file() and paths[0].exists()):
        return True
    return corpus.format in ([FORMAT_OF_SUFFIX[suffix]] if suffix in FORMAT_OF_SUFFIX else ["tsv", "text"])


def write_kept(tests: Sequence[tuple[Corpus, list[Chunk]]], leaking: Array, paths: Sequence[Path]) -> None:
    """The clean test rows: as they are stored if there is one test set, and otherwise as plain columns."""
    kept, start = [], 0
    for chunk in (chunk for _, chunks in tests for chunk in chunks):
        kept.append((chunk, np.flatnonzero(~np.isin(np.arange(len(chunk.rows)) + start, leaking))))
        start += len(chunk.rows)
    with output_files(paths) as files:
        if len(tests) == 1 and fits(tests[0][0], paths):
            tests[0][0].write(kept, files)
            return
        for chunk, positions in kept:
            columns = [normalise(Texts.from_arrow(column)) for column in chunk.rows.take(positions).columns]
            with_text = np.flatnonzero(sum(column.lengths for column in columns))
            cells = [column.take(with_text).to_arrow() for column in columns]
            for file, part in zip(files, [cells] if len(files) == 1 else [[cell] for cell in cells], strict=True):
                file.write(tsv_bytes(part))


def check_can_keep(tests: Sequence[tuple[Corpus, list[Chunk]]], paths: Sequence[Path]) -> None:
    if len(tests) == 1 and fits(tests[0][0], paths):
        return
    widths = {len(chunks[0].rows.columns) for _, chunks in tests}
    if len(widths) > 1:
        raise InputError("one-column and two-column test sets cannot be kept in one file")
    if len(paths) > min(widths) or FORMAT_OF_SUFFIX.get(suffix_of(paths[0].name), "tsv") != "tsv":
        raise InputError(f"{paths[0]}: clean test rows are written as TSV, or in the format of a single test set")
