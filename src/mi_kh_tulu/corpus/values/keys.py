"""Keys that are themselves texts, as in `{"Good night": "Mangṭha"}`."""

import re
from dataclasses import replace
from functools import lru_cache

import numpy as np

from mi_kh_tulu.arrays import Array
from mi_kh_tulu.corpus.values.leaves import FieldPath, Leaves, strings_of
from mi_kh_tulu.corpus.values.names import is_identifier, is_known

ANY_KEY, KEY = "*", "(key)"


@lru_cache(maxsize=4096)
def _is_sentence(key: str) -> bool:
    is_name = re.fullmatch(r"(?a)[\w:@#$/*-]*(\.[\w-]+)*|column \d+", key)
    return not is_name and not is_known(key)


def _may_be_word(key: str) -> bool:
    return not is_identifier(key) and not re.search(r"\d", key) and not is_known(key)


def with_keys(leaves: Leaves, *, is_dictionary: bool = False) -> Leaves:
    """Add the keys that may be text: sentences, unknown words beside them, and a row's only key if unknown.

    In a dictionary, each row's own key is a text whatever it is.
    """
    parts = []
    for depth in range(max(map(len, leaves.paths), default=0)):
        keys: dict[str, int] = {}
        numbers = leaves.by_field(lambda path: keys.setdefault("".join(path[depth : depth + 1]), len(keys)), np.int64)  # noqa: B023
        is_sentence = np.array([(is_dictionary and depth == 0) or _is_sentence(key) for key in keys])
        if depth and not is_sentence.any():
            continue
        is_first = (np.diff(leaves.rows, prepend=-1) != 0) | (np.diff(numbers, prepend=-1) != 0)
        rows, numbers = leaves.rows[is_first], numbers[is_first]
        is_text = is_sentence[numbers]
        is_suspect = np.bincount(rows, is_text)[rows] > 0
        if depth == 0:
            is_suspect |= np.bincount(rows)[rows] == 1
        is_text |= is_suspect & _among(list(keys), numbers[is_suspect & ~is_text])[numbers]
        if is_text.any():
            names = Leaves.of(strings_of(list(keys)), np.arange(len(keys)), (KEY,))
            parts.append(replace(names[numbers[is_text]], rows=rows[is_text]))
    if not parts:
        return leaves

    def without_texts(path: FieldPath) -> FieldPath:
        return tuple(
            ANY_KEY if (is_dictionary and depth == 0) or _is_long(key) else key for depth, key in enumerate(path)
        )

    return Leaves.merged([*parts, leaves.renamed(without_texts)])


def _is_long(key: str) -> bool:
    """A shorter one may be a column's name, which `columns` must still find."""
    return _is_sentence(key) and (len(key.split()) > 4 or key.endswith((".", "?", "!")))


def _among(keys: list[str], suspects: Array) -> Array:
    """Which keys may be words. Only the suspects are looked up, since that loads the names of languages."""
    are_words = np.zeros(len(keys), np.bool_)
    for number in np.flatnonzero(np.bincount(suspects)).tolist():
        are_words[number] = bool(keys[number]) and _may_be_word(keys[number])
    return are_words
