"""Regenerate a release's splits, logs, card and metadata."""

import os
from argparse import ArgumentParser, Namespace

import mi_kh_tulu
from mi_kh_tulu.cli.arguments import add_report
from mi_kh_tulu.cli.display import progress, show, show_json, table, tell
from mi_kh_tulu.release import SPLITS


def add_arguments(command: ArgumentParser) -> None:
    command.add_argument("recipe", nargs="?", default="release.toml", metavar="RECIPE", help="default: release.toml")
    command.add_argument("--out", metavar="DIR", help="build here instead of where the recipe says")
    command.add_argument("--mirror", metavar="DIR", help="take sources from this folder, by their checksums")
    add_report(command)


def run(arguments: Namespace) -> bool:
    with progress("Building"):
        result = mi_kh_tulu.build(arguments.recipe, out=arguments.out, mirror=arguments.mirror)
    configs = result.manifest.configs
    for read in (read for config in configs.values() for source in config.sources for read in source.inputs):
        tell(f"Read {read.file}: {read.rows:,} rows ({read.read_as})")
    withheld = [
        f"{name} is not redistributable, because {c.terms.withheld}" for name, c in configs.items() if c.terms.withheld
    ]
    for note in (*result.notes, *result.slips, *withheld):
        tell(f"note: {note}")
    if arguments.report:
        mi_kh_tulu.write_report(result, arguments.report)
    if arguments.json:
        removed = {name: {s: record.removed for s, record in config.splits.items()} for name, config in configs.items()}
        fields = ("out", "sizes", "slips", "similarity", "expected", "notes")
        show_json(
            **{name: getattr(result, name) for name in fields}, removed=removed, signature=result.manifest.signature
        )
        return True
    show(f"{result.verdict}, in {os.path.normpath(result.out)}\n")
    rows = [
        [name, *(sizes.get(split) for split in SPLITS), *(len(result.dropped[name].get(split, ())) for split in SPLITS)]
        for name, sizes in result.sizes.items()
    ]
    show(table(["config", *SPLITS, "dropped: train", *SPLITS[1:]], rows))
    if result.expected:
        counts = [[c.what, c.expected, c.actual, "differs" * (c.expected != c.actual)] for c in result.expected]
        show("\n" + table(["rows", "expected", "actual", ""], counts))
    for name, s in result.similarity.items():
        show(
            f"\n{name}: embedding similarity {s.mean:.3f} ± {s.deviation:.3f} on {s.pairs:,} pairs, "
            f"{s.shuffled_mean:.3f} ± {s.shuffled_deviation:.3f} when shuffled ({s.model})"
        )
    show(f"\n{result.manifest.signature}")
    return True
