"""The table of letters and sequences that are other ways of typing the same text."""

import re
from functools import cache

import unicodedata2

from mi_kh_tulu.text.clean import normalise_word
from mi_kh_tulu.text.wordmap import WordMap, attaches

BREAK = "\u2028"
BREAKS = "\t\n\v\f\r\x85\u2028\u2029"
_DEVANAGARI, _BLOCK = 0x900, 0x80
_PARALLEL_BLOCKS, _PARALLEL_PLACES = range(0x980, 0xD80), 0x70
"""From Bengali to Malayalam, the first 0x70 places of a block hold the counterparts of Devanagari's."""
_NAMED_LIKE_DEVANAGARI = re.compile(r"(?:GUNJALA GONDI|MASARAM GONDI|TULU-TIGALARI) (.*)")
_NUKTA, _VIRAMA = "\u093c", "\u094d"
_INVISIBLE = "\u0640\u034f" + "".join(map(chr, range(0xFE00, 0xFE10)))  # Tatweel, grapheme joiner, variation selectors
_CHARACTERS = {
    **dict.fromkeys(_INVISIBLE, ""),
    **dict.fromkeys("`ʼ", "'"),
    **dict.fromkeys("|\u09f7", "।"),
    "ς": "σ",
    "\u066a": "%",
    # Brahmic. Khanda ta is shifted to U+094E like any other letter.
    "\u0901": "\u0902",
    "\u0a70": "\u0902",
    "\u09f0": "र",
    "\u094e": "त" + _VIRAMA,
    "\u0d57": "\u094c",
    **{chillu: letter + _VIRAMA for chillu, letter in zip("ൺൻർൽൾൿ", "णनरलळक", strict=True)},
    # Perso-Arabic letters are taken apart, so that a vowel mark between the parts does not hide them.
    **dict.fromkeys("\u064a\u0649", "\u06cc"),
    "\u0643": "\u06a9",
    "\u0647": "\u06c1",
    "\u0629": "\u06c3",
    "\u06cd": "\u066e\u06ea",
    "\u0620": "\u066e\u06ea",
    "\u06c5": "\u06c4",
    "\u0673": "\u0627\u065f",
    "\u06ce": "\u06cc\u065a",
    "\u06c6": "\u0648\u065a",
    "\u065b": "\u0652",
}
# Two code points and the one that they look like, after the shift to Devanagari. Signs are joined before letters,
# so that अ + ा + े ends as ओ.
_SEQUENCES = {
    "Kannada and Telugu signs": "093F 0955 0940, 0946 0942 094A, 0946 0955 0947, 0946 0956 0948, 094A 0955 094B",
    "Tamil and Malayalam signs": "0946 093E 094A, 0946 0957 094C, 0946 094C 094C",
    "Bengali and Odia signs": "0947 093E 094B, 0947 0957 094C, 0947 0956 0948",
    "Devanagari and Gujarati signs": "093E 0947 094B, 093E 0948 094C, 093E 0945 0949, 0945 093E 0949",
    "Devanagari letters": "0905 093E 0906, 0905 094B 0913, 0905 094C 0914, 0905 0949 0911, 0905 0946 0904, "
    "0905 094A 0912, 0906 0947 0913, 0906 0948 0914, 0906 0945 0911, 0909 0941 090A, 090F 0945 090D, "
    "090F 0946 090E, 090F 0947 0910",
    "Bengali letters": "090B 0943 0960, 090C 0962 0961",
    "Gurmukhi and Gujarati letters": "0A72 093F 0907, 0A72 0940 0908, 0A72 0947 090F, 0A73 0941 0909, "
    "0A73 0942 090A, 0A73 094B 0913, 0905 0948 0910, 0905 0947 090F",
    "Odia letters": "090F 0957 0910, 0913 0957 0914",
    "Tamil letters": "0905 0942 0906, 0912 0957 0914",
    "Kannada and Telugu letters": "0909 093E 090A, 090B 093E 0960, 0912 094C 0914, 0912 0955 0913",
    "Malayalam letters": "0907 094C 0908, 0909 094C 090A, 090E 0946 0910, 0912 093E 0913",
    "Kashmiri": "066E 06EA 0620",
}
_JOINED = {
    first + second: joined
    for group in _SEQUENCES.values()
    for first, second, joined in ([chr(int(point, 16)) for point in row.split()] for row in group.split(","))
}
_SECOND_PARTS = frozenset(sequence[1] for sequence in _JOINED)
_MAY_JOIN = re.compile("|".join(_JOINED))
# A spacing accent, as in don´t, decomposes to a space and a diacritic.
_LATIN_DIACRITICS = re.compile("(?<=[ a-z\u00df-\u00f6\u00f8-\u02af\u1e00-\u1eff])[\u0300-\u036f]+")
_TO_BREAK = str.maketrans(dict.fromkeys(BREAKS, BREAK))


def _in_devanagari(character: str) -> str:
    point = ord(character)
    if point in _PARALLEL_BLOCKS and point % _BLOCK < _PARALLEL_PLACES:
        return chr(_DEVANAGARI + point % _BLOCK)
    if named := _NAMED_LIKE_DEVANAGARI.fullmatch(unicodedata2.name(character, "")):
        name = re.sub(r"\b(E|O)\1$", r"\1", named[1]).replace("CANDRA ANUNASIKA", "CANDRABINDU")
        if name.endswith(("VIRAMA", "HALANTA", "CONJOINER")):
            return _VIRAMA
        try:
            return str(unicodedata2.lookup(f"DEVANAGARI {name}"))
        except KeyError:
            pass
    return character


@cache
def _fold_character(character: str) -> str:
    category = unicodedata2.category(character)
    if category == "Nd":
        return str(unicodedata2.decimal(character))
    if category == "Cf":
        return ""
    shifted = character if character in _CHARACTERS else _in_devanagari(character)
    parts = unicodedata2.normalize("NFKD", shifted.lower()).replace(_NUKTA, "")
    return "".join(_CHARACTERS.get(part, part) for part in parts)


def fold_word(word: str) -> str:
    word = unicodedata2.normalize("NFKC", normalise_word(word.translate(_TO_BREAK)))
    word = unicodedata2.normalize("NFD", "".join(map(_fold_character, word)))
    word = unicodedata2.normalize("NFC", _LATIN_DIACRITICS.sub("", word))
    if _MAY_JOIN.search(word):
        for sequence, joined in _JOINED.items():
            word = word.replace(sequence, joined)
    return word


def joins(character: str) -> bool:
    """Whether what a character folds to can depend on the one before it."""
    return attaches(character) or fold_word(character)[:1] in _SECOND_PARTS


respell = WordMap(fold_word, joins=joins, kept_spaces=BREAKS)


def respellings() -> dict[str, str]:
    """What becomes of each changed character below U+3000, of Gondi's and Tulu's own, and of each sequence."""
    characters = map(chr, [*range(0x3000), *range(0x11380, 0x11400), *range(0x11D00, 0x11DB0)])
    return {c: fold_word(c) for c in characters if fold_word(c) != c} | _JOINED
