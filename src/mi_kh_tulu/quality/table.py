"""The table of filters. A recipe's keys, the logs, the card, the report and the doubtful rows all follow from it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from pydantic import create_model

from mi_kh_tulu.quality.filters import (
    conflicting,
    contact_details,
    duplicate,
    extreme_ratio,
    footer,
    identical,
    length,
    length_ratio,
    mojibake,
    numbers,
    swapped_sides,
    target_script,
    untranslated,
    wrong_script,
)
from mi_kh_tulu.quality.sides import Hits, Sides
from mi_kh_tulu.settings import Bounds, Table


@dataclass(frozen=True)
class Filter:
    name: str
    """As logged."""
    find: Callable[..., Hits]
    """Takes the sides, and the setting if that is more than `true`."""
    meaning: str
    """For translators as well as maintainers."""
    setting: Any = bool
    """The type of its value in a recipe."""
    limit: Callable[[Any], str] | None = None
    """Puts the setting into words."""
    measure: str | None = None
    """What its score is."""
    detail: Callable[[str, str], str] | None = None
    """Says what is wrong with a given source and target."""
    recipe_key: str | None = None
    needs_pairs: bool = False
    compares_rows: bool = False
    """Whether each row that it names gives way to another, its match."""
    is_doubt: bool = False
    """Whether a build reports the rows even if the recipe does not drop them."""
    is_private: bool = False
    """Whether the rows are logged without their text."""

    @property
    def key(self) -> str:
        return self.recipe_key or self.name

    def hits(self, sides: Sides, setting: Any = True) -> Hits:
        return self.find(sides) if self.setting is bool else self.find(sides, setting)


# In the order that they run. The private one is first, so that no other logs the text of its rows.
FILTERS = (
    Filter(
        "contact_details",
        contact_details.find,
        "The row holds an e-mail address or a phone number.",
        is_doubt=True,
        is_private=True,
    ),
    Filter("duplicate", duplicate.find, "The row repeats an earlier row.", recipe_key="dedup", compares_rows=True),
    Filter("length", length.find, "A side is too short or too long.", setting=Bounds, limit=length.limit),
    Filter(
        "target_script",
        target_script.find,
        "Too little of the translation is in the required script.",
        setting=target_script.ScriptShare,
        limit=target_script.limit,
        measure="share in the script",
    ),
    Filter("identical", identical.find, "The two sides are the same.", needs_pairs=True),
    Filter(
        "length_ratio",
        length_ratio.find,
        "One side is too long for the other.",
        setting=length_ratio.Ratio,
        limit=length_ratio.limit,
        measure="length ratio",
        needs_pairs=True,
    ),
    Filter("footer", footer.find, "This looks like a total or a signature, not a sentence.", is_doubt=True),
    Filter("mojibake", mojibake.find, "Some letters are garbled, as by saving in the wrong encoding.", is_doubt=True),
    Filter(
        "untranslated",
        untranslated.find,
        "The translation is only a copy of the source, or a placeholder.",
        needs_pairs=True,
        is_doubt=True,
    ),
    Filter(
        "swapped_sides",
        swapped_sides.find,
        "The source and the translation seem to be in each other's columns.",
        needs_pairs=True,
        is_doubt=True,
    ),
    Filter("wrong_script", wrong_script.find, "A side is not in the script of its language.", is_doubt=True),
    Filter(
        "extreme_ratio",
        extreme_ratio.find,
        "One side is much longer than the other, so something may be missing or added.",
        measure="length ratio",
        needs_pairs=True,
        is_doubt=True,
    ),
    Filter(
        "numbers",
        numbers.find,
        "The numbers differ between the two sides.",
        detail=numbers.detail,
        needs_pairs=True,
        is_doubt=True,
    ),
    Filter(
        "conflicting",
        conflicting.find,
        "The same source has quite another translation in another row.",
        compares_rows=True,
        needs_pairs=True,
        is_doubt=True,
    ),
)


class _Settings(Table):
    def check_width(self, languages: int) -> None:
        for row in FILTERS:
            if row.needs_pairs and languages == 1 and getattr(self, row.key):
                raise ValueError(f"the filter `{row.key}` needs two languages")

    def setting(self, row: Filter, inherited: "_Settings") -> Any:
        """A source's own setting, or else its config's. Falsy if the filter is off."""
        return getattr(self if row.key in self.model_fields_set else inherited, row.key)


if TYPE_CHECKING:
    Filters = _Settings
else:
    _FIELDS = {row.key: (row.setting | None, None) for row in FILTERS}
    Filters = create_model("Filters", __base__=_Settings, __module__=__name__, **_FIELDS)
