"""Give BLEU and chrF++ on all, clean and leaking test rows."""

from argparse import ArgumentParser, Namespace

import mi_kh_tulu
from mi_kh_tulu.cli.corpora import add_corpora, job_of
from mi_kh_tulu.cli.display import progress, show, show_json, table, tell, tell_readings


def add_arguments(command: ArgumentParser) -> None:
    add_corpora(command, needs_train=False)
    command.add_argument("--hyp", required=True, metavar="FILE", help="system output, one line for each test row")
    command.add_argument("--reverse", action="store_true", help="the system translates target into source")


def run(arguments: Namespace) -> bool:
    with progress("Scoring") as report_rows:
        result = mi_kh_tulu.score(
            **job_of(arguments), hyp=arguments.hyp, reverse=arguments.reverse, progress=report_rows
        )
    tell_readings(result.readings)
    for note in result.notes:
        tell(f"note: {note}")
    if arguments.json:
        show_json(**vars(result))
        return True
    rows = [
        [name, scores.rows, *(m and f"{m.score:.1f} ± {m.margin:.1f}" for m in (scores.bleu, scores.chrf))]
        for name, scores in result.scores.items()
    ]
    show(table(["", "rows", "BLEU", "chrF++"], rows))
    show(f"\n± is the 95% bootstrap interval. References are the {result.reference} column.")
    show(f"The output was cleaned exactly as the references were, which changed {result.cleaned_lines:,} line(s).\n")
    overall = result.scores["all"]
    signatures = {
        "BLEU": overall.bleu and overall.bleu.signature,
        "chrF++": overall.chrf and overall.chrf.signature,
        "leaks": result.policy_signature or "not checked; give --train",
        "test set": result.test_hash,
    }
    for name, signature in signatures.items():
        show(f"{name:9}{signature}")
    return True
