"""Hand edits to a release: `card` accepts them, and no build undoes them."""

import json
import shlex
from dataclasses import dataclass
from pathlib import Path

from mi_kh_tulu.auditing import DataFiles
from mi_kh_tulu.building.outputs import file_record
from mi_kh_tulu.errors import InputError
from mi_kh_tulu.files import sha256_of, write_whole
from mi_kh_tulu.log import json_lines
from mi_kh_tulu.release import (
    LOGS,
    MANIFEST,
    PENDING,
    TRAIN,
    Edit,
    Erratum,
    FileRecord,
    LocalFolder,
    Manifest,
    SplitRecord,
)

HAND_EDIT = "hand_edit"
_KEYS_WITHOUT_TEXT = ("file", "line", "column", "change", "criterion", "cause", "matched_file", "matched_line")


@dataclass(frozen=True)
class AcceptedEdit:
    path: str
    deleted: bool
    rows_before: int | None
    rows_after: int | None


def accept_edits(folder: LocalFolder, files: DataFiles) -> list[AcceptedEdit]:
    """Make the manifest describe the files as they are now, and remember what they were."""
    manifest = folder.manifest
    accepted = []
    for name, config in manifest.configs.items():
        for split, path in folder.splits(name).items():
            file, before = files.get(name, {}).get(split), manifest.outputs[path]
            after = FileRecord(sha256=file.sha256, rows=file.rows) if file else None
            if after and after.sha256 == before.sha256:
                continue
            _count_edit(config.splits[split], (before.rows or 0) - (file.rows if file else 0))
            if split != TRAIN:
                erratum = Erratum(
                    config=name, split=split, reason="edited", before=before.sha256, after=file.sha256 if file else None
                )
                manifest.errata.append(erratum)
            accepted.append(_record(manifest, path, after))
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
    if records is manifest.outputs and not (manifest.adopted and _is_log(path)):
        manifest.edits[path] = Edit(built=manifest.as_built(path) or before)
    if after:
        records[path] = before.model_copy(update={"sha256": after.sha256, "rows": before.rows and after.rows})
    else:
        del records[path]
    return AcceptedEdit(path, after is None, before.rows, after.rows if after and before.rows else None)


def _is_log(path: str) -> bool:
    return not path.endswith(".tsv") or path.startswith(f"{LOGS}/")


def _accept_logs(folder: LocalFolder) -> list[AcceptedEdit]:
    logs = {path: record for path, record in folder.manifest.checksummed.items() if _is_log(path)}
    edited = {path: folder.read(path) for path in logs if _checksum(folder, path) != logs[path].sha256}
    # A takeover keeps a second copy of a log that the next build replaces. It must not keep what was edited out.
    originals = {(Path(path).name, logs[path].sha256): content for path, content in edited.items()}
    for path, record in logs.items():
        if path not in edited and (original := (Path(path).name, record.sha256)) in originals:
            content = edited[path] = originals[original]
            folder.local(path).unlink()
            if content is not None:
                write_whole(folder.local(path), content)
    return [
        _record(folder.manifest, path, None if content is None else file_record(content))
        for path, content in edited.items()
    ]


def _checksum(folder: LocalFolder, path: str) -> str | None:
    return sha256_of(folder.local(path)) if folder.has(path) else None


def require_accepted(recipe: Path, out: Path, mirror: Path | None = None) -> None:
    """Stop a build that would replace a hand edit, and bring accepted edits into the recipe."""
    folder = LocalFolder(out)
    if not folder.recorded or folder.has(PENDING):
        return
    files = folder.recorded.checksummed
    if changed := [str(out / p) for p, record in files.items() if _checksum(folder, p) not in (None, record.sha256)]:
        raise InputError(
            f"{', '.join(changed)} has been changed since it was written, so it will not be replaced. To keep the "
            f"edit in this and later builds, run `mi-kh-tulu card {shlex.quote(str(out))}`, and build again. "
            "To give it up, restore or delete the file"
        )
    from mi_kh_tulu.building.edited_rows import take_into_recipe

    if take_into_recipe(folder, recipe, mirror):
        write_whole(out / MANIFEST, folder.recorded.to_bytes())


def carry_edits(stage: Path, manifest: Manifest, previous: LocalFolder) -> None:
    """Apply to a staged release the edits that its recipe cannot hold: deleted files, and edited logs."""
    for path, edit in previous.manifest.edits.items():
        was_deleted = path not in previous.manifest.outputs
        if _is_log(path) and (was_deleted or previous.has(path)):
            manifest.edits[path] = Edit(built=manifest.outputs.get(path, edit.built))
            if path in manifest.outputs:
                _keep_log_edit(stage, manifest, path, edit, b"" if was_deleted else previous.local(path).read_bytes())
        elif was_deleted and path in manifest.outputs:
            name, split = next(
                (n, s) for n, c in manifest.configs.items() for s in c.splits if c.splits[s].path == path
            )
            raise InputError(
                f"{previous.local(path)} was deleted by hand, and this build would bring it back. To keep it out, "
                f"remove `configs.{name}`, or its {split} split, from the recipe. To have it back, remove its entry "
                f"under `edits` in {previous.local(MANIFEST)}"
            )


def _keep_log_edit(stage: Path, manifest: Manifest, path: str, edit: Edit, edited: bytes) -> None:
    """If there is more to log, we cannot tell which text was edited out. So only what the editor left has text."""
    content = edited
    if manifest.outputs[path].sha256 != edit.built.sha256:
        left = set(edited.splitlines(keepends=True))
        lines = (stage / path).read_bytes().splitlines(keepends=True)
        content = b"".join(line if line in left else _without_text(line) for line in lines)
    if content:
        write_whole(stage / path, content)
        manifest.outputs[path] = manifest.outputs[path].model_copy(
            update=file_record(content).model_dump(exclude_none=True)
        )
    else:
        (stage / path).unlink()
        del manifest.outputs[path]


def _without_text(line: bytes) -> bytes:
    return json_lines([{key: value for key, value in json.loads(line).items() if key in _KEYS_WITHOUT_TEXT}])
