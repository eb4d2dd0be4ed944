"""Give BLEU, chrF++ and p-values on all, clean and leaking test rows, or a paper's table."""

import re
from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from typing import TYPE_CHECKING, Any

import mi_kh_tulu
from mi_kh_tulu.cli.corpora import Flags, add_corpora, job_of
from mi_kh_tulu.cli.display import progress, show, show_json, table, tell, tell_readings
from mi_kh_tulu.corpus import FORMATS
from mi_kh_tulu.errors import InputError
from mi_kh_tulu.scoring import TABLE_FORMATS, footnotes

if TYPE_CHECKING:
    from mi_kh_tulu.scoring import Metric, ScoreResult

# How the messages of `score` spell an argument, and how a flag does.
_FLAGS = {
    "`reverse=True`": "--reverse",
    "`clean=False`": "--no-clean",
    '`tokenize="indic"`': "--tokenize indic",
    "`Input(test, languages=…)`": "--test-languages",
    "`config`": "--config",
}


def add_arguments(command: ArgumentParser) -> None:
    add_corpora(command, needs_train=False)
    group = command.add_argument_group("scoring")
    many: dict[str, Any] = {"nargs": "+", "action": "extend"}
    outputs = "system output, one line for each test row: files, or a folder of SYSTEM.SRC-TGT.txt"
    group.add_argument("--hyp", required=True, metavar="FILE", help=outputs, **many)
    group.add_argument("--hyp-columns", metavar="NAME", help="the field with the output, or its position from 1")
    group.add_argument("--hyp-format", choices=FORMATS, help="if the name does not tell")
    group.add_argument("--hyp-header", action=BooleanOptionalAction, help="whether a table has a header")
    group.add_argument("--reverse", action="store_true", help="the system translates target into source")
    group.add_argument("--baseline", metavar="SYSTEM", help="compare with this system (default: the first)")
    group.add_argument("--metrics", metavar="NAME", help="of bleu, chrf, chrf++, ter (default: bleu chrf++)", **many)
    tokenizers = "one of sacreBLEU's, such as intl or flores200, or indic for IndicTrans2's way (default: 13a)"
    group.add_argument("--tokenize", default="13a", metavar="NAME", help=tokenizers)
    group.add_argument("--no-clean", action="store_true", help="score the text as it is, exactly as sacreBLEU does")
    group.add_argument("--table", choices=TABLE_FORMATS, help="print systems by directions")


def run(arguments: Namespace) -> bool:
    try:
        result = _score(arguments)
    except InputError as error:
        raise InputError(_with_flags(str(error))) from None
    tell_readings(result.readings)
    notes = list(map(_with_flags, result.notes))
    for note in notes:
        tell(f"note: {note}")
    if arguments.json:
        only = vars(result.outputs[0]) if len(result.outputs) == 1 else {}
        tabled = {"table": result.table(arguments.table)} if arguments.table else {}
        show_json(**only, **vars(result) | {"notes": notes}, **tabled)
    elif arguments.table:
        show(result.table(arguments.table))
    else:
        _show_scores(result, cleaned=not arguments.no_clean)
    return True


def _score(arguments: Namespace) -> "ScoreResult":
    column = arguments.hyp_columns
    columns = (int(column) if column.isdecimal() else column,) if column else None
    reading = {"columns": columns, "format": arguments.hyp_format, "header": arguments.hyp_header}
    hyp = [mi_kh_tulu.Input(name, spelling=Flags("hyp"), **reading) for name in arguments.hyp]
    options = {
        name: value for name in ("metrics", "tokenize", "baseline", "reverse") if (value := getattr(arguments, name))
    }
    with progress("Scoring") as report_rows:
        return mi_kh_tulu.score(
            **job_of(arguments), **options, hyp=hyp, clean=not arguments.no_clean, progress=report_rows
        )


def _with_flags(message: str) -> str:
    return re.sub("|".join(map(re.escape, _FLAGS)), lambda match: _FLAGS[match[0]], message)


def _show_scores(result: "ScoreResult", *, cleaned: bool) -> None:
    labels = ["direction", "system"] if len(result.outputs) > 1 else []
    rows = [
        [
            *(getattr(output, label) for label in labels),
            subset,
            scores.rows,
            *(_figure(scores[name]) for name in result.metrics),
        ]
        for output in result.outputs
        for subset, scores in output.scores.items()
    ]
    show(table([*labels, "", "rows", *result.metrics], rows, text_columns=len(labels) + 1))
    show("\n± is the 95% bootstrap interval.")
    if len(result.systems) > 1:
        show(f"p is the paired bootstrap's, for the difference from {result.systems[0]}.")
    if not labels:
        show(f"References are the {result.outputs[0].reference} column.")
    if cleaned:
        changed = sum(output.cleaned_lines for output in result.outputs)
        show(f"The output was cleaned exactly as the references were, which changed {changed:,} line(s).")
    first, *others = footnotes(result)
    show("\n" + table(first, others, text_columns=2))


def _figure(metric: "Metric | None") -> str | None:
    if metric is None:
        return None
    p_value = "" if metric.p_value is None else f" (p = {metric.p_value:.3f})"
    return f"{metric.score:.1f} ± {metric.margin:.1f}{p_value}"
