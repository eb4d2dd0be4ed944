"""Render a result as one HTML page that needs no network."""

import base64
import hashlib
from collections import Counter
from importlib.resources import files
from pathlib import Path

from jinja2 import Environment, FunctionLoader, StrictUndefined

from mi_kh_tulu.files import PathLike, refuse_overwriting, write_whole
from mi_kh_tulu.report.charts import length_charts, score_bands
from mi_kh_tulu.report.content import Result, content_of
from mi_kh_tulu.report.listing import page_data
from mi_kh_tulu.report.model import Commands, Content
from mi_kh_tulu.report.reasons import KINDS, reason_for

_SCRIPTS = ("data.js", "fold.js", "search.js", "marks.js", "article.js", "csv.js", "list.js")


def write_report(result: Result, path: PathLike, commands: Commands | None = None) -> None:
    """Write the audit report of a `check`, `clean`, `build` or `verify`."""
    refuse_overwriting(result.files, [path])
    write_whole(Path(path), _render(content_of(result, commands or Commands())).encode(errors="replace"))


def _asset(name: str) -> str:
    return files(__package__).joinpath("assets", name).read_text("utf-8")


def _render(content: Content) -> str:
    environment = Environment(
        loader=FunctionLoader(_asset), autoescape=True, trim_blocks=True, lstrip_blocks=True, undefined=StrictUndefined
    )
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    environment.filters["number"] = "{:,}".format
    by_kind: Counter[str] = Counter()
    for reason, count in content.totals.items():
        by_kind[reason.kind] += count
    script = '"use strict";\n' + "\n".join(map(_asset, _SCRIPTS))
    return environment.get_template("page.html.jinja").render(
        content=content,
        kinds=KINDS,
        by_kind=by_kind,
        criteria={c.name: reason_for(c.name, None, policy) for policy in content.policies for c in policy.criteria},
        bands=score_bands(content.groups),
        length_charts=length_charts(content.lengths),
        data=page_data(content),
        style=_asset("page.css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
