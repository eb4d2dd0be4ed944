"""`check`, `clean` and `score`. Each returns whether all was fine."""

from argparse import Namespace
from typing import Any

import mi_kh_tulu
from mi_kh_tulu.checking.corpora import is_release
from mi_kh_tulu.checking.input import Input
from mi_kh_tulu.cli.arguments import READING_OPTIONS, policy_of
from mi_kh_tulu.cli.display import example, progress, show, show_json, table, tell, tell_readings
from mi_kh_tulu.errors import InputError, unknown

_EXAMPLES = 5


def _inputs(arguments: Namespace, role: str) -> list[Input]:
    options = {name: getattr(arguments, f"{role}_{name}") for name in READING_OPTIONS}
    is_train = role == "train"
    configs = (is_train and arguments.train_config) or arguments.config or [None]
    return [
        Input(
            name,
            config,
            split=None if is_train else arguments.split,
            swap=is_train and (arguments.swap or name in arguments.swap_file),
            flag_prefix=role,
            **options,
        )
        for name in getattr(arguments, role) or ()
        for config in (configs if is_release(name) else [None])
    ]


def _job(arguments: Namespace) -> dict[str, Any]:
    names = [*(arguments.train or ()), *arguments.test]
    if [*names, getattr(arguments, "hyp", None)].count("-") > 1:
        raise InputError("standard input can be read only once")
    for name in set(arguments.swap_file) - set(arguments.train or ()):
        raise InputError(f"--swap-file: {unknown('training file', name, arguments.train or ())}")
    if (arguments.config or arguments.train_config or arguments.split) and not any(map(is_release, names)):
        raise InputError("--config and --split choose from a release folder or hf://datasets/..., but none was given")
    return {
        "train": _inputs(arguments, "train") or None,
        "test": _inputs(arguments, "test"),
        "policy": policy_of(arguments) or "strict",
        "trust_columns": arguments.trust_columns,
        "scheduler": arguments.scheduler,
        "hashes": arguments.json,
    }


def check(arguments: Namespace) -> bool:
    with progress("Checking") as report_rows:
        result = mi_kh_tulu.check(**_job(arguments), log=arguments.log, keep=arguments.keep, progress=report_rows)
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


def clean(arguments: Namespace) -> bool:
    with progress("Cleaning") as report_rows:
        result = mi_kh_tulu.clean(**_job(arguments), out=arguments.out, log=arguments.log, progress=report_rows)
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


def score(arguments: Namespace) -> bool:
    with progress("Scoring") as report_rows:
        result = mi_kh_tulu.score(**_job(arguments), hyp=arguments.hyp, reverse=arguments.reverse, progress=report_rows)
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
