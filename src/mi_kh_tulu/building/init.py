"""`init`: start a recipe, from the sample or by taking over an existing release."""

import filecmp
import shutil
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from mi_kh_tulu.errors import InputError
from mi_kh_tulu.files import PathLike, whole_file
from mi_kh_tulu.release import MANIFEST, RECIPE

if TYPE_CHECKING:
    from mi_kh_tulu.building.adopt import Adoption

SAMPLE = Path(__file__).parent.parent / "sample"


@dataclass(frozen=True)
class InitResult:
    recipe: Path
    files: list[str] = field(repr=False)
    adoption: "Adoption | None" = None


def init(directory: PathLike, *, source: PathLike | None = None) -> InitResult:
    """Write `release.toml` and its raw files. `source` is a release folder, Hub repo id or `hf://` address."""
    root = Path(directory)
    if source is None:
        return InitResult(root / RECIPE, _copy_tree(SAMPLE, root, ()))
    from mi_kh_tulu.building.adopt import REGENERATED, adopt
    from mi_kh_tulu.release import LocalFolder, open_folder

    if (root / RECIPE).exists():
        raise InputError(f"{root / RECIPE} already exists, so nothing was written; choose another folder")
    folder = open_folder(source, allow_repo_id=True)
    in_place = isinstance(folder, LocalFolder) and root.exists() and root.samefile(folder.root)
    with tempfile.TemporaryDirectory() as stage:
        adoption = adopt(folder, Path(stage))
        return InitResult(root / RECIPE, _copy_tree(Path(stage), root, REGENERATED if in_place else ()), adoption)


def _copy_tree(source: Path, root: Path, replaceable: tuple[str, ...]) -> list[str]:
    """Copy everything or nothing. The recipe goes last, so an interrupted copy can be started again."""
    paths = [path.relative_to(source).as_posix() for path in source.rglob("*") if path.is_file()]
    paths.sort(key=lambda path: (path == RECIPE, path == MANIFEST, path))
    new = [p for p in paths if not ((root / p).is_file() and filecmp.cmp(source / p, root / p, shallow=False))]
    for path in new:
        if (root / path).exists() and path not in replaceable:
            raise InputError(f"{root / path} already exists, so nothing was written; choose another folder")
    for path in new:
        with (source / path).open("rb") as original, whole_file(root / path) as copy:
            shutil.copyfileobj(original, copy)
    return paths
