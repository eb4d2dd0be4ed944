"""Publish a release to the Hugging Face Hub."""

import sys
from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

import mi_kh_tulu
from mi_kh_tulu.cli.display import show, show_json, table, tell
from mi_kh_tulu.cli.verification import show_verification
from mi_kh_tulu.errors import InputError

if TYPE_CHECKING:
    from mi_kh_tulu.publishing import PushResult

_SHOWN_ROWS, _LONGEST_ROW = 5, 300


def add_arguments(command: ArgumentParser) -> None:
    command.add_argument("release", metavar="RELEASE")
    command.add_argument("--repo", required=True, metavar="ID", help="OWNER/NAME")
    command.add_argument("--dry-run", action="store_true", help="check and show the changes, but make none")
    command.add_argument("--pr", action="store_true", help="open a pull request, or update your open one")
    command.add_argument("--yes", action="store_true", help="do not ask")
    command.add_argument("--new-benchmark", action="store_true", help="allow changes to published evaluation files")
    command.add_argument("--private", action="store_true", help="make a new repo private, and refuse a public one")
    command.add_argument("--overwrite-edits", action="store_true", help="undo edits made to the data on the Hub")


def run(arguments: Namespace) -> bool:
    def ask(planned: "PushResult") -> bool:
        tell(_plan(planned))
        print(f"Push this to {planned.repo}? [y/N] ", end="", file=sys.stderr, flush=True)
        if not (answer := sys.stdin.readline()):
            raise InputError("no answer, so nothing was pushed; pass --yes to push without being asked")
        return answer.strip().lower() in ("y", "yes")

    names = ("dry_run", "pr", "new_benchmark", "private", "overwrite_edits")
    flags = {name: getattr(arguments, name) for name in names}
    tell("Checking the release with fresh caches...")
    result = mi_kh_tulu.push(arguments.release, arguments.repo, **flags, confirm=None if arguments.yes else ask)
    if arguments.json:
        fields = ("ok", "repo", "visibility", "changes", "withheld", "contact_rows", "notes", "tag", "commit", "url")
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
    if result.ok and result.is_up_to_date:
        show(f"{result.url or result.repo} is up to date.")
    elif result.ok and arguments.dry_run:
        show("The release passed its checks. This was a dry run, so nothing was pushed.")
    elif result.commit is None:
        show("Nothing was pushed.")
    elif result.ok:
        show(f"Pushed {result.url or result.tag} ({result.visibility}), and loaded it back with a fresh cache.")
        if arguments.pr:
            show("Once the pull request is merged, push again to make the version's tag.")
    return result.ok


def _plan(result: "PushResult") -> str:
    rows = [[c.action, c.path, c.rows_before, c.rows_after, c.rows_added, c.rows_removed] for c in result.changes]
    header = ["", "file", "rows on the Hub", "rows after", "gained", "lost"]
    lines = [table(header, rows, text_columns=2)] if rows else []
    lines += [f"Delete: {change.path}, because {change.reason}" for change in result.changes if change.reason]
    lines += [f"Withheld: {name}, because {reason}" for name, reason in result.withheld.items()]
    lines += result.notes + _contact_lines(result)
    if result.creates_repo:
        lines.append(f"New repo: {result.repo}")
    by_default = "public, unless the owner's repos are private by default"
    lines.append(f"Visibility: {by_default if result.visibility == 'default' else result.visibility}")
    if result.tag:
        lines.append(f"New tag: {result.tag}")
    if result.url and not result.commit:
        lines.append(f"Pull request to update: {result.url}")
    return "\n".join(lines)


def _contact_lines(result: "PushResult") -> list[str]:
    lines = []
    for kind, is_logged in (("row(s)", False), ("log line(s)", True)):
        if rows := [row for row in result.contact_rows if row.is_logged == is_logged]:
            lines.append(f"{len(rows):,} new {kind} hold an e-mail address or a phone number:")
            lines += [f"  {row.path}:{row.line}  {row.text[:_LONGEST_ROW]}" for row in rows[:_SHOWN_ROWS]]
    if lines:
        lines.append("To keep them back, use `erase`, or the recipe's filter `contact_details = true`.")
    return lines
