"""Take over an existing release: keep its files as they are, and add a manifest, a card and a recipe."""

import shutil
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tomli_w

from mi_kh_tulu.auditing import Audit, DataFiles, audit, measure_files, readings_of
from mi_kh_tulu.building.install import complete
from mi_kh_tulu.building.prepare import forecast
from mi_kh_tulu.building.recipe import COPIED_KEYS, Thresholds
from mi_kh_tulu.building.recipe_record import record_recipe
from mi_kh_tulu.cards import has_card, stated_credits, with_manual
from mi_kh_tulu.corpus import Reading
from mi_kh_tulu.errors import InputError
from mi_kh_tulu.files import sha256_of, write_whole
from mi_kh_tulu.leaks import RULES_VERSION, Policy
from mi_kh_tulu.release import (
    CHANGES,
    LOGS,
    ORIGINAL_README,
    PUBLISHED,
    RAW,
    README,
    RECIPE,
    SPLITS,
    TRAIN,
    FileRecord,
    Folder,
    Grant,
    HubFolder,
    LocalFolder,
    Manifest,
    Terms,
    combine,
    data_path,
    log_path,
    log_paths,
    owner_of,
)

_RECIPE_HEADING = """\
# Validation and test are frozen: every build copies them byte for byte, and cleans train against them.
# To add training data, add a source to a config's `train` list and run `mi-kh-tulu build`.
# A config needs a `license` before `push` will upload new data for it.

"""


@dataclass(frozen=True)
class Adoption:
    sizes: dict[str, dict[str, tuple[int, int | None]]]
    """By config and split: the rows found, and the rows that the published card states."""
    recorded: Audit
    """Under the policy that the adopted release records."""
    strict: Audit
    forecast: dict[str, Counter[str]]
    """By config and reason: the training rows that the first build will drop."""
    unlicensed: list[str]
    readings: list[Reading]


def adopt(source: Folder, stage: Path, clone_readme: bytes | None) -> tuple[Adoption, list[str]]:
    """Also returns notes. The manual in `clone_readme` stays above the source's own README."""
    source.require_finished()
    files = measure_files(source)
    manifest = _manifest_of(source, files)
    _bring_data(source, files, stage, manifest)
    _bring_logs(source, stage, manifest)
    manifest.taken_in = {path: record.sha256 for path, record in manifest.checksummed.items() if source.has(path)}
    write_whole(stage / RECIPE, (_RECIPE_HEADING + tomli_w.dumps(_recipe(manifest, files))).encode())
    record_recipe(manifest, stage / RECIPE)
    recorded = complete(stage, manifest, with_manual(source.read(README), clone_readme)).audit
    assert recorded, "the manifest has a policy"
    try:
        dropped, notes = forecast(stage / RECIPE), []
    except InputError as error:
        dropped, notes = {}, [f"The first build will stop: {error}"]
    stated = {name: dict(zip(SPLITS, known.sizes, strict=True)) for name, known in PUBLISHED.items()}
    return Adoption(
        {name: {s: (file.rows, stated.get(name, {}).get(s)) for s, file in files[name].items()} for name in files},
        recorded,
        recorded if recorded.policy.is_strict else audit(LocalFolder(stage), files, Policy()),
        dropped,
        [name for name, config in manifest.configs.items() if not config.terms.license],
        readings_of(files),
    ), notes


def _manifest_of(source: Folder, files: DataFiles) -> Manifest:
    """The source's own, less what describes its build rather than its files."""
    manifest = source.manifest.model_copy(deep=True, update=stated_credits(source))
    manifest.policy = manifest.policy or Policy("published")
    manifest.signature, manifest.rules_version, manifest.adopted = manifest.policy.signature, RULES_VERSION, True
    manifest.outputs, manifest.earlier_logs, manifest.edits, manifest.pushed_card = {}, {}, {}, None
    manifest.repo = source.repo if isinstance(source, HubFolder) else manifest.repo
    manifest.configs = {n: manifest.configs[n].model_copy(update=stated_credits(source, n)) for n in files}
    for name, config in manifest.configs.items():
        config.frozen, config.benchmark = True, None
        config.splits = {split: config.splits[split] for split in files[name]}
    return manifest


def _copy(source: Folder, path: str, to: Path) -> None:
    to.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(source.local(path), to)


def _bring_data(source: Folder, files: DataFiles, stage: Path, manifest: Manifest) -> None:
    for name, splits in files.items():
        for split, file in splits.items():
            _copy(source, file.path, stage / RAW / file.path)
            _copy(source, file.path, stage / file.path)
            manifest.outputs[file.path] = FileRecord(sha256=file.sha256, rows=file.rows)
            if source.manifest.outputs.get(file.path) != manifest.outputs[file.path]:
                record = manifest.configs[name].splits[split]
                record.rows_in, record.removed = None, {}


def _bring_logs(source: Folder, stage: Path, manifest: Manifest) -> None:
    def keep(path: str, as_path: str) -> None:
        _copy(source, path, stage / as_path)
        known = source.manifest.earlier_logs.get(path)
        owner = (known.config if known else None) or owner_of(path, manifest.configs)
        manifest.earlier_logs[as_path] = FileRecord(sha256=sha256_of(stage / as_path), config=owner)

    ours = {path for name in manifest.configs for path in log_paths(name)}
    rebuilt = {log_path(name, part) for name in manifest.configs for part in (TRAIN, CHANGES)}
    for path in (path for path in source.paths() if path.startswith(f"{LOGS}/")):
        if path not in rebuilt and not (path in ours and path in source.manifest.outputs):
            keep(path, path)
            continue
        _copy(source, path, stage / path)
        checksum = sha256_of(stage / path)
        manifest.outputs[path] = FileRecord(sha256=checksum, rows=(stage / path).read_bytes().count(b"\n"))
        if path in rebuilt:  # The next build writes a log of this name, so the old one is also kept aside.
            keep(path, f"{LOGS}/earlier/{checksum[:8]}/{Path(path).name}")
    if source.has(ORIGINAL_README):
        keep(ORIGINAL_README, ORIGINAL_README)
    elif source.has(README) and not has_card(source):
        keep(README, ORIGINAL_README)


def _licence_keys(terms: Terms) -> dict[str, Any]:
    keys: dict[str, Any] = {"license": terms.license} if terms.license else {}
    if terms.withheld:
        return keys | {"redistribute": False}
    # A licence that we do not know was released only because its recipe gave a link, and allowed it.
    links = (link for licence, link in terms.links.items() if combine([Grant("", licence)]).withheld)
    return keys | {"license_link": link, "redistribute": True} if (link := next(links, None)) else keys


def _recipe(manifest: Manifest, files: DataFiles) -> dict[str, Any]:
    configs = {}
    for name, splits in files.items():
        record = manifest.configs[name]
        config = record.model_dump(include={"languages", "description", "citation", "homepage", "trust_columns"})
        config["credit"] = record.full_credit
        config["files"] = {split: file.path for split, file in splits.items() if file.path != data_path(name, split)}
        config = {key: value for key, value in config.items() if value} | _licence_keys(record.terms)
        for split, file in splits.items():
            raw = {"path": f"{RAW}/{file.path}"}
            config[split] = (
                [raw | {"header": False, "quoting": False}] if split == TRAIN else raw | {"sha256": file.sha256}
            )
        configs[name] = config
    top = manifest.model_dump(include=COPIED_KEYS, exclude_defaults=True)
    thresholds = Thresholds(**{name: getattr(manifest.policy, name) for name in Thresholds.model_fields})
    if changed := thresholds.model_dump(exclude_defaults=True):
        top["thresholds"] = changed
    return top | {"policy": "strict", "frozen": True, "configs": configs}
