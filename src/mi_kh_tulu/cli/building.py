"""Show a build, for `build` and `erase`."""

import os
from argparse import ArgumentParser
from typing import TYPE_CHECKING, Any

from mi_kh_tulu.cli.display import show, table
from mi_kh_tulu.release import SHORT_HASH, SPLITS

if TYPE_CHECKING:
    from mi_kh_tulu.building import BuildResult


def add_places(command: ArgumentParser) -> None:
    command.add_argument("--out", metavar="DIR", help="the release's folder, if not the one that the recipe names")
    command.add_argument("--mirror", metavar="DIR", help="take sources from this folder, by their checksums")


def build_json(result: "BuildResult") -> dict[str, Any]:
    plain = (
        "out",
        "sizes",
        "leaks",
        "kept_benchmarks",
        "slips",
        "unjudged",
        "doubts",
        "similarity",
        "expected",
        "notes",
    )
    changes = {
        name: {split: counts.model_dump() for split, counts in splits.items()}
        for name, splits in (result.changes or {}).items()
    }
    return {name: getattr(result, name) for name in plain} | {
        "removed": {
            name: {split: record.removed for split, record in config.splits.items()}
            for name, config in result.manifest.configs.items()
        },
        "changes": None if result.changes is None else changes,
        "errata": [erratum.model_dump() for erratum in result.errata],
        "signature": result.manifest.signature,
    }


def show_build(result: "BuildResult") -> None:
    show(f"{result.verdict}, in {os.path.normpath(result.out)}\n")
    leaks = result.leaks
    rows = [
        [
            name,
            *(sizes.get(split) for split in SPLITS),
            *(len(result.dropped[name][split]) if split in sizes else None for split in SPLITS),
            leaks[name].copies,
            leaks[name].similar,
        ]
        for name, sizes in result.sizes.items()
    ]
    show(table(["config", *SPLITS, "dropped: train", *SPLITS[1:], "as copies", "as similar"], rows))
    show_changes(result)
    if result.expected:
        counts = [[c.what, c.expected, c.actual, "" if c.expected == c.actual else "differs"] for c in result.expected]
        show("\n" + table(["rows", "expected", "actual", ""], counts))
    for name, s in result.similarity.items():
        show(
            f"\n{name}: embedding similarity {s.mean:.3f} ± {s.deviation:.3f} on {s.pairs:,} pairs, "
            f"{s.shuffled_mean:.3f} ± {s.shuffled_deviation:.3f} when shuffled ({s.model})"
        )
    show(f"\n{result.manifest.signature}")


def show_changes(result: "BuildResult") -> None:
    if result.changes is None:
        return
    rows = [
        [name, split, counts.added, counts.removed, counts.edited]
        for name, splits in result.changes.items()
        for split, counts in splits.items()
    ]
    if not rows:
        show("\nNo row has changed since the last release.")
        return
    show("\nChanged since the last release:")
    show(table(["config", "split", "added", "removed", "edited"], rows, text_columns=2))
    if not any(split != SPLITS[0] for _, split, *_ in rows) and result.kept_benchmarks:
        show("Validation and test are unchanged.")
    for erratum in result.errata:
        before, after = erratum.before[:SHORT_HASH], (erratum.after or "no row left")[:SHORT_HASH]
        show(f"Erratum on the card: {erratum.config} {erratum.split}, rows {erratum.reason} ({before} -> {after})")
