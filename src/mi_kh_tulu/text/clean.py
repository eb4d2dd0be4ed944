"""Cleaned text: the only form that is released."""

import re

import numpy as np
import unicodedata2

from mi_kh_tulu.arrays import Array, kernel, signed, unsigned
from mi_kh_tulu.text.texts import SPACE, Parts, Texts, places_of
from mi_kh_tulu.text.wordmap import WordMap, attaches
from mi_kh_tulu.vectors import BYTES, bytes_within, lowest_bit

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
_DOT, _ZERO, _NINE, _C, _D, _G, _O, _R = b".09cdgor"
_COM, _ORG, _GOV, _EDU = map(int.from_bytes, (b"com", b"org", b"gov", b"edu"))


def normalise_word(word: str) -> str:
    return str(unicodedata2.normalize("NFC", word.translate(_REPLACEMENTS)))


normalise = WordMap(normalise_word, joins=attaches)


def may_need_repair(texts: Texts) -> Array:
    """A few rows, among them all that `repair` changes. Lower-casing and deleting quotes hide none."""
    suspect = np.zeros(len(texts), np.bool_)
    _mark_suspects(texts.sketched, suspect)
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
def _is_domain(sketch: Array, at: int) -> bool:
    name = signed(sketch[unsigned(at)]) << 16 | sketch[unsigned(at + 1)] << 8 | sketch[unsigned(at + 2)]
    return bool((name == _COM) | (name == _ORG) | (name == _GOV) | (name == _EDU))


@kernel
def _mark_suspects(texts: Parts, suspect: Array) -> None:
    sketch, starts, ends = texts
    for row in range(len(starts)):
        found = False
        for at in range(starts[row] + 1, ends[row] - 2, BYTES):
            dots = places_of(sketch, at, ends[row] - 2, _DOT) & bytes_within(sketch, at + 1, SPACE, SPACE)
            digits = bytes_within(sketch, at - 1, _ZERO, _NINE) & bytes_within(sketch, at + 2, _ZERO, _NINE)
            found |= dots & digits != 0
            # Few words begin as those four names do, so few dots cost a branch.
            dots &= bytes_within(sketch, at + 3, _O, _R) | bytes_within(sketch, at + 3, _D, _D)
            dots &= bytes_within(sketch, at + 2, _C, _G) | bytes_within(sketch, at + 2, _O, _O)
            while dots:
                dot, dots = at + lowest_bit(dots), dots & dots - 1
                found |= dot + 4 < ends[row] and _is_domain(sketch, dot + 2)
        suspect[row] = found
