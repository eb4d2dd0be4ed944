"""From whatever a user passes as `hyp` to outputs, each with what its name tells."""

import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from mi_kh_tulu.checking import Input, names_files
from mi_kh_tulu.corpus import COMPRESSIONS, STDIN
from mi_kh_tulu.errors import InputError
from mi_kh_tulu.remote import public_name

_WITH_DIRECTION = re.compile(r"(?:(?P<system>.+)\.)?(?P<label>\w+-[\w-]+)(?:\.\w+)?")
_SUFFIX = re.compile(r"(?<=.)\.[A-Za-z]\w*$")


@dataclass(frozen=True)
class Output:
    given: Input
    """Its `data` is a path, or the lines themselves."""
    name: str
    """Its key in a dictionary, or else its path."""
    is_key: bool = False
    is_listed: bool = False
    """Whether it was found in a folder, rather than named."""

    @property
    def label(self) -> str | None:
        """What stands in the place of SRC-TGT in `SYSTEM.SRC-TGT.txt`. It need not be a direction."""
        match = _WITH_DIRECTION.fullmatch(self._last_part)
        return match["label"] if match else None

    def system_names(self, *, has_direction: bool) -> tuple[str, str, str]:
        """From short to long, for when two systems would share a name."""
        folder = Path() if self.is_key else Path(self.name).parent
        if has_direction and (match := _WITH_DIRECTION.fullmatch(self._last_part)):
            system = match["system"] or folder.resolve().name
            return system, system, str(folder / (match["system"] or ""))
        if self.is_key:
            return self.name, self.name, self.name
        return _SUFFIX.sub("", self._last_part), Path(self.name).name, self.name

    @property
    def _last_part(self) -> str:
        if self.is_key:
            return self.name
        path = Path(self.name)
        return path.stem if path.suffix.lower() in COMPRESSIONS else path.name


def outputs_of(hyp: Any) -> list[Output]:
    """A file that is met twice counts once, in its first place."""
    outputs: dict[str, Output] = {}
    for output in _outputs(hyp if isinstance(hyp, Input) else Input(hyp)):
        outputs.setdefault(os.path.normpath(output.name), output)
    if not outputs:
        raise InputError("there is no output to score")
    return list(outputs.values())


def _outputs(given: Input) -> Iterator[Output]:
    data = list(given.data) if isinstance(given.data, Iterator) else given.data

    def inner(item: Any) -> Input:
        return item if isinstance(item, Input) else replace(given, data=item)

    if isinstance(data, Mapping):
        yield from (Output(inner(item), str(key), is_key=True) for key, item in data.items())
    elif isinstance(data, str | os.PathLike):
        yield from _files(given)
    elif not isinstance(data, list | tuple):
        yield Output(given, "<hyp>", is_key=True)
    elif any(isinstance(item, list | tuple) for item in data):
        raise InputError("give the lines of several systems as a dictionary, under the systems' names")
    elif any(isinstance(item, Input) for item in data) or names_files(data):
        yield from (output for item in data for output in _outputs(inner(item)))
    else:
        yield Output(inner(data), "<hyp>", is_key=True)


def _files(given: Input) -> Iterator[Output]:
    address, folder = os.fspath(given.data), Path(given.data).expanduser()
    if folder == STDIN:
        yield Output(given, "<stdin>", is_key=True)
        return
    if not folder.is_dir():
        yield Output(given, public_name(address) if "://" in address else address)
        return
    found = (path for path in sorted(folder.rglob("*")) if path.is_file())
    paths = [path for path in found if not any(part.startswith(".") for part in path.relative_to(folder).parts)]
    if not paths:
        raise InputError(f"the folder {address} has no files")
    yield from (Output(replace(given, data=path), str(path), is_listed=True) for path in paths)
