"""Take edits that were made to the data on the Hub into a local release."""

from argparse import ArgumentParser, Namespace

import mi_kh_tulu
from mi_kh_tulu.cli.display import show, show_json


def add_arguments(command: ArgumentParser) -> None:
    command.add_argument("release", metavar="RELEASE")
    command.add_argument("--repo", required=True, metavar="ID", help="OWNER/NAME")
    command.add_argument("--revision", metavar="REF", help="a branch other than main, such as refs/pr/1")


def run(arguments: Namespace) -> bool:
    result = mi_kh_tulu.pull(arguments.release, arguments.repo, revision=arguments.revision)
    if arguments.json:
        show_json(repo=result.repo, files=result.files, notes=result.notes)
        return True
    for file in result.files:
        if file.deleted:
            show(f"{file.path} was deleted on the Hub. It stays here, and pushes will leave it out.")
        else:
            show(f"{file.path}: {file.added:,} row(s) added, {file.removed:,} removed")
    for note in result.notes:
        show(note)
    if not result.files:
        show(f"{result.repo} has no edit to take in.")
    return True
