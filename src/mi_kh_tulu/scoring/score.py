"""`score`: each output against its references, on all test rows, the clean ones and the leaking ones."""

import hashlib
from collections.abc import Iterator, Sequence
from inspect import signature
from typing import Any

import numpy as np

from mi_kh_tulu.checking import CheckResult, LeakIndex, TestSet
from mi_kh_tulu.corpus import tsv_bytes
from mi_kh_tulu.errors import InputError, unknown
from mi_kh_tulu.leaks import RULES_VERSION, Policy
from mi_kh_tulu.release import SHORT_HASH, TEST
from mi_kh_tulu.scoring import notes
from mi_kh_tulu.scoring.directions import assign
from mi_kh_tulu.scoring.metrics import BLEU_KIND, Comparison, Measured, kinds_of, measure_all
from mi_kh_tulu.scoring.outputs import outputs_of
from mi_kh_tulu.scoring.results import ALL, CLEAN, LEAKING, ScoredOutput, ScoreResult, Scores
from mi_kh_tulu.scoring.task import Task, read_task, rows_with_text
from mi_kh_tulu.scoring.tokenizers import Tokenizer, check_tokenizer, tokenizer_for
from mi_kh_tulu.text import Forms


def score(
    test: Any,
    hyp: Any,
    train: Any = None,
    *,
    config: str | Sequence[str] | None = None,
    reverse: bool = False,
    metrics: str | Sequence[str] = ("BLEU", "chrF++"),
    tokenize: str = "13a",
    clean: bool = True,
    baseline: str | None = None,
    policy: Policy | str = "strict",
    **how: Any,
) -> ScoreResult:
    """Score system output against the targets or, with `reverse`, the sources.

    `hyp` is a list of lines, a file, a folder of `SYSTEM.SRC-TGT.txt`, a list of files, or a dictionary by system.
    Each system is compared with the first, or with `baseline`. Other arguments go to `LeakIndex.check`.
    """
    signature(LeakIndex.check).bind(None, train, **how)  # A misspelt argument must fail without `train` too.
    kinds, outputs = kinds_of(metrics), outputs_of(hyp)
    check_tokenizer(tokenize)
    index = LeakIndex(test, config=config, policy=policy, splits=[TEST])
    directions, systems, remarks = assign(outputs, index.tests, reverse=reverse)
    if baseline is not None and baseline not in systems:
        raise InputError(unknown("system", baseline, systems))
    systems.sort(key=lambda system: system != baseline)
    tasks = [read_task(direction, systems, clean=clean) for direction in directions]

    checked = None if train is None else index.check(train, **how)
    tokenizers = [tokenizer_for(tokenize, task.references, task.direction.language) for task in tasks]
    comparisons = [
        _comparison(task, tokenizer, systems[0], checked, clean=clean)
        for task, tokenizer in zip(tasks, tokenizers, strict=True)
    ]
    measured = iter(measure_all([(comparison, kind) for comparison in comparisons for kind in kinds]))
    scored: list[ScoredOutput] = []
    for task, tokenizer, comparison in zip(tasks, tokenizers, comparisons, strict=True):
        scored += _scored(task, comparison, {kind.attribute: next(measured) for kind in kinds}, checked)
        remarks += notes.about(task, tokenizer, systems[0], has_bleu=BLEU_KIND in kinds)
    readings = [*index.readings(hashes=True), *(entry.reading for task in tasks for entry in task.entries.values())]
    return ScoreResult(
        outputs=scored,
        systems=systems,
        metrics=[kind.name for kind in kinds],
        policy_signature=checked.signature if checked else None,
        notes=remarks,
        readings=[*readings, *(checked.train if checked else ())],
    )


def _comparison(
    task: Task, tokenizer: Tokenizer, baseline: str, checked: CheckResult | None, *, clean: bool
) -> Comparison:
    subsets = {ALL: np.ones(len(task.rows), np.bool_)}
    if checked:
        leaking = np.isin(task.rows + task.direction.test.start, checked.leaking)
        subsets |= {CLEAN: ~leaking, LEAKING: leaking}
    preparation = {"clean": f"mi_kh_tulu-{RULES_VERSION}"} if clean else {}
    return Comparison(
        references=list(map(tokenizer.before, task.references)),
        systems=[list(map(tokenizer.before, entry.lines)) for entry in task.entries.values()],
        has_baseline=baseline in task.entries,
        subsets={name: np.flatnonzero(chosen).tolist() for name, chosen in subsets.items()},
        tokenize=tokenizer.name,
        preparation=preparation | ({"pre": tokenizer.label} if tokenizer.label else {}),
    )


def _scored(
    task: Task, comparison: Comparison, by_metric: dict[str, Measured], checked: CheckResult | None
) -> Iterator[ScoredOutput]:
    direction, test_hash = task.direction, _hash_of(task.direction.test)
    counts = checked.test_sets[direction.number] if checked else None
    for place, (system, entry) in enumerate(task.entries.items()):
        scores = {
            subset: Scores(len(rows), **{name: of[subset][place] for name, of in by_metric.items() if rows})
            for subset, rows in comparison.subsets.items()
        }
        yield ScoredOutput(
            system=system,
            direction=direction.name,
            scores=scores,
            test_hash=test_hash,
            reference="source" if direction.reverse else "target",
            cleaned_lines=entry.cleaned_lines,
            copies=counts.copies if counts else None,
            similar=counts.similar if counts else None,
        )


def _hash_of(test: TestSet) -> str:
    """Of its file, as on the card, or else of its rows as a release would store them."""
    if len(test.corpus.files) == 1:
        return test.corpus.files[0].sha256[:SHORT_HASH]
    rows = test.rows.take(rows_with_text(test))
    stored = tsv_bytes([Forms(column).cleaned.to_arrow() for column in rows.columns])
    return hashlib.sha256(stored).hexdigest()[:SHORT_HASH]
