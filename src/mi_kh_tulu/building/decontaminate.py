"""Make splits disjoint: by dropping evaluation rows or, where those are fixed, training rows."""

from collections.abc import Callable, Sequence

from mi_kh_tulu.auditing import as_validation_leak
from mi_kh_tulu.building.config_rows import ConfigRows
from mi_kh_tulu.building.private_rows import caused
from mi_kh_tulu.building.split import seeded_order
from mi_kh_tulu.drop_reasons import CROSS_LEAK, INTRA_DUP, SURPLUS
from mi_kh_tulu.leaks import Index, Policy, as_batches, find_leaks, index_of, purge
from mi_kh_tulu.log import Finding
from mi_kh_tulu.release import TEST, TRAIN, VALIDATION
from mi_kh_tulu.text import Forms, repeats


def decontaminate(rows: ConfigRows, policy: Policy, seed: int) -> None:
    if rows.fixed:
        evaluation = rows.rows(VALIDATION, TEST)
        for each in rows.held_to(policy) if len(evaluation) else ():
            _purge_train(rows, index_of([evaluation], each), lambda leak: leak)
        return
    for each in rows.held_to(policy):
        positions = rows.positions(VALIDATION, TEST)
        leaks = _leaks(rows, (VALIDATION, TEST), TRAIN, each)
        rows.drop(positions[list(leaks)], leaks.values())
    _drop_repeats(rows, VALIDATION, policy)
    for each in rows.held_to(policy):
        positions, leaks = rows.positions(TEST), _leaks(rows, (TEST,), VALIDATION, each)
        rows.drop(positions[list(leaks)], (as_validation_leak(leak, each) for leak in leaks.values()))
    _drop_repeats(rows, TEST, policy)
    if rows.config.test_size:
        rows.reject(rows.positions(TEST)[seeded_order(rows.parts(TEST), seed)[rows.config.test_size :]], SURPLUS)


def _leaks(rows: ConfigRows, splits: Sequence[str], reference: str, policy: Policy) -> dict[int, Finding]:
    if not any(map(rows.size, splits)) or not rows.size(reference):
        return {}
    return find_leaks(index_of([rows.rows(*splits)], policy), as_batches(rows.parts(reference)))


def overlap(rows: ConfigRows, policy: Policy) -> int:
    """How many test rows leak from validation."""
    return len({row for each in rows.held_to(policy) for row in _leaks(rows, (TEST,), VALIDATION, each)})


def _drop_repeats(rows: ConfigRows, split: str, policy: Policy) -> None:
    if not len(positions := rows.positions(split)):
        return
    sources = Forms(rows.rows(split).columns[0])
    # A source of punctuation alone has a key, but no folded key.
    for texts in (sources.folded, sources.key) if policy.is_strict else (sources.key,):
        copies, originals = repeats(texts)
        rows.reject_copies(positions[copies], positions[originals], INTRA_DUP)


def drop_cross_leaks(configs: Sequence[ConfigRows], policy: Policy) -> None:
    """Clean every train set against the evaluation sets of the other configs, whatever their languages."""
    evaluation = {rows.name: part for rows in configs if len(part := rows.rows(VALIDATION, TEST))}
    # A config is clean against its own, so one index serves all.
    if others := [rows for rows in configs if evaluation.keys() - {rows.name}]:
        index = index_of(evaluation.values(), policy)
        for rows in others:
            _purge_train(rows, index, lambda leak: caused(leak, CROSS_LEAK))


def _purge_train(rows: ConfigRows, index: Index, as_logged: Callable[[Finding], Finding]) -> None:
    positions = rows.positions(TRAIN)
    leaking, start = purge(index, as_batches(rows.batches(positions))), 0
    for part in rows.batches(positions) if len(leaking.positions) else ():
        rows.drop(positions[start + leaking.within(start, len(part))], map(as_logged, leaking.leaks(part, start)))
        start += len(part)
