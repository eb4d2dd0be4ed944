"""Why a row is listed: what its criterion means, and how the page marks its text."""

from dataclasses import dataclass
from typing import Literal

from mi_kh_tulu.drop_reasons import CROSS_LEAK, REASONS
from mi_kh_tulu.leaks import CRITERIA, SOURCE, TARGET, Policy
from mi_kh_tulu.quality import FILTERS

Kind = Literal["copy", "similar", "tolerated", "other"]
Marking = Literal["copy", "part", "letters", "words", "phrases", "pooled"]
"""One of the comparisons in `marks.js`."""

KINDS: dict[Kind, str] = {
    "copy": "Copies",
    "similar": "Similar rows",
    "tolerated": "Tolerated overlap",
    "other": "Other removals",
}

_BY_NAME = {name: criterion for criterion in CRITERIA for name in (criterion.name, criterion.validation_name)}
_MEANINGS = REASONS | {row.name: row.meaning for row in FILTERS}
_MEASURES = {row.name: row.measure for row in FILTERS if row.measure}
_MARKINGS: dict[str, Marking] = {"jaccard": "words", "passage": "phrases", "ngram": "pooled", "part": "part"}
_REPEATED_SIDES = {"duplicate": (SOURCE, TARGET), "intra_dup": (SOURCE,), "conflicting": (SOURCE,)}


@dataclass(frozen=True)
class Reason:
    name: str
    kind: Kind
    meaning: str
    sides: tuple[int, ...] = ()
    """The columns of the evaluation row that match."""
    marking: Marking = "copy"
    measure: str = ""
    """What the score is. Empty if it says nothing, as for a copy."""

    @property
    def is_similarity(self) -> bool:
        return self.marking != "copy"


def reason_for(name: str, cause: str | None, policy: Policy, *, role: str = "test", tolerated: bool = False) -> Reason:
    """`role` is the split of the row that is listed."""
    meaning = _MEANINGS.get(name, "").replace("`", "")
    if name == CROSS_LEAK and role != "train":  # A build drops the training row, but `verify` lists the other.
        meaning = "It leaks from the train split of another config."
    criterion = _BY_NAME.get(cause or name)
    if criterion is None:
        return Reason(name, "other", meaning, _REPEATED_SIDES.get(name, ()), measure=_MEASURES.get(name, ""))
    reference = "validation" if name == criterion.validation_name else "training"
    rule = policy.describe(criterion).replace("reference", reference)
    marking: Marking = "copy" if criterion.is_copy else _MARKINGS.get(criterion.matcher, "letters")
    return Reason(
        name=f"{name} ({cause})" if cause else name,
        kind="tolerated" if tolerated else "copy" if criterion.is_copy else "similar",
        meaning=f"{meaning} {rule[0].upper()}{rule[1:]}.".strip(),
        sides=(SOURCE, TARGET) if criterion.side is None else (criterion.side,),
        marking=marking,
        measure="" if criterion.is_copy else "pooled score" if marking == "pooled" else "score",
    )
