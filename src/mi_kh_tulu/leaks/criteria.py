"""The table of leak criteria. The index, the logs, the report and the card follow from it."""

from dataclasses import dataclass, replace
from typing import Literal

SOURCE, TARGET = 0, 1
RULES_VERSION = 2
"""Raised whenever a text form or a criterion changes."""

STRICT, PUBLISHED = POLICIES = ("strict", "published")


@dataclass(frozen=True)
class Criterion:
    name: str
    side: int | None
    """Of the evaluation row. None: both at once."""
    matcher: str
    """A module of `matchers`."""
    form: Literal["key", "folded"]
    unit: Literal["text", "sentence", "word"]
    """What the matcher sees a reference text as: one whole, its sentences or its words."""
    description: str
    policies: tuple[str, ...] = (STRICT,)
    min_words: int = 0
    min_letters: int = 0
    """An evaluation sentence with fewer words, or a shorter form, is not sought."""
    needs_spaces: bool = False
    """Not for scripts without spaces, where each character is a word."""

    @property
    def is_copy(self) -> bool:
        """Whether it finds copies, as opposed to similar rows."""
        return self.matcher in ("equal", "pair")

    @property
    def validation_name(self) -> str:
        """The name of this criterion when the reference is the validation set."""
        return "val_" + self.name.removesuffix("_train")

    @property
    def search(self) -> "Criterion":
        """Equal for a source criterion and its target twin, which one search serves."""
        return replace(self, name="", side=None, policies=())


def _twins(source: Criterion, target_name: str, policies: tuple[str, ...] = (STRICT,)) -> tuple[Criterion, Criterion]:
    return source, replace(source, name=target_name, side=TARGET, policies=policies)


_FOLDING = "apart from punctuation, spacing and other ways of typing it"
_NEAR = "has at least {policy.near} of its characters in common, in order, with "
_JACCARD = "has a Jaccard index (shared words over all words) of at least {policy.jaccard} with "

# In order: the first that holds names the leak. Copies come first, so that none is counted as merely similar.
# fmt: off
CRITERIA = (
    Criterion(
        "exact_pair_leak", None, "pair", "key", "text",
        "both sides equal texts of one reference row, apart from case and quotes", POLICIES,
    ),
    *_twins(Criterion(
        "exact_src_leak", SOURCE, "equal", "key", "text",
        "the {side} equals a reference text, apart from case and quotes", POLICIES,
    ), "tgt_leak_train", POLICIES),
    *_twins(Criterion(
        "folded_src_leak", SOURCE, "equal", "folded", "text",
        "the {side} equals a reference text, " + _FOLDING,
    ), "folded_tgt_leak"),
    *_twins(Criterion(
        "contained_src_leak", SOURCE, "equal", "folded", "word",
        "the {side}, of at least {min_words} words, lies inside a reference text, from word to word",
        min_words=6,
    ), "contained_tgt_leak"),
    *_twins(Criterion(
        "sentence_src_leak", SOURCE, "equal", "folded", "sentence",
        "the {side}, of at least {min_words} words and {min_letters} letters, stands as a sentence in a reference text",
        min_words=2, min_letters=8,
    ), "sentence_tgt_leak"),
    Criterion(
        "sentence_pair_leak", None, "pair", "folded", "sentence",
        "each side, however short, stands as a sentence in one reference row",
    ),
    *_twins(Criterion(
        "near_src_leak", SOURCE, "near", "key", "text",
        "the {side} " + _NEAR + "a reference text", POLICIES,
    ), "near_tgt_leak"),
    Criterion(
        "ngram_leak", SOURCE, "ngram", "key", "text",
        "at least {policy.ngram} of the {side}'s distinct runs of {policy.ngram_length} words occur in reference "
        "sources, all rows pooled", (PUBLISHED,),
    ),
    *_twins(Criterion(
        "jaccard_leak", SOURCE, "jaccard", "key", "text",
        "the {side} " + _JACCARD + "a reference text", POLICIES,
    ), "jaccard_tgt_leak"),
    *_twins(Criterion(
        "near_sentence_src_leak", SOURCE, "near", "folded", "sentence",
        "the {side}, of at least {min_letters} letters, " + _NEAR + "one sentence of a reference text",
        min_letters=16,
    ), "near_sentence_tgt_leak"),
    *_twins(Criterion(
        "jaccard_sentence_src_leak", SOURCE, "jaccard", "folded", "sentence",
        "the {side}, of at least {min_words} words, " + _JACCARD + "one sentence of a reference text",
        min_words=6, needs_spaces=True,
    ), "jaccard_sentence_tgt_leak"),
    *_twins(Criterion(
        "passage_src_leak", SOURCE, "passage", "folded", "text",
        "one reference text covers {policy.ngram} of the {side}'s words, and at least {min_words}, with runs of "
        "{policy.ngram_length} words",
        min_words=8,
    ), "passage_tgt_leak"),
    *_twins(Criterion(
        "part_src_leak", SOURCE, "part", "folded", "text",
        "a whole reference text of at least {min_words} words is at least half of the {side}",
        min_words=5,
    ), "part_tgt_leak"),
    *_twins(Criterion(
        "edited_src_leak", SOURCE, "edited", "folded", "text",
        "the {side}, of at least {min_words} words, lies inside a reference text with one word changed, added or "
        "left out",
        min_words=8,
    ), "edited_tgt_leak"),
)
# fmt: on
