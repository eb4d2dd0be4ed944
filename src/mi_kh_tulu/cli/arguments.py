"""The commands and their flags. Imports nothing heavy, so that `--help` is quick."""

from argparse import SUPPRESS, ArgumentParser, BooleanOptionalAction, Namespace
from typing import Any

from mi_kh_tulu.corpus.options import FORMATS
from mi_kh_tulu.leaks.policy import POLICIES, Policy

_EXIT_STATUS = "Exit status: 0 fine, 1 leaks or a failed verification, 2 bad input or usage."
_CORPORA = (
    "A corpus is a TSV, CSV, JSON Lines, Parquet, XLSX or one-column text file (text may be gz, xz, zst or bz2), "
    "two line-aligned files written a.en,a.tcy, - for standard input, or a release (a folder or hf://datasets/...) "
    "with --config. "
)
READING_OPTIONS = ("columns", "languages", "format", "delimiter", "header", "quoting", "sheet")
_THRESHOLDS = ("near", "ngram", "jaccard", "ngram_length")


def _names(text: str) -> tuple[str, ...]:
    return tuple(name.strip() for name in text.split(","))


def _columns(text: str) -> tuple[str | int, ...]:
    return tuple(int(name) if name.isdecimal() else name for name in _names(text))


def _delimiter(text: str) -> str:
    return "\t" if text in ("tab", "\\t") else text


def _add_policy(command: ArgumentParser, default: str) -> None:
    group = command.add_argument_group("policy")
    group.add_argument("--policy", choices=POLICIES, help=f"the criteria to apply (default: {default})")
    for name, what in (("near", "Indel similarity"), ("ngram", "n-gram containment"), ("jaccard", "token Jaccard")):
        group.add_argument(f"--{name}", type=float, metavar="X", help=f"{what} threshold ({getattr(Policy, name)})")
    group.add_argument("--ngram-length", type=int, metavar="N", help=f"tokens in an n-gram ({Policy.ngram_length})")


def _add_corpora(command: ArgumentParser, *, needs_train: bool = True) -> None:
    command.epilog = _CORPORA + _EXIT_STATUS
    many: dict[str, Any] = {"nargs": "+", "action": "extend", "metavar": "FILE"}
    command.add_argument("--train", required=needs_train, help="training data", **many)
    command.add_argument("--test", required=True, help="test set", **many)
    command.add_argument("--config", action="append", help="the config of a release; may be repeated")
    command.add_argument("--train-config", action="append", metavar="CONFIG", help="if it differs for --train")
    command.add_argument("--split", help="only this split of a release given as --test")
    command.add_argument("--scheduler", metavar="ADDRESS", help="scan on this Dask cluster")
    _add_policy(command, Policy.name)
    group = command.add_argument_group("reading", "Each --train-... flag has a --test-... twin.")
    group.add_argument("--swap", action="store_true", help="the training columns are the other way round")
    group.add_argument("--swap-file", action="append", default=[], metavar="FILE", help="the same, for one file")
    group.add_argument("--trust-columns", action="store_true", help="go on even if the columns look reversed")
    options: dict[str, dict[str, Any]] = {
        "columns": {"type": _columns, "metavar": "A,B", "help": "column names, or positions from 1"},
        "languages": {"type": _names, "metavar": "A,B", "help": "the language of each column"},
        "format": {"choices": FORMATS, "help": "if the name does not tell"},
        "delimiter": {"type": _delimiter, "metavar": "CHAR", "help": "the separator of a CSV"},
        "header": {"action": BooleanOptionalAction, "help": "whether there is a header"},
        "quoting": {"action": BooleanOptionalAction, "help": "whether quotes wrap cells"},
        "sheet": {"metavar": "NAME", "help": "the sheet of a workbook"},
    }
    for name in READING_OPTIONS:
        group.add_argument(f"--train-{name}", **options[name])
        group.add_argument(f"--test-{name}", **dict[str, Any](options[name], help=SUPPRESS))


def parser() -> ArgumentParser:
    top = ArgumentParser(
        prog="mi-kh-tulu",
        description="Build, check and publish decontaminated machine translation data.",
        epilog=_EXIT_STATUS,
    )
    top.add_argument("--version", action="store_true", help="print the version")
    commands = top.add_subparsers(dest="command", metavar="COMMAND")

    def command(name: str, job: str, *, report: bool = False) -> ArgumentParser:
        added = commands.add_parser(name, help=job, description=f"{job[0].upper()}{job[1:]}.", epilog=_EXIT_STATUS)
        added.add_argument("--json", action="store_true", help="print the result as JSON")
        if report:
            added.add_argument("--report", metavar="FILE.html", help="write an audit report")
        return added

    init = command("init", "start a recipe, with the sample or an existing release")
    init.add_argument("directory", metavar="DIR")
    init.add_argument("--from", dest="source", metavar="RELEASE", help="a folder or Hub repo to take over")

    build = command("build", "regenerate a release's splits, logs, card and metadata", report=True)
    build.add_argument("recipe", nargs="?", default="release.toml", metavar="RECIPE", help="default: release.toml")
    build.add_argument("--out", metavar="DIR", help="build here instead of where the recipe says")
    build.add_argument("--mirror", metavar="DIR", help="take sources from this folder, by their checksums")

    verify = command("verify", "recheck a release from its files alone", report=True)
    verify.add_argument("release", metavar="RELEASE", help="a folder or hf://datasets/OWNER/NAME")
    _add_policy(verify, "the recorded one, or else strict")

    command("card", "regenerate the card and metadata from the files").add_argument("release", metavar="RELEASE")

    check = command("check", "find the test rows that leak from training data", report=True)
    _add_corpora(check)
    check.add_argument("--log", metavar="FILE", help="write every leaking row with its match, as JSON Lines")
    check.add_argument("--keep", metavar="FILE", help="write the clean test rows")

    clean = command("clean", "write training data without the rows that leak")
    _add_corpora(clean)
    clean.add_argument("--out", required=True, metavar="FILE", help="in the format of --train")
    clean.add_argument("--log", metavar="FILE", help="write every dropped row with the test row that it leaks")

    score = command("score", "give BLEU and chrF++ on all, clean and leaking test rows")
    _add_corpora(score, needs_train=False)
    score.add_argument("--hyp", required=True, metavar="FILE", help="system output, one line for each test row")
    score.add_argument("--reverse", action="store_true", help="the system translates target into source")

    push = command("push", "publish a release to the Hugging Face Hub")
    push.add_argument("release", metavar="RELEASE")
    push.add_argument("--repo", required=True, metavar="ID", help="OWNER/NAME")
    push.add_argument("--dry-run", action="store_true", help="check and show the changes, but make none")
    push.add_argument("--pr", action="store_true", help="open a pull request")
    push.add_argument("--yes", action="store_true", help="do not ask")
    push.add_argument("--new-benchmark", action="store_true", help="allow changes to published evaluation files")
    push.add_argument("--private", action="store_true", help="if the repo is new, make it private")
    return top


def policy_of(arguments: Namespace) -> Policy | str | None:
    thresholds = {name: value for name in _THRESHOLDS if (value := getattr(arguments, name)) is not None}
    return Policy(arguments.policy or Policy.name, **thresholds) if thresholds else arguments.policy
