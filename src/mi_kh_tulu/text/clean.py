"""Cleaned text: the only form that is released."""

import re

import numpy as np
import unicodedata2

from mi_kh_tulu.arrays import Array, kernel, unsigned
from mi_kh_tulu.text.texts import SPACE, Parts, Texts
from mi_kh_tulu.text.wordmap import WordMap

_CONTROLS = [point for point in (*range(0x20), *range(0x7F, 0xA0)) if not chr(point).isspace()]
_REPLACEMENTS: dict[int, str | None] = {
    **dict.fromkeys([*_CONTROLS, 0xFEFF]),
    **dict.fromkeys(map(ord, "‘’‚‛"), "'"),
    **dict.fromkeys(map(ord, "“”„‟«»"), '"'),
    **dict.fromkeys([*range(0x2010, 0x2016), 0x2212], "-"),
}
# The look-behinds keep to whole numbers: not the end of 2019, 1,250, 3.5, H1 or COVID-19.
_SPLIT_DECIMAL = re.compile(
    r"(?<![A-Za-z\d])(?<!\d[.,])(?<![A-Za-z]-)([0-9]{1,3}\.) "
    r"(?=[0-9]+ ?(?:%|(?:percent|per cent|crore|lakh|million|billion)\b))"
)
_SPLIT_DOMAIN = re.compile(r"(?<=[A-Za-z0-9])(\.) (?=(?:com|org|gov|edu)\b)")
_DOT, _ZERO, _NINE, _C, _E, _G, _O = map(ord, ".09cego")


def _normalise_word(word: str) -> str:
    return str(unicodedata2.normalize("NFC", word.translate(_REPLACEMENTS)))


normalise = WordMap(_normalise_word, joins_marks=True)


def repair(normalised: Texts) -> Texts:
    """Close up `8. 65%` and `via. com`. A repaired row gets shorter; the others do not change."""
    suspect = np.zeros(len(normalised), np.bool_)
    _mark_suspects(normalised.parts, suspect)
    rows = np.flatnonzero(suspect)
    if not len(rows):
        return normalised
    texts = normalised.take(rows).to_strings()
    repaired = [_SPLIT_DOMAIN.sub(r"\1", _SPLIT_DECIMAL.sub(r"\1", text)) for text in texts]
    return normalised if repaired == texts else normalised.replace(rows, Texts.from_strings(repaired))


def clean(raw: Texts) -> Texts:
    return repair(normalise(raw))


@kernel
def _mark_suspects(texts: Parts, suspect: Array) -> None:
    """Mark the rows with `. ` between digits or before c, e, g or o, so that few reach the regular expressions."""
    points, starts, ends = texts
    for row in range(len(starts)):
        text, found = points[starts[row] : ends[row]], False
        for at in range(len(text) - 3):
            before, after = text[unsigned(at)], text[unsigned(at + 3)]
            digits = (before >= _ZERO) & (before <= _NINE) & (after >= _ZERO) & (after <= _NINE)
            domain = (after == _C) | (after == _E) | (after == _G) | (after == _O)
            found |= (text[unsigned(at + 1)] == _DOT) & (text[unsigned(at + 2)] == SPACE) & (digits | domain)
        suspect[row] = found
