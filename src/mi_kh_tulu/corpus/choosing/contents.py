"""What a column holds, judged from a sample of its cells."""

import re
from collections.abc import Sequence
from enum import Enum, auto
from statistics import median

from mi_kh_tulu.corpus.values import names

SENTENCE_WORDS = 3
_NUMBER_OR_ID = re.compile(r"[-+#(]?[\d.,:/ )e-]*\d[.)%]?|https?://\S+|(?a:[\w.:/#+-]*\d[\w.:/#+-]*)")
_LABEL = re.compile(r"(?a)[\w/+.-]*[\w+]( [\w/+.-]*[\w+]){0,2}")
_LANGUAGE_TAG = re.compile(r"[a-z]{3}_[A-Z][a-z]{3}")


class Content(Enum):
    NOTHING = auto()
    NUMBERS = auto()
    """Or ids and addresses."""
    LABELS = auto()
    WORDS = auto()
    SENTENCES = auto()


TEXT = (Content.WORDS, Content.SENTENCES)


def content_of(name: str, sample: Sequence[str]) -> Content:
    cells = [cell for cell in map(str.strip, sample) if cell]
    if not cells:
        return Content.NOTHING
    if sum(bool(_NUMBER_OR_ID.fullmatch(cell)) for cell in cells) >= 0.9 * len(cells):
        return Content.NUMBERS
    kinds = set(cells)
    is_remark = names.last_word(name) in names.REMARKS
    if not is_remark and all(_LABEL.fullmatch(cell) for cell in kinds):
        # A column of labels is full.
        is_repeated = len(cells) > max(1, len(sample) // 2) and len(kinds) <= max(1, len(cells) // 3)
        if is_repeated or names.is_bookkeeping(name) or all(_LANGUAGE_TAG.fullmatch(cell) for cell in kinds):
            return Content.LABELS
    return Content.SENTENCES if median(len(cell.split()) for cell in cells) >= SENTENCE_WORDS else Content.WORDS
