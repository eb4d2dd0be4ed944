"""Where `clean` writes each corpus."""

import os
import posixpath
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any, BinaryIO

import numpy as np

from mi_kh_tulu.arrays import Array
from mi_kh_tulu.checking.sources import Place, Sources
from mi_kh_tulu.corpus import COMPRESSIONS, FORMAT_OF_SUFFIX, FORMATS, Corpus, paths_in, suffix_of
from mi_kh_tulu.errors import InputError
from mi_kh_tulu.files import PathLike, is_stream

_ARCHIVE_SUFFIXES = (".zip", ".tar", ".tgz")
_FILE_SUFFIXES = (*FORMAT_OF_SUFFIX, ".txt", *_ARCHIVE_SUFFIXES)


@dataclass(frozen=True)
class Outputs:
    corpora: list[list[Path]]
    """For each corpus, an output for each of its files."""
    folder: Path | None = None
    descriptions: tuple[Path, ...] = ()
    """One for each of `Sources.descriptions`."""

    @property
    def paths(self) -> list[Path]:
        return [*(path for paths in self.corpora for path in paths), *self.descriptions]


def outputs_for(trains: Sources, out: PathLike | None) -> Outputs:
    corpora = [source.corpus for source in trains]
    if not all(corpus.files for corpus in corpora):
        if out is not None or any(corpus.files for corpus in corpora):
            raise InputError("a corpus in memory comes back as `kept`, so it has no `out` and cannot join files")
        return Outputs([[] for _ in corpora])
    if out is None:
        raise InputError("`clean` needs `out`: a file to write, or a folder for several")
    if "://" in str(out):
        raise InputError(f"{out}: `clean` writes to a local or mounted path")
    folder, paths = Path(out).expanduser(), paths_in(out)
    if not str(out).endswith(("/", os.sep)) and not folder.is_dir():
        names_file = folder.exists() or is_stream(folder) or suffix_of(folder.name) in _FILE_SUFFIXES
        is_one = len(trains) == 1 and not trains.descriptions
        if is_one and (names_file or len(paths) > 1 or not trains.sources[0].is_listed):
            _require_fit(corpora[0], paths)
            return Outputs([paths])
        if names_file:
            raise InputError(f"{out} names a file, but there are several to write; name a folder, such as cleaned/")
    for read in trains.folders:
        if folder.resolve().is_relative_to(read.resolve()):
            raise InputError(f"{out} lies in {read}, so it would be taken for training data; name a folder outside it")
    mirrored = _mirrored([*(place for source in trains for place in source.places), *trains.descriptions])
    return Outputs(
        [[folder / mirrored[place] for place in source.places] for source in trains],
        folder,
        tuple(folder / mirrored[place] for place in trains.descriptions),
    )


def _require_fit(corpus: Corpus, paths: Sequence[Path]) -> None:
    if not fits(corpus, paths):
        suffixes = [suffix_of(file.name) or f".{number}" for number, file in enumerate(corpus.files, 1)]
        if len(suffixes) == 1:
            suffixes = [FORMATS[corpus.format].suffixes[0]]
        raise InputError(
            "`clean` writes the format that it reads, so its output needs a name like "
            f"{','.join(f'clean{suffix}' for suffix in suffixes)}, or a folder's name that ends in /"
        )


def _mirrored(places: Sequence[Place]) -> dict[Place, PurePosixPath]:
    """Each file's path in the output folder, under as few of its parent folders as tell it from the others."""
    parents = {place.root: _folders_of(place.root) for place in places}
    for place in places:
        if ".." in PurePosixPath(place.path).parts:
            raise InputError(f"{place.path} would lie outside the output folder")
    for depth in range(max(map(len, parents.values())) + 1):
        paths = {}
        for place in places:
            count = depth + 1 if place.is_listed and len(parents) > 1 else depth
            above = parents[place.root][-count:] if count else []
            paths[place] = PurePosixPath(*above, place.path.replace("<stdin>", "stdin"))
        if len(set(paths.values())) == len(places):
            return paths
    twice, _ = Counter(paths[place] for place in places).most_common(1)[0]
    raise InputError(f"{twice.name} is given twice")


def _folders_of(root: str) -> list[str]:
    return [part for part in posixpath.normpath(root).split("/") if part not in ("", "..") and ":" not in part]


def fits(corpus: Corpus, paths: Sequence[Path]) -> bool:
    """Whether files of these names would be read back in this corpus's format."""
    if len(paths) != len(corpus.files):
        return False
    if len(paths) > 1 or is_stream(paths[0]):
        return True
    if not FORMATS[corpus.format].compressible and paths[0].suffix.lower() in COMPRESSIONS:
        return False
    suffix = suffix_of(paths[0].name)
    if suffix == suffix_of(corpus.files[0].name) or suffix in FORMATS[corpus.format].suffixes:
        return True
    return suffix not in (*FORMAT_OF_SUFFIX, *_ARCHIVE_SUFFIXES) and corpus.format in ("tsv", "text")


def write_without(
    corpus: Corpus, chunks: Iterable[Any], dropped: Array, scanned: int, files: Sequence[BinaryIO]
) -> Any:
    """Write a corpus on a second pass, given the ascending positions to drop among its `scanned` rows."""

    def kept() -> Iterator[tuple[Any, Array]]:
        start = 0
        for chunk in chunks:
            count = len(chunk.rows)
            first, last = np.searchsorted(dropped, [start, start + count])
            yield chunk, np.delete(np.arange(count), dropped[first:last] - start)
            start += count
        if start != scanned:
            raise InputError(f"{corpus.name} changed while it was being read")

    return corpus.write(kept(), files)
