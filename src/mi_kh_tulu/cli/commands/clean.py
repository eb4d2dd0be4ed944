"""Write training data without the rows that leak."""

from argparse import ArgumentParser, Namespace

import mi_kh_tulu
from mi_kh_tulu.cli.corpora import add_corpora, job_of
from mi_kh_tulu.cli.display import progress, show, show_json, table, tell_readings


def add_arguments(command: ArgumentParser) -> None:
    add_corpora(command)
    command.add_argument("--out", required=True, metavar="FILE", help="in the format of --train")
    command.add_argument("--log", metavar="FILE", help="write every dropped row with the test row that it leaks")


def run(arguments: Namespace) -> bool:
    with progress("Cleaning") as report_rows:
        result = mi_kh_tulu.clean(**job_of(arguments), out=arguments.out, log=arguments.log, progress=report_rows)
    tell_readings(result.test + result.train)
    kept = result.rows - result.dropped
    if arguments.json:
        fields = ("signature", "rows", "dropped", "by_criterion", "outputs", "train", "test")
        show_json(**{name: getattr(result, name) for name in fields}, kept=kept)
        return True
    show(f"Dropped {result.dropped:,} of {result.rows:,} training rows; {kept:,} are in {arguments.out}")
    if result.dropped:
        show("\n" + table(["criterion", "rows"], (item for item in result.by_criterion.items() if item[1])))
    show(f"\n{result.signature}")
    return True
