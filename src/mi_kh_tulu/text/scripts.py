"""Which script a text is written in. All that we know of scripts comes from the pinned `fontTools.unicodedata`."""

from functools import cache

import numpy as np
from fontTools import unicodedata
from fontTools.unicodedata import ScriptExtensions, Scripts

from mi_kh_tulu.arrays import Array, kernel, unsigned
from mi_kh_tulu.text.texts import SPACE, Parts, Texts

_CODE_POINTS = 0x110000
_INHERITED = "Zinh"
_NO_SCRIPT = ("Zyyy", _INHERITED, "Zzzz")
SCRIPTS = ("", *sorted(set(Scripts.NAMES) - set(_NO_SCRIPT)))
"""ISO 15924 codes by number. Number 0 is for spaces, punctuation and whatever else belongs to no one script."""
_OTHER, _IN_SCRIPT, _INHERITS = range(3)


def script_code(name: str) -> str:
    """`Olck` for `Ol Chiki`, `ol_chiki` or `Olck`."""
    code = name.title() if name.title() in Scripts.NAMES else unicodedata.script_code(name, None)
    if not code:
        raise ValueError(f"{name!r} is not a Unicode script, such as Arabic, Devanagari, Kannada or Latin")
    return str(code)


def script_name(code: str) -> str:
    return str(unicodedata.script_name(code, ""))


@cache
def script_numbers() -> Array:
    """For each code point, the place of its script in `SCRIPTS`."""
    numbers = {code: number for number, code in enumerate(SCRIPTS)}
    return _by_code_point(Scripts.RANGES, [numbers.get(code, 0) for code in Scripts.VALUES])


def main_script(text: str) -> str:
    """The name of the script that most of the text is in, or nothing if it has no letter."""
    return script_name(SCRIPTS[main_scripts(Texts.from_strings([text]))[0]])


def main_scripts(texts: Texts) -> Array:
    """For each text, the number of the script that has the most of its characters, or 0."""
    numbers = np.zeros(len(texts), np.uint8)
    _find_main(texts.parts, script_numbers(), np.zeros(len(SCRIPTS), np.int64), numbers)
    return numbers


def script_counts(texts: Texts, script: str) -> tuple[Array, Array]:
    """For each text, its characters in `script` and all that are not spaces. A mark counts with its letter."""
    counts = np.zeros((2, len(texts)), np.int64)
    _count(texts.parts, _kinds(script_code(script)), counts)
    return counts[0], counts[1]


@cache
def _kinds(code: str) -> Array:
    """A script has the signs that it shares with a few others too, as Devanagari has the danda."""
    own = _by_code_point(Scripts.RANGES, [script == code for script in Scripts.VALUES])
    shared = _by_code_point(ScriptExtensions.RANGES, [code in (codes or ()) for codes in ScriptExtensions.VALUES])
    inherits = _by_code_point(Scripts.RANGES, [script == _INHERITED for script in Scripts.VALUES])
    kinds = np.full(_CODE_POINTS, _OTHER, np.uint8)
    kinds[(own | shared) > 0] = _IN_SCRIPT
    kinds[inherits > 0] = _INHERITS
    return kinds


def _by_code_point(starts: list[int], values: list[int]) -> Array:
    return np.repeat(np.array(values, np.uint8), np.diff([*starts, _CODE_POINTS]))


@kernel
def _count(texts: Parts, kinds: Array, counts: Array) -> None:
    points, starts, ends = texts
    for row in range(len(starts)):
        inside, in_script, total = False, 0, 0
        for at in range(starts[row], ends[row]):
            point = points[unsigned(at)]
            inside = (kinds[point] == _IN_SCRIPT) | (inside & (kinds[point] == _INHERITS))
            in_script += inside
            total += point != SPACE
        counts[0, row], counts[1, row] = in_script, total


@kernel
def _find_main(texts: Parts, numbers: Array, tally: Array, main: Array) -> None:
    points, starts, ends = texts
    for row in range(len(starts)):
        text = points[starts[row] : ends[row]]
        lowest, highest = np.uint8(255), np.uint8(0)
        for point in text:
            highest = max(highest, numbers[point])
            lowest = min(lowest, np.uint8(numbers[point] - 1))  # Number 0 wraps round, and so is never the lowest.
        main[row] = highest
        if lowest + 1 < highest:  # Few texts mix scripts, and only those need counting.
            tally[:] = 0
            for point in text:
                tally[numbers[point]] += 1
            for number in range(highest, lowest, -1):
                if tally[number] >= tally[main[row]]:
                    main[row] = number
