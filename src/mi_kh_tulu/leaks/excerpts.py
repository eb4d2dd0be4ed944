"""What a log shows of a reference row: its texts if they are short, and the stretches that match."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mi_kh_tulu.arrays import Array, ranges, take
from mi_kh_tulu.leaks.criteria import SOURCE, TARGET, Criterion
from mi_kh_tulu.leaks.findings import Match
from mi_kh_tulu.leaks.reference import Reference
from mi_kh_tulu.log import Stretch
from mi_kh_tulu.rows import Row, TextRows
from mi_kh_tulu.text import spans_before_folding, spans_before_undoing, undo

LONGEST_SHOWN = 2000
CONTEXT = 80
WHOLE = -1


class Places(NamedTuple):
    """For each match and each side of the evaluation row, where it lies in a batch. `texts` is -1 if nowhere."""

    texts: Array
    are_undone: Array
    starts: Array
    ends: Array
    """In the reading's folded key, or `WHOLE`."""

    @classmethod
    def of(cls, reference: Reference, criteria: Sequence[Criterion], ranks: Array, places: Array) -> "Places":
        """From the places of hits, which all belong to twin criteria."""
        criterion, table = criteria[ranks[0]], np.full((len(ranks), 2, 4), -1)
        sides = np.array([criterion.side or SOURCE for criterion in criteria])[ranks]
        for more, (readings, starts, ends) in enumerate(places.reshape(len(ranks), -1, 3).transpose(1, 2, 0)):
            texts, forms = reference.texts[readings], reference.forms.named(criterion.form)
            is_whole = (starts == forms.starts[readings]) & (ends == forms.ends[readings])
            starts, ends = (np.where(is_whole, WHOLE, at - forms.starts[readings]) for at in (starts, ends))
            are_undone = (readings > 0) & (reference.texts[readings - 1] == texts)
            table[np.arange(len(ranks)), sides + more] = np.stack([texts, are_undone, starts, ends], axis=1)
        return cls(*table.transpose(2, 0, 1))

    @classmethod
    def concat(cls, parts: Sequence["Places"]) -> "Places":
        return cls(*map(np.concatenate, zip(*parts, [np.zeros((0, 2), np.int64)] * 4, strict=True)))

    def take(self, which: Array) -> "Places":
        return Places(*(values[which] for values in self))

    def shifted(self, texts: Array) -> "Places":
        """With the numbers of each match's texts moved on by this much."""
        return self._replace(texts=np.where(self.texts < 0, -1, self.texts + texts[:, None]))


def excerpts(rows: TextRows, positions: Array, places: Places) -> list[Match]:
    """The rows at `positions`, each with the stretches at its places."""
    firsts, counts = rows.offsets[positions], np.diff(rows.offsets)[positions]
    strings = _strings(rows, np.append(ranges(firsts, np.where(counts <= 2, counts, 0)), places.texts))
    columns = (
        rows.files[positions],
        *(array.tolist() for array in (rows.lines[positions], firsts, counts, places.texts)),
    )
    matches = []
    for file, line, first, count, texts, own in zip(*columns, stretches(rows, places, strings), strict=True):
        # A row of more texts is shown by those that match, each on the side that it matches.
        shown = range(first, first + count) if count <= 2 else texts[: 2 if texts[TARGET] >= 0 else 1]
        within = {texts[stretch.side]: stretch for stretch in own}
        cells = [_shown(strings[text], within.get(text)) if text >= 0 else "" for text in shown]
        matches.append(Match(Row(file, line, *cells), own))
    return matches


def stretches(rows: TextRows, places: Places, strings: dict[int, str] | None = None) -> list[tuple[Stretch, ...]]:
    """For each match, those of the sides that have a place."""
    strings = strings or _strings(rows, places.texts)
    spans, fields = _spans(strings, places), rows.fields[places.texts].tolist()
    return [
        tuple(
            _stretch(side, rows.field_names[fields[match][side]], strings[text], *spans.get((match, side), ()))
            for side, text in enumerate(texts)
            if text >= 0
        )
        for match, texts in enumerate(places.texts.tolist())
    ]


def _strings(rows: TextRows, texts: Array) -> dict[int, str]:
    needed = np.unique(texts[texts >= 0])
    return dict(zip(needed.tolist(), take(rows.texts, needed).to_pylist(), strict=True))


def _spans(strings: dict[int, str], places: Places) -> dict[tuple[int, int], tuple[int, int]]:
    """By match and side, the stretches that are not whole texts, in the text as it was read."""
    by_reading = defaultdict(list)
    for match, side in np.argwhere(places.starts != WHOLE).tolist():
        by_reading[places.texts[match, side], places.are_undone[match, side]].append((match, side))
    if not by_reading:
        return {}
    readings = [undo(strings[text]) if is_undone else strings[text] for text, is_undone in by_reading]
    keys = [key for keys in by_reading.values() for key in keys]
    counts, where = list(map(len, by_reading.values())), tuple(np.array(keys).T)
    owners = np.repeat(np.arange(len(readings)), counts)
    starts, ends = spans_before_folding(readings, owners, places.starts[where], places.ends[where])
    for (text, is_undone), end, count in zip(by_reading, np.cumsum(counts), counts, strict=True):
        if is_undone:
            own = slice(end - count, end)
            starts[own], ends[own] = spans_before_undoing(strings[text], starts[own], ends[own])
    return dict(zip(keys, zip(starts.tolist(), ends.tolist(), strict=True), strict=True))


def _stretch(side: int, field: str, text: str, start: int = 0, end: int | None = None) -> Stretch:
    end = len(text) if end is None else end
    return Stretch(
        side, field, start, end, text[start:end], text[max(start - CONTEXT, 0) : start], text[end : end + CONTEXT]
    )


def _shown(text: str, stretch: Stretch | None) -> str:
    if len(text) <= LONGEST_SHOWN:
        return text
    start, end = (max(stretch.start - CONTEXT, 0), stretch.end + CONTEXT) if stretch else (0, 2 * CONTEXT)
    return f"{'…' if start else ''}{text[start:end]}{'…' if end < len(text) else ''}"
