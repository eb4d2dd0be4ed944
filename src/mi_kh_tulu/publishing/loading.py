"""Check a release with the real `datasets`, in a new process with empty caches."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from mi_kh_tulu.remote import without_secrets


def loading_problems(staged: Path) -> list[str]:
    return _failure("loading the release with `datasets`", [str(staged)], {"HF_HUB_OFFLINE": "1"})


def hub_loading_problems(staged: Path, repo: str, revision: str) -> list[str]:
    return _failure(f"the commit was made, but loading {repo} at {revision}", [str(staged), repo, revision], {})


def _failure(what: str, arguments: list[str], settings: dict[str, str]) -> list[str]:
    with tempfile.TemporaryDirectory() as cache:
        caches = {name: str(Path(cache, name)) for name in ("HF_DATASETS_CACHE", "HF_HUB_CACHE", "HF_MODULES_CACHE")}
        run = subprocess.run(
            [sys.executable, "-m", "mi_kh_tulu.publishing.load_check", *arguments],
            # Our own check is not a download to be counted.
            env=os.environ | caches | settings | {"HF_UPDATE_DOWNLOAD_COUNTS": "0"},
            cwd=cache,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
        )
    last_line = (run.stderr.strip() or "no message").splitlines()[-1]
    return [without_secrets(f"{what} failed: {last_line}")] if run.returncode else []
