"""Render a result as one HTML page that needs no network."""

import base64
import hashlib
from collections import Counter
from importlib.resources import files
from pathlib import Path
from typing import Any

from jinja2 import Environment, StrictUndefined

from mi_kh_tulu.building import BuildResult
from mi_kh_tulu.checking import CheckResult
from mi_kh_tulu.files import PathLike, refuse_overwriting, write_whole
from mi_kh_tulu.report.content import Content, content_of
from mi_kh_tulu.verifying import VerifyResult

MOST_LISTED_ROWS = 100_000
_SCORE_BINS = 20


def write_report(result: BuildResult | VerifyResult | CheckResult, path: PathLike) -> None:
    """Write the audit report of a `build`, `verify` or `check`."""
    refuse_overwriting(result.files, [path])
    write_whole(Path(path), _render(content_of(result)).encode(errors="replace"))


def _asset(name: str) -> str:
    return files(__package__).joinpath(name).read_text("utf-8")


def _render(content: Content) -> str:
    environment = Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True, undefined=StrictUndefined)
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    environment.filters["number"] = "{:,}".format
    counts = Counter((entry.finding.criterion, entry.config) for entry in content.entries)
    totals = Counter(entry.finding.criterion for entry in content.entries)
    scores = [entry.finding.score for entry in content.entries if entry.finding.match and entry.finding.score]
    script = _asset("report.js")
    return environment.from_string(_asset("report.html.jinja")).render(
        content=content,
        configs=list(dict.fromkeys(entry.config for entry in content.entries)),
        criteria=totals.most_common(),
        counts=counts,
        scores=_score_bins(scores),
        data=_data(content),
        most_listed=MOST_LISTED_ROWS,
        style=_asset("report.css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _score_bins(scores: list[float]) -> list[tuple[float, int]]:
    """Bins of 0.01 from 0.80, or wider ones if a threshold was lower. A score of exactly 1 has the last to itself."""
    if not scores:
        return []
    step = max(1, -int(-(100 - int(100 * min(scores))) // _SCORE_BINS))
    counts = Counter(-int((round(100 * score, 6) - 100) // step) for score in scores)
    return [((100 - step * below) / 100, counts[below]) for below in range(_SCORE_BINS, -1, -1)]


def _data(content: Content) -> dict[str, Any]:
    """Rows as arrays, with repeated names numbered, which keeps a large page small."""
    names: dict[str, int] = {}

    def number(name: str) -> int:
        return names.setdefault(name, len(names))

    rows = []
    for config, split, finding in content.entries[:MOST_LISTED_ROWS]:
        row, match = finding.row, finding.match
        shown = match and [number(match.file), *match[1 : None if finding.shows_match_text else 2]]
        score = finding.score and round(finding.score, 4)
        rows.append(
            [number(config), number(split), number(finding.criterion), score, [number(row.file), *row[1:]], shown]
        )
    return {"names": list(names), "rows": rows}
