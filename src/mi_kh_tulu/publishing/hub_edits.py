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


def last_push(manifest: Manifest, hub: HubFolder) -> Manifest | None:
    """The Hub's manifest or, if someone else has released since, that of the last version that we share."""
    if not hub.recorded:
        return None
    ours = {manifest.version, *(record.version for record in manifest.versions)}
    shared = [record.version for record in hub.recorded.versions if record.version in ours]
    if hub.recorded.version in ours or not shared:
        return hub.recorded
    with hub_errors(hub.repo):
        tags = {tag.name for tag in HfApi().list_repo_refs(hub.repo, repo_type="dataset").tags}
    tagged = [version for version in shared if version in tags]
    return HubFolder(hub.repo, tagged[-1]).recorded if tagged else hub.recorded


def _last_seen(manifest: Manifest, hub: HubFolder) -> dict[str, str | None]:
    """The checksum that each file had on the Hub when it was last pushed, pulled or taken over."""
    if pushed := last_push(manifest, hub):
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
    for path, before in sorted(_last_seen(folder.manifest, hub).items()):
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
