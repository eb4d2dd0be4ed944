"""Publish a release to the Hugging Face Hub."""

import sys
from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

import mi_kh_tulu
from mi_kh_tulu.cli.display import show, show_json, table, tell, tell_readings
from mi_kh_tulu.cli.verification import show_verification
from mi_kh_tulu.errors import InputError

if TYPE_CHECKING:
    from mi_kh_tulu.publishing import PushResult


def add_arguments(command: ArgumentParser) -> None:
    command.add_argument("release", metavar="RELEASE")
    command.add_argument("--repo", required=True, metavar="ID", help="OWNER/NAME")
    command.add_argument("--dry-run", action="store_true", help="check and show the changes, but make none")
    command.add_argument("--pr", action="store_true", help="open a pull request")
    command.add_argument("--yes", action="store_true", help="do not ask")
    command.add_argument("--new-benchmark", action="store_true", help="allow changes to published evaluation files")
    command.add_argument("--private", action="store_true", help="if the repo is new, make it private")


def run(arguments: Namespace) -> bool:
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
        show_verification(result.verification)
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


def _plan(result: "PushResult") -> str:
    rows = [[change.action, change.path, change.rows_before, change.rows_after] for change in result.changes]
    lines = [table(["", "file", "rows on the Hub", "rows after"], rows, text_columns=2)] * bool(rows)
    lines += [f"Withheld: {name}, because {reason}" for name, reason in result.withheld.items()]
    lines += [f"New repo: {result.repo}"] * result.creates_repo + [f"New tag: {result.tag}"] * bool(result.tag)
    return "\n".join(lines)
