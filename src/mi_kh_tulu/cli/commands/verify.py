"""Recheck a release from its files alone."""

from argparse import ArgumentParser, Namespace

import mi_kh_tulu
from mi_kh_tulu.cli.arguments import add_policy, add_report, policy_of
from mi_kh_tulu.cli.display import progress, show_json, tell_readings
from mi_kh_tulu.cli.verification import show_verification


def add_arguments(command: ArgumentParser) -> None:
    command.add_argument("release", metavar="RELEASE", help="a folder or hf://datasets/OWNER/NAME")
    add_policy(command, "the recorded one, or else strict")
    add_report(command)


def run(arguments: Namespace) -> bool:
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
        show_verification(result)
    return result.ok
