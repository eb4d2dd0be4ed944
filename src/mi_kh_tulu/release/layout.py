"""Where each file of a release lies."""

import os
import re
from collections.abc import Iterable
from pathlib import Path, PurePosixPath

from mi_kh_tulu.text import language, named_language

TRAIN, VALIDATION, TEST = SPLITS = "train", "validation", "test"
README, INFOS, MANIFEST, PENDING = "README.md", "dataset_infos.json", "release.json", "release.pending.json"
RECIPE, RAW, LOGS = "release.toml", "raw", "decontamination"
ORIGINAL_README = "README.original.md"
CHANGES = "changes"
SHORT_HASH = 12
"""The digits of a split's SHA-256 by which a paper names it."""

NAME = r"[A-Za-z0-9](?:[A-Za-z0-9._-]{0,98}[A-Za-z0-9])?"
"""Safe as a folder, a tag, a `data_files` pattern and a Markdown code span."""
DATA_PATH = rf"(?:{NAME}/)+{NAME}\.tsv"

_PAIR_FOLDERS = {
    "en-mizo": ("MIZO/ENG-MIZO", "benchmark.tsv"),
    "en-khasi": ("KHASI/ENG-KHASI", "benchmark.tsv"),
    "en-tulu": ("TULU/ENG-TULU", "test.tsv"),
    "hi-gondi": ("GONDI/HIN-GON", "test.tsv"),
}
_MONO_CONFIGS = ("mono-mizo", "mono-khasi", "mono-hindi", "mono-kannada")
_MONO_FOLDER = "Monolingual"
_MONO_ENDINGS = {TRAIN: "_mono_cpt_train.tsv", VALIDATION: "_mono_perplexity_val.tsv", TEST: "_mono_test.tsv"}
KNOWN_CONFIGS = (*_PAIR_FOLDERS, *_MONO_CONFIGS)


def column_names(width: int) -> list[str]:
    return ["source", "target"] if width == 2 else ["text"]


def data_path(config: str, split: str) -> str:
    if config in _MONO_CONFIGS:
        return f"{_MONO_FOLDER}/{config.removeprefix('mono-')}{_MONO_ENDINGS[split]}"
    folder, test = _PAIR_FOLDERS.get(config, (config, "test.tsv"))
    return f"{folder}/{ {TRAIN: 'train.tsv', VALIDATION: 'val.tsv', TEST: test}[split] }"


def log_path(config: str, part: str) -> str:
    """`part` is a split, or `CHANGES`."""
    return f"{LOGS}/{config}.{part}.jsonl"


def log_paths(config: str) -> list[str]:
    return [log_path(config, part) for part in (*SPLITS, CHANGES)]


def is_inside(path: str) -> bool:
    """Whether a path from a manifest or the Hub stays within the release."""
    parts = path.split("/")
    return not re.search(r"[\\:\0]", path) and all(part not in ("", ".", "..", ".git") for part in parts)


def languages_of(config: str) -> list[str]:
    return [language(word).code for word in config.removeprefix("mono-").split("-")[:2]]


def locate(path: str) -> tuple[str, str] | None:
    """The config and split that the layout gives this file, if any."""
    if not re.fullmatch(DATA_PATH, path):
        return None
    folder, name = str(PurePosixPath(path).parent), PurePosixPath(path).name
    for split, ending in _MONO_ENDINGS.items():
        if folder == _MONO_FOLDER and name.endswith(ending):
            words = re.split("[-_.]", name.removesuffix(ending).lower())
            names = (known.name.lower().replace(" ", "_") for known in map(named_language, words) if known)
            return "mono-" + next(names, "_".join(words)), split
    others = [folder] if re.fullmatch("[a-z]+-[a-z]+", folder) else []
    return next(((c, s) for c in (*_PAIR_FOLDERS, *others) for s in SPLITS if data_path(c, s) == path), None)


def discover(paths: Iterable[str]) -> dict[str, dict[str, list[str]]]:
    """The files of each config and split, for a release with no manifest."""
    found: dict[str, dict[str, list[str]]] = {config: {} for config in KNOWN_CONFIGS}
    for path in sorted(paths):
        if place := locate(path):
            found.setdefault(place[0], {}).setdefault(place[1], []).append(path)
    return {config: {s: files[s] for s in SPLITS if s in files} for config, files in found.items() if files}


def is_released_file(file: Path) -> bool:
    """Whether a file is a split of a release, whose quotes and first row are always text."""
    root, path = os.path.split(file.absolute())  # As strings, since `check` asks this of thousands of files.
    while path.endswith(".tsv") and (parts := os.path.split(root))[1]:
        root, path = parts[0], f"{parts[1]}/{path}"
        if os.access(manifest := f"{root}/{MANIFEST}", os.R_OK):
            if f'"path": "{path}"'.encode() in Path(manifest).read_bytes():
                return True
        elif os.access(f"{root}/{README}", os.F_OK) and (place := locate(path)) and place[0] in KNOWN_CONFIGS:
            return True
    return False
