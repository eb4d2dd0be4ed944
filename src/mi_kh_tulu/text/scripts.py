"""Which script a text is written in."""

from collections import Counter

import numpy as np
import regex
import unicodedata2

from mi_kh_tulu.arrays import Array, kernel, unsigned
from mi_kh_tulu.text.texts import SPACE, Parts, Texts

_OTHER, _IN_SCRIPT, _INHERITS = range(3)
_INHERITED = regex.compile(r"\p{Script=Inherited}")


def script_pattern(script: str) -> regex.Pattern[str]:
    """Matches a character of a Unicode script, with the marks and signs that it shares with other scripts."""
    try:
        if regex.fullmatch("[A-Za-z_ ]+", script):
            return regex.compile(rf"\p{{Script_Extensions={script}}}")
    except regex.error:
        pass
    raise ValueError(f"{script!r} is not a Unicode script, such as Arabic, Devanagari, Kannada or Latin")


def script_counts(texts: Texts, script: str) -> tuple[Array, Array]:
    """For each text, its characters in `script` and all that are not spaces. A mark counts with its letter."""
    pattern, kinds = script_pattern(script), np.zeros(0x110000, np.uint8)
    present = np.zeros(len(kinds), np.bool_)
    present[np.minimum(texts.points, len(kinds) - 1)] = True  # Gaps between spans hold anything.
    for point in np.flatnonzero(present).tolist():
        kinds[point] = _INHERITS if _INHERITED.match(chr(point)) else _IN_SCRIPT * bool(pattern.match(chr(point)))
    counts = np.zeros((2, len(texts)), np.int64)
    _count(texts.parts, kinds, counts)
    return counts[0], counts[1]


def main_script(text: str) -> str:
    """The script of most of the letters, which is the first word of their Unicode names."""
    scripts: Counter[str] = Counter()
    for character, count in Counter(text).items():
        if unicodedata2.category(character)[0] == "L":
            scripts[unicodedata2.name(character, "?").split()[0].title()] += count
    return max(sorted(scripts), key=scripts.__getitem__, default="")


@kernel
def _count(texts: Parts, kinds: Array, counts: Array) -> None:
    points, starts, ends = texts
    for row in range(len(starts)):
        inside = False
        for at in range(starts[row], ends[row]):
            point = points[unsigned(at)]
            inside = (kinds[point] == _IN_SCRIPT) | (inside & (kinds[point] == _INHERITS))
            counts[0, row] += inside
            counts[1, row] += point != SPACE
