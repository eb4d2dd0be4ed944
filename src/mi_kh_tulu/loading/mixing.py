"""Several configs, and both directions of each, as one dataset."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import chain, islice
from typing import Any

from datasets import Features, NamedSplit, concatenate_datasets

from mi_kh_tulu.errors import InputError
from mi_kh_tulu.loading.forms import DEFAULT_FORMAT, STRING, Columns, Direction, Form, form_of
from mi_kh_tulu.release import SPLITS, column_names
from mi_kh_tulu.text import Language, language, main_script, script_code

_ROWS_FOR_SCRIPT = 200


@dataclass(frozen=True)
class Part:
    """One config as it is stored."""

    name: str
    labels: list[str]
    """The language of each column."""
    splits: dict[str, Any]
    """Each a `Dataset` or an `IterableDataset`."""

    @cached_property
    def languages(self) -> tuple[Language, ...]:
        """Each with the script that its text is in, since Gondi, for one, has several."""
        rows = list(islice(next(iter(self.splits.values())), _ROWS_FOR_SCRIPT))
        found = []
        for label, column in zip(self.labels, column_names(len(self.labels)), strict=True):
            stated, script = language(label), main_script(" ".join(row[column] for row in rows))
            found.append(stated if stated.script or not script else replace(stated, script=script_code(script)))
        return tuple(found)

    @property
    def direction(self) -> Direction:
        return self.languages[0], self.languages[1]


def mix(parts: Sequence[Part], form: Form, *, both_directions: bool, labelled: bool) -> dict[str, Any]:
    """Each split holds the configs that have it, one after another. `labelled` adds each row's languages."""
    monolingual = [part.name for part in parts if len(part.labels) == 1]
    if len(monolingual) == len(parts) and form == form_of(DEFAULT_FORMAT) and not both_directions:
        features = Features({"text": STRING, "lang": STRING})
        return _joined(parts, [partial(_with_language, code=p.languages[0].flores_code()) for p in parts], features)
    if monolingual:
        raise InputError(f"{monolingual[0]} is monolingual, so it has no translations; load it apart, with no format")
    labels = {"src_lang": STRING, "tgt_lang": STRING} if labelled else {}
    form = replace(form, directions=tuple(part.direction for part in parts))
    features = Features(form.features() | labels)
    one_way = partial(_one_way, form=form, names=list(features))
    reshape = partial(_both_ways, one_way) if both_directions else one_way
    return _joined(parts, [partial(reshape, direction=part.direction) for part in parts], features)


def _joined(parts: Sequence[Part], reshapers: Sequence[Callable[..., Columns]], features: Features) -> dict[str, Any]:
    pieces: dict[str, list[Any]] = {split: [] for split in SPLITS}
    for part, reshape in zip(parts, reshapers, strict=True):
        old = column_names(len(part.labels))
        for split, rows in part.splits.items():
            pieces[split].append(
                rows.map(reshape, batched=True, input_columns=old, remove_columns=old, features=features)
            )
    return {split: concatenate_datasets(rows, split=NamedSplit(split)) for split, rows in pieces.items() if rows}


def _with_language(texts: list[str], code: str) -> Columns:
    return {"text": texts, "lang": [code] * len(texts)}


def _one_way(sources: list[str], targets: list[str], direction: Direction, form: Form, names: list[str]) -> Columns:
    source, target = (side.flores_code() for side in direction)
    labels = {"src_lang": [source] * len(sources), "tgt_lang": [target] * len(sources)}
    columns = form.columns(sources, targets, direction) | labels
    return {name: columns[name] for name in names}


def _both_ways(
    one_way: Callable[..., Columns], sources: list[str], targets: list[str], direction: Direction
) -> Columns:
    """Each row is followed by its reverse, so that a stream is never long in one direction."""
    forth, back = one_way(sources, targets, direction), one_way(targets, sources, direction[::-1])
    return {name: list(chain.from_iterable(zip(forth[name], back[name], strict=True))) for name in forth}
