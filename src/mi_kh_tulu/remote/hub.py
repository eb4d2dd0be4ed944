"""Addresses on the Hugging Face Hub, and its failures in plain words."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple, Self
from urllib.parse import unquote

from mi_kh_tulu.errors import InputError

HUB_SCHEME = "hf://"
REPO_ID = r"\w[\w.-]*/\w[\w.-]*"
_ADDRESS = re.compile(rf"hf://datasets/({REPO_ID})(?:@(refs/(?:pr|convert)/\w+|[^/]+))?(?:/(.*))?")


class HubAddress(NamedTuple):
    repo: str
    revision: str | None = None
    path: str = ""

    @classmethod
    def parse(cls, address: str) -> Self:
        if not (match := _ADDRESS.fullmatch(address)):
            raise InputError(f"{address}: a Hub address looks like hf://datasets/OWNER/NAME[@REVISION][/FILE]")
        return cls(match[1], match[2] and unquote(match[2]), match[3] or "")

    def download(self) -> Path:
        """The file in the Hub's own cache, fetched with the user's token if it is not there yet."""
        from huggingface_hub import hf_hub_download

        with hub_errors(self.repo):
            return Path(hf_hub_download(self.repo, self.path, repo_type="dataset", revision=self.revision))


@contextmanager
def hub_errors(repo: str) -> Iterator[None]:
    from huggingface_hub import errors, get_token

    log_in = "log in with `hf auth login` or set HF_TOKEN"
    try:
        yield
    except errors.GatedRepoError:
        raise InputError(f"{repo} is gated: accept its terms on its Hub page, then {log_in}") from None
    except errors.RepositoryNotFoundError:
        raise InputError(f"the Hub has no dataset {repo} that you may use; if it is private, {log_in}") from None
    except (errors.HTTPError, errors.LocalEntryNotFoundError, ConnectionError, ValueError) as error:  # type: ignore[attr-defined]
        status = getattr(getattr(error, "response", None), "status_code", None)
        if status == 412:
            problem = "it was changed by someone else meanwhile, so nothing was committed; review that and try again"
        elif status in (401, 403):
            problem = f"the Hub refused access ({status}); {log_in}, with a token that has the rights for this"
        else:
            problem = f"the Hub request failed: {' '.join(str(error).split())}"
        token = get_token()
        raise InputError(f"{repo}: {problem.replace(token, '***') if token else problem}") from None
