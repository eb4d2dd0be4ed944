"""`clean`: write each corpus without the rows that leak, with a log, and a journal from which to resume."""

import hashlib
from collections.abc import Sequence
from contextlib import ExitStack, closing
from dataclasses import fields
from pathlib import Path
from typing import Any, NamedTuple

from mi_kh_tulu.arrays import string_parts
from mi_kh_tulu.checking.column_order import ColumnOrder
from mi_kh_tulu.checking.drops import Target
from mi_kh_tulu.checking.journal import Journal
from mi_kh_tulu.checking.outputs import Outputs
from mi_kh_tulu.checking.passes import clean_in_one_pass, clean_in_two_passes
from mi_kh_tulu.checking.saved_datasets import after_cleaning
from mi_kh_tulu.checking.scanning import Progress
from mi_kh_tulu.checking.sources import Sources
from mi_kh_tulu.checking.tally import Tally
from mi_kh_tulu.corpus import ReadOptions, output_files
from mi_kh_tulu.files import PathLike, write_whole
from mi_kh_tulu.leaks import RULES_VERSION, Index
from mi_kh_tulu.rows import Rows


class Settings(NamedTuple):
    log: PathLike | None
    scheduler: str | None
    hashes: bool
    examples: int | None
    progress: Progress | None


def clean_corpora(
    index: Index, order: ColumnOrder | None, trains: Sources, outputs: Outputs, settings: Settings
) -> tuple[Tally, list[Any]]:
    """Also returns what is kept of each corpus in memory."""
    targets = [Target(source, paths) for source, paths in zip(trains, outputs.corpora, strict=True)]
    with ExitStack() as stack:
        log = stack.enter_context(output_files([Path(settings.log)]))[0] if settings.log else None
        tally = Tally(trains.sources, log, settings.examples, settings.progress)
        job = _job_key(index, targets, settings) if outputs.folder else ""
        if outputs.folder:
            tally.resume(stack.enter_context(closing(Journal(outputs.folder, job, outputs.corpora))))
        if order:
            kept = clean_in_two_passes(index, order, targets, tally, settings.scheduler, hashes=settings.hashes)
        else:
            kept = clean_in_one_pass(index, targets, tally, settings.scheduler, hashes=settings.hashes)
        if not any(reading.rows for reading in tally.readings):
            raise trains.sources[0].corpus.empty()
        # Last, so that an unfinished `save_to_disk` folder cannot be loaded.
        for path, (place, content) in zip(outputs.descriptions, trains.descriptions.items(), strict=True):
            write_whole(path, after_cleaning(place.path, content, job))
    return tally, kept


def _job_key(index: Index, targets: Sequence[Target], settings: Settings) -> str:
    """Changes with anything that could change the outputs or the log."""
    key = hashlib.sha256(repr((index.policy.signature, RULES_VERSION, bool(settings.log), settings.examples)).encode())
    for rows in (batch.rows for batch in index.evaluation if isinstance(batch.rows, Rows)):
        key.update(repr(rows.files[0]).encode() + rows.lines.tobytes())
        for data, offsets in map(string_parts, rows.columns):
            key.update(offsets.tobytes() + data[offsets[0] : offsets[-1]].tobytes())
    for source, paths in targets:
        options = [getattr(source.corpus.options, option.name) for option in fields(ReadOptions) if option.repr]
        versions = [file.version for file in source.corpus.files]
        key.update(repr((source.name, source.swap, options, versions, [path.name for path in paths])).encode())
    return key.hexdigest()
