"""What `datasets` and the Hub read: the card's YAML and `dataset_infos.json`."""

import hashlib
import json
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from mi_kh_tulu.cards.front_matter import Metadata
from mi_kh_tulu.cards.hub_terms import hub_licences, other_licence, size_category
from mi_kh_tulu.release import Manifest, column_names
from mi_kh_tulu.text import language

if TYPE_CHECKING:
    from mi_kh_tulu.auditing import DataFiles

CREDIT_KEYS = ("citation", "homepage")
SAMPLE_NOTICE = (
    "This is a sample that shows the format. It is model-written, unchecked by speakers, "
    "and not for training or evaluation."
)


def digest_of(checksums: Iterable[str]) -> str:
    return hashlib.sha256(" ".join(checksums).encode()).hexdigest()


def describe_config(manifest: Manifest, name: str) -> str:
    config = manifest.configs[name]
    names = "–".join(language(code).name for code in config.languages)
    kind = "parallel" if len(config.languages) == 2 else "monolingual"
    notice = SAMPLE_NOTICE if manifest.sample else None
    return " ".join(filter(None, [f"{names} {kind} text.", notice, config.description]))


def credits_of(manifest: Manifest, name: str) -> dict[str, str]:
    """A config's citation and homepage: its own, or else the release's."""
    stated = {key: getattr(manifest.configs[name], key) or getattr(manifest, key) for key in CREDIT_KEYS}
    return {key: value for key, value in stated.items() if value}


def in_listing_order(manifest: Manifest, names: Iterable[str]) -> list[str]:
    """No config loads if the first one's files are gone, so a config that users may delete is never first."""

    def may_be_deleted(name: str) -> bool:
        return not manifest.configs[name].terms.commercial or bool(manifest.configs[name].terms.withheld)

    names = list(names)
    first = min(names, key=may_be_deleted)
    return [first, *(name for name in names if name != first)]


def _infos(manifest: Manifest, files: "DataFiles") -> dict[str, dict[str, Any]]:
    return {
        name: {
            "config_name": name,
            "description": describe_config(manifest, name),
            **credits_of(manifest, name),
            "license": manifest.configs[name].terms.license or "",
            "features": [{"name": c, "dtype": "string"} for c in column_names(len(manifest.configs[name].languages))],
            "splits": [{"name": s, "num_bytes": f.cell_bytes, "num_examples": f.rows} for s, f in files[name].items()],
            "download_size": sum(file.size for file in files[name].values()),
            "dataset_size": sum(file.cell_bytes for file in files[name].values()),
        }
        for name in in_listing_order(manifest, files)
    }


def front_matter(manifest: Manifest, files: "DataFiles") -> Metadata:
    """The keys that are always generated."""
    configs = [
        {
            "config_name": name,
            **({"default": True} if position == 0 else {}),
            # `datasets` keys its cache on the description, so the digest keeps it from serving old rows.
            "description": f"{info['description']} sha256:{digest_of(file.sha256 for file in files[name].values())}",
            "data_files": [{"split": split, "path": file.path} for split, file in files[name].items()],
            "sep": "\t",
            "lineterminator": "\n",
            "quoting": 3,
            "na_filter": False,
            "skip_blank_lines": False,
            "column_names": [feature["name"] for feature in info["features"]],
            "features": info["features"],
        }
        for position, (name, info) in enumerate(_infos(manifest, files).items())
    ]
    records = [manifest.configs[name] for name in files]
    licences = hub_licences(record.terms for record in records)
    return {
        "language": sorted({code for r in records for label in r.languages if (code := language(label).iso_code)}),
        **({"license": licences} if licences else {}),
        "configs": configs,
        "dataset_info": list(_infos(manifest, files).values()),
    }


def default_keys(manifest: Manifest, files: "DataFiles") -> Metadata:
    """The keys that are written unless the maintainer has: most are what the Hub's search filters by."""
    records = [manifest.configs[name] for name in files]
    widths = {len(record.languages) for record in records}
    kinds = [(2, "translation", "parallel-corpus"), (1, "text-generation", "monolingual-corpus")]
    spoken = [language(label) for record in records for label in record.languages]
    names = {known.name.lower().replace(" ", "-") for known in spoken if known.iso_code not in (None, "en")}
    return {
        "task_categories": [task for width, task, _ in kinds if width in widths],
        "size_categories": [size_category(sum(file.rows for splits in files.values() for file in splits.values()))],
        "tags": [*(tag for width, _, tag in kinds if width in widths), *sorted(names)],
        **other_licence(record.terms for record in records),
    }


def dataset_infos(manifest: Manifest, files: "DataFiles") -> bytes:
    infos = _infos(manifest, files)
    for info in infos.values():
        info["features"] = {feature["name"]: {"dtype": "string", "_type": "Value"} for feature in info["features"]}
        info["splits"] = {split["name"]: split for split in info["splits"]}
    return json.dumps(infos, indent=2, ensure_ascii=False).encode() + b"\n"
