"""Write the report that a command was asked for, with the commands that may follow it."""

import shlex
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from mi_kh_tulu import report


def save_report(result: Any, arguments: Namespace) -> None:
    if arguments.report:
        report.write_report(result, arguments.report, _commands(result, arguments))


def _commands(result: Any, arguments: Namespace) -> "report.Commands":
    """Each repeats the reader's own flags, so that it reads the same data in the same way."""
    name, *flags = arguments.argv
    if name == "build":
        repo = result.manifest.repo or "OWNER/NAME"
        return report.Commands(push=_line("push", str(result.out), "--repo", repo, "--dry-run"))
    flags = _without(flags, "--report")
    if name == "verify":
        return report.Commands(json=_line(name, *flags, "--json"))
    reading = _without(flags, "--log", "--keep", "--out", "--json")
    log = _line(name, *flags, "--log", _unused("leaks", ".jsonl"))
    if name == "clean":
        return report.Commands(log=log, recheck=_line("check", "--train", arguments.out, *_without(reading, "--train")))
    return report.Commands(
        log=log,
        clean=_line("clean", *reading, "--out", _unused("cleaned") + "/"),
        keep=_line("check", *reading, "--keep", _unused("clean-test", ".tsv")),
    )


def _without(flags: list[str], *unwanted: str) -> list[str]:
    parser = ArgumentParser(add_help=False)
    for flag in unwanted:
        parser.add_argument(flag, nargs="*" if flag in ("--train", "--json") else None)
    return parser.parse_known_args(flags)[1]


def _unused(stem: str, suffix: str = "") -> str:
    """A name that following the advice will not overwrite."""
    name, number = stem + suffix, 1
    while Path(name).exists():
        number += 1
        name = f"{stem}-{number}{suffix}"
    return name


def _line(*words: str) -> str:
    return shlex.join(["mi-kh-tulu", *words])
