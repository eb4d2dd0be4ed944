"""Put a new release in place without losing a file, even if the process is killed half-way.

Files are staged first. A pending manifest then claims them, they are renamed one by one, `release.json` goes
last, and the pending manifest is removed. While it exists, `verify` rejects the release, and the next build
knows which files it may replace.
"""

import filecmp
import json
import shutil
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from mi_kh_tulu.auditing import measure_files
from mi_kh_tulu.building.edits import carry_edits, require_credits_kept
from mi_kh_tulu.building.recipe_record import record_recipe, remember_recipe
from mi_kh_tulu.cards import Card, make_card
from mi_kh_tulu.errors import InputError
from mi_kh_tulu.files import WORK_PREFIX, sha256_of, write_whole
from mi_kh_tulu.release import (
    INFOS,
    MANIFEST,
    ORIGINAL_README,
    PENDING,
    README,
    FileRecord,
    LocalFolder,
    Manifest,
    is_inside,
)


@contextmanager
def locked(out: Path) -> Iterator[None]:
    lock_file = out / f"{WORK_PREFIX}.lock"
    out.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(lock_file, timeout=0).acquire()
    except Timeout:
        raise InputError(f"another build is writing to {out}; wait for it to finish") from None
    with lock:
        try:
            yield
        finally:
            with suppress(OSError):
                lock_file.unlink()


@contextmanager
def staging(out: Path) -> Iterator[Path]:
    """An empty folder on the same disk as `out`, which must be locked."""
    folder = out / f"{WORK_PREFIX}-staging"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def complete(stage: Path, manifest: Manifest, readme: bytes | None) -> Card:
    """Add the card and the manifest to a folder that has the manifest's data files."""
    folder = LocalFolder(stage)
    folder.recorded = manifest
    card = make_card(folder, measure_files(folder))
    keep_original_readme(folder, card, readme)
    write_whole(stage / INFOS, card.infos)
    write_whole(stage / README, card.readme(readme))
    manifest.outputs[INFOS] = FileRecord(sha256=sha256_of(stage / INFOS))
    write_whole(stage / MANIFEST, manifest.to_bytes())
    return card


def keep_original_readme(folder: LocalFolder, card: Card, readme: bytes | None) -> bool:
    """Copy a README aside before generated tables take the place of its own. Returns whether it did."""
    logs = folder.manifest.earlier_logs
    if not readme or ORIGINAL_README in logs or folder.has(ORIGINAL_README) or not card.supersedes_tables(readme):
        return False
    write_whole(folder.local(ORIGINAL_README), readme)
    logs[ORIGINAL_README] = FileRecord(sha256=sha256_of(folder.local(ORIGINAL_README)))
    return True


def complete_build(stage: Path, manifest: Manifest, previous: LocalFolder, recipe: Path) -> Card:
    """The same for a build, which records its recipe and keeps the hand edits of the release that it replaces."""
    if previous.recorded:
        manifest.taken_in = previous.recorded.taken_in
        require_credits_kept(previous, manifest)
        carry_edits(stage, manifest, previous)
    record_recipe(manifest, recipe)
    remember_recipe(previous.root, manifest, recipe)
    return complete(stage, manifest, previous.read(README))


def restored(previous: LocalFolder) -> list[str]:
    """Notes on the missing files that a build writes again. To be called before the build is installed."""
    outputs = previous.recorded.outputs if previous.recorded and not previous.has(PENDING) else {}
    return [
        f"{path} was missing, and is built again. To keep a deletion, delete the file and run `card` before `build`"
        for path in outputs
        if not previous.has(path)
    ]


def _ours(out: Path) -> dict[str, list[str]]:
    """The checksums that each path had when we wrote it."""
    folder = LocalFolder(out)
    try:
        ours = {path: list(sums) for path, sums in json.loads(folder.read(PENDING) or b"{}").items() if is_inside(path)}
    except (ValueError, AttributeError, TypeError):
        raise InputError(f"{out / PENDING} is damaged, or was not written by mi_kh_tulu") from None
    for path, record in (folder.recorded.outputs | folder.recorded.earlier_logs).items() if folder.recorded else ():
        ours.setdefault(path, []).append(record.sha256)
    return ours


def check_stays_inside(out: Path, path: str) -> None:
    target = out / path
    if not target.resolve().is_relative_to(out.resolve()):
        raise InputError(f"{target} is a link to a place outside {out}, so nothing was written")
    for part in (out / parent for parent in Path(path).parents):
        if part.exists() and not part.is_dir():
            raise InputError(f"{part} is a file where a folder is needed, so nothing was written")


def remove(out: Path, path: str) -> None:
    """With the folders that this leaves empty."""
    (out / path).unlink(missing_ok=True)
    for parent in Path(path).parents[:-1]:
        with suppress(OSError):
            (out / parent).rmdir()


def install(stage: Path, out: Path, manifest: Manifest, inputs: Collection[Path]) -> None:
    ours = _ours(out)

    def is_input(path: Path) -> bool:
        return any(path.samefile(source) for source in inputs)

    def is_ours(path: str) -> bool:
        """Other tools rewrite the metadata, and nothing in it but its credits comes from a person."""
        return path in ours and (out / path).is_file() and (path == INFOS or sha256_of(out / path) in ours[path])

    staged = manifest.outputs | {
        path: record for path, record in manifest.earlier_logs.items() if (stage / path).is_file()
    }
    for path in (*staged, README, MANIFEST):
        check_stays_inside(out, path)
    for path in (path for path in staged if (out / path).exists()):
        if is_input(out / path):
            raise InputError(f"{out / path} is an input of this build; move it, or build into another folder")
        if not is_ours(path) and not filecmp.cmp(out / path, stage / path, shallow=False):
            raise InputError(
                f"{out / path} was not written by `build`, or has been changed since, so it will not be replaced. "
                "Move it, build into another folder, or take the release over with `init --from`"
            )
    unlisted = ours.keys() - manifest.outputs.keys() - manifest.earlier_logs.keys()
    obsolete = [path for path in sorted(unlisted) if is_ours(path) and not is_input(out / path)]
    for path in obsolete:
        check_stays_inside(out, path)

    for path, record in staged.items():
        ours.setdefault(path, []).append(record.sha256)
    write_whole(stage / PENDING, json.dumps(ours, indent=2).encode())
    for path in (PENDING, *staged, README):
        (out / path).parent.mkdir(parents=True, exist_ok=True)
        (stage / path).replace(out / path)
    for path in obsolete:
        remove(out, path)
    (stage / MANIFEST).replace(out / MANIFEST)
    (out / PENDING).unlink()
