"""Policies: which criteria apply, and their thresholds."""

from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

from mi_kh_tulu.errors import InputError, unknown
from mi_kh_tulu.leaks.criteria import CRITERIA, POLICIES, PUBLISHED, RULES_VERSION, STRICT, TARGET, Criterion

THRESHOLD_DECIMALS = 4


@dataclass(frozen=True)
class Policy:
    """Which criteria apply, and their thresholds. A score equal to its threshold is a leak."""

    name: str = STRICT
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
        return self.name == STRICT

    @cached_property
    def criteria(self) -> tuple[Criterion, ...]:
        """In order: the first that holds names the leak."""
        return tuple(criterion for criterion in CRITERIA if self.name in criterion.policies)

    @property
    def for_releases(self) -> tuple["Policy", ...]:
        """The policies that a release under this one is held to. Only `published` pools n-grams over rows."""
        return (self, replace(self, name=PUBLISHED)) if self.is_strict else (self,)

    def ratio(self, matcher: str) -> tuple[int, int]:
        """A threshold as numerator and denominator, so that it is compared in integers."""
        return Fraction(str(getattr(self, matcher))).as_integer_ratio()

    def describe(self, criterion: Criterion) -> str:
        side = "target" if criterion.side == TARGET else "source"
        return criterion.description.format_map(vars(criterion) | {"side": side, "policy": self})

    @property
    def signature(self) -> str:
        from unicodedata2 import unidata_version

        return (
            f"policy:{self.name}|rules:{RULES_VERSION}|near:{self.near:g}|ngram:{self.ngram:g}"
            f"|n:{self.ngram_length}|jaccard:{self.jaccard:g}|unicode:{unidata_version}"
        )
