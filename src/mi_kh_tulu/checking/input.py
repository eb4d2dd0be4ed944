"""What a user passes as a corpus, with the options for reading it."""

import os
import re
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, replace
from typing import Any

from mi_kh_tulu.corpus import ReadOptions

_ITEMS_TO_JUDGE = 100
_PATH = re.compile(r"\S*(://|/[^\s/]*\*|\w\.[A-Za-z][A-Za-z0-9_]{1,7}$)\S*|[.~]{0,2}/\S+|\S+/")


@dataclass(frozen=True)
class Input(ReadOptions):
    """Wrap a corpus in this to say how it is read: `Input("corpus.csv", columns=["English", "Mizo"])`."""

    data: Any
    """A path, `"a.en,a.tcy"`, `"-"`, a glob, an address, a release, a list, a pandas frame or a `datasets` object."""
    config: str | Sequence[str] | None = None
    """For a release. By default, all its configs."""
    split: str | None = None
    """For a release. By default, train as training data, and validation and test as a test set."""
    swap: bool | Sequence[str] = False
    """Read the second column as the source: everywhere, or in the files of a folder that have these names."""

    def swaps(self, name: str) -> bool:
        return self.swap if isinstance(self.swap, bool) else name in self.swap


def names_files(items: Sequence[Any]) -> bool:
    """Whether a list holds names of files rather than sentences.

    Scanning names as sentences would report them clean, so a missing file still counts if it is spelt like one. One
    word of a word list may happen to be a folder's name, so half of the items must count.
    """
    head = items[:_ITEMS_TO_JUDGE]
    if any(isinstance(item, os.PathLike) for item in head):
        return True
    return bool(head) and 2 * sum(isinstance(item, str) and _names_a_file(item) for item in head) >= len(head)


def _names_a_file(text: str) -> bool:
    exists = text.strip(".") and os.path.exists(text)  # noqa: PTH110 (Path raises on a long text)
    return bool(exists or (len(text) < 4096 and _PATH.fullmatch(text)))


def _is_corpus(item: Any) -> bool:
    is_list_of_rows = isinstance(item, list) and bool(item) and isinstance(item[0], list | tuple)
    return isinstance(item, Input) or hasattr(item, "columns") or hasattr(item, "features") or is_list_of_rows


def inputs_of(data: Any) -> list[Input]:
    """One `Input` for each corpus that `data` is or lists."""
    given = data if isinstance(data, Input) else Input(data)
    items = given.data
    if isinstance(items, Iterator | Set):  # Such as what `Path.glob` gives.
        items = list(items)
    if isinstance(items, list | tuple) and (any(map(_is_corpus, items[:_ITEMS_TO_JUDGE])) or names_files(items)):
        return [
            one for item in items for one in inputs_of(item if isinstance(item, Input) else replace(given, data=item))
        ]
    return [replace(given, data=items)]
