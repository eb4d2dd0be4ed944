"""The one error that users are meant to see."""

import importlib
from collections.abc import Iterable
from difflib import get_close_matches
from types import ModuleType


class InputError(Exception):
    """Bad input or usage. The message names the cause and, where there is one, the fix."""


def unknown(kind: str, name: str, choices: Iterable[str]) -> str:
    """A message for a name that is not among `choices`, with the nearest one."""
    choices = list(choices)
    nearest = get_close_matches(name.lower(), choices, n=1)
    hint = f"did you mean {nearest[0]!r}?" if nearest else f"choose from {', '.join(choices)}"
    return f"unknown {kind} {name!r}; {hint}"


def import_extra(module: str, extra: str) -> ModuleType:
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise InputError(
            f'this needs the {extra!r} extra ({error}). In a clone of mi_kh_tulu, run: pip install ".[{extra}]"'
        ) from error
