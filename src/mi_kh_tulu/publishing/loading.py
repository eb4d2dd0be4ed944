"""Check a release with the real `datasets`, in new processes with empty caches."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path


def _failure(what: str, module: str, *arguments: str, offline: bool) -> list[str]:
    with tempfile.TemporaryDirectory() as cache:
        caches = {name: str(Path(cache, name)) for name in ("HF_DATASETS_CACHE", "HF_HUB_CACHE", "HF_MODULES_CACHE")}
        # Our own check is not a download to be counted.
        environment = (
            os.environ | caches | {"HF_UPDATE_DOWNLOAD_COUNTS": "0"} | ({"HF_HUB_OFFLINE": "1"} if offline else {})
        )
        run = subprocess.run(
            [sys.executable, "-m", module, *arguments],
            env=environment, cwd=cache, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace",
        )  # fmt: skip
    return [f"{what} failed: {(run.stderr.strip() or 'no message').splitlines()[-1]}"] if run.returncode else []


def loading_problems(staged: Path) -> list[str]:
    return _failure(
        "`datasets-cli test`", "datasets.commands.datasets_cli", "test", str(staged), "--all_configs", offline=True
    ) or _failure("`load_dataset`", "mi_kh_tulu.publishing.load_check", str(staged), str(staged), offline=True)


def hub_loading_problems(staged: Path, repo: str, revision: str) -> list[str]:
    what = f"the commit was made, but loading {repo} at {revision}"
    return _failure(what, "mi_kh_tulu.publishing.load_check", str(staged), repo, revision, offline=False)
