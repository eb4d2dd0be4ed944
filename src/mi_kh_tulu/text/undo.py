"""Undo what tokenisers, web pages and wrong encodings do to text. The text as it stands is always compared too."""

import html
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache, lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from mi_kh_tulu.arrays import Array, offsets_of, take
from mi_kh_tulu.text.signs import may_need_undoing
from mi_kh_tulu.text.texts import Texts

_PIECE = "▁"
_INLINE_TAGS = frozenset("a abbr b bdi big code del em font i ins mark s small span strong sub sup u wbr".split())  # noqa: SIM905
_ESCAPED = {"n": "\n", "r": "\r", "t": "\t"}
_MAC_LEADS = bytes([0xC3, *range(0xD8, 0xDC), 0xE0, 0xE1, 0xE2])
"""Mac Roman has its other lead bytes at quotes and dashes, which stand before accented letters in sound text."""


class _Step(NamedTuple):
    sign: str | Callable[[str], object]
    """Quick to seek. The step applies only to texts that hold it."""
    pattern: re.Pattern[str]
    replace: Callable[[str], str]


def _unescape(escape: str) -> str:
    if escape[1] != "u":
        return _ESCAPED.get(escape[1], escape[1])
    return bytes.fromhex(escape.replace("\\u", "")).decode("utf-16-be", "replace")


def _decode_bytes(pieces: str) -> str:
    return bytes.fromhex(re.sub("<0x|>", "", pieces)).decode(errors="replace")


@lru_cache(1 << 16)
def _decode_again(mojibake: str) -> str:
    from ftfy.fixes import fix_c1_controls, restore_byte_a0

    encoding = "mac-roman" if mojibake[0] in _MAC_LEADS.decode("mac-roman") else "sloppy-windows-1252"
    with suppress(UnicodeError):
        text = restore_byte_a0(fix_c1_controls(mojibake).encode(encoding)).decode()
        return _decode_again(text) if text[0] < "\u0100" else text  # It may have been misread twice.
    return mojibake


def _misread(leads: bytes, *encodings: str) -> str:
    """A pattern for UTF-8 that was read in these encodings. A no-break space that ends an Indic letter may be lost."""

    def one_of(values: Iterable[int]) -> str:
        characters = "".join(bytes(values).decode(encoding, "ignore") for encoding in encodings)
        return f"[{re.escape(characters)}]" if characters else "(?!)"

    tail = one_of(range(0x80, 0xC0))
    two, three, four = (
        one_of([b for b in leads if low <= b < high]) for low, high in pairwise([0xC2, 0xE0, 0xF0, 0xF5])
    )
    indic = one_of([0xE0])
    return f"(?:{two}{tail}|{three}{tail}{{2}}|{indic}{tail} |{four}{tail}{{3}})+"


def _has_two_beyond_ascii(text: str) -> bool:
    """Whether two may stand in a row. This is many times quicker than a pattern."""
    return b"??" in text.encode("ascii", "replace")


def _entity(entity: str) -> str:
    closed = re.sub("^&(?:amp;)+(?=.)", "&", entity.replace(" ", ""))
    meant = html.unescape(closed)
    return meant if len(meant) <= 2 else entity


def _tag(tag: str) -> str:
    return "" if re.split(r"\W+", tag.lower())[1] in _INLINE_TAGS else "\n"


@cache
def _steps() -> tuple[_Step, ...]:
    """In the reverse of the order in which tools apply them."""
    attribute = r"""\s+[\w:.-]+ ?= ?(?:"[^"<>]*"|'[^'<>]*'|[^\s"'<>]+)"""
    misread = _misread(bytes(range(0x100)), "cp1252", "latin-1"), _misread(_MAC_LEADS, "mac-roman")
    may_be_misread = re.compile(f"[Â-ô{_MAC_LEADS.decode('mac-roman')}][^\0-\x7f]")
    return (
        _Step("\\", re.compile(r"""(?:\\u[0-9a-fA-F]{4})+|\\[nrt"'/]"""), _unescape),
        _Step(_PIECE, re.compile(f" *{_PIECE}| +"), lambda gap: " " if _PIECE in gap else ""),
        _Step("<0x", re.compile("(?:<0x[0-9A-F]{2}>)+"), _decode_bytes),
        _Step("@@", re.compile(r"@@(?: |$)", re.MULTILINE), lambda _: ""),
        _Step(" ##", re.compile(r" ##(?=[^\s#])"), lambda _: ""),
        _Step(" @", re.compile(" @[-,./]@ "), lambda marked: marked[2]),
        _Step(
            lambda text: _has_two_beyond_ascii(text) and may_be_misread.search(text),
            re.compile("|".join(misread)),
            _decode_again,
        ),
        _Step("&", re.compile(r"&(?: ?amp ?;){0,3} ?(?:# ?[0-9xX]|[A-Za-z])[A-Za-z0-9]{0,30} ?;"), _entity),
        _Step("<", re.compile(rf"< ?(?:/ ?)?[A-Za-z][\w:-]*(?:{attribute})*\s*(?:/ ?)?>"), _tag),
        _Step("<", re.compile(r"<2[A-Za-z_-]{2,12}>|>>[A-Za-z_-]{2,12}<<|<\|\w{1,30}\|>"), lambda _: "\n"),
        _Step(
            re.compile("_[A-Z_]").search,
            re.compile(r"__[a-z]{2,3}(?:_[A-Z][a-z]{3})?__|\b(?:[a-z]{3}_[A-Z][a-z]{3})+\b|\b[a-z]{2}_[A-Z]{2}\b"),
            lambda _: "\n",
        ),
    )


def _holds(text: str, sign: str) -> bool:
    """One rare character is many times quicker to seek than several."""
    return sign.lstrip()[0] in text and sign in text


def _stages(text: str) -> Iterator[tuple[str, _Step, str]]:
    """Each step that applies, between the text before and after it."""
    for step in _steps():
        if _holds(text, step.sign) if isinstance(step.sign, str) else step.sign(text):
            before, text = text, step.pattern.sub(lambda match, replace=step.replace: replace(match[0]), text)  # type: ignore[misc]
            yield before, step, text


def undo(text: str) -> str:
    for _, _, text in _stages(text):  # noqa: B007, B020
        pass
    return text


def undone(strings: pa.Array) -> tuple[Array, pa.Array]:
    """The rows of a large string array that undoing changes, and what it makes of them."""
    rows = may_need_undoing(strings)
    originals = take(strings, rows).to_pylist() if len(rows) else []
    changed = {row: new for row, old in zip(rows.tolist(), originals, strict=True) if (new := undo(old)) != old}
    return np.array(list(changed), np.int64), Texts.from_strings(list(changed.values())).to_arrow()


def spans_before_undoing(text: str, starts: Array, ends: Array) -> tuple[Array, Array]:
    """Where spans of `undo(text)` came from. A span that reaches into a replacement takes all that it replaced."""
    for before, step, _ in reversed(list(_stages(text))):
        edits = [(*match.span(), len(step.replace(match[0]))) for match in step.pattern.finditer(before)]
        old_starts, old_ends, lengths = np.array([(0, 0, 0), *edits]).T
        new_ends = old_ends + offsets_of(lengths - (old_ends - old_starts))[1:]
        new_starts, shifts = new_ends - lengths, old_ends - new_ends
        edit = np.searchsorted(new_starts, starts, "right") - 1
        starts = np.where(starts < new_ends[edit], old_starts[edit], starts + shifts[edit])
        edit = np.maximum(np.searchsorted(new_starts, ends, "left") - 1, 0)
        ends = np.maximum(ends, new_ends[edit]) + shifts[edit]
    return starts, ends
