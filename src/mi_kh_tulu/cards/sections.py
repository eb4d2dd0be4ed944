"""The card's text, section by section."""

import json
from functools import cache
from importlib.resources import files as package_files

from jinja2 import Environment, StrictUndefined, Template

from mi_kh_tulu.auditing import Audit, DataFiles
from mi_kh_tulu.cards import history, metadata
from mi_kh_tulu.cards.claims import Claims
from mi_kh_tulu.cards.markdown import code_block, escape, in_words, link
from mi_kh_tulu.cards.removals import Removals
from mi_kh_tulu.cards.tables import Tables
from mi_kh_tulu.release import Manifest, column_names
from mi_kh_tulu.text import language

TITLES = {
    "sample": None,
    "intro": None,
    "languages": "Languages",
    "splits": "Splits",
    "monolingual": "Monolingual sets",
    "loading": "Loading",
    "hashes": "Evaluation hashes",
    "errata": "Errata",
    "decontamination": "Decontamination",
    "outside": "Outside data",
    "test_removals": "Test removals",
    "validation_removals": "Validation removals",
    "validation_reasons": "Reasons for validation removals",
    "train_removals": "Train removals",
    "copies": "Copies and similar rows removed",
    "meanings": "Reasons for removal",
    "verification": "Verification",
    "sources": "Sources",
    "versions": "Versions",
    "layout": "Layout",
    "licences": "Licence and credit",
    "citation": "Citation",
}
"""In the card's order, by the name of each section's macro in the template."""


@cache
def _template() -> Template:
    environment = Environment(trim_blocks=True, undefined=StrictUndefined)
    environment.filters |= {
        "escape_text": escape,
        "code_block": code_block,
        "erratum_line": history.erratum_line,
        "outside_line": history.outside_line,
        "version_line": history.version_line,
    }
    return environment.from_string(package_files(__package__).joinpath("card.md.jinja").read_text("utf-8"))


def render_sections(manifest: Manifest, files: DataFiles, audit: Audit | None) -> dict[str, str]:
    example = metadata.in_listing_order(manifest, files)[0]
    credits = {name: metadata.credits_of(manifest, name) for name in files}
    citations: dict[str, list[str]] = {}
    for name in files:
        if "citation" in credits[name]:
            citations.setdefault(credits[name]["citation"], []).append(name)
    homepages = dict.fromkeys(stated["homepage"] for stated in credits.values() if "homepage" in stated)
    macros = _template().make_module(
        {
            "manifest": manifest,
            "files": files,
            "tables": Tables(manifest, files),
            "removals": Removals(manifest, files),
            "claims": audit and Claims(audit, list(files)),
            "sample_notice": metadata.SAMPLE_NOTICE,
            "summary": _summary(manifest, files),
            "has_pairs": any(len(manifest.configs[name].languages) == 2 for name in files),
            "citations": citations,
            "homepages": [link(address, address) for address in homepages],
            "example": example,
            "example_path": list(files[example].values())[-1].path,
            "example_columns": json.dumps(column_names(len(manifest.configs[example].languages))),
        }
    )
    return {name: getattr(macros, name)().strip("\n") for name in TITLES}


def _summary(manifest: Manifest, files: DataFiles) -> str:
    sentences = []
    for width, kind in ((2, "Parallel text for machine translation"), (1, "Monolingual text")):
        configs = [name for name in files if len(manifest.configs[name].languages) == width]
        if configs:
            names = ("–".join(language(label).name for label in manifest.configs[name].languages) for name in configs)
            rows = sum(file.rows for name in configs for file in files[name].values())
            sentences.append(f"{kind} in {in_words(dict.fromkeys(names))} ({rows:,} rows).")
    return " ".join(sentences)
