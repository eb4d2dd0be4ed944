"""Regenerate a release's splits, logs, card and metadata."""

import re
from argparse import ArgumentParser, Namespace
from collections import defaultdict
from typing import TYPE_CHECKING

import mi_kh_tulu
from mi_kh_tulu import building, quality
from mi_kh_tulu.cli.arguments import add_report
from mi_kh_tulu.cli.building import add_places, build_json, show_build
from mi_kh_tulu.cli.display import progress, show_json, tell
from mi_kh_tulu.cli.reporting import save_report
from mi_kh_tulu.errors import InputError

if TYPE_CHECKING:
    from mi_kh_tulu.building import BuildResult


def add_arguments(command: ArgumentParser) -> None:
    command.add_argument("recipe", nargs="?", default="release.toml", metavar="RECIPE", help="default: release.toml")
    add_places(command)
    command.add_argument(
        "--new-benchmark",
        action="store_true",
        help="make validation and test anew instead of keeping the released ones, and accept edits to frozen files",
    )
    command.add_argument(
        "--new-benchmark-for", action="append", default=[], metavar="CONFIG", help="the same for one config; repeatable"
    )
    command.add_argument("--review", metavar="FILE.xlsx", help="write the doubtful rows for the translators")
    command.add_argument("--verbose", action="store_true", help="describe every input, not only the new ones")
    add_report(command)


def run(arguments: Namespace) -> bool:
    if arguments.review:
        quality.check_review_name(arguments.review)
    result = _build(arguments)
    _tell_inputs(result, verbose=arguments.verbose)
    _tell_notes(result, verbose=arguments.verbose)
    if arguments.review:
        building.write_review(result, arguments.review)
    elif result.doubts:
        tell("Add --review FILE.xlsx to list these rows for the translators.")
    save_report(result, arguments)
    if arguments.json:
        show_json(**build_json(result))
    else:
        show_build(result)
    return True


def _tell_inputs(result: "BuildResult", *, verbose: bool) -> None:
    """New files that were read in the same way share a line."""
    alike = defaultdict(list)
    for read in result.inputs if verbose else result.new_inputs:
        alike[read.read_as, read.file if verbose else ""].append(read)
    for first, *others in alike.values():
        what = f" and {len(others)} more file(s)" if others else f": {first.rows:,} rows"
        tell(f"Read {_with_short_addresses(first.file)}{what} ({first.read_as})")


def _tell_notes(result: "BuildResult", *, verbose: bool) -> None:
    withheld = [
        f"{name} is not redistributable, because {config.terms.withheld}"
        for name, config in result.manifest.configs.items()
        if config.terms.withheld
    ]
    # An earlier build has counted these, and repeating it would bury the counts of a new batch.
    known = set() if verbose else result.unchanged_sources
    doubts = [doubts for doubts in result.doubts if (doubts.config, doubts.source) not in known]
    for note in (*result.notes, *result.slips, *result.unjudged, *withheld, *doubts):
        tell(f"note: {_with_short_addresses(str(note))}")
    if rest := sum(map(len, result.doubts)) - sum(map(len, doubts)):
        tell(f"note: {rest:,} doubtful row(s) in sources that have not changed; --verbose counts them by source")


def _with_short_addresses(text: str) -> str:
    return re.sub(r"(https?://[^/\s]+/)(?:[^/\s,]+/){3,}([^/\s,]+/[^/\s,]+)", r"\1…/\2", text)


def _build(arguments: Namespace) -> "BuildResult":
    try:
        with progress("Building"):
            return mi_kh_tulu.build(
                arguments.recipe,
                out=arguments.out,
                mirror=arguments.mirror,
                new_benchmark=arguments.new_benchmark or arguments.new_benchmark_for,
            )
    except building.BenchmarkChangeError as error:
        advice = "--new-benchmark"
        if error.moves_others:
            advice = " ".join(f"--new-benchmark-for {name}" for name in error.configs)
            advice += " (--new-benchmark would make the other configs' benchmarks anew as well)"
        raise InputError(f"{error.description}\nNothing was written. To accept this change, add {advice}") from None
