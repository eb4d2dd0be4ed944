"""Take over an existing release: keep its files as they are, and add a manifest, a card and a recipe."""

import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tomli_w

from mi_kh_tulu.auditing import Audit, DataFiles, audit, measure_files, readings_of
from mi_kh_tulu.building.install import complete
from mi_kh_tulu.building.recipe import Thresholds
from mi_kh_tulu.corpus import Reading
from mi_kh_tulu.files import sha256_of, write_whole
from mi_kh_tulu.leaks import Policy
from mi_kh_tulu.release import (
    CHANGES,
    INFOS,
    LOGS,
    MANIFEST,
    PUBLISHED,
    README,
    RECIPE,
    SPLITS,
    TRAIN,
    FileRecord,
    Folder,
    HubFolder,
    LocalFolder,
    Manifest,
    data_path,
    log_path,
    log_paths,
)

REGENERATED = (README, INFOS, MANIFEST)
_RAW = "raw"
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
    unlicensed: list[str]
    readings: list[Reading]


def adopt(source: Folder, stage: Path) -> Adoption:
    source.require_finished()
    files = measure_files(source)
    old = source.manifest
    policy = old.policy or Policy("published")
    manifest = old.model_copy(deep=True, update={"policy": policy, "signature": policy.signature, "adopted": True})
    manifest.configs = {name: config for name, config in manifest.configs.items() if name in files}
    manifest.outputs, manifest.earlier_logs = {}, {}
    manifest.repo = source.repo if isinstance(source, HubFolder) else old.repo

    def bring(path: str, to: str) -> None:
        (stage / to).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source.local(path), stage / to)

    for name, splits in files.items():
        config = manifest.configs[name]
        config.frozen, config.splits = True, {split: config.splits[split] for split in splits}
        for split, file in splits.items():
            bring(file.path, f"{_RAW}/{file.path}")
            bring(file.path, file.path)
            manifest.outputs[file.path] = FileRecord(sha256=file.sha256, rows=file.rows)
            if old.outputs.get(file.path) != manifest.outputs[file.path]:
                config.splits[split].rows_in, config.splits[split].removed = None, {}
    ours = {path for name in files for path in log_paths(name)}
    rebuilt = {log_path(name, part) for name in files for part in (TRAIN, CHANGES)}
    for path in (path for path in source.paths() if path.startswith(f"{LOGS}/")):
        bring(path, path)
        checksum = sha256_of(stage / path)
        if path in rebuilt:  # The next build writes a log of this name, so the old one is also kept aside.
            aside = f"{LOGS}/earlier/{checksum[:8]}/{Path(path).name}"
            bring(path, aside)
            manifest.earlier_logs[aside] = FileRecord(sha256=checksum)
        if path in rebuilt or (path in ours and path in old.outputs):
            manifest.outputs[path] = FileRecord(sha256=checksum, rows=(stage / path).read_bytes().count(b"\n"))
        else:
            manifest.earlier_logs[path] = FileRecord(sha256=checksum)

    write_whole(stage / RECIPE, (_RECIPE_HEADING + tomli_w.dumps(_recipe(manifest, files))).encode())
    recorded = complete(stage, manifest, source.read(README)).audit
    assert recorded, "the manifest has a policy"
    stated = {name: dict(zip(SPLITS, known.sizes, strict=True)) for name, known in PUBLISHED.items()}
    return Adoption(
        {name: {s: (file.rows, stated.get(name, {}).get(s)) for s, file in files[name].items()} for name in files},
        recorded,
        recorded if policy.is_strict else audit(LocalFolder(stage), files, Policy()),
        [name for name, config in manifest.configs.items() if not config.terms.license],
        readings_of(files),
    )


def _recipe(manifest: Manifest, files: DataFiles) -> dict[str, Any]:
    configs = {}
    for name, splits in files.items():
        record = manifest.configs[name]
        config = record.model_dump(include={"languages", "description", "trust_columns"}, exclude_defaults=True)
        config |= {"license": record.terms.license, "credit": record.full_credit}
        config["files"] = {split: file.path for split, file in splits.items() if file.path != data_path(name, split)}
        config = {key: value for key, value in config.items() if value}
        if record.terms.withheld:
            config["redistribute"] = False
        for split, file in splits.items():
            raw = {"path": f"{_RAW}/{file.path}"}
            config[split] = (
                [raw | {"header": False, "quoting": False}] if split == TRAIN else raw | {"sha256": file.sha256}
            )
        configs[name] = config
    top = manifest.model_dump(
        include={"name", "version", "repo", "description", "sample", "seed"}, exclude_defaults=True
    )
    thresholds = Thresholds(**{name: getattr(manifest.policy, name) for name in Thresholds.model_fields})
    if changed := thresholds.model_dump(exclude_defaults=True):
        top["thresholds"] = changed
    return top | {"policy": "strict", "frozen": True, "configs": configs}
