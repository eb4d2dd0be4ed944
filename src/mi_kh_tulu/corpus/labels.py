"""Tell labels, such as `"role": "user"`, from text.

A value is a label only if both its field's name and its own shape say so. Only its own row is consulted, so the answer
does not depend on the file's format, its other rows or the order of its columns.
"""

import re
from enum import IntFlag
from functools import lru_cache

import numpy as np

from mi_kh_tulu.arrays import Array
from mi_kh_tulu.corpus import names
from mi_kh_tulu.corpus.leaves import FieldPath, Leaves
from mi_kh_tulu.corpus.shapes import CODE, NUMBER, PHRASE, WORD, shapes_of
from mi_kh_tulu.text import named_language

_NEVER = NUMBER + 1
_PROVENANCE = ("source", "src", "from")
_ONE_WORD_CATEGORIES = ("task", "type", "tag", "script", "direction", "style", "format")


class _Sibling(IntFlag):
    """What another field says about a `source`, `src` or `from` beside it."""

    OPPOSITE = 1
    TARGET = 2
    SOURCE = 4
    BODY = 8
    LANGUAGE = 16


@lru_cache(maxsize=4096)
def _least_shape(path: FieldPath) -> int:
    """How unlike text a value of this field must look to be a label, whatever lies beside it."""
    word = names.last_word(path[-1]) if path else ""
    if word in names.CATEGORY:
        return WORD if word in _ONE_WORD_CATEGORIES else PHRASE
    if word in names.IDENTIFIER or word in names.LANGUAGE:
        # As a key of a translation, `id` is Indonesian.
        return CODE if word in names.LANGUAGE or path[-2:] == ("translation", "id") else WORD
    if word in ("date", "time", "version"):
        return CODE
    if word in _PROVENANCE and len(path) > 1 and names.last_word(path[-2]) in ("meta", "metadata", "info"):
        return PHRASE
    return NUMBER if word in names.MEASURE else _NEVER


def _is_provenance(path: FieldPath) -> bool:
    return bool(path) and path[-1].strip().lower() in _PROVENANCE


def _is_language(path: FieldPath) -> bool:
    return bool(path) and names.last_word(path[-1]) in names.LANGUAGE


def _may_be_label(path: FieldPath) -> bool:
    return _least_shape(path) != _NEVER or _is_provenance(path)


def are_labels(leaves: Leaves) -> Array:
    """`leaves` has no empty value, since a missing field and an empty one must mean the same."""
    labels = np.zeros(len(leaves), np.bool_)
    places = np.flatnonzero(leaves.by_field(_may_be_label))
    if not len(places):
        return labels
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
        depths = leaves[sources].by_field(len, np.int64)
        for depth in set(depths.tolist()):
            labels[sources[depths == depth]] = _tell_provenance(leaves, sources[depths == depth], depth - 1)
    return labels


def _names_languages(value: str) -> bool:
    is_code = re.fullmatch(r"[a-z]{2}|[a-z]{2,3}([-_][A-Za-z]{2,4})+", value)
    return bool(is_code) or all(named_language(part) for part in re.split("[-_]", value))


@lru_cache(maxsize=4096)
def _as_sibling(path: FieldPath) -> int:
    """`path` starts at the sibling itself."""
    name = path[0].strip().lower()
    words = set(names.words_of(path[0]))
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


def _tell_provenance(leaves: Leaves, sources: Array, depth: int) -> Array:
    """Which of these values say where a record is from, because the record has its texts in other fields."""
    parents: dict[FieldPath, int] = {}
    owners = leaves.by_field(lambda path: parents.setdefault(path[:depth], len(parents)), np.int64)
    objects = (
        leaves.rows if len(parents) == 1 else np.unique(leaves.rows * len(parents) + owners, return_inverse=True)[1]
    )
    kinds = leaves.by_field(lambda path: _as_sibling(path[depth:]) if len(path) > depth else 0, np.int64)
    kinds[sources[kinds[sources] != _Sibling.SOURCE]] = 0

    def count(kind: _Sibling) -> Array:
        is_kind = kinds == kind
        return np.bincount(objects, is_kind)[objects[sources]] - is_kind[sources]  # type: ignore[no-any-return]

    languages = count(_Sibling.LANGUAGE)
    is_abbreviated = leaves[sources].by_field(lambda path: names.words_of("".join(path[-1:])) == ("src",))
    has_other_source = (count(_Sibling.SOURCE) > 0) & ~is_abbreviated
    has_only_body = (count(_Sibling.BODY) > 0) & (count(_Sibling.TARGET) + languages == 0)
    return (count(_Sibling.OPPOSITE) == 0) & (has_other_source | (languages > 1) | has_only_body)  # type: ignore[no-any-return]
