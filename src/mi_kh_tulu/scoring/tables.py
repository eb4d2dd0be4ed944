"""A paper's table of systems by directions. A format is one row of `TABLE_FORMATS`."""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from mi_kh_tulu.errors import InputError, unknown

if TYPE_CHECKING:  # The command's help needs the formats' names, and must not wait for sacreBLEU.
    from mi_kh_tulu.scoring.metrics import Metric
    from mi_kh_tulu.scoring.results import ScoreResult

SIGNIFICANT = 0.05
_SUBSETS = ("all", "clean")
_LABELS = ["Rows", "Metric", "System"]
_LATEX_ESCAPES = {
    **{ord(character): f"\\{character}" for character in "#$%&_{}"},
    **str.maketrans({"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}),
    **str.maketrans({"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "`": r"\textasciigrave{}"}),
}


class _Line(NamedTuple):
    subset: str
    metric: str
    system: str
    figures: "list[Metric | None]"
    """One for each direction."""


def render(result: "ScoreResult", format: str) -> str:
    if format not in TABLE_FORMATS:
        raise InputError(unknown("table format", format, TABLE_FORMATS))
    return TABLE_FORMATS[format](result)


def footnotes(result: "ScoreResult") -> list[tuple[str, str]]:
    """All that a reader needs to compare the figures with others, each under a label."""
    directions_of: dict[str, dict[str, list[str]]] = {name: defaultdict(list) for name in result.metrics}
    firsts = {output.direction: output for output in result.outputs}.values()
    for output in firsts:
        for name in result.metrics:
            metrics = (scores[name] for scores in output.scores.values())
            for signature in dict.fromkeys(metric.signature for metric in metrics if metric):
                directions_of[name][signature].append(output.direction)
    notes = [
        (name if len(signatures) == 1 else f"{name} ({', '.join(directions)})", signature)
        for name, signatures in directions_of.items()
        for signature, directions in signatures.items()
    ]
    notes.append(("leaks", result.policy_signature or "not checked"))
    for output in firsts:
        counts = f"rows {output.scores['all'].rows:,}"
        if "clean" in output.scores:
            counts += f", clean {output.scores['clean'].rows:,}, copies {output.copies:,}, similar {output.similar:,}"
        notes.append((f"test set {output.direction}", f"{output.test_hash} ({counts})"))
    return notes


def _directions(result: "ScoreResult") -> list[str]:
    return list(dict.fromkeys(output.direction for output in result.outputs))


def _lines(result: "ScoreResult") -> Iterator[_Line]:
    scores = {(output.system, output.direction): output.scores for output in result.outputs}
    for subset in (subset for subset in _SUBSETS if subset in result.outputs[0].scores):
        for metric in result.metrics:
            for system in result.systems:
                cells = (scores.get((system, direction)) for direction in _directions(result))
                yield _Line(subset, metric, system, [cell[subset][metric] if cell else None for cell in cells])


def _figure(metric: "Metric | None", star: str) -> str:
    if metric is None:
        return "-"
    is_significant = metric.p_value is not None and metric.p_value < SIGNIFICANT
    return f"{metric.score:.1f}{star if is_significant else ''}"


def _legend(result: "ScoreResult") -> list[tuple[str, str]]:
    meaning = f"differs from {result.systems[0]} by paired bootstrap, p < {SIGNIFICANT}"
    return [("*", meaning)] if len(result.systems) > 1 else []


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _markdown(result: "ScoreResult") -> str:
    def text(value: str) -> str:
        return re.sub(r"[\\`*_\[\]<>|~&$]", r"\\\g<0>", _one_line(value))

    directions = list(map(text, _directions(result)))
    rows = [[*_LABELS, *directions], ["---"] * len(_LABELS) + ["---:"] * len(directions)]
    for *labels, figures in _lines(result):
        rows.append([*map(text, labels), *(_figure(metric, r"\*") for metric in figures)])
    notes = [f"- {text(label)}: {text(note)}" for label, note in _legend(result)]
    notes += [f"- {text(label)}: `{note}`" for label, note in footnotes(result)]
    return "\n".join([*(f"| {' | '.join(row)} |" for row in rows), "", *notes])


def _latex(result: "ScoreResult") -> str:
    def text(value: str) -> str:
        return re.sub("-(?=-)", "-{}", _one_line(value).translate(_LATEX_ESCAPES))

    directions = list(map(text, _directions(result)))
    lines = [rf"\begin{{tabular}}{{{'l' * len(_LABELS)}{'r' * len(directions)}}}", r"\toprule"]
    lines.append(" & ".join([*_LABELS, *directions]) + r" \\")
    for line in _lines(result):
        if line.system == result.systems[0]:
            lines.append(r"\midrule")
        cells = [*map(text, line[:3]), *(_figure(metric, r"\rlap{*}") for metric in line.figures)]
        lines.append(" & ".join(cells) + r" \\")
    lines += [r"\bottomrule", r"\end{tabular}", "", r"{\footnotesize\raggedright"]
    for label, note in _legend(result) + footnotes(result):
        breakable = text(note).replace(r"\textbar{}", r"\textbar\allowbreak{}")
        lines.append(rf"{text(label)}: {breakable}\par")
    return "\n".join([*lines, "}"])


def _csv(result: "ScoreResult") -> str:
    def text(value: str) -> str:
        """A spreadsheet would take these first characters for the start of a formula."""
        return re.sub("^(?=[-+=@])", "'", _one_line(value))

    rows = [[*_LABELS, *map(text, _directions(result))]]
    p_values = []
    for subset, metric, system, figures in _lines(result):
        rows.append([subset, metric, text(system), *(f"{m.score:.2f}" if m else "" for m in figures)])
        if system != result.systems[0]:
            cells = (f"{m.p_value:.4f}" if m and m.p_value else "" for m in figures)
            p_values.append([subset, f"{metric} p-value", text(system), *cells])
    buffer = io.StringIO()
    csv.writer(buffer, lineterminator="\n").writerows([*rows, *p_values, [], *footnotes(result)])
    return buffer.getvalue().removesuffix("\n")


TABLE_FORMATS: dict[str, Callable[["ScoreResult"], str]] = {"markdown": _markdown, "latex": _latex, "csv": _csv}
