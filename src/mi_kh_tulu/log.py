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
class Finding:
    """A row, why it was singled out, and the row that it matches, if any."""

    row: Row
    criterion: str
    score: float | None = None
    match: Row | None = None
    shows_match_text: bool = True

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
        if self.match:
            entry["matched_file"], entry["matched_line"] = self.match[:2]
            if self.shows_match_text:
                entry["matched_source"], entry["matched_target"] = self.match[2:]
        return entry


def json_lines(entries: Iterable[dict[str, Any]]) -> bytes:
    text = "".join(_ENCODER.encode(entry) + "\n" for entry in entries)
    for character, escape in _LINE_BREAKS:
        text = text.replace(character, escape)
    return text.encode(errors="backslashreplace")
