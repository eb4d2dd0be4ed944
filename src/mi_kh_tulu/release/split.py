"""Draw validation and test rows that have no relative anywhere, so that nothing need be discarded."""

import hashlib
import math
from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from mi_kh_tulu.arrays import Array
from mi_kh_tulu.leaks.index import Index
from mi_kh_tulu.leaks.policy import Policy
from mi_kh_tulu.leaks.scan import as_batches, have_relatives
from mi_kh_tulu.release.by_language import shared_languages
from mi_kh_tulu.release.layout import TEST, TRAIN, VALIDATION
from mi_kh_tulu.release.pool import Pool
from mi_kh_tulu.rows import Rows
from mi_kh_tulu.text.forms import Forms
from mi_kh_tulu.text.lexicon import Lexicon

_FEWEST_CANDIDATES, _MOST_CANDIDATES = 500, 20_000


def seeded_order(rows: Rows, seed: int) -> Array:
    """Rows by the SHA-256 of the seed and their source key, so that a row's place does not depend on the others."""
    prefix = f"{seed}\t"
    digests = [
        hashlib.sha256((prefix + key).encode()).digest()
        for batch in rows.batches()
        for key in Forms(batch.columns[0]).key.to_strings()
    ]
    return np.argsort(np.array(digests, "S32"), kind="stable")


def split_together(pools: Sequence[Pool], policy: Policy, seed: int) -> list[str]:
    """Move rows of each pool to validation and test. Returns a note for each split that came out short."""
    wholes = {pool.name: pool.rows(TRAIN) for pool in pools}
    shared = shared_languages({pool.name: pool.config.languages for pool in pools}).values()
    notes = []
    for pool in pools:
        positions, rows = pool.positions(TRAIN), wholes[pool.name]
        sizes = {split: _count(getattr(pool.config.split, split), len(rows)) for split in (TEST, VALIDATION)}
        references: list[tuple[int | None, list[Rows]]] = [(None, [rows])]
        for places in shared:
            for own in (place for place in places if place[0] == pool.name):
                ordered = sorted(places, key=lambda place: place != own)
                references.append((own[1], [wholes[name].column(column) for name, column in ordered]))
        wanted = sum(sizes.values())
        loners = _loners(rows, references, wanted, policy, seed)
        cut = math.ceil(len(loners) * Fraction(sizes[TEST], max(wanted, 1)))
        for split, chosen in ((TEST, loners[:cut]), (VALIDATION, loners[cut:])):
            pool.move(positions[chosen], split)
            if len(chosen) < sizes[split]:
                notes.append(
                    f"{pool.name}: {split} has {len(chosen):,} rows, fewer than the {sizes[split]:,} asked for, "
                    "because too few rows are free of relatives"
                )
    return notes


def _count(size: float | None, rows: int) -> int:
    return size if isinstance(size, int) else math.ceil(Fraction(str(size or 0)) * rows)


def _loners(
    rows: Rows, references: list[tuple[int | None, list[Rows]]], wanted: int, policy: Policy, seed: int
) -> Array:
    """The first `wanted` rows, in seeded order, that leak from no other row. Each reference begins with `rows`."""
    candidates = seeded_order(rows, seed)
    # Equal keys are the commonest relatives, and can be ruled out for the whole corpus at once.
    for column in rows.columns:
        ids = Lexicon(Forms(column).key).ids + 1
        candidates = candidates[(np.bincount(ids)[ids] == 1)[candidates] & (ids > 0)[candidates]]
    loners, tried = candidates[:0], 0
    while len(loners) < wanted and tried < len(candidates):
        needed = 1.2 * (wanted - len(loners)) * (tried + 1) / (len(loners) + 1)
        block = candidates[tried : tried + int(min(max(needed, _FEWEST_CANDIDATES), _MOST_CANDIDATES))]
        tried += len(block)
        for column, reference in references:
            if len(block):
                evaluation = (rows if column is None else rows.column(column)).take(block)
                block = block[~have_relatives(Index(list(as_batches([evaluation])), policy), reference, block)]
        loners = np.concatenate([loners, block])
    return loners[:wanted]
