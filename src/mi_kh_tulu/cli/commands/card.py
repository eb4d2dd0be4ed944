"""Accept hand edits, and regenerate the card and metadata from the files."""

from argparse import ArgumentParser, Namespace

import mi_kh_tulu
from mi_kh_tulu.cli.display import progress, show, show_json


def add_arguments(command: ArgumentParser) -> None:
    command.add_argument("release", metavar="RELEASE")


def run(arguments: Namespace) -> bool:
    with progress("Reading the release"):
        result = mi_kh_tulu.card(arguments.release)
    if arguments.json:
        show_json(**vars(result))
        return True
    for edit in result.edits:
        rows = f" ({edit.rows_before:,} -> {edit.rows_after:,} rows)" if edit.rows_before and edit.rows_after else ""
        show(f"Kept the {'deletion of' if edit.deleted else 'edit to'} {edit.path}{rows}")
    for note in result.notes:
        show(note)
    show(f"Wrote {', '.join(result.changed)}" if result.changed else "The card is up to date.")
    return True
