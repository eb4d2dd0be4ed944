"""A release as training data or as test sets."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mi_kh_tulu.checking.input import Input
from mi_kh_tulu.checking.sources import Place, Source, Sources
from mi_kh_tulu.errors import InputError, unknown
from mi_kh_tulu.release import KNOWN_CONFIGS, MANIFEST, PENDING, locate
from mi_kh_tulu.remote import HUB_SCHEME, HubAddress

if TYPE_CHECKING:
    from mi_kh_tulu.release import Folder


def _listed(config: str | Sequence[str] | None) -> list[str]:
    return [config] if isinstance(config, str) else list(config or ())


def release_at(location: Any, config: str | Sequence[str] | None = None) -> "Folder | None":
    """A folder or repo is a release if it has a manifest, or the files of a published config or of `config`."""
    text = str(location)
    is_repo = text.startswith(f"{HUB_SCHEME}datasets/") and not HubAddress.parse(text).path
    if not is_repo and not Path(text).expanduser().is_dir():
        return None
    from mi_kh_tulu.release import open_folder

    folder = open_folder(location)
    if folder.has(MANIFEST) or folder.has(PENDING):
        return folder
    configs = {place[0] for path in folder.paths() if (place := locate(path))}
    return folder if configs & {*KNOWN_CONFIGS, *_listed(config)} else None


def add_release(found: Sources, folder: "Folder", given: Input, splits: Sequence[str]) -> None:
    folder.require_finished()
    named, splits = _listed(given.config), [given.split] if given.split else splits
    prefix, root = "" if folder.name == "." else f"{folder.name}/", folder.address("").rstrip("/")
    before = len(found)
    for config in named or folder.manifest.configs:
        paths = folder.splits(config)
        if named and not paths.keys() & set(splits):
            raise InputError(f"{folder.name}, {config}: {unknown('split', splits[0], paths)}")
        for split in (split for split in splits if split in paths):
            corpus, place = folder.corpus(config, split, prefix), Place(root, paths[split], is_listed=True)
            found.sources.append(Source(corpus, (place,), given.swaps(corpus.name), config))
    if len(found) == before:
        raise InputError(f"{folder.name}: no config has a {' or '.join(splits)} split")
