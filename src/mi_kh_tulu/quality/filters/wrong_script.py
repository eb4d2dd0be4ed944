"""Rows with a side in another script than its language has in this corpus."""

import re

import numpy as np

from mi_kh_tulu.arrays import Array
from mi_kh_tulu.quality.column import Column
from mi_kh_tulu.quality.sides import Hits, Sides
from mi_kh_tulu.text import SCRIPTS, Language, script_counts

_MIXED_SCRIPTS = {"Hans": ["Hani"], "Hant": ["Hani"], "Jpan": ["Hani", "Hira", "Kana"], "Kore": ["Hang", "Hani"]}
_IN_USE = 0.1
"""The share of a column's rows from which a language's usual script counts as the one that is meant."""
# Abbreviations and addresses stay in Latin letters in any language.
_ORDINARY_WORD = re.compile(r"(?<!\S)(?!www\.)(?=[^\s/@]*(?!\S))\S*[a-z]{2}")


def find(sides: Sides) -> Hits:
    return Hits.union(map(_rows, sides.columns, map(_expected, sides.columns, sides.languages)))


def _expected(column: Column, language: Language) -> list[str]:
    """Many languages have several scripts, so unless the recipe states one, the column has a say."""
    usual = [code for code in _MIXED_SCRIPTS.get(language.usual_script, [language.usual_script]) if code in SCRIPTS[1:]]
    counts = np.bincount(column.scripts, minlength=len(SCRIPTS))
    is_in_use = sum(counts[SCRIPTS.index(code)] for code in usual) >= _IN_USE * len(column)
    return usual if usual and (language.script or is_in_use) else [SCRIPTS[1 + counts[1:].argmax()]]


def _rows(column: Column, expected: list[str]) -> Array:
    rows = np.flatnonzero(~np.isin(column.scripts, [0, *map(SCRIPTS.index, expected)]))
    counts = column.measure(lambda texts: tuple(script_counts(texts, code)[0] for code in expected), rows)
    # A sentence may consist mostly of foreign terms, but has some words of its own.
    rows = rows[np.sum(counts, axis=0) <= column.lengths[rows] // 20]
    is_latin = column.scripts[rows] == SCRIPTS.index("Latn")
    return np.concatenate([rows[~is_latin], column.where(rows[is_latin], _ORDINARY_WORD.search)])
