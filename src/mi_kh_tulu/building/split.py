"""Draw validation and test rows that have no relative anywhere, so that nothing need be discarded."""

import hashlib
import math
from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from mi_kh_tulu.arrays import Array
from mi_kh_tulu.building.config_rows import ConfigRows
from mi_kh_tulu.building.linked_rows import Families
from mi_kh_tulu.building.outside import Outside
from mi_kh_tulu.leaks import Policy
from mi_kh_tulu.release import TEST, TRAIN, VALIDATION
from mi_kh_tulu.rows import Rows
from mi_kh_tulu.text import Forms

_FEWEST_CANDIDATES, _MOST_CANDIDATES = 500, 20_000


def seeded_order(rows: Rows, seed: int) -> Array:
    """Rows by the SHA-256 of the seed and their source key, so that a row's place does not depend on the others."""
    digests = bytearray()
    for batch in rows.batches():
        for key in Forms(batch.columns[0]).key.to_strings():
            digests += hashlib.sha256(f"{seed}\t{key}".encode()).digest()
    return np.argsort(np.frombuffer(digests, "S32"), kind="stable")


def held_out_count(size: float | None, rows: int) -> int:
    return size if isinstance(size, int) else math.ceil(Fraction(str(size or 0)) * rows)


def split_together(configs: Sequence[ConfigRows], policy: Policy, seed: int, outside: Outside) -> list[str]:
    """Move rows of each config to validation and test. Returns a note for each split that came out short."""
    if not configs:
        return []
    corpora = {rows.name: rows.rows(TRAIN) for rows in configs}
    families = Families(corpora, {rows.name: rows.config.languages for rows in configs}, policy)
    draws = [_Draw(rows, families.of[rows.name]) for rows in configs]
    # A config whose rows are all shared can only be served while the others still have room, so it goes first.
    for draw in sorted(draws, key=lambda draw: -np.mean(families.sizes[draw.families] > 1)):
        candidates = draw.families[seeded_order(corpora[draw.rows.name], seed)]
        _fill(draw, draws, candidates[families.may_be_free[candidates]], families, outside)
    cause = "would leak from a row that stays in train" + (", or from `outside_train`" if outside.train else "")
    for draw in draws:
        draw.move_chosen()
    return [
        f"{draw.rows.name}: {split} has {len(chosen):,} rows, fewer than the {draw.sizes[split]:,} asked for, "
        f"because every other row {cause}"
        for draw in draws
        for split, chosen in draw.chosen.items()
        if len(chosen) < draw.sizes[split]
    ]


class _Draw:
    """The evaluation rows chosen for one config so far."""

    def __init__(self, rows: ConfigRows, families: Array) -> None:
        self.rows, self.families, self._positions = rows, families, rows.positions(TRAIN)
        asked = {split: getattr(rows.config.split, split) for split in (TEST, VALIDATION)}
        self.sizes = {split: held_out_count(size, len(families)) for split, size in asked.items()}
        self.chosen: dict[str, list[int]] = {split: [] for split, size in self.sizes.items() if size}

    @property
    def room(self) -> int:
        return sum(self.sizes.values()) - sum(map(len, self.chosen.values()))

    def emptier_split(self) -> str:
        """Filling both at one pace shares a shortfall between them."""
        return min(self.chosen, key=lambda split: Fraction(len(self.chosen[split]), self.sizes[split]))

    def members(self, families: Array | list[int]) -> tuple[Array, Array]:
        """Those of `families` that have a row in this config, and the position of each one's row."""
        is_member = np.isin(self.families, families)
        return self.families[is_member], self._positions[is_member]

    def take(self, family: int, split: str) -> None:
        has_room = len(self.chosen.get(split, ())) < self.sizes[split]
        self.chosen[split if has_room else self.emptier_split()].append(family)

    def move_chosen(self) -> None:
        for split, families in self.chosen.items():
            self.rows.move(self.members(families)[1], split)


def _fill(lead: _Draw, draws: Sequence[_Draw], candidates: Array, families: Families, outside: Outside) -> None:
    """Hold out the first candidates that have no relative, and for which each of their configs has room."""
    candidates = candidates[~np.isin(candidates, [family for chosen in lead.chosen.values() for family in chosen])]
    tried = found = 0
    while lead.room and len(candidates):
        for full in (draw for draw in draws if not draw.room):
            candidates = candidates[~np.isin(candidates, full.families)]
        expected = 1.2 * lead.room * (tried + 1) / (found + 1)
        block, candidates = np.split(candidates, [int(min(max(expected, _FEWEST_CANDIDATES), _MOST_CANDIDATES))])
        free = _unknown_outside(families.without_relatives(block), draws, outside)
        tried, found = tried + len(block), found + len(free)
        present = [set(draw.members(free)[0].tolist()) for draw in draws]
        for family in free.tolist():
            members = [draw for draw, own in zip(draws, present, strict=True) if family in own]
            if all(draw.room for draw in members):
                split = lead.emptier_split()
                for draw in members:
                    draw.take(family, split)


def _unknown_outside(families: Array, draws: Sequence[_Draw], outside: Outside) -> Array:
    if not outside.train or not len(families):
        return families
    members = [draw.members(families) for draw in draws]
    parts = [draw.rows.all_rows.take(positions) for draw, (_, positions) in zip(draws, members, strict=True)]
    known = [own[leaking] for (own, _), leaking in zip(members, outside.leaking(parts), strict=True)]
    return families[~np.isin(families, np.concatenate(known))]
