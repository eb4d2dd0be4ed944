"""What a config's validation and test splits are made from, and whether that has changed since the last release."""

import hashlib
import json
from collections.abc import Iterable

import numpy as np

from mi_kh_tulu.building.config_rows import ConfigRows
from mi_kh_tulu.building.source_files import READING_OPTIONS
from mi_kh_tulu.building.sources import SourceRows
from mi_kh_tulu.building.split import held_out_count
from mi_kh_tulu.corpus import tsv_bytes
from mi_kh_tulu.drop_reasons import ERASED, SURPLUS
from mi_kh_tulu.release import TEST, VALIDATION, BenchmarkRecord, ConfigRecord, Manifest

EVALUATION = (VALIDATION, TEST)
_ROW_OPTIONS = READING_OPTIONS | {"columns", "skip_lines", "skip_blank_lines", "exclude_rows"}


def digest_of(pieces: Iterable[bytes]) -> str:
    digest = hashlib.sha256()
    for piece in pieces:
        digest.update(piece)
    return digest.hexdigest()


def sources_of(rows: ConfigRows, split: str) -> list[SourceRows]:
    return [source for own_split, source in rows.sources if own_split == split]


def basis_of(rows: ConfigRows, seed: int) -> BenchmarkRecord | None:
    """None if the config has no evaluation split. Erased rows must have been dropped, and none moved yet."""
    config, basis = rows.config, BenchmarkRecord()
    basis.sizes = config.split.model_dump(exclude_none=True) if config.split else {}
    if config.test_size:
        basis.sizes[TEST] = config.test_size
    basis.seed = seed if basis.sizes else None
    for split in (split for split in EVALUATION if sources_of(rows, split)):
        files = [
            [[file.sha256 for file in read.inputs], read.source.model_dump(include=_ROW_OPTIONS, exclude_defaults=True)]
            for read in sources_of(rows, split)
        ]
        basis.files[split] = digest_of([json.dumps(files, sort_keys=True).encode()])
        basis.rows[split] = _rows_digest(rows, split)
    return basis if basis.files or basis.sizes else None


def _rows_digest(rows: ConfigRows, split: str) -> str:
    """Without erased rows, so that deleting them from the raw file as well changes nothing."""
    positions = np.flatnonzero(rows.members(split))
    wanted = np.array([rows.reason(position) != ERASED for position in positions.tolist()], np.bool_)
    if split in rows.frozen:
        return digest_of(
            line + b"\n" for line, keep in zip(rows.frozen[split].split(b"\n"), wanted, strict=False) if keep
        )
    wanted &= ~np.concatenate([source.excluded for source in sources_of(rows, split)])
    return digest_of(tsv_bytes(batch.columns) for batch in rows.batches(positions[wanted]))


def inputs_changed(rows: ConfigRows, basis: BenchmarkRecord, manifest: Manifest, split: str) -> bool:
    old = manifest.configs[rows.name]
    if old.benchmark:
        pairs = ((basis.files, old.benchmark.files), (basis.rows, old.benchmark.rows))
        return all(now.get(split) != before.get(split) for now, before in pairs)
    # The release was adopted, or made in format version 1: it records checksums, but not what they were for.
    if split not in basis.files or split not in old.splits:
        return split in basis.files or (split in old.splits and not _was_drawn(old))
    known = {file.sha256 for source in old.sources for file in source.inputs}
    if built := manifest.as_built(old.splits[split].path):
        known.add(built.sha256)
    return _was_drawn(old) or any(f.sha256 not in known for source in sources_of(rows, split) for f in source.inputs)


def what_changed(rows: ConfigRows, basis: BenchmarkRecord, manifest: Manifest) -> str | None:
    """The change in the recipe that calls for a new benchmark, in words."""
    old = manifest.configs[rows.name]
    if changed := [split for split in EVALUATION if inputs_changed(rows, basis, manifest, split)]:
        return f"its {' and '.join(changed)} inputs changed"
    if basis.sizes != old.benchmark.sizes if old.benchmark else _sizes_do_not_fit(rows, basis, old, manifest):
        return "its held-out sizes changed"
    if basis.seed is not None and basis.seed != (old.benchmark.seed if old.benchmark else manifest.seed):
        return "the seed changed"
    return None


def _was_drawn(old: ConfigRecord) -> bool:
    return not old.frozen and any(old.splits[split].rows_in is None for split in EVALUATION if split in old.splits)


def _sizes_do_not_fit(rows: ConfigRows, basis: BenchmarkRecord, old: ConfigRecord, manifest: Manifest) -> bool:
    """Format version 1 has the sizes that came out, which may be below those that were asked for."""
    paths = {split: old.splits[split].path for split in EVALUATION if split in old.splits}
    released = {split: built.rows or 0 for split, path in paths.items() if (built := manifest.as_built(path))}
    if rows.config.split or _was_drawn(old):
        total = sum(source.kept for source in old.sources)
        return released.keys() != basis.sizes.keys() or any(
            count > held_out_count(basis.sizes[split], total) for split, count in released.items()
        )
    if TEST in old.splits and SURPLUS in old.splits[TEST].removed:
        return released.get(TEST) != basis.sizes.get(TEST)
    return released.get(TEST, 0) > basis.sizes.get(TEST, np.inf)
