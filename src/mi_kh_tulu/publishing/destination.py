"""The repo that a release goes to: its state, our open pull request, and the commit."""

import re
from dataclasses import dataclass
from typing import Self

from huggingface_hub import CommitOperationAdd, CommitOperationDelete, HfApi, get_token

from mi_kh_tulu.errors import InputError
from mi_kh_tulu.files import PathLike
from mi_kh_tulu.publishing.plan import Change
from mi_kh_tulu.release import MANIFEST, HubFolder, LocalFolder, local_folder
from mi_kh_tulu.remote import REPO_ID, hub_errors, without_secrets

_TITLE = "Release "


def publishable_folder(release: PathLike, repo: str) -> LocalFolder:
    folder = local_folder(release)
    folder.require_finished()
    if not folder.recorded:
        raise InputError(f"{folder.name} has no {MANIFEST}; `build` it, or take it over with `init DIR --from`")
    if folder.recorded.sample:
        raise InputError(f"{folder.name} is the model-written sample, which is never published")
    if not re.fullmatch(REPO_ID, repo):
        raise InputError(f"{without_secrets(repo)!r} is not a Hub repo id like OWNER/NAME")
    return folder


@dataclass(frozen=True)
class PullRequest:
    revision: str
    url: str
    head: HubFolder


@dataclass
class Destination:
    repo: str
    main: HubFolder | None = None
    """None until the repo exists."""
    tags: frozenset[str] = frozenset()
    pull_request: PullRequest | None = None

    @classmethod
    def look_up(cls, repo: str, *, pr: bool) -> Self:
        with hub_errors(repo):
            if not HfApi().repo_exists(repo, repo_type="dataset"):
                return cls(repo)
            tags = frozenset(tag.name for tag in HfApi().list_repo_refs(repo, repo_type="dataset").tags)
            return cls(repo, HubFolder(repo), tags, _own_pull_request(repo) if pr and get_token() else None)

    @property
    def branches(self) -> list[HubFolder]:
        """Those whose edits a push must respect. It commits to the last."""
        return list(filter(None, [self.main, self.pull_request.head if self.pull_request else None]))

    def create(self, *, private: bool) -> HubFolder:
        """Fails if someone else has just made the repo."""
        with hub_errors(self.repo):
            # False would override an organisation whose repos are private by default.
            HfApi().create_repo(self.repo, repo_type="dataset", private=True if private else None)
        self.main = HubFolder(self.repo)
        return self.main

    def commit(self, staged: LocalFolder, changes: list[Change], *, pr: bool) -> tuple[str, str]:
        """One commit, on the parent that we saw. Returns its id, and its page or that of its pull request."""
        operations = [
            CommitOperationDelete(change.path)
            if change.action == "delete"
            else CommitOperationAdd(change.path, staged.local(change.path))
            for change in changes
        ]
        manifest, updated = staged.manifest, self.pull_request
        # A pull request keeps its first title, and may come to hold a later version.
        version = None if pr else manifest.version
        with hub_errors(self.repo):
            made = HfApi().create_commit(
                self.repo,
                operations,
                commit_message=_TITLE + " ".join(filter(None, [*manifest.name.split(), version])),
                commit_description=manifest.signature,
                repo_type="dataset",
                revision=updated.revision if updated else None,
                parent_commit=self.branches[-1].commit,
                create_pr=pr and not updated,
            )
        return made.oid, updated.url if updated else without_secrets(made.pr_url or made.commit_url)

    def tag(self, name: str, commit: str) -> None:
        try:
            with hub_errors(self.repo):
                HfApi().create_tag(self.repo, tag=name, revision=commit, repo_type="dataset")
        except InputError as error:
            raise InputError(f"commit {commit} was made, but not its tag; push again to add it ({error})") from None


def _own_pull_request(repo: str) -> PullRequest | None:
    """The latest that is open, and that this tool made for this user."""
    user = HfApi().whoami()["name"]
    requests = HfApi().get_repo_discussions(
        repo, repo_type="dataset", author=user, discussion_type="pull_request", discussion_status="open"
    )
    for request in sorted(requests, key=lambda request: request.num, reverse=True):
        if request.title.startswith(_TITLE) and request.git_reference:
            head = HubFolder(repo, request.git_reference)
            if head.recorded:
                return PullRequest(request.git_reference, without_secrets(request.url), head)
    return None
