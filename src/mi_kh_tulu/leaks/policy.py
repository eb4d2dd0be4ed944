"""The table of leak criteria, and the policies that choose from it."""

from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Literal

from mi_kh_tulu.errors import InputError, unknown

SOURCE, TARGET = 0, 1
POLICIES = ("strict", "published")
MIN_TOKENS = 2
MIN_CONTAINED_POINTS = 12
THRESHOLD_DECIMALS = 4
RULES_VERSION = 1
"""Raised whenever a text form or a criterion changes."""


@dataclass(frozen=True)
class Criterion:
    name: str
    side: int | None  # None: both columns at once.
    form: Literal["key", "folded"]
    matcher: Literal["pair", "equal", "near", "ngram", "jaccard", "contained", "swapped"]
    published: bool = False

    @property
    def is_copy(self) -> bool:
        """Whether it finds copies, as opposed to similar rows."""
        return self.matcher not in ("near", "ngram", "jaccard")

    @property
    def validation_name(self) -> str:
        """The name of this criterion when the reference is the validation set."""
        return "val_" + self.name.removesuffix("_train")


CRITERIA = (
    Criterion("exact_pair_leak", None, "key", "pair", published=True),
    Criterion("exact_src_leak", SOURCE, "key", "equal", published=True),
    Criterion("tgt_leak_train", TARGET, "key", "equal", published=True),
    Criterion("near_src_leak", SOURCE, "key", "near", published=True),
    Criterion("ngram_leak", SOURCE, "key", "ngram", published=True),
    Criterion("jaccard_leak", SOURCE, "key", "jaccard", published=True),
    Criterion("folded_src_leak", SOURCE, "folded", "equal"),
    Criterion("folded_tgt_leak", TARGET, "folded", "equal"),
    Criterion("near_tgt_leak", TARGET, "key", "near"),
    Criterion("ngram_tgt_leak", TARGET, "key", "ngram"),
    Criterion("jaccard_tgt_leak", TARGET, "key", "jaccard"),
    Criterion("contained_src_leak", SOURCE, "folded", "contained"),
    Criterion("contained_tgt_leak", TARGET, "folded", "contained"),
    Criterion("swapped_leak", None, "folded", "swapped"),
)

_DESCRIPTIONS = {
    "pair": "both keys equal those of one reference row",
    "equal": "the {side} {form} equals that of a reference row",
    "near": "the {side} key has an Indel similarity of at least {policy.near} to that of a reference row",
    "ngram": "at least {policy.ngram} of the {side}'s distinct token {policy.ngram_length}-grams occur in "
    "reference {side}s, all rows pooled",
    "jaccard": "the {side}'s token set has a Jaccard index of at least {policy.jaccard} with that of a reference row",
    "contained": f"the {{side}} folded key, of at least {MIN_TOKENS} tokens and {MIN_CONTAINED_POINTS} code points, "
    "lies inside that of a reference row",
    "swapped": "the folded source equals a reference target, or the reverse: both at once, or one of at least "
    f"{MIN_TOKENS} tokens",
}


@dataclass(frozen=True)
class Policy:
    """Which criteria apply, and their thresholds. A score equal to its threshold is a leak."""

    name: str = "strict"
    near: float = 0.9
    ngram: float = 0.8
    jaccard: float = 0.8
    ngram_length: int = 4

    def __post_init__(self) -> None:
        if self.name not in POLICIES:
            raise InputError(unknown("policy", self.name, POLICIES))
        for matcher in ("near", "ngram", "jaccard"):
            value = getattr(self, matcher)
            if not 0 < value <= 1 or round(value, THRESHOLD_DECIMALS) != value:
                raise InputError(
                    f"the {matcher} threshold must be above 0 and at most 1, with at most {THRESHOLD_DECIMALS} "
                    f"decimals, not {value}"
                )
        if not 1 <= self.ngram_length <= 100:
            raise InputError(f"the n-gram length must be from 1 to 100, not {self.ngram_length}")

    @classmethod
    def of(cls, policy: "Policy | str") -> "Policy":
        return cls(policy) if isinstance(policy, str) else policy

    @property
    def is_strict(self) -> bool:
        return self.name == "strict"

    @cached_property
    def criteria(self) -> tuple[Criterion, ...]:
        """In order: the first that holds names the leak."""
        return tuple(criterion for criterion in CRITERIA if criterion.published or self.is_strict)

    @property
    def for_releases(self) -> tuple["Policy", ...]:
        """The policies that a release under this one is held to. Only `published` pools n-grams over rows."""
        return (self, replace(self, name="published")) if self.is_strict else (self,)

    def ratio(self, matcher: str) -> tuple[int, int]:
        """A threshold as numerator and denominator, so that it is compared in integers."""
        return Fraction(str(getattr(self, matcher))).as_integer_ratio()

    def describe(self, criterion: Criterion) -> str:
        side = "target" if criterion.side == TARGET else "source"
        form = "key" if criterion.form == "key" else "folded key"
        return _DESCRIPTIONS[criterion.matcher].format(side=side, form=form, policy=self)

    @property
    def signature(self) -> str:
        from unicodedata2 import unidata_version

        return (
            f"policy:{self.name}|criteria:{len(self.criteria)}|near:{self.near:g}|ngram:{self.ngram:g}"
            f"|n:{self.ngram_length}|jaccard:{self.jaccard:g}|unicode:{unidata_version}"
        )
