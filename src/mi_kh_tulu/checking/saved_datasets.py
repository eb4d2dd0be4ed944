"""The folders that `datasets` writes with `save_to_disk`: Arrow shards, and JSON files that describe them."""

import hashlib
import json
import posixpath
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from mi_kh_tulu.errors import InputError

if TYPE_CHECKING:
    from mi_kh_tulu.checking.listing import Entry

_STATE, _INFO, _SPLITS = "state.json", "dataset_info.json", "dataset_dict.json"
_COUNTS = ("splits", "download_checksums", "download_size", "dataset_size", "size_in_bytes")


def descriptions(entries: Sequence["Entry"]) -> dict["Entry", dict[str, Any]]:
    """The entries that describe a saved dataset, with their content. Stops if a shard that they list is missing."""
    by_place = {entry.place: entry for entry in entries}
    found = {}
    for entry in entries:
        folder, name = posixpath.split(entry.place)
        info = by_place.get(posixpath.join(folder, _INFO))
        if name == _SPLITS:
            found[entry] = _read(entry)
        elif name == _STATE and info:
            found |= {entry: _read(entry), info: _read(info)}
            for shard in found[entry].get("_data_files", ()):
                if posixpath.join(folder, shard["filename"]) not in by_place:
                    raise InputError(f"{entry.name} lists {shard['filename']}, which is not there")
    return found


def is_cache(entry: "Entry", described: set[str]) -> bool:
    """`map` and `filter` leave their results beside a saved dataset's shards."""
    folder, name = posixpath.split(entry.place)
    return name.startswith("cache-") and posixpath.join(folder, _STATE) in described


def after_cleaning(place: str, content: dict[str, Any], job: str) -> bytes:
    """A description without what held only for the old rows. `datasets` keys its cache on the fingerprint."""
    name = posixpath.basename(place)
    if name == _STATE:
        content = content | {"_fingerprint": hashlib.sha256(f"{job}{place}".encode()).hexdigest()[:16]}
    elif name == _INFO:
        content = {key: value for key, value in content.items() if key not in _COUNTS}
    return json.dumps(content, indent=2).encode()


def _read(entry: "Entry") -> dict[str, Any]:
    try:
        return dict(json.loads(entry.filesystem.cat_file(entry.path)))
    except (ValueError, TypeError) as error:
        raise InputError(f"{entry.name} is damaged ({error})") from error
