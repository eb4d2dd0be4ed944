"""sacreBLEU's metrics and its paired bootstrap, for several systems on several subsets of a test set."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from sacrebleu.metrics import BLEU, CHRF, TER
from sacrebleu.significance import PairedTest

from mi_kh_tulu.errors import InputError, unknown

RESAMPLES = 1000
# sacreBLEU holds all resamples in memory at once. Large test sets get fewer, which its signature shows.
_MOST_RESAMPLED_ROWS, _FEWEST_RESAMPLES = 5_000_000, 100
# Less text than this is scored in about the time that it takes to start other processes.
_CHARACTERS_FOR_PROCESSES = 1_500_000


class _CountingOnce:
    """Reuses each line's statistics from the whole test set in its subsets.

    sacreBLEU has no public way to do so. Should it stop calling this method, scoring is slower but still right.
    """

    def __init__(self, references: Sequence[str], **options: Any) -> None:
        super().__init__(references=[references], **options)  # type: ignore[call-arg]
        self._whole_references = references
        self._counted: dict[tuple[str, str], Any] = {}

    def _extract_corpus_statistics(self, hypotheses: Sequence[str], references: Sequence[Sequence[str]] | None) -> Any:
        if references:
            return [self._counted[pair] for pair in zip(hypotheses, references[0], strict=True)]
        statistics = super()._extract_corpus_statistics(hypotheses, None)  # type: ignore[misc]
        self._counted.update(zip(zip(hypotheses, self._whole_references, strict=True), statistics, strict=True))
        return statistics


class _Bleu(_CountingOnce, BLEU):  # type: ignore[misc]
    pass


class _Chrf(_CountingOnce, CHRF):  # type: ignore[misc]
    pass


class _Ter(_CountingOnce, TER):  # type: ignore[misc]
    pass


class Kind(NamedTuple):
    name: str
    attribute: str
    """Its place in `Scores`."""
    metric: type
    options: Mapping[str, Any] = {}


BLEU_KIND = Kind("BLEU", "bleu", _Bleu, {"force": True})
KINDS = (
    BLEU_KIND,
    Kind("chrF", "plain_chrf", _Chrf),
    Kind("chrF++", "chrf", _Chrf, {"word_order": 2}),
    Kind("TER", "ter", _Ter),
)


def kinds_of(names: str | Iterable[str]) -> list[Kind]:
    by_name = {kind.name.lower(): kind for kind in KINDS}
    wanted = dict.fromkeys((names if isinstance(names, str) else ",".join(names)).lower().replace(" ", "").split(","))
    if strange := [name for name in wanted if name not in by_name]:
        raise InputError(unknown("metric", strange[0], by_name))
    return [by_name[name] for name in wanted]


@dataclass(frozen=True)
class Metric:
    name: str
    score: float
    mean: float
    margin: float
    """Half the width of the 95% bootstrap interval around `mean`."""
    p_value: float | None
    """Of the difference from the baseline. None for the baseline itself."""
    signature: str = field(repr=False)


@dataclass(frozen=True)
class Comparison:
    """Systems to score against the same references."""

    references: list[str]
    systems: list[list[str]]
    has_baseline: bool
    """Whether the first system is the baseline. If not, there are no p-values."""
    subsets: dict[str, list[int]]
    tokenize: str
    preparation: dict[str, str]
    """What was done to the text beforehand, for the signature."""


Measured = dict[str, list[Metric]]
"""For each subset that has rows, each system's figures."""


def measure_all(jobs: Sequence[tuple[Comparison, Kind]]) -> list[Measured]:
    characters = sum(len(line) for comparison, _ in jobs for lines in comparison.systems for line in lines)
    if len(jobs) == 1 or characters < _CHARACTERS_FOR_PROCESSES:
        return [_measure(*job) for job in jobs]
    # sacreBLEU is pure Python, so threads would not help. joblib's processes need no `__main__` guard in the caller.
    from joblib import Parallel, cpu_count, delayed

    return list(Parallel(min(cpu_count(), len(jobs)))(delayed(_measure)(*job) for job in jobs))


def _measure(comparison: Comparison, kind: Kind) -> Measured:
    options = {"tokenize": comparison.tokenize} if kind == BLEU_KIND else {}
    metric = kind.metric(comparison.references, **kind.options, **options)
    whole = _paired_bootstrap(metric, kind, comparison.systems, None, comparison)
    measured = {}
    for name, rows in comparison.subsets.items():
        if len(rows) == len(comparison.references):
            measured[name] = whole
        elif rows:
            references, *systems = (
                [lines[row] for row in rows] for lines in (comparison.references, *comparison.systems)
            )
            measured[name] = _paired_bootstrap(metric, kind, systems, [references], comparison)
    return measured


def _paired_bootstrap(
    metric: Any, kind: Kind, systems: list[list[str]], references: list[list[str]] | None, comparison: Comparison
) -> list[Metric]:
    resamples = max(_FEWEST_RESAMPLES, min(RESAMPLES, _MOST_RESAMPLED_ROWS // len(systems[0])))
    named = [(str(number), lines) for number, lines in enumerate(systems)]
    signatures, results = PairedTest(named, {kind.name: metric}, references, test_type="bs", n_samples=resamples)()
    ((name, signature),) = signatures.items()
    for key, value in comparison.preparation.items():
        signature.update(key, value)
    baseline, figures = results[name][0], []
    for result in results[name]:
        p_value = result.p_value if comparison.has_baseline else None
        # sacreBLEU counts the resamples that differ by more than the real difference. If nothing ever differs, it finds
        # none, and calls a system significantly different from itself.
        if result.score == baseline.score and p_value == 1 / (resamples + 1):
            p_value = 1.0
        figures.append(
            Metric(kind.name, result.score, float(result.mean), float(result.ci), p_value, signature.format())
        )
    return figures
