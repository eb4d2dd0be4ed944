"""Make given splits disjoint: by dropping evaluation rows or, where those are frozen, training rows."""

from collections.abc import Sequence

import numpy as np

from mi_kh_tulu.arrays import offsets_of
from mi_kh_tulu.auditing import CROSS_LEAK, as_validation_leak, shared_languages
from mi_kh_tulu.building.config_rows import ConfigRows
from mi_kh_tulu.building.split import seeded_order
from mi_kh_tulu.leaks import Policy, as_batches, find_leaks, index_of, purge
from mi_kh_tulu.log import Finding
from mi_kh_tulu.release import TEST, TRAIN, VALIDATION
from mi_kh_tulu.rows import Rows
from mi_kh_tulu.text import Forms, repeats


def decontaminate(pool: ConfigRows, policy: Policy, seed: int) -> None:
    evaluation = pool.positions(VALIDATION, TEST)
    if not len(evaluation):
        return
    index, train = index_of([pool.all_rows.take(evaluation)], policy), pool.rows(TRAIN)
    if pool.config.frozen:
        dropped = purge(index, as_batches([train]))
        pool.drop(pool.positions(TRAIN)[dropped.positions], dropped.leaks(train, 0))
        return
    leaks = find_leaks(index, as_batches([train]))
    pool.drop(evaluation[list(leaks)], leaks.values())
    _drop_repeats(pool, VALIDATION, policy)
    if len(test := pool.positions(TEST)):
        leaks = find_leaks(index_of([pool.rows(TEST)], policy), as_batches([pool.rows(VALIDATION)]))
        pool.drop(test[list(leaks)], (as_validation_leak(leak, policy) for leak in leaks.values()))
        _drop_repeats(pool, TEST, policy)
    if pool.config.test_size:
        pool.reject(pool.positions(TEST)[seeded_order(pool.rows(TEST), seed)[pool.config.test_size :]], "surplus")


def _drop_repeats(pool: ConfigRows, split: str, policy: Policy) -> None:
    positions, sources = pool.positions(split), Forms(pool.rows(split).columns[0])
    # A source of punctuation alone has a key, but no folded key.
    for texts in (sources.folded, sources.key) if policy.is_strict else (sources.key,):
        copies, originals = repeats(texts)
        pool.reject_copies(positions[copies], positions[originals], "intra_dup")


def drop_cross_leaks(pools: Sequence[ConfigRows], policy: Policy) -> None:
    """For each language, clean all train sets together against all evaluation sentences."""
    by_name = {pool.name: pool for pool in pools}
    for places in shared_languages({pool.name: pool.config.languages for pool in pools}).values():
        members = [(by_name[name], column) for name, column in places]
        evaluation = [pool.rows(VALIDATION, TEST) for pool, _ in members]
        matches = [(pool, row) for (pool, _), rows in zip(members, evaluation, strict=True) for row in rows.to_list()]
        if not matches:
            continue
        sentences = Rows.concat([rows.column(column) for rows, (_, column) in zip(evaluation, members, strict=True)])
        train = [pool.positions(TRAIN) for pool, _ in members]
        dropped = purge(index_of([sentences], policy), as_batches(pool.rows(TRAIN).column(c) for pool, c in members))
        reasons = zip(dropped.reasons.scores.tolist(), dropped.reasons.partners.tolist(), strict=True)
        starts = offsets_of(np.array(list(map(len, train))))
        for (pool, _), positions, start in zip(members, train, starts, strict=False):
            positions = positions[dropped.within(start, len(positions))]
            findings = [
                # Another config's text may be under another licence, so this config's log only points to it.
                Finding(row, CROSS_LEAK, score, matches[partner][1], shows_match_text=matches[partner][0] is pool)
                for row, (score, partner) in zip(pool.all_rows.take(positions).to_list(), reasons, strict=False)
            ]
            pool.drop(positions, findings)
