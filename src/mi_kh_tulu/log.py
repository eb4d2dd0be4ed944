"""The JSON Lines log of dropped and leaking rows."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from mi_kh_tulu.rows import Row

# `str.splitlines` and some editors break lines at these, and JSON does not ask for them to be escaped.
_LINE_BREAKS = [(chr(point), f"\\u{point:04x}") for point in (0x85, 0x2028, 0x2029)]
_ENCODER = json.JSONEncoder(ensure_ascii=False)


@dataclass(frozen=True, slots=True)
class Stretch:
    """The place in a training row that matches one side of an evaluation row."""

    side: int
    """Of the evaluation row: 0 for the source, 1 for the target."""
    field: str
    start: int
    end: int
    """In code points of the field's text as it was read."""
    text: str
    before: str = ""
    after: str = ""
    """A little of the text around it."""


@dataclass(frozen=True, slots=True)
class Finding:
    """A row, why it was singled out, and the row that it matches, if any."""

    row: Row
    criterion: str
    score: float | None = None
    match: Row | None = None
    shows_match_text: bool = True
    stretches: tuple[Stretch, ...] = ()
    """One for each side that leaks. They lie in the training row, whether that is `row` or `match`."""
    cause: str | None = None
    """The criterion that holds, where `criterion` names a step of a build, such as `cross_leak`."""
    limit: str | None = None
    """For a filter: what the recipe allows, in words."""

    def to_dict(self) -> dict[str, Any]:
        file, line, source, target = self.row
        entry = {
            "file": file,
            "line": line,
            "criterion": self.criterion,
            "score": self.score,
            "source": source,
            "target": target,
        }
        if self.cause:
            entry["cause"] = self.cause
        if self.match:
            entry["matched_file"], entry["matched_line"] = self.match[:2]
            if self.shows_match_text:
                entry["matched_source"], entry["matched_target"] = self.match[2:]
        for prefix, stretch in zip(("", "target_"), self.stretches, strict=False):
            place = {"field": stretch.field, "start": stretch.start, "end": stretch.end, "stretch": stretch.text}
            entry |= {prefix + name: value for name, value in place.items()}
        return entry


def json_lines(entries: Iterable[dict[str, Any]]) -> bytes:
    text = "".join(_ENCODER.encode(entry) + "\n" for entry in entries)
    for character, escape in _LINE_BREAKS:
        text = text.replace(character, escape)
    return text.encode(errors="backslashreplace")
