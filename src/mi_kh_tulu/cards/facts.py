"""Check a stored card against a release's files. Only facts count, so a card in other words passes."""

import json
import re
from collections.abc import Iterator
from typing import Any

from mi_kh_tulu.auditing import DataFiles
from mi_kh_tulu.cards import metadata
from mi_kh_tulu.cards.front_matter import Metadata, as_list
from mi_kh_tulu.cards.hub_terms import hub_licence
from mi_kh_tulu.cards.outline import Outline
from mi_kh_tulu.cards.readme import Readme
from mi_kh_tulu.cards.removals import Removals
from mi_kh_tulu.cards.sizes import stated_sizes
from mi_kh_tulu.cards.tables import Tables
from mi_kh_tulu.errors import InputError
from mi_kh_tulu.release import INFOS, README, SPLITS, Folder, Manifest

_FACT = re.compile(r"[\d,]+|[0-9a-f]{12}|allowed|not allowed|not known")


def has_card(folder: Folder) -> bool:
    return b"<!-- card:start" in (folder.read(README) or b"")


def card_problems(folder: Folder, files: DataFiles) -> list[str]:
    """Where the generated metadata and tables contradict the files or the manifest."""
    expected = metadata.front_matter(folder.manifest, files)
    infos = json.loads(metadata.dataset_infos(folder.manifest, files)).values()
    try:
        readme = Readme.parse(folder.read(README))
        faults = {
            README: _front_matter_fault(readme.metadata, expected) or _table_fault(readme, folder.manifest, files),
            INFOS: _infos_fault(_stored_infos(folder), list(infos)),
        }
    except InputError as error:
        return [str(error)]
    return [f"{path} is stale: {fault}; `card` or `build` regenerates it" for path, fault in faults.items() if fault]


def wrong_sizes(folder: Folder, files: DataFiles) -> list[str]:
    """The sizes in the maintainer's own text that contradict the files."""
    try:
        readme = Readme.parse(folder.read(README))
    except InputError:
        return []  # `card_problems` names that.
    first_line = readme.to_bytes().count(b"\n") - readme.body.count("\n") + 1
    return [
        f"{README}, line {first_line + size.line}: {size.config} {size.split} is said to have {size.rows:,} rows, "
        f"but {file.path} has {file.rows:,}; correct or delete that figure"
        for size in stated_sizes(Outline(readme.prose), folder.manifest.configs)
        if (file := files.get(size.config, {}).get(size.split)) and file.rows != size.rows
    ]


def stated_credits(folder: Folder, config: str | None = None) -> dict[str, str]:
    """The `citation` and `homepage` that stored metadata gives all configs alike, or else one config alone."""
    front = Readme.parse(folder.read(README)).metadata
    infos = [info for info in (*_stored_infos(folder), *as_list(front.get("dataset_info"))) if isinstance(info, dict)]
    credits = {}
    for key in metadata.CREDIT_KEYS:
        stated = {str(info.get("config_name")): info[key] for info in infos if info.get(key)}
        values = [stated.get(str(info.get("config_name"))) for info in infos]
        is_shared = bool(values) and all(value == values[0] for value in values)
        if config is None:
            credits[key] = (values[0] if is_shared else None) or front.get(key)
        elif not is_shared:
            credits[key] = stated.get(config)
    return {key: value for key, value in credits.items() if isinstance(value, str)}


def _stored_infos(folder: Folder) -> list[dict[str, Any]]:
    try:
        return [info | {"config_name": name} for name, info in json.loads(folder.read(INFOS) or b"").items()]
    except (ValueError, AttributeError, TypeError):
        return []


def _front_matter_fault(stated: Metadata, expected: Metadata) -> str | None:
    licences = sorted({hub_licence(str(name)) for name in as_list(stated.get("license"))})
    if licences != expected.get("license", licences):
        return f"its `license` should be {', '.join(expected['license'])}"
    if list(map(_loading_facts, as_list(stated.get("configs")))) != list(map(_loading_facts, expected["configs"])):
        return "its `configs` would not load the files as they are"
    return _infos_fault(as_list(stated.get("dataset_info")), expected["dataset_info"])


def _loading_facts(config: Any) -> Any:
    """Of the description only its last word counts, which is the digest of the files."""
    return config | {"description": str(config.get("description")).split()[-1:]} if isinstance(config, dict) else None


def _infos_fault(stated: list[Any], expected: list[dict[str, Any]]) -> str | None:
    """`datasets-cli test --save_info` reorders the configs, adds keys, and drops licences."""

    def sizes(info: dict[str, Any]) -> list[tuple[Any, ...]]:
        splits = info["splits"].values() if isinstance(info["splits"], dict) else info["splits"]
        return [(split["name"], split["num_examples"], split["num_bytes"]) for split in splits]

    try:
        found = {info["config_name"]: info for info in stated}
        if found.keys() != {info["config_name"] for info in expected}:
            return "it does not describe the configs that there are"
        for info in expected:
            name = info["config_name"]
            if (found[name]["features"], sizes(found[name])) != (info["features"], sizes(info)):
                return f"the sizes or columns of {name} are not those of its files"
            if found[name].get("license") not in (None, "", info["license"]):
                return f"the licence of {name} should be {info['license'] or 'left out'}"
    except (KeyError, TypeError):
        return "its description of the configs is damaged"
    return None


def _table_fault(readme: Readme, manifest: Manifest, files: DataFiles) -> str | None:
    """A figure counts if today's card has one under the same row and column labels."""
    if not readme.has_card:
        return "it has no generated card"
    tables, removals = Tables(manifest, files), Removals(manifest, files)
    current = [tables.splits(), tables.monolingual(), tables.hashes(), tables.licences()]
    current += [removals.test(), removals.validation(), *map(removals.reasons, SPLITS)]
    expected: dict[tuple[str, ...], set[str]] = {}
    for labels, value in _figures("\n\n".join(current)):
        expected.setdefault(labels, set()).add(value)
    for labels, value in _figures(readme.generated):
        if value not in expected.get(labels, [value]):
            return f"a generated table wrongly gives {value} for {labels[1]}, {labels[2]}"
    return None


def _figures(markdown: str) -> Iterator[tuple[tuple[str, ...], str]]:
    for table in Outline(markdown).tables:
        header, *rows = table.rows
        for row in rows:
            for column, cell in zip(header[1:], row[1:], strict=True):
                if _FACT.fullmatch(cell):
                    yield (header[0], row[0], column), cell
