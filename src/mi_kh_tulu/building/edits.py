"""Keep a build from undoing hand edits."""

import json
import shlex
from pathlib import Path

from mi_kh_tulu.building.accepting import checksum_of, is_log
from mi_kh_tulu.building.edited_rows import pending_edits, take_into_recipe
from mi_kh_tulu.building.recipe import read_recipe
from mi_kh_tulu.errors import InputError
from mi_kh_tulu.files import write_whole
from mi_kh_tulu.log import json_lines
from mi_kh_tulu.release import (
    INFOS,
    MANIFEST,
    PENDING,
    Edit,
    FileRecord,
    LocalFolder,
    Manifest,
)
from mi_kh_tulu.remote import Fetcher

_KEYS_WITHOUT_TEXT = ("file", "line", "column", "change", "criterion", "cause", "matched_file", "matched_line")


def require_accepted(recipe: Path, out: Path, mirror: Path | None = None) -> None:
    """Stop a build that would replace a hand edit, and bring accepted edits into the recipe."""
    folder = LocalFolder(out)
    if not folder.recorded or folder.has(PENDING):
        return
    files = folder.recorded.checksummed
    if changed := [str(out / p) for p, record in files.items() if checksum_of(folder, p) not in (None, record.sha256)]:
        raise InputError(
            f"{', '.join(changed)} has been changed since it was written, so it will not be replaced. To keep the "
            f"edit in this and later builds, run `mi-kh-tulu card {shlex.quote(str(out))}`, and build again. "
            "To give it up, restore or delete the file"
        )
    for name in pending_edits(folder):
        if config := read_recipe(recipe).configs.get(name):
            take_into_recipe(folder, recipe, name, config, Fetcher(recipe.parent, mirror))
            write_whole(out / MANIFEST, folder.recorded.to_bytes())


def carry_edits(stage: Path, manifest: Manifest, previous: LocalFolder) -> None:
    """Apply to a staged release the edits that its recipe cannot hold: deleted files, and edited logs."""
    for path, edit in previous.manifest.edits.items():
        was_deleted = path not in previous.manifest.outputs
        if is_log(path) and (was_deleted or previous.has(path)):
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
        manifest.outputs[path] = FileRecord.of(content)
    else:
        (stage / path).unlink()
        del manifest.outputs[path]


def _without_text(line: bytes) -> bytes:
    return json_lines([{key: value for key, value in json.loads(line).items() if key in _KEYS_WITHOUT_TEXT}])


def require_credits_kept(folder: LocalFolder, new: Manifest) -> None:
    """`dataset_infos.json` is generated, so a citation or homepage typed into it would be lost."""
    try:
        infos = json.loads(folder.read(INFOS) or b"{}").values()
        typed = [(key, info[key]) for info in infos for key in ("citation", "homepage") if info.get(key)]
    except (ValueError, AttributeError):
        return
    records = [record for manifest in (folder.manifest, new) for record in (manifest, *manifest.configs.values())]
    for key, value in typed:
        if all(getattr(record, key) != value for record in records):
            raise InputError(
                f"{folder.local(INFOS)} is generated, so its `{key}` would be lost. To keep it, add "
                f"`{key} = {json.dumps(value, ensure_ascii=False)}` at the top of the recipe, and run `build`"
            )
