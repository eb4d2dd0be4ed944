"""The dataset card: everything in a release that is generated from its data files."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from importlib.resources import files as package_files
from typing import Any

from jinja2 import Environment, StrictUndefined

from mi_kh_tulu.auditing import Audit, Survey, audit
from mi_kh_tulu.cards import metadata
from mi_kh_tulu.cards.readme import Readme
from mi_kh_tulu.cards.tables import Tables, escape
from mi_kh_tulu.release import INFOS, README, TEST, Folder, Manifest, column_names
from mi_kh_tulu.text import Forms


@dataclass(frozen=True)
class Card:
    title: str
    front_matter: dict[str, Any]
    body: str
    infos: bytes
    files: Survey
    audit: Audit | None

    def readme(self, existing: bytes | None) -> bytes:
        return Readme.parse(existing or f"# {escape(self.title)}\n".encode()).rendered(self.front_matter, self.body)

    def stale_files(self, folder: Folder) -> list[str]:
        """Compared by value, so that reformatting is no fault."""
        readme = Readme.parse(folder.read(README) or b"")
        stated = readme.metadata
        is_current = readme.generated == self.body and all(
            _infos_agree(stated.get(key), value) if key == "dataset_info" else stated.get(key) == value
            for key, value in self.front_matter.items()
        )
        try:
            infos = list(json.loads(folder.read(INFOS) or b"").values())
        except (ValueError, AttributeError):
            infos = []
        return [README] * (not is_current) + [INFOS] * (not _infos_agree(infos, json.loads(self.infos).values()))


def _infos_agree(stated: Any, expected: Iterable[dict[str, Any]]) -> bool:
    """`datasets-cli test --save_info` reorders the configs, adds keys, and drops descriptions and licences."""

    def sizes(info: dict[str, Any]) -> list[tuple[Any, ...]]:
        splits = info["splits"].values() if isinstance(info["splits"], dict) else info["splits"]
        return [(split["name"], split["num_examples"], split["num_bytes"]) for split in splits]

    wanted = {info["config_name"]: info for info in expected}
    try:
        found = {info["config_name"]: info for info in (stated if isinstance(stated, list) else [stated])}
        return found.keys() == wanted.keys() and all(
            (found[name]["features"], sizes(found[name])) == (info["features"], sizes(info))
            and all(found[name].get(key) in (None, "", info[key]) for key in ("description", "license"))
            for name, info in wanted.items()
        )
    except (KeyError, TypeError):
        return False


def make_card(folder: Folder, files: Survey) -> Card:
    """The card that a release's files call for. Its claims come from checking them again."""
    manifest = folder.manifest
    checked = audit(folder, files, manifest.policy) if manifest.policy else None
    test_lengths = {
        name: [Forms(column).token_counts.mean() for column in folder.corpus(name, TEST).read_all().columns]
        for name in files
        if TEST in files[name]
    }
    body = _render(manifest, Tables(manifest, files, checked, test_lengths))
    front_matter, infos = metadata.front_matter(manifest, files), metadata.dataset_infos(manifest, files)
    return Card(manifest.name, front_matter, body, infos, files, checked)


def _render(manifest: Manifest, tables: Tables) -> str:
    environment = Environment(trim_blocks=True, undefined=StrictUndefined)
    environment.filters["escape_text"] = escape
    template = environment.from_string(package_files(__package__).joinpath("card.md.jinja").read_text("utf-8"))
    example = metadata.in_listing_order(manifest, tables.files)[0]
    comparisons = tables.audit.comparisons if tables.audit else []
    return template.render(
        manifest=manifest,
        files=tables.files,
        audit=tables.audit,
        tables=tables,
        sample_notice=metadata.SAMPLE_NOTICE,
        frozen_overlap=sum(len(comparison.leaks) for comparison in comparisons if comparison.tolerated),
        example=example,
        example_path=list(tables.files[example].values())[-1].path,
        example_columns=json.dumps(column_names(len(manifest.configs[example].languages))),
    ).strip("\n")
