"""From whatever a user passes as a corpus to readers: files, folders, globs, archives, releases and objects."""

import os
import posixpath
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from mi_kh_tulu.checking.aligned_files import with_aligned_files_joined
from mi_kh_tulu.checking.input import Input, inputs_of
from mi_kh_tulu.checking.releases import add_release, release_at
from mi_kh_tulu.checking.saved_datasets import descriptions, is_cache
from mi_kh_tulu.checking.sources import Place, Source, Sources
from mi_kh_tulu.corpus import VERBATIM, ArchiveError, InMemory, InputFile, open_files, paths_in
from mi_kh_tulu.errors import InputError
from mi_kh_tulu.release import is_released_file
from mi_kh_tulu.remote import Fetcher, public_name

if TYPE_CHECKING:  # Listings need `fsspec`, which a plain file does not.
    from mi_kh_tulu.checking.listing import Entry, Listing

_PAPERWORK = re.compile(
    r"(README|LICEN[CS]E|COPYING|CITATION)(\.(md|rst|txt|cff|bib))?|dataset_infos?\.json|(MD5|SHA\d+)SUMS",
    re.IGNORECASE,
)


class Opener:
    """`role` names corpora in memory. `config` and `splits` are the defaults for a release."""

    def __init__(self, role: str, config: str | Sequence[str] | None, splits: Sequence[str]) -> None:
        self._role, self._config, self._splits = role, config, splits
        self._found = Sources()

    def open(self, data: Any, *, downloads: bool = True) -> Sources:
        """With `downloads`, a single file on the Hub goes to this machine's cache, which workers might not reach."""
        inputs = inputs_of(data)
        for number, given in enumerate(inputs, 1):
            config = given.config or self._config
            if not isinstance(given.data, str | os.PathLike):
                name = f"<{self._role} {number}>" if len(inputs) > 1 else f"<{self._role}>"
                corpus = InMemory(given.data, name, replace(given, data=None))
                self._found.sources.append(Source(corpus, (), given.swaps(name)))
            elif release := release_at(given.data, config):
                add_release(self._found, release, replace(given, config=config), self._splits)
            else:
                before = len(self._found)
                self._add_address(os.fspath(given.data), given, downloads)
                if len(self._found) == before:
                    raise InputError(f"{public_name(str(given.data))} holds no corpus")
        return self._found

    def _add_address(self, address: str, given: Input, downloads: bool) -> None:
        if "://" in address:
            parts = re.split(r",(?=\w+://)", address)
            if all(_is_web(part) or (downloads and _is_hub_file(part)) for part in parts):
                self._add_files([InputFile(Fetcher().fetch(part), public_name(part)) for part in parts], given)
                return
        else:
            paths, parts = paths_in(address), [address]
            is_folder = paths[0].is_dir() or (re.search(r"[*?[]", address) and not paths[0].exists())
            if len(paths) > 1 or not is_folder:
                self._add_files(list(map(InputFile, paths)), given)
                return
            if paths[0].is_dir():
                self._found.folders.append(paths[0])
        from mi_kh_tulu.checking.listing import Entry, list_address

        found = list(map(list_address, parts))
        entries = [entry for entry in found if isinstance(entry, Entry)]
        if len(entries) == len(found):
            self._add_files([entry.file() for entry in entries], given, entries[0])
            return
        for listing in found:
            if isinstance(listing, Entry):
                raise InputError(f"{listing.name}: only two files can be line-aligned, not a file and a folder")
            self._add_listing(listing, given, Place(listing.root, "", is_listed=True))

    def _add_files(self, files: list[InputFile], given: Input, entry: "Entry | None" = None) -> None:
        paths = [os.path.abspath(file.name) if "://" not in file.name else file.name for file in files]  # noqa: PTH100
        places = tuple(Place(*posixpath.split(path)) for path in paths)
        try:
            self._add_corpus(files, places, given)
        except ArchiveError as archive:
            if len(files) > 1 or files[0].is_stream:
                raise
            self._add_archive(files[0], archive.kind, entry, given, Place(_as_folder(paths[0]), "", is_listed=True))

    def _add_corpus(self, files: list[InputFile], places: tuple[Place, ...], given: Input) -> None:
        file = files[0]
        if len(files) == 1 and file.is_local and file.path.suffix == ".tsv" and is_released_file(file.path):
            given = replace(given, format=VERBATIM.format, header=False, quoting=False)
        corpus = open_files(files, given)
        self._found.sources.append(Source(corpus, places, given.swaps(corpus.name)))

    def _add_archive(self, file: InputFile, kind: str, entry: "Entry | None", given: Input, at: Place) -> None:
        from mi_kh_tulu.checking.listing import list_archive

        listing = list_archive(file, kind, entry)
        self._found.held.append(listing)
        if file.is_local:
            self._found.archives.append(file.path)
        self._add_listing(listing, given, at)

    def _add_listing(self, listing: "Listing", given: Input, at: Place) -> None:
        found, first = self._found, len(self._found)
        found.passed_over |= dict.fromkeys(listing.hidden, "hidden")
        described = descriptions(listing.entries)
        described_places = {entry.place for entry in described}
        top = posixpath.commonpath([posixpath.dirname(entry.place) for entry in listing.entries] or [""])
        for entry in listing.entries:
            place = at._replace(path=posixpath.join(at.path, entry.place))
            folder, name = posixpath.split(entry.place)
            if entry in described:
                found.descriptions[place] = described[entry]
            elif is_cache(entry, described_places):
                found.passed_over[entry.name] = "a cache of `datasets`"
            elif folder == top and _PAPERWORK.fullmatch(name):
                found.passed_over[entry.name] = "not a corpus"
            else:
                self._add_entry(entry, given, place)
        found.sources[first:] = with_aligned_files_joined(
            found.sources[first:], most=2 if self._role == "test" else None
        )

    def _add_entry(self, entry: "Entry", given: Input, place: Place) -> None:
        file = entry.file()
        try:
            self._add_corpus([file], (place,), given)
        except ArchiveError as archive:
            self._add_archive(file, archive.kind, entry, given, place._replace(path=_as_folder(place.path)))
        except InputError as error:
            raise InputError(f"{error}. If it is not a corpus, name the other files with a glob") from error


def _is_web(address: str) -> bool:
    return address.startswith(("http://", "https://"))


def _is_hub_file(address: str) -> bool:
    return bool(re.fullmatch(r"hf://datasets/(?:[^*?[/]+/){2,}[^*?[/]+\.[A-Za-z]\w*", address))


def _as_folder(archive: str) -> str:
    """`a/b.tar.gz` is mirrored as `a/b_tar_gz`, since `a/b` may be there already."""
    folder, name = posixpath.split(archive)
    return posixpath.join(folder, name.replace(".", "_"))
