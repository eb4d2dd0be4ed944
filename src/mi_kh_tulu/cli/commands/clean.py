"""Write training data without the rows that leak."""

from argparse import ArgumentParser, Namespace

import mi_kh_tulu
from mi_kh_tulu import report
from mi_kh_tulu.cli.arguments import add_report
from mi_kh_tulu.cli.corpora import add_corpora, job_of
from mi_kh_tulu.cli.counts import json_fields, show_counts, show_scope
from mi_kh_tulu.cli.display import progress, results_aside_from, row_text, show, show_json, tell, tell_readings
from mi_kh_tulu.cli.reporting import save_report

_COSTLIEST = 5


def add_arguments(command: ArgumentParser) -> None:
    add_corpora(command)
    command.add_argument(
        "--out",
        required=True,
        metavar="PATH",
        help="a file in the format of --train, a folder/, or - for standard output",
    )
    command.add_argument("--log", metavar="FILE", help="write every dropped row with the test row that it leaks")
    add_report(command)


def run(arguments: Namespace) -> bool:
    examples = report.MOST_LISTED_ROWS if arguments.report else 0
    with progress("Cleaning") as report_rows:
        result = mi_kh_tulu.clean(
            **job_of(arguments), out=arguments.out, log=arguments.log, examples=examples, progress=report_rows
        )
    tell_readings(result.test)
    tell_readings(result.train)
    if result.resumed:
        tell(f"Went on from an interrupted run, which had finished {result.resumed:,} of {len(result.train):,} corpora")
    save_report(result, arguments)
    kept = (result.rows or 0) - (result.dropped or 0)
    with results_aside_from([arguments.out, arguments.log, arguments.report]):
        if arguments.json:
            costliest = [row._asdict() | {"dropped": count} for row, count in result.costliest]
            show_json(
                dropped=result.dropped, kept=kept, outputs=result.outputs, **json_fields(result), costliest=costliest
            )
            return True
        show(f"{result.verdict}. The other {kept:,} are in {arguments.out}")
        show_counts(result, "dropped")
        if any(count > 1 for _, count in result.costliest):
            show("\nThe test rows that cost the most training rows:")
            for row, count in result.costliest[:_COSTLIEST]:
                show(f"{count:>9,}  {row_text(row, 45)}")
        show_scope(result)
    return True
