"""Find the test rows that leak from training data."""

from argparse import ArgumentParser, Namespace

import mi_kh_tulu
from mi_kh_tulu.cli.arguments import add_report
from mi_kh_tulu.cli.corpora import add_corpora, job_of
from mi_kh_tulu.cli.display import example, progress, show, show_json, table, tell_readings

_EXAMPLES = 5


def add_arguments(command: ArgumentParser) -> None:
    add_corpora(command)
    command.add_argument("--log", metavar="FILE", help="write every leaking row with its match, as JSON Lines")
    command.add_argument("--keep", metavar="FILE", help="write the clean test rows")
    add_report(command)


def run(arguments: Namespace) -> bool:
    with progress("Checking") as report_rows:
        result = mi_kh_tulu.check(**job_of(arguments), log=arguments.log, keep=arguments.keep, progress=report_rows)
    tell_readings(result.test + result.train)
    if arguments.report:
        mi_kh_tulu.write_report(result, arguments.report)
    # One example of each criterion, the least obvious first.
    examples = list({leak.criterion: leak for leak in reversed(result.leaks)}.values())
    examples = sorted(examples, key=lambda leak: leak.score or 0)[:_EXAMPLES]
    if arguments.json:
        fields = ("ok", "signature", "rows", "by_criterion", "by_train_file", "by_test_file", "train", "test")
        show_json(**{name: getattr(result, name) for name in fields}, leaks=len(result.leaks), examples=examples)
        return result.ok
    show(result.verdict)
    if result.leaks:
        show("\n" + table(["criterion", "rows"], (item for item in result.by_criterion.items() if item[1])))
        show("\n" + table(["training file", "rows that leak from it alone"], result.by_train_file.items()))
        if len(result.by_test_file) > 1:
            show("\n" + table(["test file", "rows"], result.by_test_file.items()))
        show("\n" + "\n".join(map(example, examples)))
    show(f"\n{result.signature}")
    return result.ok
