"""Draw validation and test rows that would leak from no other row, so that nothing need be discarded."""

import hashlib
import math
from collections.abc import Iterable, Sequence
from fractions import Fraction

import numpy as np

from mi_kh_tulu.arrays import Array
from mi_kh_tulu.building.config_rows import ConfigRows
from mi_kh_tulu.building.outside import Outside
from mi_kh_tulu.building.row_groups import GroupedRows, RowGroups
from mi_kh_tulu.leaks import Policy
from mi_kh_tulu.release import TEST, TRAIN, VALIDATION
from mi_kh_tulu.rows import Rows
from mi_kh_tulu.text import Forms

_FEWEST_CANDIDATES, _MOST_CANDIDATES = 500, 20_000


def seeded_order(parts: Iterable[Rows], seed: int) -> Array:
    """Rows by the SHA-256 of the seed and their source key, so that a row's place does not depend on the others."""
    digests = bytearray()
    for batch in parts:
        for key in Forms(batch.columns[0]).key.to_strings():
            digests += hashlib.sha256(f"{seed}\t{key}".encode()).digest()
    return np.argsort(np.frombuffer(digests, "S32"), kind="stable")


def held_out_count(size: float | None, rows: int) -> int:
    return size if isinstance(size, int) else math.ceil(Fraction(str(size or 0)) * rows)


def split_together(configs: Sequence[ConfigRows], policy: Policy, seed: int, outside: Outside) -> list[str]:
    """Move rows of each config to validation and test. Returns a note for each split that came out short."""
    if not configs:
        return []
    groups = RowGroups(configs, policy)
    draws = list(map(_Draw, groups.configs))
    # A config whose rows are all shared can only be served while the others still have room, so it goes first.
    for draw in sorted(draws, key=lambda draw: -np.mean(groups.sizes[draw.train.groups] > 1)):
        candidates = draw.train.groups[seeded_order(draw.rows.parts(TRAIN), seed)]
        _fill(draw, draws, candidates[groups.may_be_clean[candidates]], groups, outside)
    for draw in draws:
        for split, chosen in draw.chosen.items():
            draw.rows.move(draw.train.of(chosen).positions, split)
    cause = "would leak from a row that stays in train" + (", or from `outside_train`" if outside.train else "")
    return [
        f"{draw.rows.name}: {split} has {len(chosen):,} rows, fewer than the {draw.sizes[split]:,} asked for, "
        f"because every other row {cause}"
        for draw in draws
        for split, chosen in draw.chosen.items()
        if len(chosen) < draw.sizes[split]
    ]


class _Draw:
    """The groups that have been chosen for one config's evaluation splits so far."""

    def __init__(self, train: GroupedRows) -> None:
        self.train, self.rows = train, train.config
        asked = {split: getattr(self.rows.config.split, split) for split in (TEST, VALIDATION)}
        self.sizes = {split: held_out_count(size, len(train.groups)) for split, size in asked.items()}
        self.chosen: dict[str, list[int]] = {split: [] for split, size in self.sizes.items() if size}

    @property
    def room(self) -> int:
        return sum(self.sizes.values()) - sum(map(len, self.chosen.values()))

    def emptier_split(self) -> str:
        """Filling both at one pace shares a shortfall between them."""
        return min(self.chosen, key=lambda split: Fraction(len(self.chosen[split]), self.sizes[split]))

    def take(self, group: int, split: str) -> None:
        has_room = len(self.chosen.get(split, ())) < self.sizes[split]
        self.chosen[split if has_room else self.emptier_split()].append(group)


def _fill(lead: _Draw, draws: Sequence[_Draw], candidates: Array, groups: RowGroups, outside: Outside) -> None:
    """Hold out the first candidates that are clean, and for which each of their configs has room."""
    candidates = candidates[~np.isin(candidates, [group for chosen in lead.chosen.values() for group in chosen])]
    tried = found = 0
    while lead.room and len(candidates):
        for full in (draw for draw in draws if not draw.room):
            candidates = candidates[~np.isin(candidates, full.train.groups)]
        # Each block costs a pass over the corpus, so it is better too large than too small.
        expected = 1.5 * lead.room * (tried + 1) / (found + 1)
        block, candidates = np.split(candidates, [int(min(max(expected, _FEWEST_CANDIDATES), _MOST_CANDIDATES))])
        clean = _clean_outside(groups.clean(block), draws, outside)
        tried, found = tried + len(block), found + len(clean)
        present = [set(draw.train.of(clean).groups.tolist()) for draw in draws]
        for group in clean.tolist():
            members = [draw for draw, own in zip(draws, present, strict=True) if group in own]
            if all(draw.room for draw in members):
                split = lead.emptier_split()
                for draw in members:
                    draw.take(group, split)


def _clean_outside(groups: Array, draws: Sequence[_Draw], outside: Outside) -> Array:
    if not outside.train or not len(groups):
        return groups
    parts = [draw.train.of(groups) for draw in draws]
    leaking = zip(parts, outside.leaking([part.rows() for part in parts]), strict=True)
    return groups[~np.isin(groups, np.concatenate([part.groups[places] for part, places in leaking]))]
