"""Find the data files and logs that were edited on the Hub since this tool last saw them."""

import hashlib
from dataclasses import dataclass

from huggingface_hub import HfApi

from mi_kh_tulu.errors import InputError
from mi_kh_tulu.publishing.hub_files import checksum_on, is_same, lines_of
from mi_kh_tulu.publishing.merging import merge
from mi_kh_tulu.release import INFOS, HubFolder, LocalFolder, Manifest
from mi_kh_tulu.remote import hub_errors

_MOST_COMMITS = 100


@dataclass(frozen=True)
class HubEdit:
    path: str
    before: str | None
    after: str | None
    """The file's SHA-256, or None where there is no file."""


def last_seen(manifest: Manifest, hub: HubFolder) -> dict[str, str | None]:
    """The checksum that each file had on the Hub when it was last pushed, pulled or taken over."""
    if pushed := hub.recorded:
        listed = {path: record.sha256 for path, record in (pushed.outputs | pushed.earlier_logs).items()}
        taken_in_since = dict(manifest.taken_in.items() - pushed.taken_in.items())
        return dict.fromkeys([*manifest.outputs, *manifest.earlier_logs]) | listed | taken_in_since
    # A takeover in format version 1 recorded its files only as the inputs of its builds.
    inputs = [each for config in manifest.configs.values() for source in config.sources for each in source.inputs]
    taken_over = {path: each.sha256 for path in manifest.outputs for each in inputs if each.file == f"raw/{path}"}
    seen = taken_over | manifest.taken_in
    return seen if any(map(hub.has, seen)) else {}


def find_edits(folder: LocalFolder, hub: HubFolder) -> list[HubEdit]:
    """To the files of `folder`, unless the Hub's copy now equals ours."""
    edits = []
    for path, before in sorted(last_seen(folder.manifest, hub).items()):
        if path == INFOS or not folder.has(path) or (hub.has(path) and is_same(folder.local(path), hub, path)):
            continue
        if (after := checksum_on(hub, path)) != before:
            edits.append(HubEdit(path, before, after))
    return edits


def with_edit(edit: HubEdit, folder: LocalFolder, hub: HubFolder) -> bytes:
    """The local file, with the lines that were added and removed on the Hub."""
    versions = _as_it_was(edit, folder, hub), hub.read(edit.path), folder.read(edit.path)
    return b"".join(merge(*(lines_of(edit.path, content) for content in versions)))


def refuse_undoing(staged: LocalFolder, hub: HubFolder, pull_command: str) -> None:
    undone = [
        edit.path if edit.after else f"{edit.path} (deleted there)"
        for edit in find_edits(staged, hub)
        if not _has_already(staged, edit, hub)
    ]
    if undone:
        raise InputError(
            f"this push would undo edits that were made on the Hub to {', '.join(undone)}. Take them in with "
            f"`{pull_command}` and push again, or pass --overwrite-edits to discard them"
        )


def _has_already(folder: LocalFolder, edit: HubEdit, hub: HubFolder) -> bool:
    try:
        return bool(edit.after) and with_edit(edit, folder, hub) == folder.read(edit.path)
    except InputError:  # The edit cannot be read, so it is not known to be ours too.
        return False


def _as_it_was(edit: HubEdit, folder: LocalFolder, hub: HubFolder) -> bytes | None:
    if edit.before is None:
        return None
    ours = folder.read(edit.path)
    if ours is not None and hashlib.sha256(ours).hexdigest() == edit.before:
        return ours
    with hub_errors(hub.repo):
        commits = HfApi().list_repo_commits(hub.repo, repo_type="dataset", revision=hub.commit)
    for commit in commits[1:_MOST_COMMITS]:
        earlier = HubFolder(hub.repo, commit.commit_id)
        if checksum_on(earlier, edit.path) == edit.before:
            return earlier.read(edit.path)
    raise InputError(
        f"the recent history of {hub.repo} does not hold {edit.path} as it was before its edit. Make the same edit "
        f"in {folder.local(edit.path)}, run `card`, and push with --overwrite-edits"
    )
