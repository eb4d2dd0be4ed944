"""`card`: accept hand edits, and regenerate the card and metadata from the files that are there."""

from dataclasses import dataclass
from pathlib import Path

from mi_kh_tulu.auditing import measure_files, readings_of
from mi_kh_tulu.building.accepting import AcceptedEdit, accept_edits
from mi_kh_tulu.building.edited_rows import pending_edits, take_into_recipe
from mi_kh_tulu.building.edits import require_credits_kept
from mi_kh_tulu.building.install import check_stays_inside, keep_original_readme, locked
from mi_kh_tulu.building.recipe import read_recipe
from mi_kh_tulu.building.recipe_record import changed_keys, find_recipe, record_keys
from mi_kh_tulu.building.source_records import terms_of
from mi_kh_tulu.cards import make_card
from mi_kh_tulu.corpus import Reading
from mi_kh_tulu.errors import InputError
from mi_kh_tulu.files import PathLike, write_whole
from mi_kh_tulu.release import (
    INFOS,
    MANIFEST,
    ORIGINAL_README,
    README,
    About,
    FileRecord,
    LocalFolder,
    Manifest,
    local_folder,
)
from mi_kh_tulu.remote import Fetcher, is_remote

_TERMS_KEYS = ("license", "license_name", "license_link", "credit", "redistribute")


@dataclass(frozen=True)
class CardResult:
    release: Path
    configs: list[str]
    changed: list[str]
    readings: list[Reading]
    edits: list[AcceptedEdit]
    notes: list[str]


def card(release: PathLike) -> CardResult:
    folder = local_folder(release)
    with locked(folder.root):
        folder.require_finished()
        for path in (README, INFOS, MANIFEST):
            check_stays_inside(folder.root, path)
        files, manifest = measure_files(folder), folder.recorded
        recipe = find_recipe(folder.root, manifest) if manifest else None
        edits = []
        if manifest:
            before = LocalFolder(folder.root)
            if manifest.adopted and recipe:
                _take_terms(manifest, recipe)
            require_credits_kept(before, manifest)
            edits = accept_edits(folder, files)
        made = make_card(folder, files)
        contents = {README: made.readme(folder.read(README)), INFOS: made.infos}
        original = [ORIGINAL_README] if keep_original_readme(folder, made, folder.read(README)) else []
        notes = [_update_recipe(folder, recipe, name) for name in pending_edits(folder)]
        if manifest:
            manifest.outputs[INFOS] = FileRecord(sha256=FileRecord.of(made.infos).sha256)
            contents[MANIFEST] = manifest.to_bytes()
        changed = [path for path, content in contents.items() if folder.read(path) != content]
        for path in changed:
            write_whole(folder.local(path), contents[path])
    return CardResult(folder.root, list(files), changed + original, readings_of(files), edits, notes)


def _take_terms(manifest: Manifest, path: Path) -> None:
    """An adopted release has not been built, so this is how it gets a licence or version that it lacked."""
    recipe, changed = read_recipe(path), changed_keys(manifest, path)
    for key in About.model_fields:
        setattr(manifest, key, getattr(recipe, key))
    for name in manifest.configs.keys() & recipe.configs.keys():
        record, config = manifest.configs[name], recipe.configs[name]
        record.description, record.citation, record.homepage = config.description, config.citation, config.homepage
        if any(f"configs.{name}.{key}" in changed for key in _TERMS_KEYS):
            record.terms, record.credit = terms_of(name, config), config.credit
    record_keys(manifest, path, (*About.model_fields, *_TERMS_KEYS))


def _update_recipe(folder: LocalFolder, recipe: Path | None, name: str) -> str:
    """Returns a note. What cannot be taken in now is left to the next build, which stops if it cannot do so either."""
    try:
        config = read_recipe(recipe).configs.get(name) if recipe else None
        if not recipe or not config or any(is_remote(a) for _, source in config.inputs() for a in source.path):
            return f"{name}: its recipe or inputs are not at hand, so the next build writes the edit into the recipe."
        take_into_recipe(folder, recipe, name, config, Fetcher(recipe.parent))
    except InputError as error:
        return f"{name}: {recipe} does not hold the edited rows yet: {error}"
    return f"{name}: {recipe} now holds the edited rows, so later builds keep them."
