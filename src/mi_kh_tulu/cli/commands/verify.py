"""Recheck a release: its files, its card, and the overlap between its splits."""

from argparse import ArgumentParser, Namespace

import mi_kh_tulu
from mi_kh_tulu.cli.arguments import add_policy, add_report, thresholds_of
from mi_kh_tulu.cli.display import progress, show_json
from mi_kh_tulu.cli.reporting import save_report
from mi_kh_tulu.cli.verification import show_verification


def add_arguments(command: ArgumentParser) -> None:
    command.add_argument("release", metavar="RELEASE", help="a folder or hf://datasets/OWNER/NAME")
    add_policy(command, "the recorded one, or else strict")
    add_report(command)


def run(arguments: Namespace) -> bool:
    with progress("Verifying"):
        result = mi_kh_tulu.verify(arguments.release, policy=arguments.policy, thresholds=thresholds_of(arguments))
    save_report(result, arguments)
    if arguments.json:
        audit = result.audit
        comparisons = [vars(c) | {"copies": c.copies, "similar": c.similar} for c in audit.comparisons]
        show_json(
            ok=result.ok, signature=audit.policy.signature, rules_version=result.rules_version,
            problems=result.problems, unchecked=result.unchecked, notes=result.notes, comparisons=comparisons,
            files=result.readings,
        )  # fmt: skip
    else:
        show_verification(result)
    return result.ok
