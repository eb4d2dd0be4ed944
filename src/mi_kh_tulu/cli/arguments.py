"""Flags that several commands share."""

from argparse import ArgumentParser, Namespace
from typing import Any

from mi_kh_tulu.leaks import POLICIES, Policy

EXIT_STATUS = "Exit status: 0 fine, 1 leaks or a failed verification, 2 bad input or usage."
_THRESHOLDS = ("near", "ngram", "jaccard", "ngram_length")


def add_report(command: ArgumentParser) -> None:
    command.add_argument("--report", metavar="FILE.html", help="write an audit report")


def add_policy(command: ArgumentParser, default: str) -> None:
    group = command.add_argument_group("policy")
    group.add_argument("--policy", choices=POLICIES, help=f"the criteria to apply (default: {default})")
    for name, what in (
        ("near", "Indel similarity"),
        ("ngram", "passage or n-gram coverage"),
        ("jaccard", "token Jaccard"),
    ):
        group.add_argument(f"--{name}", type=float, metavar="X", help=f"{what} threshold ({getattr(Policy, name)})")
    group.add_argument(
        "--ngram-length", type=int, metavar="N", help=f"words in a run or n-gram ({Policy.ngram_length})"
    )


def thresholds_of(arguments: Namespace) -> dict[str, float]:
    return {name: value for name in _THRESHOLDS if (value := getattr(arguments, name)) is not None}


def policy_of(arguments: Namespace) -> Policy | str | None:
    thresholds: dict[str, Any] = thresholds_of(arguments)
    return Policy(arguments.policy or Policy.name, **thresholds) if thresholds else arguments.policy
