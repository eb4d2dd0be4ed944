"""Notice a file whose columns are the other way round from those of another."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mi_kh_tulu.arrays import Array, ranges
from mi_kh_tulu.errors import InputError
from mi_kh_tulu.rows import Rows
from mi_kh_tulu.text import SCRIPTS, Forms, Lexicon, Texts, script_numbers

_SAMPLED_REFERENCE_ROWS, _SAMPLED_EVALUATION_ROWS = 50, 2000
_ENOUGH_ROWS = 3


class ReversedColumnsError(InputError):
    """Callers add the option that fixes it."""

    def __init__(self, rows: Rows, standard: str = "the test set") -> None:
        self.file = str(rows.files[0])
        where = f" from about line {rows.lines[0]} on" if rows.lines[0] > 10 else ""
        super().__init__(
            f"{self.file}: the columns look reversed{where}: by script or vocabulary, they are the other way "
            f"round from those of {standard}"
        )


class Votes(NamedTuple):
    """How many sampled rows look the right way round, how many reversed, and whether that is enough to stop."""

    straight: int = 0
    crossed: int = 0
    decisive: bool = False

    def looks_reversed(self, *, is_first_batch: bool) -> bool:
        # A file's last batch may be a row or two, which prove little against all that came before.
        return self.crossed > self.straight and (self.crossed >= _ENOUGH_ROWS or (is_first_batch and self.decisive))


class Orientation:
    def __init__(self, standard: Sequence[Rows], *, finds_swapped_rows: bool) -> None:
        """If the scan finds leaks in swapped rows anyway, a few such rows are no reason to stop."""
        self._finds_swapped_rows = finds_swapped_rows
        pairs = [rows for rows in standard if len(rows.columns) == 2]
        keys = _sampled_keys(Rows.concat(pairs), _SAMPLED_EVALUATION_ROWS) if pairs else [Texts.from_strings([])] * 2
        source_tokens, target_tokens = (key.tokens()[0] for key in keys)
        self._words = Lexicon(Texts.concat([source_tokens, target_tokens]))
        self._word_side = _leaning(np.split(self._words.ids, [len(source_tokens)]), len(self._words))
        self._script_side = _leaning([_scripts(key)[0] for key in keys], len(SCRIPTS))

    def votes(self, rows: Rows) -> Votes:
        if len(rows.columns) != 2:
            return Votes()
        first, second = map(self._lean, _sampled_keys(rows, _SAMPLED_REFERENCE_ROWS))
        # Either column may be in some third language, so one vote is enough unless the other contradicts it.
        straight, crossed = int(np.sum(first > second)), int(np.sum(first < second))
        return Votes(straight, crossed, 2 * crossed >= len(first) or not self._finds_swapped_rows)

    def _lean(self, keys: Texts) -> Array:
        """For each text, 1 if it looks like an evaluation source, -1 if like a target, else 0."""
        tokens, offsets = keys.tokens()
        token_rows = np.repeat(np.arange(len(keys)), np.diff(offsets))
        by_words = np.bincount(token_rows, self._word_side[self._words.find(tokens)], len(keys))
        scripts, script_rows = _scripts(keys)
        by_script = np.bincount(script_rows, self._script_side[scripts], len(keys))
        return np.sign(np.where(by_words != 0, by_words, by_script))


def _sampled_keys(rows: Rows, count: int) -> list[Texts]:
    return [Forms(column).key for column in rows.take(np.arange(0, len(rows), len(rows) // count + 1)).columns]


def _scripts(texts: Texts) -> tuple[Array, Array]:
    """The script of each letter, and its row."""
    points, rows = texts.points[ranges(texts.starts, texts.lengths)], np.repeat(np.arange(len(texts)), texts.lengths)
    scripts = script_numbers()[points]
    return scripts[scripts > 0], rows[scripts > 0]


def _leaning(sides: list[Array], count: int) -> Array:
    """For each id, 1 if its share is several times larger among sources, -1 if among targets; then 0 for `ABSENT`."""
    source, target = (np.bincount(ids, minlength=count + 1) / max(len(ids), 1) for ids in sides)
    leaning: Array = (source > 4 * target).astype(np.int8) - (target > 4 * source)
    return leaning
