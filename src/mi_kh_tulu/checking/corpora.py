"""From whatever a user passes as a corpus to readers, and from readers to batches for the scan."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from mi_kh_tulu.checking.input import Input
from mi_kh_tulu.corpus import FORMAT_OF_SUFFIX, STDIN, VERBATIM, Corpus, InputFile, open_files, paths_in, suffix_of
from mi_kh_tulu.errors import InputError, unknown
from mi_kh_tulu.leaks import SOURCE, TARGET, Batch
from mi_kh_tulu.release import is_released_file
from mi_kh_tulu.remote import HUB_SCHEME, Fetcher, HubAddress, is_remote, public_name
from mi_kh_tulu.rows import Rows
from mi_kh_tulu.text import language


@dataclass(frozen=True)
class Opened:
    corpus: Corpus
    swap: bool = False

    @property
    def languages(self) -> list[str]:
        """In the order in which the columns are compared. Empty if not known."""
        return [language(code).code for code in self.corpus.options.languages or ()][:: -1 if self.swap else 1]

    def oriented(self, rows: Rows) -> Rows:
        return rows.with_columns(rows.columns[::-1]) if self.swap else rows

    def sides_against(self, others: Sequence["Opened"]) -> tuple[int, ...]:
        """The sides that this corpus stands for if it has one column: those of its language, where that is known."""
        if len(self.languages) != 1 or not all(other.languages for other in others):
            return SOURCE, TARGET
        sides = {side for other in others for side, code in enumerate(other.languages) if code == self.languages[0]}
        return tuple(sorted(sides)) or (SOURCE, TARGET)

    def aligned_with(self, others: Sequence["Opened"]) -> "Opened":
        """Swapped, if the languages are known and say so."""
        pairs = [other.languages for other in others if len(other.languages) == 2]
        straight, crossed = (
            sum(ours == theirs for pair in pairs for ours, theirs in zip(self.languages[::order], pair, strict=False))
            for order in (1, -1)
        )
        return replace(self, swap=not self.swap) if crossed > straight else self

    def batches(self, others: Sequence["Opened"]) -> Iterator[Batch]:
        sides = self.sides_against(others)
        return (Batch(self.oriented(rows), sides) for chunk in self.corpus.chunks() for rows in chunk.rows.batches())


def _names_a_file(item: Any) -> bool:
    """Taking a list of file names for sentences would report it clean, so a name with a known suffix counts."""
    if not isinstance(item, str):
        return isinstance(item, os.PathLike)
    if " " not in item and (is_remote(item) or suffix_of(item) in (*FORMAT_OF_SUFFIX, ".txt")):
        return True
    return all(map(os.path.isfile, item.split(",", 1))) or os.path.isfile(item)  # noqa: PTH113 (Path raises on long text)


def _inputs(data: Any) -> list[Input]:
    if isinstance(data, list | tuple) and data:
        first = data[0]
        is_corpus = isinstance(first, Input | os.PathLike) or hasattr(first, "columns") or hasattr(first, "features")
        if is_corpus or (isinstance(first, str) and all(map(_names_a_file, data[:2]))):
            return [item if isinstance(item, Input) else Input(item) for item in data]
        if isinstance(first, list) and first and isinstance(first[0], list | tuple):
            return list(map(Input, data))
    return [data if isinstance(data, Input) else Input(data)]


def is_release(data: Any) -> bool:
    if not isinstance(data, str | os.PathLike):
        return False
    return not HubAddress.parse(str(data)).path if str(data).startswith(HUB_SCHEME) else Path(data).is_dir()


def open_corpora(
    data: Any, role: str, config: str | None, splits: Sequence[str], *, rereadable: bool = False
) -> list[Opened]:
    """`role` names in-memory corpora; `config` and `splits` are the defaults for a release."""
    inputs, opened = _inputs(data), []
    for number, given in enumerate(inputs, 1):
        if is_release(given.data):
            corpora = _release_corpora(given, given.config or config, splits)
        elif isinstance(given.data, str | os.PathLike):
            corpora = [_file_corpus(given, rereadable)]
        else:
            from mi_kh_tulu.corpus import InMemory

            corpora = [InMemory(given.data, f"<{role}{f' {number}' * (len(inputs) > 1)}>", given)]
        opened += [Opened(corpus, given.swap) for corpus in corpora]
    return opened


def _file_corpus(given: Input, rereadable: bool) -> Corpus:
    if is_remote(address := str(given.data)):
        parts = address.split(",") if is_remote(address.partition(",")[2]) else [address]
        return open_files([InputFile(Fetcher().fetch(part), public_name(part)) for part in parts], given)
    paths = paths_in(given.data)
    if len(paths) == 1 and paths[0] != STDIN and is_released_file(paths[0]):
        given = replace(given, format=VERBATIM.format, header=False, quoting=False)
    files = list(map(InputFile, paths))
    for file in files if rereadable else ():
        file.make_rereadable()
    return open_files(files, given)


def _release_corpora(given: Input, config: str | None, splits: Sequence[str]) -> list[Corpus]:
    from mi_kh_tulu.release import open_folder

    folder = open_folder(given.data)
    folder.require_finished()
    if config is None:
        raise InputError(f"{folder.name} is a release; choose with --config from {', '.join(folder.manifest.configs)}")
    available = folder.splits(config)
    wanted = [split for split in ([given.split] if given.split else splits) if split in available]
    if not wanted:
        raise InputError(f"{folder.name}, {config}: {unknown('split', given.split or splits[0], available)}")
    return [folder.corpus(config, split, "" if folder.name == "." else f"{folder.name}/") for split in wanted]
