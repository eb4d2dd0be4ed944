"""The flags that name corpora and say how to read them."""

import re
import shlex
from argparse import SUPPRESS, ArgumentParser, BooleanOptionalAction, Namespace
from dataclasses import dataclass
from typing import Any

from mi_kh_tulu import checking
from mi_kh_tulu.cli.arguments import EXIT_STATUS, add_policy, policy_of
from mi_kh_tulu.corpus import FORMATS, Spelling
from mi_kh_tulu.errors import InputError, unknown
from mi_kh_tulu.leaks import Policy

_CORPORA = (
    "A corpus is a file (text may be gz, xz, zst or bz2), two line-aligned files written a.en,a.tcy, a folder, a "
    "quoted glob, a zip or tar, an address such as hf://datasets/..., - for standard input, or a release. "
)
READING_OPTIONS = ("columns", "languages", "format", "delimiter", "header", "quoting", "sheet")


@dataclass(frozen=True)
class Flags(Spelling):
    prefix: str

    def name(self, option: str) -> str:
        return f"--{self.prefix}-{option}"

    def setting(self, option: str, value: str | bool | list[str] | list[int]) -> str:
        if isinstance(value, bool):
            return f"--{'' if value else 'no-'}{self.prefix}-{option}"
        text = value if isinstance(value, str) else ",".join(map(str, value))
        return f"{self.name(option)} {text if text.replace(',', '').isalnum() else repr(text)}"

    def swap(self, file: str | None) -> str:
        return f"--swap-file {shlex.quote(file)}" if file else "--swap"

    def trust_columns(self) -> str:
        return "--trust-columns"

    @property
    def can_skip_lines(self) -> bool:
        return False


def _names(text: str) -> tuple[str, ...]:
    return tuple(name.strip() for name in text.split(","))


def _columns(text: str) -> tuple[str | int, ...]:
    return tuple(int(name) if name.isdecimal() else name for name in _names(text))


def _delimiter(text: str) -> str:
    return "\t" if text in ("tab", "\\t") else text


def add_corpora(command: ArgumentParser, *, needs_train: bool = True) -> None:
    command.epilog = _CORPORA + EXIT_STATUS
    many: dict[str, Any] = {"nargs": "+", "action": "extend", "metavar": "FILE"}
    command.add_argument("--train", required=needs_train, help="training data", **many)
    command.add_argument("--test", required=True, help="test set", **many)
    command.add_argument("--config", action="append", help="the config of a release (default: all); may be repeated")
    command.add_argument("--train-config", action="append", metavar="CONFIG", help="if it differs for --train")
    command.add_argument("--split", help="only this split of a release given as --test")
    command.add_argument("--scheduler", metavar="ADDRESS", help="scan on this Dask cluster")
    add_policy(command, Policy.name)
    group = command.add_argument_group("column order", "These matter only to --policy published.")
    group.add_argument("--swap", action="store_true", help="the training columns are the other way round")
    group.add_argument("--swap-file", action="append", default=[], metavar="FILE", help="the same, for one file")
    group.add_argument("--trust-columns", action="store_true", help="go on even if the columns look reversed")
    group = command.add_argument_group("reading", "Each --train-... flag has a --test-... twin.")
    options: dict[str, dict[str, Any]] = {
        "columns": {"type": _columns, "metavar": "A,B", "help": "only these fields: names, or positions from 1"},
        "languages": {"type": _names, "metavar": "A,B", "help": "the language of each column"},
        "format": {"choices": FORMATS, "help": "if the name does not tell"},
        "delimiter": {"type": _delimiter, "metavar": "TEXT", "help": "the separator of a table"},
        "header": {"action": BooleanOptionalAction, "help": "whether there is a header"},
        "quoting": {"action": BooleanOptionalAction, "help": "whether quotes wrap cells"},
        "sheet": {"metavar": "NAME", "help": "the sheet of a workbook"},
    }
    for name in READING_OPTIONS:
        group.add_argument(f"--train-{name}", **options[name])
        group.add_argument(f"--test-{name}", **dict[str, Any](options[name], help=SUPPRESS))


def _inputs(arguments: Namespace, role: str) -> list["checking.Input"]:
    options = {name: getattr(arguments, f"{role}_{name}") for name in READING_OPTIONS}
    is_train = role == "train"
    configs = (is_train and arguments.train_config) or arguments.config
    return [
        checking.Input(
            name,
            configs,
            split=None if is_train else arguments.split,
            swap=is_train and (arguments.swap or name in arguments.swap_file or arguments.swap_file),
            spelling=Flags(role),
            **options,
        )
        for name in getattr(arguments, role) or ()
    ]


def job_of(arguments: Namespace) -> dict[str, Any]:
    names = [*(arguments.train or ()), *arguments.test]
    if [*names, *getattr(arguments, "hyp", ())].count("-") > 1:
        raise InputError("standard input can be read only once")
    folders = tuple(re.split(r"[*?[]", name)[0].removeprefix("./") for name in arguments.train or ())
    if strays := [name for name in arguments.swap_file if not name.removeprefix("./").startswith(folders)]:
        raise InputError(f"--swap-file: {unknown('training file', strays[0], arguments.train or ())}")
    configs = [*(arguments.config or ()), *(arguments.train_config or ())]
    if (configs or arguments.split) and not any(checking.release_at(name, configs) for name in reversed(names)):
        raise InputError("--config and --split choose from a release folder or hf://datasets/..., but none was given")
    return {
        "train": _inputs(arguments, "train") or None,
        "test": _inputs(arguments, "test"),
        "policy": policy_of(arguments) or "strict",
        "trust_columns": arguments.trust_columns,
        "scheduler": arguments.scheduler,
        "hashes": arguments.json or bool(getattr(arguments, "report", None)),
    }
