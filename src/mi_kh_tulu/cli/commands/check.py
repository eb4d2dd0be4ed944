"""Find the test rows that leak from training data."""

from argparse import ArgumentParser, Namespace

import mi_kh_tulu
from mi_kh_tulu.cli.arguments import add_report
from mi_kh_tulu.cli.corpora import add_corpora, job_of
from mi_kh_tulu.cli.counts import json_fields, show_counts, show_scope
from mi_kh_tulu.cli.display import example, progress, results_aside_from, show, show_json, tell_readings
from mi_kh_tulu.cli.reporting import save_report

_EXAMPLES = 5


def add_arguments(command: ArgumentParser) -> None:
    add_corpora(command)
    command.add_argument("--log", metavar="FILE", help="write every leaking row with its match, as JSON Lines")
    command.add_argument("--keep", metavar="FILE", help="write the clean test rows")
    add_report(command)


def run(arguments: Namespace) -> bool:
    with progress("Checking") as report_rows:
        result = mi_kh_tulu.check(**job_of(arguments), log=arguments.log, keep=arguments.keep, progress=report_rows)
    tell_readings(result.test)
    tell_readings(result.train)
    save_report(result, arguments)
    # One example of each criterion, the least obvious first.
    examples = list({leak.criterion: leak for leak in reversed(result.leaks)}.values())
    examples = sorted(examples, key=lambda leak: leak.score or 0)[:_EXAMPLES]
    with results_aside_from([arguments.log, arguments.keep, arguments.report]):
        if arguments.json:
            show_json(ok=result.ok, leaks=len(result.leaks), **json_fields(result), examples=examples)
            return result.ok
        show(result.verdict)
        show_counts(result, "test rows that leak from it alone")
        if examples:
            show("\n" + "\n".join(map(example, examples)))
        show_scope(result)
    return result.ok
