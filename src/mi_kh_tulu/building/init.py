"""`init`: start a recipe from the sample, from someone's files, or by taking over an existing release."""

import filecmp
import os
import shutil
import tempfile
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from mi_kh_tulu.building.sample import SAMPLE, sample_files
from mi_kh_tulu.errors import InputError
from mi_kh_tulu.files import PathLike, whole_file, write_whole
from mi_kh_tulu.release import INFOS, MANIFEST, README, RECIPE, LocalFolder, layout, open_folder
from mi_kh_tulu.remote import HUB_SCHEME, HubAddress

if TYPE_CHECKING:
    from mi_kh_tulu.building.adopt import Adoption

_GIT_ATTRIBUTES = b"# Checksums cover these bytes, so Git must not rewrite line ends.\n* -text\n"


@dataclass(frozen=True)
class InitResult:
    recipe: Path
    files: list[str] = field(repr=False)
    adoption: "Adoption | None" = None
    replaced_sample: bool = False
    notes: list[str] = field(default_factory=list)


def init(
    directory: PathLike,
    *,
    source: PathLike | Sequence[PathLike] | None = None,
    languages: Sequence[str] | None = None,
) -> InitResult:
    """Write `release.toml` and its raw files, in place of the sample if `directory` holds it.

    `source` is a release (a folder, a Hub repo id or an `hf://` address), or corpus files in these `languages`.
    """
    root, sources = Path(directory), [source] if isinstance(source, str | os.PathLike) else list(source or ())
    is_release = len(sources) == 1 and _is_release(str(sources[0]))
    if languages and (is_release or not sources):
        raise InputError("languages are stated only for corpus files; a release and the sample have their own")
    if not sources:
        return InitResult(root / RECIPE, _copy_tree(SAMPLE, root, (), ()))
    sample = sample_files(root)
    if (root / RECIPE).exists() and not sample:
        raise InputError(f"{root / RECIPE} already exists, so nothing was written; choose another folder")
    with tempfile.TemporaryDirectory() as temporary:
        if is_release:
            return _take_over(sources[0], Path(temporary), root, sample)
        return _start(sources, languages, Path(temporary), root, sample)


def _is_release(source: str) -> bool:
    from mi_kh_tulu.corpus import FORMAT_OF_SUFFIX, paths_in, suffix_of

    if source.startswith(HUB_SCHEME):
        return not HubAddress.parse(source).path
    if Path(source).expanduser().is_dir():
        return True
    is_file = "://" in source or suffix_of(source) in FORMAT_OF_SUFFIX or any(map(Path.exists, paths_in(source)))
    return not is_file


def _take_over(source: PathLike, stage: Path, root: Path, sample: set[str]) -> InitResult:
    from mi_kh_tulu.building.adopt import adopt

    folder = open_folder(source, allow_repo_id=True)
    in_place = isinstance(folder, LocalFolder) and root.exists() and root.samefile(folder.root)
    if in_place and sample:
        raise InputError(f"{root} holds the sample; name the folder or Hub repo of the release that is to replace it")
    if not folder.has(MANIFEST) and not layout.discover(folder.paths()):
        raise InputError(
            f"{folder.name} is not a release: it has no {MANIFEST}, and no TSV files in the layout. To start from "
            "other files, name them"
        )
    has_card = MANIFEST in sample
    if has_card:
        _require_no_prose(root)
    adoption, notes = adopt(folder, stage, LocalFolder(root).read(README) if has_card else None)
    regenerated = (README, INFOS, MANIFEST) if in_place or has_card else ()
    return InitResult(root / RECIPE, _copy_tree(stage, root, regenerated, sample), adoption, bool(sample), notes)


def _require_no_prose(root: Path) -> None:
    """The source's README replaces all of the sample's but the manual, so someone's own text would be lost."""
    from mi_kh_tulu.cards import Readme

    prose = Readme.parse(LocalFolder(root).read(README)).prose
    if lines := [line for line in prose.splitlines() if line.strip() and not line.startswith("# ")]:
        raise InputError(
            f"{root / README} has text of your own ({lines[0][:40]!r}), which the release's README would replace, so "
            "nothing was written. Move the text to another file, and put it back afterwards"
        )


def _start(
    sources: Sequence[PathLike], languages: Sequence[str] | None, stage: Path, root: Path, sample: set[str]
) -> InitResult:
    from mi_kh_tulu.building.starter import start_recipe

    notes = start_recipe(sources, languages, stage, root)
    # The sample's release stays, still marked as one, until the first build replaces it.
    built = LocalFolder(root).recorded if sample else None
    kept = {MANIFEST, *built.outputs} if built else set()
    kept |= {path for path in sample if any((root / path).resolve() == Path(source).resolve() for source in sources)}
    return InitResult(root / RECIPE, _copy_tree(stage, root, (), sample - kept), None, bool(sample), notes)


def _copy_tree(source: Path, root: Path, replaceable: Collection[str], obsolete: Collection[str]) -> list[str]:
    """Copy everything or nothing. The recipe goes last, so an interrupted copy can be started again."""
    from mi_kh_tulu.building.install import check_stays_inside, remove

    paths = [path.relative_to(source).as_posix() for path in source.rglob("*") if path.is_file()]
    paths.sort(key=lambda path: (path == RECIPE, path == MANIFEST, path))
    new = [p for p in paths if not ((root / p).is_file() and filecmp.cmp(source / p, root / p, shallow=False))]
    for path in new:
        if (root / path).exists() and path not in replaceable and path not in obsolete:
            raise InputError(f"{root / path} already exists, so nothing was written; move it, or choose another folder")
    for path in (*new, *obsolete):
        check_stays_inside(root, path)
    if not (root / ".gitattributes").exists():
        write_whole(root / ".gitattributes", _GIT_ATTRIBUTES)
    for path in new:
        with (source / path).open("rb") as original, whole_file(root / path) as copy:
            shutil.copyfileobj(original, copy)
    for path in set(obsolete).difference(paths):
        remove(root, path)
    return paths
