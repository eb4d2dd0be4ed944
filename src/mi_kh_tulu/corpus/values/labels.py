"""Tell labels, such as `"role": "user"`, from text.

A value is a label only if both its field's name and its own shape say so. Only its own row is consulted, so the answer
does not depend on the file's format, its other rows or the order of its columns.
"""

import re
from enum import IntEnum
from functools import lru_cache

import numpy as np

from mi_kh_tulu.arrays import Array
from mi_kh_tulu.corpus.values import names
from mi_kh_tulu.corpus.values.leaves import FieldPath, Leaves
from mi_kh_tulu.corpus.values.shapes import CODE, NUMBER, PHRASE, WORD, shapes_of
from mi_kh_tulu.text import named_language

_NEVER = NUMBER + 1
_PROVENANCE = ("source", "src", "from")
_ONE_WORD_CATEGORIES = ("task", "type", "tag", "direction", "style", "format")


class _Sibling(IntEnum):
    """The kinds of field that tell what a `source`, `src`, `from` or `id` beside them is."""

    OPPOSITE = 1
    TARGET = 2
    SOURCE = 3
    BODY = 4
    LANGUAGE = 5


@lru_cache(maxsize=4096)
def _least_shape(path: FieldPath) -> int:
    """How unlike text a value of this field must look to be a label, whatever lies beside it."""
    word = names.last_word(path[-1]) if path else ""
    if path and names.is_category(path[-1]):
        return WORD if word in _ONE_WORD_CATEGORIES else PHRASE
    if word in names.IDENTIFIER or word in names.LANGUAGE:
        return CODE if word in names.LANGUAGE else WORD
    if word in ("date", "time", "version"):
        return CODE
    if word in _PROVENANCE and len(path) > 1 and names.last_word(path[-2]) in ("meta", "metadata", "info"):
        return PHRASE
    return NUMBER if word in names.MEASURE else _NEVER


def _last(path: FieldPath) -> str:
    return path[-1].strip().lower() if path else ""


def _is_provenance(path: FieldPath) -> bool:
    return _last(path) in _PROVENANCE


def _is_language(path: FieldPath) -> bool:
    return bool(path) and names.last_word(path[-1]) in names.LANGUAGE


@lru_cache(maxsize=4096)
def _may_be_label(path: FieldPath) -> bool:
    return _least_shape(path) != _NEVER or _is_provenance(path)


def are_labels(leaves: Leaves) -> Array:
    """`leaves` has no empty value, since a missing field and an empty one must mean the same."""
    labels = np.zeros(len(leaves), np.bool_)
    if not any(map(_may_be_label, leaves.paths)):
        return labels
    places = np.flatnonzero(leaves.by_field(_may_be_label))
    candidates = leaves[places]
    shapes = shapes_of(candidates)
    labels[places] = shapes >= candidates.by_field(_least_shape, np.int8)
    undecided = (shapes >= PHRASE) & ~labels[places]
    # A column called "Target language" may hold the translations themselves.
    if len(languages := places[undecided & candidates.by_field(_is_language)]):
        values = leaves[languages].strings().dictionary_encode()
        is_name = np.array([_names_languages(value) for value in values.dictionary.to_pylist()])
        labels[languages] = is_name[np.frombuffer(values.indices.buffers()[1], np.int32, len(languages))]
    if len(sources := places[undecided & candidates.by_field(_is_provenance)]):
        labels[sources] = _tell_provenance(leaves, sources)
    # Beside another language, `id` may be Indonesian.
    if len(ids := places[(shapes == WORD) & candidates.by_field(lambda path: names.last_word(_last(path)) == "id")]):
        labels[ids] = _siblings(leaves, ids)[_Sibling.LANGUAGE] == 0
    return labels


def _names_languages(value: str) -> bool:
    is_code = re.fullmatch(r"[a-z]{2}|[a-z]{2,3}([-_][A-Za-z]{2,4})+", value)
    return bool(is_code) or all(named_language(part) for part in re.split("[-_]", value))


@lru_cache(maxsize=4096)
def _as_sibling(path: FieldPath) -> int:
    """`path` starts at the sibling itself."""
    if not path:
        return 0
    name, words = _last(path[:1]), set(names.words_of(path[0]))
    if name in ("target", "to"):
        return _Sibling.OPPOSITE
    if name == "translation":
        return _Sibling.SOURCE if len(path) > 1 else 0
    if names.is_bookkeeping(path[0]):
        return 0
    if words & names.SOURCE:
        return _Sibling.SOURCE
    if names.language_in(path[0]):
        return _Sibling.LANGUAGE
    if words & (names.TARGET - {"output"}):
        return _Sibling.TARGET
    return _Sibling.BODY if words & names.BODY else 0


def _siblings(leaves: Leaves, places: Array) -> dict[_Sibling, Array]:
    """For each of these values, how many others of each kind its own record has."""
    counts = np.zeros((len(places), len(_Sibling) + 1), np.int64)
    depths = leaves[places].by_field(len, np.int64) - 1
    for depth in np.flatnonzero(np.bincount(depths)).tolist():
        records, kinds = _records_and_kinds(leaves, depth)
        width = counts.shape[1]
        of_records = np.bincount(records * width + kinds, minlength=(records.max() + 1) * width).reshape(-1, width)
        own = np.flatnonzero(depths == depth)
        counts[own] = of_records[records[places[own]]]
        counts[own, kinds[places[own]]] -= 1
    return {kind: counts[:, kind] for kind in _Sibling}


def _records_and_kinds(leaves: Leaves, depth: int) -> tuple[Array, Array]:
    """For each value, a number for the object at this depth that holds it, and what kind of member it is there."""
    parents: dict[FieldPath, int] = {}
    owners = leaves.by_field(lambda path: parents.setdefault(path[:depth], len(parents)), np.int64)
    records = np.unique(leaves.rows * len(parents) + owners, return_inverse=True)[1] if depth else leaves.rows
    return records, leaves.by_field(lambda path: _as_sibling(path[depth:]), np.int64)


def _tell_provenance(leaves: Leaves, sources: Array) -> Array:
    """Which of these values say where a record is from, because the record has its texts in other fields."""
    count = _siblings(leaves, sources)
    has_other_source = (count[_Sibling.SOURCE] > 0) & ~leaves[sources].by_field(lambda path: _last(path) == "src")
    has_only_body = (count[_Sibling.BODY] > 0) & (count[_Sibling.TARGET] + count[_Sibling.LANGUAGE] == 0)
    has_texts = has_other_source | (count[_Sibling.LANGUAGE] > 1) | has_only_body
    return np.logical_and(has_texts, count[_Sibling.OPPOSITE] == 0)  # type: ignore[no-any-return]
