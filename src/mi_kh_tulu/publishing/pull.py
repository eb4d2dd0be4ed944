"""`pull`: take the edits that were made to a release's files on the Hub into the local release."""

import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from mi_kh_tulu.auditing import measure
from mi_kh_tulu.building import card, check_stays_inside, locked
from mi_kh_tulu.corpus import InputFile
from mi_kh_tulu.errors import InputError
from mi_kh_tulu.files import PathLike, write_whole
from mi_kh_tulu.publishing.destination import publishable_folder
from mi_kh_tulu.publishing.hub_edits import find_edits, with_edit
from mi_kh_tulu.publishing.hub_files import lines_of
from mi_kh_tulu.release import MANIFEST, HubFolder, LocalFolder, Manifest


@dataclass(frozen=True)
class PulledFile:
    path: str
    added: int = 0
    removed: int = 0
    deleted: bool = False
    """It was deleted on the Hub. The local file stays, and pushes leave it out."""


@dataclass(frozen=True)
class PullResult:
    repo: str
    files: list[PulledFile]
    notes: list[str]
    """What `card` says of keeping the edits in later builds."""


def pull(release: PathLike, repo: str, *, revision: str | None = None) -> PullResult:
    """The edits become hand edits of the local files, which `card` records so that later builds keep them."""
    folder = publishable_folder(release, repo)
    hub, ours = HubFolder(repo, revision), folder.manifest.outputs | folder.manifest.earlier_logs
    with locked(folder.root):
        edits = [edit for edit in find_edits(folder, hub) if edit.path in ours]
        contents = {edit.path: with_edit(edit, folder, hub) for edit in edits if edit.after}
        for path, content in contents.items():
            check_stays_inside(folder.root, path)
            _require_well_formed(folder.manifest, path, content)
        files = [_difference(edit.path, folder.read(edit.path), contents.get(edit.path)) for edit in edits]
        for path, content in contents.items():
            write_whole(folder.local(path), content)
    if not edits:
        return PullResult(repo, [], [])
    notes = card(folder.root).notes
    with locked(folder.root):  # Last, so that an edit counts as taken in only when it is.
        manifest = LocalFolder(folder.root).manifest
        manifest.taken_in |= {edit.path: edit.after for edit in edits}
        write_whole(folder.local(MANIFEST), manifest.to_bytes())
    return PullResult(repo, files, notes)


def _require_well_formed(manifest: Manifest, path: str, content: bytes) -> None:
    widths = {split.path: len(c.languages) for c in manifest.configs.values() for split in c.splits.values()}
    if path in widths:
        with tempfile.TemporaryDirectory() as temporary:
            write_whole(Path(temporary, "merged"), content)
            try:
                measure(InputFile(Path(temporary, "merged"), path), widths[path])
            except InputError as error:
                raise InputError(f"nothing was taken in; mend the Hub's edit first. With it, {error}") from None


def _difference(path: str, before: bytes | None, after: bytes | None) -> PulledFile:
    if after is None:
        return PulledFile(path, deleted=True)
    old, new = Counter(lines_of(path, before)), Counter(lines_of(path, after))
    return PulledFile(path, (new - old).total(), (old - new).total())
