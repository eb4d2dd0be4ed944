"""Read a README's YAML, and replace some of its keys while every other line stays as it was typed."""

import hashlib
import json
import sys
from collections.abc import Collection
from typing import Any

import yaml

from mi_kh_tulu.errors import InputError
from mi_kh_tulu.release import README

Metadata = dict[str, Any]
_Loader = yaml.CSafeLoader if yaml.__with_libyaml__ else yaml.SafeLoader


class _Dumper(yaml.SafeDumper):
    """Keeps each text on one line, so that no editor can tidy a line break away."""


_Dumper.add_representer(
    str,
    lambda dumper, text: dumper.represent_scalar("tag:yaml.org,2002:str", text, None if text.isprintable() else '"'),
)


def parse_yaml(text: str) -> Metadata:
    try:
        values = yaml.load(text, _Loader) or {}
    except yaml.YAMLError as error:
        raise InputError(f"{README}: its front matter is not YAML: {' '.join(str(error).split())}") from None
    if not isinstance(values, dict):
        raise InputError(f"{README}: its front matter must be YAML keys and values")
    return values


def as_list(value: Any) -> list[Any]:
    """The Hub takes one value for a list of one."""
    return value if isinstance(value, list) else [] if value is None else [value]


def short_digest(value: Any) -> str:
    """Enough to tell later whether a value has changed, without keeping it."""
    plain = json.loads(json.dumps(as_list(value), default=str))  # Keys of any type become text, which sorts.
    return hashlib.sha256(json.dumps(plain, sort_keys=True).encode()).hexdigest()[:12]


def replace_keys(text: str, values: Metadata, remove: Collection[str] = ()) -> str:
    """`values` go last. Comments stay, even those within a key that goes."""
    expected = {key: value for key, value in parse_yaml(text).items() if key not in remove} | values
    root = yaml.compose(text, _Loader)
    keys = {key.start_mark.line: key.value for key, _ in root.value} if isinstance(root, yaml.MappingNode) else {}
    lines, key = [], None
    for number, line in enumerate(text.splitlines(keepends=True)):
        key = keys.get(number, key)
        if (key not in values and key not in remove) or line.lstrip().startswith("#"):
            lines.append(line)
    replaced = "".join([*lines, *(_dumped(key, value) for key, value in values.items())])
    try:
        is_right = parse_yaml(replaced) == expected
    except InputError:
        is_right = False
    if not is_right:
        raise InputError(f"{README}: write its front matter with one top-level key a line, and no anchors")
    return replaced


def _dumped(key: str, value: Any) -> str:
    """One line, or one for each entry of a list of tables, such as the configs."""

    def dump(data: Any, *, flow: bool | None) -> str:
        return yaml.dump(
            data, Dumper=_Dumper, default_flow_style=flow, sort_keys=False, allow_unicode=True, width=sys.maxsize
        )

    if value and isinstance(value, list) and all(isinstance(entry, dict) for entry in value):
        return dump({key: None}, flow=False).replace(" null\n", "\n") + "".join(
            f"- {dump(entry, flow=True)}" for entry in value
        )
    return dump({key: value}, flow=None if isinstance(value, list | dict) else False)
