"""Records in logs of any form, such as those of an adopted release, and those logs without their erased records."""

import json
from collections.abc import Iterator
from typing import Any, NamedTuple

from mi_kh_tulu.building.erasure import Erased

_LABELS = {"file", "matched_file", "criterion", "cause", "column", "change", "field", "target_field", "limit"}


class LogRecord(NamedTuple):
    line: int
    """In a JSON document, the record's number."""
    texts: list[str]


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        yield from _strings([member for key, member in value.items() if key not in _LABELS])
    elif isinstance(value, list):
        for member in value:
            yield from _strings(member)


def _document(path: str, content: bytes) -> Any:
    """The content of a `.json` file, which cannot be cut by lines. None for any other."""
    try:
        return json.loads(content) if path.lower().endswith(".json") else None
    except ValueError:
        return None


def _line_texts(line: bytes) -> list[str]:
    text = line.decode(errors="replace")
    try:
        return list(_strings(value)) if isinstance(value := json.loads(text), dict | list | str) else [text]
    except ValueError:
        return text.split("\t")


def records_in(path: str, content: bytes) -> list[LogRecord]:
    if (document := _document(path, content)) is not None:
        return [LogRecord(number, [text]) for number, text in enumerate(_strings(document), 1)]
    return [LogRecord(number, _line_texts(line)) for number, line in enumerate(content.split(b"\n"), 1)]


def without_erased(path: str, content: bytes, erased: Erased) -> bytes:
    records = records_in(path, content) if erased else []
    found = [record for record, hit in zip(records, erased.among_texts([r.texts for r in records]), strict=True) if hit]
    if not found:
        return content
    if (document := _document(path, content)) is not None:
        rest = _pruned(document, {record.texts[0] for record in found})
        return json.dumps(rest, ensure_ascii=False, indent=2).encode(errors="backslashreplace") + b"\n"
    gone = {record.line for record in found}
    return b"\n".join(line for number, line in enumerate(content.split(b"\n"), 1) if number not in gone)


def _pruned(value: Any, texts: set[str]) -> Any:
    """Without the texts, and without the objects that have one as a value: those are the rows."""

    def is_text(member: Any) -> bool:
        return isinstance(member, str) and member in texts

    def goes(member: Any) -> bool:
        return is_text(member) or (isinstance(member, dict) and any(map(is_text, member.values())))

    if isinstance(value, list):
        return [_pruned(member, texts) for member in value if not goes(member)]
    if isinstance(value, dict):
        return {key: _pruned(member, texts) for key, member in value.items() if not goes(member)}
    return value
