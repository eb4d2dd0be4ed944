"""The model-written sample, and the files of a folder that belong to it."""

from pathlib import Path

from mi_kh_tulu.building.recipe import read_recipe
from mi_kh_tulu.errors import InputError
from mi_kh_tulu.files import sha256_of
from mi_kh_tulu.release import INFOS, MANIFEST, RAW, RECIPE, LocalFolder

SAMPLE = Path(__file__).parent.parent / "sample"


def sample_files(root: Path) -> set[str]:
    """The sample's recipe, raw files and release in `root`, less whatever someone has changed or added."""
    checksums = {path.relative_to(SAMPLE).as_posix(): sha256_of(path) for path in (SAMPLE / RAW).rglob("*.tsv")}
    if not _is_sample_recipe(root / RECIPE, set(checksums.values())):
        return set()
    folder, generated = LocalFolder(root), {RECIPE}
    if manifest := folder.recorded:
        if not manifest.sample:
            return set()
        checksums |= {path: built.sha256 for path in manifest.outputs if (built := manifest.as_built(path))}
        generated |= {MANIFEST, INFOS}
    return generated | {path for path in checksums if folder.has(path) and sha256_of(root / path) == checksums[path]}


def _is_sample_recipe(path: Path, checksums: set[str]) -> bool:
    try:
        recipe = read_recipe(path)
    except InputError:
        return False
    sources = (source for config in recipe.configs.values() for _, source in config.inputs())
    inputs = (path.parent / address for source in sources for address in source.path)
    return recipe.sample and all(file.is_file() and sha256_of(file) in checksums for file in inputs)
