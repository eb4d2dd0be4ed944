"""`init`, `build`, `verify`, `card` and `push`. Each returns whether all was fine."""

import os
import shlex
import sys
from argparse import Namespace
from typing import TYPE_CHECKING

import mi_kh_tulu
from mi_kh_tulu.cli.arguments import policy_of
from mi_kh_tulu.cli.display import example, progress, show, show_json, table, tell, tell_readings
from mi_kh_tulu.errors import InputError
from mi_kh_tulu.release.layout import SPLITS

if TYPE_CHECKING:
    from mi_kh_tulu.auditing.audit import Audit
    from mi_kh_tulu.publishing.push import PushResult
    from mi_kh_tulu.verifying.verify import VerifyResult

_NAMED_ROWS = 20


def _overlaps(audit: "Audit", *, only_leaks: bool = False) -> str:
    rows = [
        [c.config, f"{c.split} vs {c.reference}" + " (frozen)" * c.tolerated, len(c.leaks)]
        for c in sorted(audit.comparisons, key=lambda c: list(audit.lengths).index(c.config))
        if c.leaks or not only_leaks
    ]
    return table(["config", "comparison", "leaking rows"], rows, text_columns=2) if rows else "No leaking row."


def init(arguments: Namespace) -> bool:
    with progress("Starting"):
        result = mi_kh_tulu.init(arguments.directory, source=arguments.source)
    adoption = result.adoption
    tell_readings(adoption.readings if adoption else ())
    if arguments.json:
        show_json(**vars(result))
        return True
    if adoption:
        sizes = [
            [name, split, found, stated, "differs" if stated not in (None, found) else ""]
            for name, splits in adoption.sizes.items()
            for split, (found, stated) in splits.items()
        ]
        show(table(["config", "split", "rows", "published", ""], sizes, text_columns=2))
        for audit in {audit.policy.name: audit for audit in (adoption.recorded, adoption.strict)}.values():
            show(f"\nUnder `{audit.policy.name}`:\n{_overlaps(audit, only_leaks=True)}")
        show(
            f"\nThe release records `{adoption.recorded.policy.name}`. The recipe uses `strict` with frozen evaluation"
        )
        show("splits, so the next build drops the training rows that leak.")
        if adoption.unlicensed:
            show(f"No licence is stated for {', '.join(adoption.unlicensed)}; add `license` in the recipe.")
        show()
    show(f"Wrote {result.recipe}. Next: mi-kh-tulu build {shlex.quote(str(result.recipe))}")
    return True


def build(arguments: Namespace) -> bool:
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


def _show_verification(result: "VerifyResult") -> None:
    show(result.verdict)
    for problem in result.problems:
        show(f"- {problem}")
    if result.audit.comparisons:
        show("\n" + _overlaps(result.audit))
    for comparison in result.audit.failed:
        show(f"\n{comparison.config}, {comparison.split} vs {comparison.reference}:")
        show("\n".join(map(example, comparison.leaks[:_NAMED_ROWS])))
        if rest := comparison.leaks[_NAMED_ROWS:]:
            show(f"and lines {', '.join(str(leak.row.line) for leak in rest)} of {rest[0].row.file}")
    show(f"\n{result.audit.policy.signature}")


def verify(arguments: Namespace) -> bool:
    with progress("Verifying"):
        result = mi_kh_tulu.verify(arguments.release, policy=policy_of(arguments))
    tell_readings(result.readings)
    if arguments.report:
        mi_kh_tulu.write_report(result, arguments.report)
    if arguments.json:
        audit = result.audit
        show_json(
            ok=result.ok, signature=audit.policy.signature, problems=result.problems,
            comparisons=audit.comparisons, files=result.readings,
        )  # fmt: skip
    else:
        _show_verification(result)
    return result.ok


def card(arguments: Namespace) -> bool:
    with progress("Reading the release"):
        result = mi_kh_tulu.card(arguments.release)
    tell_readings(result.readings)
    if arguments.json:
        show_json(**vars(result))
    else:
        show(f"Wrote {', '.join(result.changed)}" if result.changed else "The card is up to date.")
    return True


def _plan(result: "PushResult") -> str:
    rows = [[change.action, change.path, change.rows_before, change.rows_after] for change in result.changes]
    lines = [table(["", "file", "rows on the Hub", "rows after"], rows, text_columns=2)] * bool(rows)
    lines += [f"Withheld: {name}, because {reason}" for name, reason in result.withheld.items()]
    lines += [f"New repo: {result.repo}"] * result.creates_repo + [f"New tag: {result.tag}"] * bool(result.tag)
    return "\n".join(lines)


def push(arguments: Namespace) -> bool:
    def ask(planned: "PushResult") -> bool:
        tell(_plan(planned))
        print(f"Push this to {planned.repo}? [y/N] ", end="", file=sys.stderr, flush=True)
        if not (answer := sys.stdin.readline()):
            raise InputError("no answer, so nothing was pushed; pass --yes to push without being asked")
        return answer.strip().lower() in ("y", "yes")

    flags = {name: getattr(arguments, name) for name in ("dry_run", "pr", "new_benchmark", "private")}
    tell("Checking the release with fresh caches...")
    result = mi_kh_tulu.push(arguments.release, arguments.repo, **flags, confirm=None if arguments.yes else ask)
    tell_readings(result.verification.readings)
    if arguments.json:
        fields = ("ok", "repo", "changes", "withheld", "tag", "commit", "url")
        show_json(
            **{name: getattr(result, name) for name in fields}, problems=result.verification.problems + result.problems
        )
        return result.ok
    if not result.verification.ok:
        _show_verification(result.verification)
    elif arguments.yes or arguments.dry_run:
        show(_plan(result))
    for problem in result.problems:
        show(problem)
    if result.commit is None:
        show("Nothing was pushed." if result.changes or result.tag else f"{result.repo} is up to date.")
    elif result.ok:
        show(f"Pushed {result.url or result.tag}, and loaded it back with a fresh cache.")
        if arguments.pr:
            show("Once the pull request is merged, push again to make the version's tag.")
    return result.ok
