"""Turn a source's address into a local file whose checksum is right."""

import base64
import hashlib
import os
import re
import shutil
from functools import cache
from pathlib import Path
from urllib.parse import unquote, urlsplit

from mi_kh_tulu.errors import InputError
from mi_kh_tulu.files import sha256_of, whole_file
from mi_kh_tulu.remote.hub import HUB_SCHEME, HubAddress
from mi_kh_tulu.remote.passwords import without_password

_TIMEOUT_SECONDS = 60


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "mi_kh_tulu")


def is_remote(address: str) -> bool:
    return address.startswith((HUB_SCHEME, "https://", "http://"))


def public_name(address: str) -> str:
    """An address as logs show it: without a password, a signed query or the folders of this machine."""
    if "://" in address:
        return re.split("[?#]", without_password(address))[0]
    return Path(address).name if Path(address).expanduser().is_absolute() else address


class Fetcher:
    def __init__(self, base: Path = Path(), mirror: Path | None = None) -> None:
        if mirror and not mirror.is_dir():
            raise InputError(f"the mirror {mirror} is not a folder")
        self._base = base
        self._mirrored = sorted(path for path in mirror.rglob("*") if path.is_file()) if mirror else []
        self._checksum = cache(sha256_of)

    def exists(self, address: str) -> bool:
        return (self._base / Path(address).expanduser()).exists()

    def fetch(self, address: str, sha256: str | None = None) -> Path:
        local = None if is_remote(address) else self._base / Path(address).expanduser()
        if sha256 and not (local and local.exists()):
            # Files of the same name first, so that a large mirror is rarely read whole.
            for path in sorted(self._mirrored, key=lambda path: not address.endswith(path.name)):
                if self._checksum(path) == sha256:
                    return path
        if local and not local.is_file():
            raise InputError(f"{public_name(address) if '://' in address else local}: no such file")
        if not local and not address.startswith(HUB_SCHEME):
            return _download(address, sha256)
        path = local or HubAddress.parse(address).download()
        _check(address, sha256, path)
        return path


def _check(address: str, expected: str | None, path: Path) -> None:
    if expected and (actual := sha256_of(path)) != expected:
        raise InputError(f"{public_name(address)}: its SHA-256 is {actual}, but the recipe says {expected}")


def _download(url: str, sha256: str | None) -> Path:
    """With no checksum to say that a cached copy is current, the file is fetched each time."""
    from http.client import HTTPException, IncompleteRead, InvalidURL
    from urllib.request import Request, urlopen

    path = cache_folder() / (sha256 or "url-" + hashlib.sha256(url.encode()).hexdigest())
    if sha256 and path.exists() and sha256_of(path) == sha256:
        return path
    try:
        request = Request(without_password(url))
        if login := urlsplit(url).netloc.rpartition("@")[0]:
            request.add_unredirected_header(
                "Authorization", "Basic " + base64.b64encode(unquote(login).encode()).decode()
            )
        with urlopen(request, timeout=_TIMEOUT_SECONDS) as response, whole_file(path) as file:
            shutil.copyfileobj(response, file)
            if response.length:
                raise IncompleteRead(b"", response.length)
            file.flush()
            _check(url, sha256, Path(file.name))
    except IncompleteRead:
        raise InputError(f"{public_name(url)}: the connection was cut before the end of the file; try again") from None
    except (OSError, HTTPException, ValueError) as error:
        reason = str(getattr(error, "strerror", None) or error)
        if isinstance(error, ValueError | InvalidURL):  # These quote the address, with its secrets.
            reason = "it is not a valid address"
        raise InputError(f"cannot download {public_name(url)}: {reason}; to work offline, use --mirror DIR") from None
    return path
