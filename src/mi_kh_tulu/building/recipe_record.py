"""Which recipe made a release, and has it or one of its local inputs changed since?"""

import hashlib
import json
import tomllib
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from mi_kh_tulu.building.recipe import AddedRows, Recipe, read_recipe
from mi_kh_tulu.building.source_files import addresses_of
from mi_kh_tulu.building.source_records import terms_of
from mi_kh_tulu.files import sha256_of, write_whole
from mi_kh_tulu.release import RECIPE, SHORT_HASH, Manifest, licence_id
from mi_kh_tulu.remote import Fetcher, cache_folder, is_remote, public_name


def _digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()[:SHORT_HASH]


def _values(recipe: Path) -> dict[str, Any]:
    return tomllib.loads(recipe.read_text("utf-8-sig"))


def _digests(recipe: Path) -> tuple[dict[str, str], dict[str, dict[str, str]]]:
    """Of the top-level keys, and of each config's. They are of values, so comments and layout do not count."""
    values = _values(recipe)
    for config in values["configs"].values():
        if "added_rows" in config and (added := recipe.parent / config["added_rows"]).is_file():
            config["added_rows"] = sha256_of(added)  # `card` rewrites this input between builds.
    top = {key: _digest(values[key]) for key in sorted(values.keys() - {"configs", "out"})}
    return top, {name: {k: _digest(table[k]) for k in sorted(table)} for name, table in values["configs"].items()}


def record_recipe(manifest: Manifest, recipe: Path) -> None:
    manifest.recipe, configs = _digests(recipe)
    for name, record in manifest.configs.items():
        record.recipe = configs[name]


def record_keys(manifest: Manifest, recipe: Path, keys: Collection[str]) -> None:
    """Note that the release now follows these keys, at the top level and in every config."""
    if manifest.recipe is None:
        return

    def updated(recorded: dict[str, str], current: dict[str, str]) -> dict[str, str]:
        digests = {key: (current if key in keys else recorded).get(key) for key in sorted(recorded | current)}
        return {key: digest for key, digest in digests.items() if digest}

    top, configs = _digests(recipe)
    manifest.recipe = updated(manifest.recipe, top)
    for name in manifest.configs.keys() & configs.keys():
        manifest.configs[name].recipe = updated(manifest.configs[name].recipe, configs[name])


def _recipes_near(release: Path) -> Iterator[Path]:
    """Those in the release's folder or the one above, whose `out` is the release."""
    release = release.resolve()
    for folder in (release, release.parent):
        for path in sorted(folder.glob("*.toml"), key=lambda path: (path.name != RECIPE, path)):
            try:
                values = _values(path)
            except (OSError, ValueError):
                if path.name == RECIPE:  # It may well be ours, and must not pass for unchanged.
                    yield path
                continue
            if "configs" in values and (folder / str(values.get("out", "."))).resolve() == release:
                yield path


def _note_of(release: Path, manifest: Manifest) -> Path:
    """Where this machine notes the recipe. A path in the release would make its bytes depend on where it is built."""
    inputs = sorted(_recorded_inputs(manifest))
    return cache_folder() / "recipes" / _digest([str(release.resolve()), manifest.name, list(manifest.configs), inputs])


def remember_recipe(release: Path, manifest: Manifest, recipe: Path) -> None:
    note = _note_of(release, manifest)
    with suppress(OSError):
        if list(_recipes_near(release)) == [recipe.resolve()]:
            note.unlink(missing_ok=True)
        else:
            write_whole(note, bytes(recipe.resolve()))


def find_recipe(release: Path, manifest: Manifest) -> Path | None:
    with suppress(OSError):
        if (noted := Path(_note_of(release, manifest).read_text())).is_file():
            return _short(noted)
    return next(map(_short, _recipes_near(release)), None)


def _short(path: Path) -> Path:
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


def changed_keys(manifest: Manifest, path: Path) -> list[str]:
    """The keys of the recipe that are not as they were in the build, such as `configs.en-tulu.license`."""
    recipe = read_recipe(path)
    changed = [f"configs.{name}" for name in sorted(recipe.configs.keys() ^ manifest.configs.keys())]
    if manifest.recipe is None:
        return changed + list(_contradicted_keys(manifest, recipe))
    top, configs = _digests(path)
    tables = [("", manifest.recipe, top)]
    tables += [(f"configs.{n}.", record.recipe, configs[n]) for n, record in manifest.configs.items() if n in configs]
    for prefix, recorded, current in tables:
        changed += [prefix + key for key in recorded | current if recorded.get(key) != current.get(key)]
    return changed


def _contradicted_keys(manifest: Manifest, recipe: Recipe) -> Iterator[str]:
    """Format version 1 has no digests, so only what its manifest states can be compared."""
    stated = ["name", "version", "repo", "description", "sample", *(() if manifest.adopted else ["seed"])]
    yield from (key for key in stated if getattr(recipe, key) != getattr(manifest, key))
    if not recipe.frozen and recipe.leak_policy() != manifest.policy:  # A takeover records `published` until a build.
        yield "policy"
    for name, record in manifest.configs.items():
        if config := recipe.configs.get(name):
            stated_licences = (source.license or config.license for _, source in config.inputs())
            licences = {
                licence and licence_id(licence) for licence in (*stated_licences, *filter(None, [config.license]))
            }
            # The name of a mix of the same licences may differ between versions.
            is_same_mix = licences == {source.license for source in record.sources}
            if not is_same_mix and terms_of(name, config).license != record.terms.license:
                yield f"configs.{name}.license"
            if config.redistribute is False and not record.terms.withheld:
                yield f"configs.{name}.redistribute"
            if config.credit not in (record.credit, record.full_credit):
                yield f"configs.{name}.credit"


def _recorded_inputs(manifest: Manifest) -> set[tuple[str, str]]:
    inputs = [file for config in manifest.configs.values() for source in config.sources for file in source.inputs]
    outside = [file for record in manifest.outside_tests + manifest.outside_train for file in record.files]
    return {(file.file, file.sha256) for file in inputs} | {(file.file, file.sha256) for file in outside}


def changed_inputs(manifest: Manifest, path: Path) -> list[str]:
    """The local inputs that are at hand, and that the release was not made from."""
    recipe, recorded = read_recipe(path), _recorded_inputs(manifest)
    sources = [source for config in recipe.configs.values() for _, source in config.inputs()]
    sources = [s for s in sources + recipe.outside_tests + recipe.outside_train if not isinstance(s, AddedRows)]
    addresses = [address for source in sources for address in addresses_of(source, Fetcher(path.parent))]
    # The inputs of an adopted release are copies of its data files.
    copies = {record.sha256 for file in manifest.outputs if (record := manifest.as_built(file))}
    changed = []
    for address in dict.fromkeys(addresses):
        if not is_remote(address) and (file := path.parent / Path(address).expanduser()).is_file():
            checksum = sha256_of(file)
            if (public_name(address), checksum) not in recorded and checksum not in copies:
                changed.append(address)
    return changed
