"""Addresses on the Hugging Face Hub, and its failures in plain words."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, NamedTuple, Self, TypeAlias, cast
from urllib.parse import unquote

from mi_kh_tulu.errors import InputError
from mi_kh_tulu.remote.passwords import without_password

HUB_SCHEME = "hf://"
REPO_ID = r"\w[\w.-]*/\w[\w.-]*"
_ADDRESS = re.compile(rf"hf://datasets/({REPO_ID})(?:@(refs/(?:pr|convert)/\w+|[^/]+))?(?:/(.*))?")
_LOG_IN = "log in with `hf auth login` or set HF_TOKEN"
_ABOUT_QUOTA = re.compile("quota|storage", re.IGNORECASE)

Token: TypeAlias = str | bool | None
"""As in `huggingface_hub`: None is the user's saved token, and False is none at all."""


class HubAddress(NamedTuple):
    repo: str
    revision: str | None = None
    path: str = ""

    @classmethod
    def parse(cls, address: str) -> Self:
        if not (match := _ADDRESS.fullmatch(address)):
            example = "hf://datasets/OWNER/NAME[@REVISION][/FILE]"
            raise InputError(f"{without_password(address)}: a Hub address looks like {example}")
        return cls(match[1], match[2] and unquote(match[2]), match[3] or "")

    def download(self, token: Token = None) -> Path:
        """The file in the Hub's own cache, fetched if it is not there yet."""
        from huggingface_hub import hf_hub_download

        with hub_errors(self.repo):
            return Path(hf_hub_download(self.repo, self.path, repo_type="dataset", revision=self.revision, token=token))

    def stream(self, token: Token = None) -> BinaryIO:
        """The file, read from the cache if it is there, and otherwise from the Hub without being stored."""
        from huggingface_hub import HfFileSystem, try_to_load_from_cache

        cached = try_to_load_from_cache(self.repo, self.path, repo_type="dataset", revision=self.revision)
        if isinstance(cached, str):
            return Path(cached).open("rb")
        with hub_errors(self.repo):
            file = HfFileSystem(token=token).open(f"datasets/{self.repo}/{self.path}", revision=self.revision)
            return cast(BinaryIO, file)


def without_secrets(text: str) -> str:
    """Without the user's token, or a password in any address."""
    from huggingface_hub import get_token

    token = get_token()
    return without_password(text.replace(token, "***") if token else text)


def status_of(error: Exception) -> int | None:
    """None if the Hub did not answer."""
    return getattr(getattr(error, "response", None), "status_code", None)


@contextmanager
def hub_errors(repo: str) -> Iterator[None]:
    from huggingface_hub import errors

    try:
        yield
    except (errors.HTTPError, errors.LocalEntryNotFoundError, ConnectionError, ValueError) as error:  # type: ignore[attr-defined]
        raise InputError(without_secrets(_explain(error, repo))) from None


def _explain(error: Exception, repo: str) -> str:
    from huggingface_hub import errors

    status, said = status_of(error), getattr(error, "server_message", None) or ""
    details = " ".join(str(error).split())
    if isinstance(error, errors.GatedRepoError):
        return f"{repo} is gated: accept its terms on its Hub page, then {_LOG_IN}"
    if isinstance(error, errors.RepositoryNotFoundError):
        return f"the Hub has no dataset {repo} that you may use; if it is private, {_LOG_IN}"
    if isinstance(error, errors.RevisionNotFoundError):
        return f"{repo} has no such branch, tag or commit"
    if isinstance(error, errors.LocalEntryNotFoundError | errors.OfflineModeIsEnabled):
        return f"{repo}: the Hub cannot be reached, and the cache lacks what is needed ({details})"
    if status == 412:
        return f"{repo}: it was changed by someone else meanwhile, so nothing was committed; review that and try again"
    if status == 429:
        seconds = cast(errors.HfHubHTTPError, error).response.headers.get("Retry-After", "")
        wait = f"{seconds} seconds" if seconds.isdecimal() else "a few minutes"
        return f"{repo}: the Hub is limiting requests (429); wait {wait} and try again ({details})"
    if status == 403 and _ABOUT_QUOTA.search(said):
        return f"{repo}: the Hub's storage quota is used up (403): {said}"
    if status in (401, 403):
        return f"{repo}: the Hub refused access ({status}); {_LOG_IN}, with a token that has the rights for this"
    return f"{repo}: the Hub request failed: {details}"
