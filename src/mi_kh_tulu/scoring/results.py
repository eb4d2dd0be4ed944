"""What `score` returns."""

from dataclasses import dataclass, field

from mi_kh_tulu.corpus import Reading
from mi_kh_tulu.errors import InputError
from mi_kh_tulu.scoring.metrics import KINDS, Metric

ALL, CLEAN, LEAKING = "all", "clean", "leaking"


@dataclass(frozen=True)
class Scores:
    """A metric is None if it was not asked for, or if there are no rows."""

    rows: int
    bleu: Metric | None = None
    chrf: Metric | None = None
    """chrF++."""
    plain_chrf: Metric | None = None
    """chrF."""
    ter: Metric | None = None

    def __getitem__(self, name: str) -> Metric | None:
        """A metric by its printed name, in any letter case."""
        attributes = {kind.name.lower(): kind.attribute for kind in KINDS}
        metric: Metric | None = getattr(self, attributes[name.lower()])
        return metric


@dataclass(frozen=True)
class ScoredOutput:
    """One system in one direction."""

    system: str
    direction: str
    scores: dict[str, Scores]
    """For `all` and, given training data, `clean` and `leaking`."""
    test_hash: str
    reference: str
    """The column that was scored against: `source` or `target`."""
    cleaned_lines: int
    """Lines of the output that cleaning changed."""
    copies: int | None
    similar: int | None
    """The leaking test rows, as two figures. None without training data."""


@dataclass(frozen=True)
class ScoreResult:
    outputs: list[ScoredOutput]
    """Direction by direction, with the baseline first."""
    systems: list[str]
    """The first is the baseline."""
    metrics: list[str]
    policy_signature: str | None
    notes: list[str]
    readings: list[Reading] = field(repr=False)

    @property
    def scores(self) -> dict[str, Scores]:
        return self._only_output().scores

    @property
    def test_hash(self) -> str:
        return self._only_output().test_hash

    def _only_output(self) -> ScoredOutput:
        if len(self.outputs) > 1:
            raise InputError(f"{len(self.outputs)} outputs were scored; take one from `outputs`")
        return self.outputs[0]

    def table(self, format: str = "markdown") -> str:
        """Systems by directions, as `markdown`, `latex` or `csv`, with the signatures and test hashes beneath."""
        from mi_kh_tulu.scoring.tables import render

        return render(self, format)
