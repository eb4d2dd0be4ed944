"""BLEU and chrF++ with confidence intervals, from sacreBLEU."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from sacrebleu.metrics import BLEU, CHRF

RESAMPLES = 1000
# sacreBLEU holds all resamples in memory at once. Large test sets get fewer, which its signature shows.
_MOST_RESAMPLED_ROWS, _FEWEST_RESAMPLES = 5_000_000, 100


@dataclass(frozen=True)
class Metric:
    score: float
    mean: float
    margin: float
    """Half the width of the 95% bootstrap interval around `mean`."""
    signature: str


@dataclass(frozen=True)
class Scores:
    rows: int
    bleu: Metric | None
    chrf: Metric | None


class _Remembering:
    """Counts a sentence's n-grams once, however many subsets it is scored in."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self._counted: dict[tuple[str, str], Any] = {}

    def _extract_corpus_statistics(self, hypotheses: Sequence[str], references: Sequence[Sequence[str]]) -> list[Any]:
        pairs = list(zip(hypotheses, references[0], strict=True))
        if new := [pair for pair in pairs if pair not in self._counted]:
            outputs, wanted = zip(*new, strict=True)
            self._counted.update(zip(new, super()._extract_corpus_statistics(outputs, [wanted]), strict=True))  # type: ignore[misc]
        return [self._counted[pair] for pair in pairs]


class _Bleu(_Remembering, BLEU):  # type: ignore[misc]
    pass


class _Chrf(_Remembering, CHRF):  # type: ignore[misc]
    """sacreBLEU scores a resample as float32 but a zero as a Python float, and then fails to average the two."""

    def _compute_score_from_stats(self, stats: Any) -> Any:
        result = super()._compute_score_from_stats(stats)
        if isinstance(stats, np.ndarray):
            result.score = stats.dtype.type(result.score)
        return result


class Scorer:
    def __init__(self, hypotheses: Sequence[str], references: Sequence[str]) -> None:
        self._hypotheses, self._references = hypotheses, references
        self._metrics = _Bleu(force=True), _Chrf(word_order=2)

    def scores(self, rows: Sequence[int]) -> Scores:
        if not rows:
            return Scores(0, None, None)
        hypotheses, references = ([texts[row] for row in rows] for texts in (self._hypotheses, self._references))
        resamples = max(_FEWEST_RESAMPLES, min(RESAMPLES, _MOST_RESAMPLED_ROWS // len(rows)))
        results = []
        for metric in self._metrics:
            result = metric.corpus_score(hypotheses, [references], n_bootstrap=resamples)
            signature = metric.get_signature().format()
            stated = json.loads(result.format(width=4, signature=signature, is_json=True))
            mean, margin = (stated.get(key, 0.0) for key in ("confidence_mean", "confidence_var"))  # Absent if zero.
            results.append(Metric(result.score, mean, margin, signature))
        return Scores(len(rows), *results)
