"""The folded key: the respelled text without its spaces and punctuation, which mark words and sentences instead."""

import threading
from functools import cache

import numpy as np
import unicodedata2

from mi_kh_tulu.arrays import Array, kernel, scratch, signed, unsigned
from mi_kh_tulu.text.spellings import BREAK, respell, respellings
from mi_kh_tulu.text.texts import SPACE, Parts, Texts
from mi_kh_tulu.text.wordmap import IDEOGRAPHS
from mi_kh_tulu.text.words import WordsInSentences
from mi_kh_tulu.vectors import BITS, CHUNK, SET_PLACES, count_bits, lowest_bit, pick_points, write_places

# The kinds of character. Those from `_SPACE` on are left out of the folded key. Below its number, a kind has three
# bytes that say whether it is plain (means the same wherever it stands, apart from beside a digit), kept, and a cut.
_PLAIN, _KEPT, _CUTTING = 1, 1 << CHUNK, 1 << 2 * CHUNK
_UNKNOWN, _LETTER, _DIGIT, _UNSPACED, _UNSPACED_MARK, _SYMBOL, _DIVIDER, _SPACE, _GAP, _APOSTROPHE, _CUT = (
    number << 3 * CHUNK | traits
    for number, traits in enumerate([0, _PLAIN | _KEPT, 0, 0, 0, 0, 0, _PLAIN, _PLAIN, 0, _PLAIN | _CUTTING])
)
_SENTENCE_ENDS = ".!?।॥۔؟։။።፧。꯫᱾᱿។៕།"
_CUTS = frozenset(_SENTENCE_ENDS + BREAK + '":¡¿[]{}#*‹›「」『』《》')
_DIVIDERS = "<>="
_ARROWS_AND_PICTURES_FROM = "\u2190"
_UNSPACED_SCRIPTS = frozenset(["Hani", "Hira", "Kana", "Bopo", "Yiii", "Thai", "Laoo", "Khmr", "Mymr", "Lana", "Tale"])
_UNSPACED_FROM = "\u0e00"
_MINUS, _BREAK = ord("-"), ord(BREAK)
_BLOCK_BITS = 7
_POINTS_PER_WORD = 3  # A first guess at the room that they need.

_ALL = (1 << CHUNK) - 1
_State = tuple[int, int, int]
"""The code points, words and sentences that are written."""


def _word_ends() -> Array:
    """The letters before each end of a word, by the mask of a chunk's letters. Bit 0 is for the character before."""
    letters = np.column_stack([np.tile([0, 1], len(BITS)), BITS.repeat(2, axis=0)])
    ends = np.argsort(letters[:, 1:] >= letters[:, :-1], kind="stable")
    return np.take_along_axis(letters[:, 1:].cumsum(axis=1), ends, axis=1).astype(np.uint8)


_LISTS = SET_PLACES, _word_ends()
_LEARNING = threading.Lock()
_kinds = np.zeros(0x110000, np.uint32)
_kinds[IDEOGRAPHS] = _UNSPACED


def _kind(character: str) -> int:
    category = unicodedata2.category(character)
    if character in _CUTS:
        return _CUT
    if character in " '":
        return _SPACE if character == " " else _APOSTROPHE
    if "0" <= character <= "9":
        return _DIGIT
    if category[0] == "S" or character in "%‰‱":
        return _DIVIDER if character in _DIVIDERS or character >= _ARROWS_AND_PICTURES_FROM else _SYMBOL
    if category[0] == "P":
        return _GAP
    if character >= _UNSPACED_FROM:
        from fontTools.unicodedata import script

        if script(character) in _UNSPACED_SCRIPTS:
            return _UNSPACED_MARK if category[0] == "M" else _UNSPACED
    return _LETTER


def _learn(blocks: Array) -> None:
    """Into a copy: a kernel on another thread must not see a character's kind change under it."""
    global _kinds
    with _LEARNING:
        kinds = _kinds.copy()
        for block in blocks.tolist():
            points = range(block << _BLOCK_BITS, block + 1 << _BLOCK_BITS)
            kinds[points.start : points.stop] = [_kind(chr(point)) for point in points]
        _kinds = kinds


def fold(raw: Texts) -> WordsInSentences:
    texts = respell(raw)
    lengths = texts.lengths
    size, asked = int(lengths.sum()), np.zeros(len(_kinds) >> _BLOCK_BITS, np.bool_)
    room = min(size // _POINTS_PER_WORD + int(lengths.max(initial=0)), size)
    spans = scratch(size + CHUNK, np.uint32), np.empty(len(texts), np.int64), np.empty(len(texts), np.int64)
    offsets, cut_offsets = np.zeros(len(texts) + 1, np.int64), np.zeros(len(texts) + 1, np.int64)
    while True:
        starts, ends, cuts = (scratch(room + CHUNK, np.int64) for _ in range(3))
        if not _split(texts.parts, _kinds, _LISTS, asked, spans, (starts, ends, offsets), (cuts, cut_offsets)):
            room = size
        elif asked.any():
            _learn(np.flatnonzero(asked))
            asked[:] = False
        else:
            break
    folded = Texts(*spans)
    _ = folded.sketch  # Now, so that the words share it.
    words = folded.within(starts[: offsets[-1]], ends[: offsets[-1]])
    return WordsInSentences(folded, words, offsets, cuts[: cut_offsets[-1] + 1], cut_offsets)


def are_unspaced(folded: Texts) -> Array:
    """Which folded keys have a letter of a script that is written without spaces."""
    counts = np.zeros(len(folded), np.int64)
    _count_kinds(folded.parts, _kinds, _UNSPACED, _UNSPACED_MARK, counts)
    return counts > 0


def letter_counts(folded: Texts) -> Array:
    """The characters of each folded key, apart from the spaces and punctuation that it keeps beside digits."""
    counts = np.zeros(len(folded), np.int64)
    _count_kinds(folded.parts, _kinds, _UNKNOWN, _DIVIDER, counts)
    return counts


def is_sentence_end(character: str) -> bool:
    return character in _SENTENCE_ENDS


@cache
def fold_table() -> dict[str, str]:
    """What characters and two-character sequences fold to, for a page that must search as the scan compares.

    Apply the characters first, after NFKD, and then the sequences in order. Rules about digits are left out.
    """
    gaps = {c: "" for c in map(chr, range(0x3040)) if c.isspace() or _kind(c) >= _GAP}
    diacritics = dict.fromkeys(map(chr, range(0x300, 0x370)), "")
    table = {key: "".join(c for c in value if c not in gaps) for key, value in respellings().items()}
    return gaps | table | diacritics


@kernel
def _keep_before_digit(text: Array, at: int, kinds: Array, out: Array, written: int) -> tuple[int, int]:
    """Write what the gap before a number keeps: what parts it from the last number, then its minus sign.

    Returns where the number starts, and where its first digit goes.
    """
    gap = at - 1
    while gap and kinds[text[gap - 1]] >= _SPACE:
        gap -= 1
    before = kinds[text[gap - 1]] if gap else _SPACE
    is_hyphen = gap == at - 1 and (before == _LETTER or _UNSPACED <= before <= _UNSPACED_MARK)
    is_minus = text[at - 1] == _MINUS and not is_hyphen
    if before == _DIGIT:
        first = written
        for point in text[gap : at - is_minus]:
            out[written] = point
            written += point != SPACE and point != _BREAK
        if written == first and not is_minus:
            out[written] = SPACE
            written += 1
    out[written] = _MINUS
    return written, written + is_minus


@kernel
def _is_inside_word(text: Array, at: int, kinds: Array, kind: int) -> bool:
    """Whether the characters on both sides of this one are of `kind`."""
    return 0 < at < len(text) - 1 and kinds[text[at - 1]] == kind and kinds[text[at + 1]] == kind


@kernel
def _split_plain(
    text: Array, at: int, kinds: Array, lists: tuple[Array, Array], out: Parts, cuts: Array, state: _State
) -> tuple[int, _State]:
    """Go on for as long as the characters are plain, a chunk at a time and with no branch on where words end."""
    (points, word_starts, word_ends), (written, count, cut) = out, state
    in_word, last_cut = signed(word_starts[unsigned(count)] < written), cuts[unsigned(cut)]
    while at < len(text):
        chunk, traits = min(at, len(text) - CHUNK), 0  # The last chunk overlaps the one before it.
        for place in range(CHUNK):
            traits += signed(kinds[text[unsigned(chunk + place)]]) << place
        shift = at - chunk
        cutting = (traits >> 2 * CHUNK & _ALL) >> shift
        stops = ~((traits & _ALL) >> shift) | cutting & cutting - 1
        taken = ~stops & stops - 1
        letters, cutting = traits >> CHUNK + shift & taken, cutting & taken
        pick_points(lists[0], text, points, letters << shift, chunk, written)
        before = letters << 1 | in_word
        write_places(lists[1], word_ends, before, written, count)
        write_places(lists[1], word_starts, before, written, count + 1)
        ends = before & ~letters & taken
        cuts[unsigned(cut + 1)] = words = count + count_bits(ends & 2 * cutting - 1)
        is_cut = (cutting != 0) & (words > last_cut)
        cut, last_cut = cut + is_cut, max(last_cut, words * is_cut)
        written, count = written + count_bits(letters), count + count_bits(ends)
        if taken != _ALL:
            return at + lowest_bit(stops), (written, count, cut)
        at, in_word = at + CHUNK, before >> CHUNK
    return at, (written, count, cut)


@kernel
def _split(
    texts: Parts,
    kinds: Array,
    lists: tuple[Array, Array],
    asked: Array,
    spans: Parts,
    words: Parts,
    sentences: tuple[Array, Array],
) -> bool:
    """Returns whether there was room. Blocks whose kinds are not known yet are noted in `asked`."""
    (points, starts, ends), (word_starts, word_ends, offsets), (cuts, cut_offsets) = texts, words, sentences
    out, written, count, cut = spans[0], 0, 0, 0
    cuts[0] = 0
    for row in range(len(starts)):
        text, at, kind = points[starts[row] : ends[row]], 0, _CUT
        if count + len(text) + CHUNK > len(word_starts):
            return False
        spans[1][row] = start = written  # Of the word in hand, which is empty while `start == written`.
        while True:
            if kind != _DIGIT and max(at + 1, CHUNK) <= len(text) and kinds[text[unsigned(at)]] & _PLAIN:
                word_starts[unsigned(count)], into = start, (out, word_starts, word_ends)
                at, (written, count, cut) = _split_plain(text, at, kinds, lists, into, cuts, (written, count, cut))
                start = word_starts[unsigned(count)]
            kind = signed(kinds[text[unsigned(at)]]) if at < len(text) else _CUT
            if kind == _UNKNOWN:
                asked[text[at] >> _BLOCK_BITS] = True
            elif kind == _DIGIT and start == written and at and kinds[text[at - 1]] >= _SPACE:
                start, written = _keep_before_digit(text, at, kinds, out, written)
            if kind <= _DIGIT or (kind >= _GAP and _is_inside_word(text, at, kinds, _DIGIT) and text[at] != _BREAK):
                out[written] = text[at]
                written += 1
            elif kind != _APOSTROPHE or not _is_inside_word(text, at, kinds, _LETTER):
                word_starts[count], word_ends[count] = start, written
                count += start < written
                if (kind == _DIVIDER or kind >= _APOSTROPHE) and count > cuts[cut]:
                    cut += 1
                    cuts[cut] = count
                if kind < _SPACE:  # A word by itself, with its marks.
                    word_starts[count], out[written] = written, text[at]
                    written += 1
                    while kind <= _UNSPACED_MARK and at + 1 < len(text) and kinds[text[at + 1]] == _UNSPACED_MARK:
                        out[written] = text[at + 1]
                        written, at = written + 1, at + 1
                    word_ends[count] = written
                    count += 1
                    if kind == _DIVIDER:
                        cut += 1
                        cuts[cut] = count
                start = written
            at += 1
            if at > len(text):
                break
        spans[2][row], offsets[row + 1], cut_offsets[row + 1] = written, count, cut
    return True


@kernel
def _count_kinds(texts: Parts, kinds: Array, first: int, last: int, counts: Array) -> None:
    points, starts, ends = texts
    for row in range(len(starts)):
        for point in points[starts[row] : ends[row]]:
            counts[row] += first <= kinds[point] <= last
