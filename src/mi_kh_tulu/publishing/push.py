"""`push`: stage, check, show, ask, commit, and confirm."""

import re
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from huggingface_hub import CommitOperationAdd, CommitOperationDelete, HfApi, get_token

from mi_kh_tulu.errors import InputError
from mi_kh_tulu.files import PathLike
from mi_kh_tulu.publishing import loading, plan
from mi_kh_tulu.publishing.stage import stage
from mi_kh_tulu.release import MANIFEST, HubFolder, LocalFolder, Manifest, local_folder
from mi_kh_tulu.remote import REPO_ID, hub_errors
from mi_kh_tulu.verifying import VerifyResult, verify


@dataclass
class PushResult:
    repo: str
    changes: list[plan.Change]
    withheld: dict[str, str]
    verification: VerifyResult
    creates_repo: bool
    tag: str | None
    """The tag that this push makes."""
    problems: list[str] = field(default_factory=list)
    """Failures of loading: before the commit or, if `commit` is set, after it."""
    commit: str | None = None
    url: str | None = None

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
    confirm: Callable[[PushResult], bool] | None = None,
) -> PushResult:
    """Publish a release as one commit. `confirm`, if given, sees the plan first and may decline."""
    folder = local_folder(release)
    manifest = _pushable(folder)
    if not re.fullmatch(REPO_ID, repo):
        raise InputError(f"{repo!r} is not a Hub repo id like OWNER/NAME")
    if not dry_run and not get_token():
        raise InputError("no Hub token was found; log in with `hf auth login` or set HF_TOKEN")
    api = HfApi()
    with hub_errors(repo):
        remote = HubFolder(repo) if api.repo_exists(repo, repo_type="dataset") else None
        tags = api.list_repo_refs(repo, repo_type="dataset").tags if remote and manifest.version else []
    is_tagged = any(tag.name == manifest.version for tag in tags)

    with tempfile.TemporaryDirectory() as temporary:
        staged = LocalFolder(Path(temporary, "release"))
        withheld = stage(folder, manifest, staged.root, repo, remote)
        changes = plan.changes(staged, remote)
        plan.refuse_unlicensed(staged, changes)
        if remote and not new_benchmark:
            plan.refuse_moving_benchmark(staged, remote, changes)
        if changes and is_tagged:
            raise InputError(
                f"{repo} already has the tag {manifest.version}, for other files; raise `version` in the recipe"
            )
        tag = None if is_tagged or pr else manifest.version
        result = PushResult(repo, changes, withheld, verify(staged.root), remote is None, tag)
        if result.ok and (changes or tag):
            result.problems = loading.loading_problems(staged.root)
        if not result.ok or not (changes or tag) or dry_run or (confirm and not confirm(result)):
            return result
        _commit(api, result, staged, remote, pr=pr, private=private)
        result.problems = loading.hub_loading_problems(staged.root, repo, tag or str(result.commit))
    return result


def _pushable(folder: LocalFolder) -> Manifest:
    folder.require_finished()
    if not folder.recorded:
        raise InputError(f"{folder.name} has no {MANIFEST}; `build` it, or take it over with `init DIR --from`")
    if folder.recorded.sample:
        raise InputError(f"{folder.name} is the model-written sample, which is never published")
    return folder.recorded


def _commit(
    api: HfApi, result: PushResult, staged: LocalFolder, remote: HubFolder | None, *, pr: bool, private: bool
) -> None:
    repo, manifest = result.repo, staged.manifest
    with hub_errors(repo):
        if remote is None:
            api.create_repo(repo, repo_type="dataset", private=private)  # Fails if someone else has just made it.
            remote = HubFolder(repo)
        operations = [
            CommitOperationDelete(change.path)
            if change.action == "delete"
            else CommitOperationAdd(change.path, staged.local(change.path))
            for change in result.changes
        ]
        result.commit = remote.commit
        if operations:
            title = " ".join(filter(None, ["Release", *manifest.name.split(), manifest.version]))
            made = api.create_commit(
                repo, operations, commit_message=title, commit_description=manifest.signature,
                repo_type="dataset", parent_commit=remote.commit, create_pr=pr,
            )  # fmt: skip
            result.commit, result.url = made.oid, made.pr_url or made.commit_url
    if result.tag:
        try:
            with hub_errors(repo):
                api.create_tag(repo, tag=result.tag, revision=result.commit, repo_type="dataset")
        except InputError as error:
            raise InputError(
                f"commit {result.commit} was made, but not its tag; push again to add it ({error})"
            ) from None
