"""`score`: BLEU and chrF++ from sacreBLEU, on all test rows, the clean ones and the leaking ones."""

import hashlib
import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from sacrebleu.metrics import CHRF

from mi_kh_tulu.checking import LeakIndex
from mi_kh_tulu.corpus import Corpus, InMemory, InputFile, Reading, ReadOptions, open_files, tsv_bytes
from mi_kh_tulu.errors import InputError
from mi_kh_tulu.files import PathLike
from mi_kh_tulu.leaks import Policy
from mi_kh_tulu.release import SHORT_HASH, TEST
from mi_kh_tulu.rows import Rows
from mi_kh_tulu.scoring.metrics import Scorer, Scores
from mi_kh_tulu.text import Forms

_ROWS_FOR_DIRECTION = 50


@dataclass(frozen=True)
class ScoreResult:
    scores: dict[str, Scores]
    """For `all` and, given training data, `clean` and `leaking`."""
    test_hash: str
    policy_signature: str | None
    reference: str
    """The column that was scored against: `source` or `target`."""
    cleaned_lines: int
    """Lines of the system output that cleaning changed."""
    notes: list[str]
    readings: list[Reading] = field(repr=False)


def score(
    test: Any,
    hyp: PathLike | Sequence[str],
    train: Any = None,
    *,
    config: str | None = None,
    reverse: bool = False,
    policy: Policy | str = "strict",
    **how: Any,
) -> ScoreResult:
    """Score one output line for each test row, against the targets or, with `reverse`, the sources.

    Output and references are cleaned alike. Other arguments go to `LeakIndex.check`.
    """
    index = LeakIndex(test, config=config, policy=policy, splits=[TEST])
    if len(index.tests) > 1:
        raise InputError("`score` takes one test set")
    corpus, columns = index.tests[0].corpus, [Forms(column).cleaned for column in index.rows[0].columns]
    positions = np.flatnonzero(sum(column.lengths for column in columns))
    output, lines = _read_output(hyp)
    if len(lines) not in (len(positions), len(index.rows[0])):
        raise InputError(f"{output.name} has {len(lines):,} lines, but {corpus.name} has {len(positions):,} rows")
    if len(lines) != len(positions):  # The output has a line for each blank test line too.
        lines = lines.take(positions)
    hypotheses = Forms(lines.columns[0]).cleaned.to_strings()
    *others, references = [column.take(positions).to_strings() for column in columns[:: -1 if reverse else 1]]

    subsets = {"all": np.ones(len(positions), np.bool_)}
    readings = [*index.readings(hashes=True), output.reading(len(lines), hashes=True)]
    if train is not None:
        checked = index.check(train, **how)
        leaking = np.isin(positions, checked.leaking)
        subsets, readings = subsets | {"clean": ~leaking, "leaking": leaking}, readings + checked.train
    checksums, scorer = readings[0].sha256, Scorer(hypotheses, references)
    as_tsv = tsv_bytes([column.take(positions).to_arrow() for column in columns])
    return ScoreResult(
        {name: scorer.scores(np.flatnonzero(chosen).tolist()) for name, chosen in subsets.items()},
        (checksums[0] if len(checksums) == 1 else hashlib.sha256(as_tsv).hexdigest())[:SHORT_HASH],
        None if train is None else index.policy.signature,
        "source" if reverse else "target",
        sum(before != after for before, after in zip(lines.columns[0].to_pylist(), hypotheses, strict=True)),
        [note for other in others for note in _direction_notes(hypotheses, references, other, reverse)],
        readings,
    )


def _read_output(hyp: PathLike | Sequence[str]) -> tuple[Corpus, Rows]:
    if isinstance(hyp, str | os.PathLike):
        corpus = open_files([InputFile(Path(hyp))], ReadOptions(format="text"))
    else:
        corpus = InMemory(hyp, "<hyp>", ReadOptions())
    return corpus, corpus.read_all()


def _direction_notes(hypotheses: list[str], references: list[str], others: list[str], reverse: bool) -> list[str]:
    step = len(hypotheses) // _ROWS_FOR_DIRECTION + 1
    ours, theirs = (CHRF().corpus_score(hypotheses[::step], [side[::step]]).score for side in (references, others))
    fix = "leave out --reverse" if reverse else "use --reverse"
    return [f"the output is more like the other column; if the model translates into that language, {fix}"] * (
        theirs > ours
    )
