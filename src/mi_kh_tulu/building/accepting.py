"""Accept hand edits: make the manifest describe the files as they are now, and remember what they were."""

from dataclasses import dataclass
from pathlib import Path

from mi_kh_tulu.auditing import DataFiles
from mi_kh_tulu.building.versions import version_lines
from mi_kh_tulu.files import sha256_of, write_whole
from mi_kh_tulu.release import (
    LOGS,
    TRAIN,
    Changes,
    Edit,
    Erratum,
    FileRecord,
    LocalFolder,
    Manifest,
    RowChanges,
    SplitRecord,
)

HAND_EDIT = "hand_edit"


@dataclass(frozen=True)
class AcceptedEdit:
    path: str
    deleted: bool
    rows_before: int | None
    rows_after: int | None


def accept_edits(folder: LocalFolder, files: DataFiles) -> list[AcceptedEdit]:
    manifest, accepted = folder.manifest, []
    changes: Changes = {}
    for name, config in manifest.configs.items():
        for split, path in folder.splits(name).items():
            file, before = files.get(name, {}).get(split), manifest.outputs[path]
            after = FileRecord(sha256=file.sha256, rows=file.rows) if file else None
            if after and after.sha256 == before.sha256:
                continue
            if fewer := (before.rows or 0) - (file.rows if file else 0):
                changes.setdefault(name, {})[split] = RowChanges(removed=max(fewer, 0), added=max(-fewer, 0))
                _count_edit(config.splits[split], fewer)
            if split != TRAIN:
                erratum = Erratum(
                    config=name, split=split, reason="edited", before=before.sha256, after=file.sha256 if file else None
                )
                manifest.errata.append(erratum)
            accepted.append(_record(manifest, path, after))
    if changes:
        manifest.versions = version_lines(manifest, manifest, changes)
    return accepted + _accept_logs(folder)


def _count_edit(record: SplitRecord, fewer_rows: int) -> None:
    """So that the card's removal tables still add up."""
    if record.rows_in is not None and fewer_rows > 0:
        record.removed[HAND_EDIT] = record.removed.get(HAND_EDIT, 0) + fewer_rows
    elif record.rows_in is not None:
        record.rows_in -= fewer_rows


def _record(manifest: Manifest, path: str, after: FileRecord | None) -> AcceptedEdit:
    records = manifest.outputs if path in manifest.outputs else manifest.earlier_logs
    before = records[path]
    # No build writes an adopted log again, so the edit itself is all that there is to keep.
    if records is manifest.outputs and not (manifest.adopted and is_log(path)):
        manifest.edits[path] = Edit(built=manifest.as_built(path) or before)
    if after:
        records[path] = before.model_copy(update={"sha256": after.sha256, "rows": before.rows and after.rows})
    else:
        del records[path]
    return AcceptedEdit(path, after is None, before.rows, after.rows if after and before.rows else None)


def is_log(path: str) -> bool:
    return not path.endswith(".tsv") or path.startswith(f"{LOGS}/")


def _accept_logs(folder: LocalFolder) -> list[AcceptedEdit]:
    logs = {path: record for path, record in folder.manifest.checksummed.items() if is_log(path)}
    edited = {path: folder.read(path) for path in logs if checksum_of(folder, path) != logs[path].sha256}
    # A takeover keeps a second copy of a log that the next build replaces. It must not keep what was edited out.
    originals = {(Path(path).name, logs[path].sha256): content for path, content in edited.items()}
    for path, record in logs.items():
        if path not in edited and (original := (Path(path).name, record.sha256)) in originals:
            content = edited[path] = originals[original]
            folder.local(path).unlink()
            if content is not None:
                write_whole(folder.local(path), content)
    return [
        _record(folder.manifest, path, None if content is None else FileRecord.of(content))
        for path, content in edited.items()
    ]


def checksum_of(folder: LocalFolder, path: str) -> str | None:
    return sha256_of(folder.local(path)) if folder.has(path) else None
