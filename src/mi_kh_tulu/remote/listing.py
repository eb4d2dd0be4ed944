"""The files of one commit of a Hub repo, remembered so that a warm cache works offline."""

import json
import logging
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import quote

from mi_kh_tulu.files import write_whole
from mi_kh_tulu.remote.hub import Token, hub_errors, status_of

if TYPE_CHECKING:
    from huggingface_hub import RepoFile

_TIMEOUT_SECONDS = 30


class Listing(NamedTuple):
    commit: str
    private: bool
    files: list["RepoFile"]


def live_listing(repo: str, revision: str | None = None, token: Token = None) -> Listing:
    with hub_errors(repo):
        return _ask_hub(repo, revision, token)


def latest_listing(repo: str, revision: str | None = None, token: Token = None) -> Listing:
    """The live listing or, if the Hub is out of reach, the one last seen, whose files have only sizes and blob ids."""
    from huggingface_hub import errors

    with hub_errors(repo):
        try:
            listing = _ask_hub(repo, revision, token)
        except (errors.HTTPError, ConnectionError) as error:  # type: ignore[attr-defined]
            status = status_of(error)
            is_refusal = status is not None and status < 500 and status != 429
            if is_refusal or not (remembered := _recall(repo, revision)):
                raise
            logging.getLogger(__name__).warning(
                "The Hub cannot be reached; using the cached commit %s of %s", remembered.commit, repo
            )
            return remembered
    for name in (revision, listing.commit):
        _remember(repo, name, listing)
    return listing


def _ask_hub(repo: str, revision: str | None, token: Token) -> Listing:
    from huggingface_hub import HfApi, RepoFile

    api = HfApi(token=token)
    info = api.dataset_info(repo, revision=revision, timeout=_TIMEOUT_SECONDS)
    tree = api.list_repo_tree(repo, repo_type="dataset", revision=info.sha, recursive=True)
    return Listing(str(info.sha), bool(info.private), [entry for entry in tree if isinstance(entry, RepoFile)])


def _cache_file(repo: str, revision: str | None) -> Path:
    from huggingface_hub import cached_assets_path

    return cached_assets_path("mi_kh_tulu", repo, "listings") / f"{quote(revision or 'main', safe='')}.json"


def _remember(repo: str, revision: str | None, listing: Listing) -> None:
    files = [{"path": file.path, "size": file.size, "oid": file.blob_id} for file in listing.files]
    with suppress(OSError):  # A cache that cannot be written only costs the offline use.
        write_whole(_cache_file(repo, revision), json.dumps([listing.commit, listing.private, files]).encode())


def _recall(repo: str, revision: str | None) -> Listing | None:
    from huggingface_hub import RepoFile

    try:
        commit, private, files = json.loads(_cache_file(repo, revision).read_bytes())
    except (OSError, ValueError):
        return None
    return Listing(commit, private, [RepoFile(**file) for file in files])  # type: ignore[no-untyped-call]
