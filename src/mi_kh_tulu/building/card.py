"""`card`: regenerate the card and metadata from the files that are there."""

from dataclasses import dataclass
from pathlib import Path

from mi_kh_tulu.auditing import measure_files, readings_of
from mi_kh_tulu.building.install import check_stays_inside, locked
from mi_kh_tulu.building.outputs import file_record, terms_of
from mi_kh_tulu.building.recipe import read_recipe
from mi_kh_tulu.cards import make_card
from mi_kh_tulu.corpus import Reading
from mi_kh_tulu.files import PathLike, write_whole
from mi_kh_tulu.release import INFOS, MANIFEST, README, RECIPE, LocalFolder, local_folder


@dataclass(frozen=True)
class CardResult:
    release: Path
    configs: list[str]
    changed: list[str]
    readings: list[Reading]


def card(release: PathLike) -> CardResult:
    """The checksums of data files are never refreshed: a file that was edited by hand stays its editor's."""
    folder = local_folder(release)
    with locked(folder.root):
        folder.require_finished()
        _take_terms_from_recipe(folder)
        made = make_card(folder, measure_files(folder))
        contents = {README: made.readme(folder.read(README)), INFOS: made.infos}
        if folder.recorded:
            folder.recorded.outputs[INFOS] = file_record(made.infos).model_copy(update={"rows": None})
            contents[MANIFEST] = folder.recorded.to_bytes()
        changed = [path for path, content in contents.items() if folder.read(path) != content]
        for path in changed:
            check_stays_inside(folder.root, path)
        for path in changed:
            write_whole(folder.local(path), contents[path])
    return CardResult(folder.root, list(made.files), changed, readings_of(made.files))


def _take_terms_from_recipe(folder: LocalFolder) -> None:
    """An adopted release has not been built, so this is how it gets a licence or version that it lacked."""
    manifest = folder.recorded
    if not manifest or not folder.has(RECIPE) or any(config.sources for config in manifest.configs.values()):
        return
    recipe = read_recipe(folder.local(RECIPE))
    manifest.version, manifest.repo = recipe.version, recipe.repo
    for name in manifest.configs.keys() & recipe.configs.keys():
        manifest.configs[name].terms = terms_of(name, recipe.configs[name])
        manifest.configs[name].credit = recipe.configs[name].credit
