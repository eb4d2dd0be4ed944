"""What a push would change on the Hub, and the changes that it refuses."""

from collections import Counter
from dataclasses import dataclass
from typing import Literal

from mi_kh_tulu.errors import InputError
from mi_kh_tulu.publishing.hub_files import is_same, lines_of
from mi_kh_tulu.publishing.selection import Selection
from mi_kh_tulu.release import TRAIN, Folder, HubFolder, LocalFolder, locate


@dataclass(frozen=True)
class Change:
    action: Literal["add", "change", "delete"]
    path: str
    rows_before: int | None
    rows_after: int | None
    rows_added: int | None = None
    rows_removed: int | None = None
    """In a file that changes. An edited row counts as both."""
    reason: str | None = None
    """Why a file is deleted."""


def changes(staged: LocalFolder, selection: Selection, hub: HubFolder | None) -> list[Change]:
    paths = sorted(path.relative_to(staged.root).as_posix() for path in staged.root.rglob("*") if path.is_file())
    planned = []
    for path in paths:
        if hub is None or not hub.has(path):
            planned.append(Change("add", path, None, _count(_rows(staged, path))))
        elif not is_same(staged.local(path), hub, path):
            old, new = _rows(hub, path), _rows(staged, path)
            added, removed = (None, None) if old is None or new is None else (new - old, old - new)
            planned.append(Change("change", path, _count(old), _count(new), _count(added), _count(removed)))
    if hub:
        for path, reason in sorted(selection.deletions(hub).items()):
            planned.append(Change("delete", path, _count(_rows(hub, path)), None, reason=reason))
    return planned


def _rows(folder: Folder, path: str) -> Counter[bytes] | None:
    return Counter(lines_of(path, folder.read(path))) if path.endswith((".tsv", ".jsonl")) else None


def _count(rows: Counter[bytes] | None) -> int | None:
    return None if rows is None else rows.total()


def refuse_unlicensed(staged: LocalFolder, planned: list[Change]) -> None:
    """Data that is already on the Hub may stay as it is, since this push then publishes nothing of it."""
    uploaded = {change.path for change in planned}
    names = [
        name
        for name, config in staged.manifest.configs.items()
        if not config.terms.license and uploaded.intersection(staged.splits(name).values())
    ]
    if names:
        has, them = ("has", "it") if len(names) == 1 else ("have", "each")
        raise InputError(
            f"{', '.join(names)} {has} no licence. In the recipe, give {them} a `license`, or `redistribute = false`; "
            "then run `build` (or `card`, on a release that was only adopted)"
        )


def refuse_moving_benchmark(staged: LocalFolder, hub: HubFolder, planned: list[Change]) -> None:
    evaluation = {path for path in hub.paths() if (place := locate(path)) and place[1] != TRAIN}
    for manifest in filter(None, (staged.manifest, hub.recorded)):
        evaluation |= {r.path for config in manifest.configs.values() for s, r in config.splits.items() if s != TRAIN}
    if moved := [change.path for change in planned if change.action != "add" and change.path in evaluation]:
        raise InputError(
            f"this push would change or delete {', '.join(moved)}, on which scores may have been reported. If that is "
            "meant, pass --new-benchmark. To keep the Hub's, start from it with `init DIR --from`"
        )
