"""Find a piece of text in rows and logs, in any letter case and, if it is a number, however it is spaced."""

import re
import sys
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import compress, islice
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from mi_kh_tulu.arrays import Array
from mi_kh_tulu.building.erasure import forms_of
from mi_kh_tulu.building.old_logs import records_in
from mi_kh_tulu.building.private_rows import cells_of
from mi_kh_tulu.errors import InputError
from mi_kh_tulu.rows import Rows
from mi_kh_tulu.text import Forms

_SEPARATORS = "[ ().+/-]*"
_LONG_NUMBER = re.compile(rf"{_SEPARATORS}(?:\d{_SEPARATORS}){{7,}}")


class FoundRow(NamedTuple):
    file: str
    line: int
    texts: list[str]
    holding: list[str]
    """Those of its texts that hold what was searched for."""


class TextSearch:
    def __init__(self, text: str) -> None:
        (key,) = forms_of([text]).key.to_strings()
        if not any(character.isalnum() for character in key):
            raise InputError(f"{text!r} has no letter or digit; give the text to erase, such as a name or a number")
        if _LONG_NUMBER.fullmatch(key):
            digits = [chr(point) for point in range(sys.maxunicode) if chr(point).isdecimal()]
            classes = ["".join(d for d in digits if unicodedata.decimal(d) == value) for value in range(10)]
            self._pattern = _SEPARATORS.join(f"[{classes[int(digit)]}]" for digit in key if digit.isdecimal())
        else:
            self._pattern = "".join(f"\\x{{{ord(character):x}}}" for character in key)

    def among(self, texts: Forms) -> Array:
        found = pc.match_substring_regex(texts.key.to_arrow(), self._pattern)
        return np.asarray(found.to_numpy(zero_copy_only=False))

    def in_any(self, texts: Sequence[str]) -> bool:
        return bool(texts) and bool(self.among(forms_of(texts)).any())

    def in_rows(self, parts: Iterable[Rows]) -> Iterator[FoundRow]:
        for rows in (batch for part in parts for batch in part.batches()):
            holds = np.stack([self.among(Forms(column)) for column in rows.columns], axis=1)
            found = np.flatnonzero(holds.any(axis=1))
            for row, cells in zip(rows.take(found).to_list(), holds[found], strict=True):
                yield FoundRow(row.file, row.line, cells_of(row), list(compress(cells_of(row), cells)))

    def in_log(self, path: str, content: bytes) -> Iterator[FoundRow]:
        records = records_in(path, content)
        holds = iter(self.among(forms_of([text for record in records for text in record.texts])).tolist())
        for line, texts in records:
            if holding := list(compress(texts, list(islice(holds, len(texts))))):
                yield FoundRow(path, line, texts, holding)
