"""The folded key: the key without the differences that come from typing a sentence another way."""

import re
from functools import cache

import numpy as np
import unicodedata2

from mi_kh_tulu.arrays import Array, kernel, scratch, unsigned
from mi_kh_tulu.text.texts import SPACE, Parts, Texts
from mi_kh_tulu.text.wordmap import WordMap, attaches

_NUKTAS = "\u093c\u09bc\u0a3c\u0abc\u0b3c\u0c3c\u0cbc"
_INVISIBLE = "\u0640\u034f" + "".join(map(chr, range(0xFE00, 0xFE10)))  # Tatweel, grapheme joiner, variation selectors
_CHARACTERS = {
    **dict.fromkeys(_NUKTAS + _INVISIBLE + "'\"", ""),
    "|": "।",
    "\u066a": "%",
    "\u0901": "\u0902",
    # Perso-Arabic letters are taken apart, so that a vowel mark between the parts does not hide them.
    "\u064a": "\u06cc",
    "\u0643": "\u06a9",
    "\u06cd": "\u066e\u06ea",
    "\u0620": "\u066e\u06ea",
    "\u06c5": "\u06c4",
    "\u0673": "\u0627\u065f",
    "\u06ce": "\u06cc\u065a",
    "\u06c6": "\u0648\u065a",
    "\u065b": "\u0652",
}
# In this order, so that अ + ा + े ends as ओ.
_SEQUENCES = (
    ("\u093e\u0947", "\u094b"),
    ("\u093e\u0948", "\u094c"),
    ("\u0906\u0947", "\u0913"),
    ("\u0906\u0948", "\u0914"),
    ("\u0905\u093e", "\u0906"),
    ("\u0905\u094b", "\u0913"),
    ("\u0905\u094c", "\u0914"),
    ("\u090f\u0947", "\u0910"),
    ("\u0c89\u0cbe", "\u0c8a"),
    ("\u0c92\u0ccc", "\u0c94"),
    ("\u066e\u06ea", "\u0620"),
)
# A spacing accent, as in don´t, decomposes to a space and a diacritic.
_LATIN_DIACRITICS = re.compile("(?<=[ a-z\u00df-\u00f6\u00f8-\u02af\u1e00-\u1eff])[\u0300-\u036f]+")
_NEVER_FOLDED_PUNCTUATION = "%‰‱"
_MINUS, _ZERO, _NINE = map(ord, "-09")
_LAST_PUNCTUATION = 0x1FFFF


@cache
def _fold_character(character: str) -> str:
    category = unicodedata2.category(character)
    if category == "Nd":
        return str(unicodedata2.decimal(character))
    return "" if category == "Cf" else _CHARACTERS.get(character, character.lower())


def _fold_word(word: str) -> str:
    word = "".join(map(_fold_character, unicodedata2.normalize("NFKD", word)))
    word = unicodedata2.normalize("NFC", _LATIN_DIACRITICS.sub("", word))
    for sequence, letter in _SEQUENCES:
        word = word.replace(sequence, letter)
    return word


def _joins(character: str) -> bool:
    return attaches(character) or any(character == sequence[1] for sequence, _ in _SEQUENCES)


_fold_words = WordMap(_fold_word, joins=_joins)


@cache
def _gaps() -> Array:
    """Which code points are spaces or punctuation."""
    gaps = np.zeros(0x110000, np.bool_)
    gaps[:_LAST_PUNCTUATION] = [unicodedata2.category(chr(point))[0] == "P" for point in range(_LAST_PUNCTUATION)]
    gaps[[ord(character) for character in _NEVER_FOLDED_PUNCTUATION]] = False
    gaps[SPACE] = True
    return gaps


def fold(keys: Texts) -> Texts:
    words = _fold_words(keys)
    result = Texts(scratch(len(words.points), np.uint32), words.starts, words.ends.copy())
    _close_gaps(words.parts, _gaps(), result.parts)
    return result


@kernel
def _close_gaps(texts: Parts, gaps: Array, result: Parts) -> None:
    """Drop spaces and punctuation, except what separates two digits and a minus sign."""
    points, starts, ends = texts
    for row in range(len(starts)):
        text, out = points[starts[row] : ends[row]], result[0][starts[row] : ends[row]]
        written = 0
        for at in range(len(text)):
            point = text[at]
            if _ZERO <= point <= _NINE and at and gaps[text[at - 1]]:
                start = at - 1
                while start and gaps[text[start - 1]]:
                    start -= 1
                if start and _ZERO <= text[start - 1] <= _NINE:
                    before = written
                    for separator in text[start:at]:
                        out[written] = separator
                        written += separator != SPACE
                    written += written == before  # Only spaces: the one just written stays.
                elif text[at - 1] == _MINUS and (start == 0 or start < at - 1 or not _is_letter(text[start - 1])):
                    out[written] = _MINUS
                    written += 1
            out[unsigned(written)] = point
            written += not gaps[point]
        result[2][row] = starts[row] + written


@kernel
def _is_letter(point: int) -> bool:
    """Enough to tell the hyphen of `covid-19` from the minus of `$-5` or `x=-5`."""
    return 0x61 <= point <= 0x7A or 0xDF <= point < 0x2000
