"""Erased text, which a recipe knows by its hash alone."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path

import numpy as np

from mi_kh_tulu.arrays import Array
from mi_kh_tulu.files import write_whole
from mi_kh_tulu.rows import Rows
from mi_kh_tulu.text import Forms, Texts


def _cell_digests(cells: Forms) -> Iterator[str]:
    return (hashlib.sha256(cell.encode()).hexdigest() for cell in cells.cleaned.to_strings())


def forms_of(texts: Sequence[str]) -> Forms:
    # Half an emoji, which JSON can hold, has no UTF-8.
    return Forms(Texts.from_strings([text.encode(errors="replace").decode() for text in texts]).to_arrow())


class Erased:
    """A row is erased if the SHA-256 of one of its cleaned cells is listed, wherever that cell turns up."""

    def __init__(self, digests: Iterable[str]) -> None:
        self._digests = frozenset(digests)

    def __bool__(self) -> bool:
        return bool(self._digests)

    def among(self, rows: Rows) -> Array:
        """Which rows are erased."""
        erased = np.zeros(len(rows), np.bool_)
        for column in range(len(rows.columns) if self else 0):
            cells = (cell for batch in rows.batches() for cell in _cell_digests(Forms(batch.columns[column])))
            erased |= np.fromiter(map(self._digests.__contains__, cells), np.bool_, len(rows))
        return erased

    def among_texts(self, rows: Sequence[Sequence[str]]) -> list[bool]:
        """The same for rows of any width."""
        if not self:
            return [False] * len(rows)
        digests = _cell_digests(forms_of([text for row in rows for text in row]))
        return [not self._digests.isdisjoint(list(islice(digests, len(row)))) for row in rows]


def record_erased(recipe: Path, cells: Sequence[str]) -> None:
    """Add hashes to a recipe, and keep its comments and layout."""
    import tomlkit

    document = tomlkit.parse(recipe.read_bytes().decode("utf-8-sig"))
    known = document.get("erased", [])
    if new := sorted(set(_cell_digests(forms_of(cells))) - set(known)):
        if "erased" not in document:
            document["erased"] = known = tomlkit.array()
        known.extend(new)
        known.multiline(True)
        write_whole(recipe, tomlkit.dumps(document).encode())
