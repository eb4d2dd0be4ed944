"""Regenerate the card and metadata from the files."""

from argparse import ArgumentParser, Namespace

import mi_kh_tulu
from mi_kh_tulu.cli.display import progress, show, show_json, tell_readings


def add_arguments(command: ArgumentParser) -> None:
    command.add_argument("release", metavar="RELEASE")


def run(arguments: Namespace) -> bool:
    with progress("Reading the release"):
        result = mi_kh_tulu.card(arguments.release)
    tell_readings(result.readings)
    if arguments.json:
        show_json(**vars(result))
    else:
        show(f"Wrote {', '.join(result.changed)}" if result.changed else "The card is up to date.")
    return True
