"""Keep the text of private rows out of every log, the logs of earlier builds too."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from mi_kh_tulu.building.erasure import Erased
from mi_kh_tulu.drop_reasons import WITHOUT_TEXT
from mi_kh_tulu.log import Finding, json_lines
from mi_kh_tulu.quality import FILTERS
from mi_kh_tulu.rows import Row

LOGGED_WITHOUT_TEXT = WITHOUT_TEXT | {kind.name for kind in FILTERS if kind.is_private}


def without_text(row: Row) -> Row:
    return Row(row.file, row.line, "")


def pointing_to_match(finding: Finding) -> Finding:
    """The finding with only the file and line of its match."""
    return replace(finding, match=finding.match and without_text(finding.match), shows_match_text=False)


def caused(leak: Finding, reason: str) -> Finding:
    """A leak under the name of a step. Its match is not this config's text, and may be under another licence."""
    return pointing_to_match(replace(leak, criterion=reason, cause=leak.criterion))


def cells_of(row: Row) -> list[str]:
    return [row.source] if row.target is None else [row.source, row.target]


def log_entry(finding: Finding) -> dict[str, Any]:
    """The entry of a row whose text is withheld has no keys for it."""
    entry = finding.to_dict()
    if finding.criterion in LOGGED_WITHOUT_TEXT or (finding.row == without_text(finding.row) and finding.match):
        return {key: value for key, value in entry.items() if key not in ("score", "source", "target")}
    return entry


def parse_entry(line: bytes) -> Finding | None:
    """The finding that a line of one of our logs tells of, or None if it is not such a line."""
    try:
        entry = json.loads(line)
        row = Row(entry["file"], int(entry["line"]), entry.get("source") or "", entry.get("target"))
        match = None
        if "matched_file" in entry:
            texts = entry.get("matched_source") or "", entry.get("matched_target")
            match = Row(entry["matched_file"], int(entry["matched_line"]), *texts)
        shows_match_text = not match or "matched_source" in entry
        return Finding(row, entry["criterion"], entry.get("score"), match, shows_match_text, cause=entry.get("cause"))
    except (ValueError, KeyError, TypeError):
        return None


class PrivateRows:
    """Known by their place and by their text, since a source may have changed since a log was written."""

    def __init__(self, rows: Iterable[Row], erased: Erased) -> None:
        rows = list(rows)
        self._places = {row[:2] for row in rows}
        self._texts = {row[2:] for row in rows if row.source or row.target}
        self.erased = erased

    def has_place(self, file: str, line: int) -> bool:
        return (file, line) in self._places

    def _among(self, rows: Sequence[Row]) -> list[bool]:
        erased = self.erased.among_texts(list(map(cells_of, rows)))
        return [
            is_erased or row[:2] in self._places or row[2:] in self._texts
            for row, is_erased in zip(rows, erased, strict=True)
        ]

    def redacted(self, findings: Sequence[Finding]) -> list[Finding]:
        own = self._among([finding.row for finding in findings])
        matched = self._among([finding.match or finding.row for finding in findings])
        return list(map(_redacted, findings, own, matched))

    def redacted_log(self, lines: Sequence[bytes]) -> list[bytes]:
        """Lines of an earlier build's log. Those with nothing private stay byte for byte."""
        findings = {place: finding for place, line in enumerate(lines) if (finding := parse_entry(line))}
        rewritten = {
            place: json_lines([log_entry(after)])
            for (place, before), after in zip(findings.items(), self.redacted(list(findings.values())), strict=True)
            if after != before
        }
        return [rewritten.get(place, line) for place, line in enumerate(lines)]


def _redacted(finding: Finding, is_private: bool, match_is_private: bool) -> Finding:
    if is_private or finding.criterion in LOGGED_WITHOUT_TEXT:
        # What a private row leaks from, or to, is the same text or nearly.
        finding = replace(finding, row=without_text(finding.row), score=None, stretches=())
        return pointing_to_match(finding) if finding.match else finding
    if finding.match and match_is_private:
        return replace(pointing_to_match(finding), stretches=())
    return finding
