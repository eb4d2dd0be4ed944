"""What a push would change on the Hub, and the changes that it refuses."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from mi_kh_tulu.errors import InputError
from mi_kh_tulu.files import sha256_of
from mi_kh_tulu.release import MANIFEST, README, TRAIN, Folder, HubFolder, LocalFolder, locate


@dataclass(frozen=True)
class Change:
    action: Literal["add", "change", "delete"]
    path: str
    rows_before: int | None
    rows_after: int | None


def _is_same(local: Path, remote: HubFolder, path: str) -> bool:
    entry = remote.entries[path]
    if entry.lfs:
        return bool(entry.lfs.sha256 == sha256_of(local))
    content = local.read_bytes()
    return bool(entry.blob_id == hashlib.sha1(b"blob %d\0%b" % (len(content), content)).hexdigest())


def _rows(folder: Folder, path: str) -> int | None:
    if not path.endswith((".tsv", ".jsonl")):
        return None
    if folder.recorded and path in folder.recorded.outputs:
        return folder.recorded.outputs[path].rows
    with folder.local(path).open("rb") as file:
        return sum(1 for _ in file)


def deletable(remote: HubFolder) -> set[str]:
    """What the last push listed, and a root loading script, with which `datasets` refuses the whole repo."""
    listed = [*remote.recorded.outputs, *remote.recorded.earlier_logs] if remote.recorded else []
    return set(filter(remote.has, [*listed, f"{remote.repo.split('/')[1]}.py", "mi_kh_tulu_dataset.py"]))


def changes(staged: LocalFolder, remote: HubFolder | None) -> list[Change]:
    paths = sorted([*staged.manifest.outputs, *staged.manifest.earlier_logs, README, MANIFEST])
    planned = []
    for path in paths:
        if remote is None or not remote.has(path):
            planned.append(Change("add", path, None, _rows(staged, path)))
        elif not _is_same(staged.local(path), remote, path):
            planned.append(Change("change", path, _rows(remote, path), _rows(staged, path)))
    if remote:
        obsolete = sorted(deletable(remote).difference(paths))
        planned += [Change("delete", path, _rows(remote, path), None) for path in obsolete]
    return planned


def refuse_unlicensed(staged: LocalFolder, planned: list[Change]) -> None:
    """Data that is already on the Hub may stay as it is, since this push then publishes nothing of it."""
    uploaded = {change.path for change in planned}
    for name, config in staged.manifest.configs.items():
        if not config.terms.license and uploaded.intersection(staged.splits(name).values()):
            raise InputError(
                f"{name} has no licence. In the recipe, give it a `license`, or `redistribute = false`; "
                "then run `build` (or `card`, on a release that was only adopted)"
            )


def refuse_moving_benchmark(staged: LocalFolder, remote: HubFolder, planned: list[Change]) -> None:
    evaluation = {path for path in remote.paths() if (place := locate(path)) and place[1] != TRAIN}
    for manifest in filter(None, (staged.manifest, remote.recorded)):
        evaluation |= {r.path for config in manifest.configs.values() for s, r in config.splits.items() if s != TRAIN}
    if moved := [change.path for change in planned if change.action != "add" and change.path in evaluation]:
        raise InputError(
            f"this push would change or delete {', '.join(moved)}, on which scores may have been reported. Build with "
            "`frozen = true` to keep the benchmark, or pass --new-benchmark"
        )
