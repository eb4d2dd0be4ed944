"""Draw validation and test rows that have no relative anywhere, so that nothing need be discarded."""

import hashlib
import math
from collections.abc import Iterator, Sequence
from fractions import Fraction

import numpy as np

from mi_kh_tulu.arrays import Array
from mi_kh_tulu.building.config_rows import ConfigRows
from mi_kh_tulu.building.linked_rows import Families
from mi_kh_tulu.leaks import Policy
from mi_kh_tulu.release import TEST, TRAIN, VALIDATION
from mi_kh_tulu.rows import Rows
from mi_kh_tulu.text import Forms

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


def split_together(pools: Sequence[ConfigRows], policy: Policy, seed: int) -> list[str]:
    """Move rows of each pool to validation and test. Returns a note for each split that came out short."""
    if not pools:
        return []
    corpora = {pool.name: pool.rows(TRAIN) for pool in pools}
    families = Families(corpora, {pool.name: pool.config.languages for pool in pools}, policy)
    draws = [_Draw(pool, families.of[pool.name]) for pool in pools]
    # A config whose rows are all shared can only be served while the others still have room, so it goes first.
    for draw in sorted(draws, key=lambda draw: -np.mean(families.sizes[draw.families] > 1)):
        candidates = draw.families[seeded_order(corpora[draw.pool.name], seed)]
        _fill(draw, draws, candidates[families.may_be_free[candidates]], families)
    return [note for draw in draws for note in draw.finish()]


class _Draw:
    """The evaluation rows chosen for one config so far."""

    def __init__(self, pool: ConfigRows, families: Array) -> None:
        self.pool, self.families = pool, families
        self.row_of = dict(zip(families.tolist(), pool.positions(TRAIN).tolist(), strict=True))
        self.sizes = {split: _count(getattr(pool.config.split, split), len(families)) for split in (TEST, VALIDATION)}
        self.chosen: dict[str, list[int]] = {split: [] for split, size in self.sizes.items() if size}

    @property
    def room(self) -> int:
        return sum(self.sizes.values()) - sum(map(len, self.chosen.values()))

    def emptier_split(self) -> str:
        """Filling both at one pace shares a shortfall between them."""
        return min(self.chosen, key=lambda split: Fraction(len(self.chosen[split]), self.sizes[split]))

    def take(self, family: int, split: str) -> None:
        has_room = len(self.chosen.get(split, ())) < self.sizes[split]
        self.chosen[split if has_room else self.emptier_split()].append(family)

    def finish(self) -> Iterator[str]:
        for split, families in self.chosen.items():
            self.pool.move(np.array([self.row_of[family] for family in families], np.int64), split)
            if len(families) < self.sizes[split]:
                yield (
                    f"{self.pool.name}: {split} has {len(families):,} rows, fewer than the {self.sizes[split]:,} asked "
                    "for, because every other row has a relative that stays in train"
                )


def _count(size: float | None, rows: int) -> int:
    return size if isinstance(size, int) else math.ceil(Fraction(str(size or 0)) * rows)


def _fill(lead: _Draw, draws: Sequence[_Draw], candidates: Array, families: Families) -> None:
    """Hold out the first candidates that have no relative, and for which each of their configs has room."""
    candidates = candidates[~np.isin(candidates, [family for chosen in lead.chosen.values() for family in chosen])]
    tried = found = 0
    while lead.room and len(candidates):
        for full in (draw for draw in draws if not draw.room):
            candidates = candidates[~np.isin(candidates, full.families)]
        expected = 1.2 * lead.room * (tried + 1) / (found + 1)
        block, candidates = np.split(candidates, [int(min(max(expected, _FEWEST_CANDIDATES), _MOST_CANDIDATES))])
        free = families.without_relatives(block).tolist()
        tried, found = tried + len(block), found + len(free)
        for family in free:
            members = [draw for draw in draws if family in draw.row_of]
            if all(draw.room for draw in members):
                split = lead.emptier_split()
                for draw in members:
                    draw.take(family, split)
