"""`push`: stage, check, show, ask, commit, and confirm."""

import shlex
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from huggingface_hub import get_token

from mi_kh_tulu.errors import InputError
from mi_kh_tulu.files import PathLike
from mi_kh_tulu.publishing import loading, plan
from mi_kh_tulu.publishing.contact_details import ContactRow, new_contact_rows
from mi_kh_tulu.publishing.destination import Destination, publishable_folder
from mi_kh_tulu.publishing.hub_edits import refuse_undoing
from mi_kh_tulu.publishing.hub_rules import refuse_invalid_metadata
from mi_kh_tulu.publishing.selection import Selection
from mi_kh_tulu.publishing.stage import Staged, stage
from mi_kh_tulu.release import HubFolder, LocalFolder, Manifest
from mi_kh_tulu.verifying import VerifyResult, file_problems, verify, verify_folder

Visibility = Literal["public", "private", "default"]


@dataclass
class PushResult:
    repo: str
    verification: VerifyResult
    creates_repo: bool
    visibility: Visibility
    """`default` is that of a repo yet to be made: public, unless its organisation has chosen otherwise."""
    changes: list[plan.Change] = field(default_factory=list)
    withheld: dict[str, str] = field(default_factory=dict)
    contact_rows: list[ContactRow] = field(default_factory=list)
    """New rows that hold an e-mail address or a phone number."""
    notes: list[str] = field(default_factory=list)
    tag: str | None = None
    """The tag that this push makes."""
    is_up_to_date: bool = False
    problems: list[str] = field(default_factory=list)
    """Failures of loading: before the commit or, if `commit` is set, after it."""
    commit: str | None = None
    url: str | None = None
    """Of the commit, or of the pull request."""

    @property
    def ok(self) -> bool:
        return self.verification.ok and not self.problems


def push(
    release: PathLike,
    repo: str,
    *,
    dry_run: bool = False,
    pr: bool = False,
    new_benchmark: bool = False,
    private: bool = False,
    overwrite_edits: bool = False,
    confirm: Callable[[PushResult], bool] | None = None,
) -> PushResult:
    """Publish a release as one commit. `confirm`, if given, sees the plan first and may decline."""
    folder = publishable_folder(release, repo)
    if not dry_run and not get_token():
        raise InputError("no Hub token was found; log in with `hf auth login` or set HF_TOKEN")
    destination = Destination.look_up(repo, pr=pr)
    main, visibility = destination.main, _visibility(destination.main, private)
    if file_problems(folder):
        return PushResult(repo, verify(folder.root), main is None, visibility)
    selection = Selection(folder.manifest.model_copy(update={"repo": repo}), main, restore_deleted=overwrite_edits)

    with tempfile.TemporaryDirectory() as temporary:
        staged = stage(folder, selection, destination.branches, Path(temporary, "release"), overwrite=overwrite_edits)
        changes = plan.changes(staged.folder, selection, main)
        if not overwrite_edits:
            _refuse_undoing(staged.folder, destination, folder)
        plan.refuse_unlicensed(staged.folder, changes)
        if main and not new_benchmark:
            plan.refuse_moving_benchmark(staged.folder, main, changes)
        tag = _new_tag(destination, folder.manifest, changes)
        result = PushResult(repo, _verified(staged, folder), main is None, visibility, changes)
        result.withheld, result.tag = selection.withheld, None if pr else tag
        result.contact_rows = new_contact_rows(staged.folder, main, changes)
        result.notes = [*_notes(selection, main), *(f"Card: {note}" for note in staged.card_notes)]
        if changes and destination.pull_request:
            result.url = destination.pull_request.url
            changes = plan.changes(staged.folder, selection, destination.pull_request.head)
        result.is_up_to_date = not changes and not result.tag
        if result.is_up_to_date or not result.ok:
            return result
        refuse_invalid_metadata(staged.folder, repo)
        result.problems = loading.loading_problems(staged.folder.root)
        if not result.ok or dry_run or (confirm and not confirm(result)):
            return result

        main = main or destination.create(private=private)
        result.commit, result.visibility = main.commit, "private" if main.private else "public"
        if changes:
            result.commit, result.url = destination.commit(staged.folder, changes, pr=pr)
        if result.tag:
            destination.tag(result.tag, result.commit)
        result.problems = loading.hub_loading_problems(staged.folder.root, repo, result.tag or result.commit)
    return result


def _visibility(main: HubFolder | None, private: bool) -> Visibility:
    if main is None:
        return "private" if private else "default"
    if private and not main.private:
        raise InputError(
            f"{main.repo} is public, and --private only applies to a new repo, so nothing was pushed. Make it private "
            "in its settings on the Hub first, or push to another repo"
        )
    return "private" if main.private else "public"


def _verified(staged: Staged, folder: LocalFolder) -> VerifyResult:
    """A failure is told of the user's own files if they have it too, since those are the ones to mend."""
    result = verify_folder(staged.folder, staged.audit)
    if result.ok:
        return result
    if not (local := verify_folder(folder, staged.audit)).ok:
        return local
    return replace(result, problems=[f"with the text that was written on the Hub, {p}" for p in result.problems])


def _refuse_undoing(staged: LocalFolder, destination: Destination, folder: LocalFolder) -> None:
    command = f"mi-kh-tulu pull {shlex.quote(folder.name)} --repo {destination.repo}"
    if destination.main:
        refuse_undoing(staged, destination.main, command)
    if request := destination.pull_request:
        refuse_undoing(staged, request.head, f"{command} --revision {request.revision}")


def _new_tag(destination: Destination, manifest: Manifest, changes: list[plan.Change]) -> str | None:
    if manifest.version not in destination.tags:
        return manifest.version
    if changes:
        raise InputError(
            f"{destination.repo} already has the tag {manifest.version}, for other files; raise `version` in the "
            "recipe and run `build` (or `card`, on a release that was only adopted)"
        )
    return None


def _notes(selection: Selection, main: HubFolder | None) -> list[str]:
    notes = [f"Left out: {path}, because {reason}" for path, reason in selection.left_out.items()]
    if main and (exposed := selection.still_exposed(main)):
        notes.append(f"Withheld, but on the Hub from before the first push, so delete there: {', '.join(exposed)}")
    manifest, theirs = selection.manifest, main.recorded.version if main and main.recorded else None
    if theirs and theirs not in (manifest.version, *(record.version for record in manifest.versions)):
        notes.append(f"The Hub holds version {theirs}, which is not in this release's history")
    return notes
