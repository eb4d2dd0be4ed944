"""Cleaned text: the only form that is released."""

import re

import numpy as np
import unicodedata2

from mi_kh_tulu.arrays import Array, kernel, signed, unsigned
from mi_kh_tulu.text.texts import SPACE, Parts, Texts
from mi_kh_tulu.text.wordmap import WordMap, attaches
from mi_kh_tulu.vectors import CHUNK, lowest_bit, points_within

_CONTROLS = [point for point in (*range(0x20), *range(0x7F, 0xA0)) if not chr(point).isspace()]
_REPLACEMENTS: dict[int, str | None] = {
    **dict.fromkeys([*_CONTROLS, 0xFEFF]),
    **dict.fromkeys(map(ord, "‘’‚‛"), "'"),
    **dict.fromkeys(map(ord, "“”„‟«»"), '"'),
    **dict.fromkeys([*range(0x2010, 0x2016), 0x2212], "-"),
}
# Both begin with the full stop, which is quick to seek in a long text, and look back from there. The look-behinds keep
# to whole numbers of up to three digits: not the end of 2019, 1,250, 3.5, H1 or COVID-19.
_WHOLE_NUMBER = r"(?<=(?<![A-Za-z\d])(?<!\d[.,])(?<![A-Za-z]-)[0-9]{%d}\. )"
_SPLIT_DECIMAL = re.compile(
    r"\. (?=[0-9]+ ?(?:%|(?:percent|per cent|crore|lakh|million|billion)\b))"
    f"(?:{'|'.join(_WHOLE_NUMBER % digits for digits in (1, 2, 3))})"
)
_SPLIT_DOMAIN = re.compile(r"\. (?=(?:com|org|gov|edu)\b)(?<=[A-Za-z0-9]\. )")
_DOT, _ZERO, _NINE = b".09"
_COM, _ORG, _GOV, _EDU = map(int.from_bytes, (b"com", b"org", b"gov", b"edu"))
_STRIDE = 4 * CHUNK


def normalise_word(word: str) -> str:
    return str(unicodedata2.normalize("NFC", word.translate(_REPLACEMENTS)))


normalise = WordMap(normalise_word, joins=attaches)


def may_need_repair(texts: Texts) -> Array:
    """A few rows, among them all that `repair` changes. Lower-casing and deleting quotes hide none."""
    suspect = np.zeros(len(texts), np.bool_)
    _mark_suspects(texts.parts, suspect)
    return np.flatnonzero(suspect)


def repair(normalised: Texts) -> Texts:
    """Close up `8. 65%` and `via. com`. A repaired row gets shorter; the others do not change."""
    rows = may_need_repair(normalised)
    if not len(rows):
        return normalised
    texts = normalised.take(rows).to_strings()
    repaired = [_SPLIT_DOMAIN.sub(".", _SPLIT_DECIMAL.sub(".", text)) for text in texts]
    return normalised if repaired == texts else normalised.replace(rows, Texts.from_strings(repaired))


def clean(raw: Texts) -> Texts:
    return repair(normalise(raw))


@kernel
def _is_suspect(text: Array, dot: int) -> bool:
    before, after = text[unsigned(dot - 1)], signed(text[unsigned(dot + 2)])
    name = after << 16 | text[unsigned(dot + 3)] << 8 | text[unsigned(dot + 4)] if dot + 4 < len(text) else 0
    is_number = (before >= _ZERO) & (before <= _NINE) & (after >= _ZERO) & (after <= _NINE)
    is_domain = (name == _COM) | (name == _ORG) | (name == _GOV) | (name == _EDU)
    return bool((text[unsigned(dot + 1)] == SPACE) & (is_number | is_domain))


@kernel
def _mark_suspects(texts: Parts, suspect: Array) -> None:
    points, starts, ends = texts
    for row in range(len(starts)):
        text, found = points[starts[row] : ends[row]], False
        for at in range(1, len(text) - 2, _STRIDE):
            dots, left = 0, min(len(text) - 2 - at, _STRIDE)
            for shift in range(0, _STRIDE, CHUNK):
                dots |= points_within(text, at + shift, left - shift, _DOT, _DOT) << shift
            while dots:
                found, dots = found | _is_suspect(text, at + lowest_bit(dots)), dots & dots - 1
        suspect[row] = found
