"""Every command, Python function and input format, at two sizes ten times apart. Prints Markdown tables.

Usage: breadth.py [formats] [objects] [commands]
"""

import csv
import json
import os
import random
import shutil
import sys
import time
from functools import cache
from itertools import islice

from timing import COMMAND, heading, row, timed
from workloads import ROOT, WORK, edited, files, rows, write_tsv

SIZES = (30_000, 300_000)
SHAPE = "news"
FOLDER = WORK / "breadth"
POLICIES = ("published", "strict")


@cache
def pairs(size):
    return list(islice(rows(SHAPE, 0), size))


def saved(size, kind):
    """The training rows in one format, as a `--train` argument."""
    import openpyxl
    import pyarrow as pa
    import pyarrow.parquet as pq
    from xopen import xopen

    path = FOLDER / f"{size}.{kind}"
    FOLDER.mkdir(parents=True, exist_ok=True)
    if kind == "en,hi":
        sides = [
            write_tsv(FOLDER / f"{size}.{code}", (pair[n : n + 1] for pair in pairs(size)))
            for n, code in enumerate(("en", "hi"))
        ]
        return ",".join(map(str, sides))
    if path.exists():
        return path
    if kind == "parquet":
        pq.write_table(pa.table(dict(zip(("source", "target"), zip(*pairs(size), strict=True), strict=True))), path)
    elif kind == "xlsx":
        sheet = (book := openpyxl.Workbook(write_only=True)).create_sheet()
        for pair in pairs(size):
            sheet.append(pair)
        book.save(path)
    else:
        with xopen(path, "wt", newline="", compresslevel=1) as file:
            if kind in ("csv", "quoted.tsv"):
                csv.writer(file, delimiter="," if kind == "csv" else "\t").writerows(pairs(size))
            elif kind == "jsonl":
                file.writelines(
                    json.dumps({"translation": {"en": s, "hi": t}}, ensure_ascii=False) + "\n" for s, t in pairs(size)
                )
            else:
                file.writelines(("\t".join(pair) if "tsv" in kind else pair[1]) + "\n" for pair in pairs(size))
    return path


def at_both_sizes(seconds_at):
    return " / ".join(f"{seconds_at(size):.2f}" for size in SIZES)


def command_seconds(*arguments, **how):
    return timed(COMMAND, *arguments, runs=1, **how).seconds


def call_seconds(function, *arguments, **options):
    start = time.perf_counter()
    function(*arguments, **options)
    return time.perf_counter() - start


def formats():
    heading("Format", "`check`, `published`", "`check`, `strict`", "`clean`, `strict`")
    test = files(SHAPE, SIZES[0], 1000)[1]
    for kind in (
        "tsv",
        "-",
        "quoted.tsv",
        "csv",
        "en,hi",
        "txt",
        "jsonl",
        "parquet",
        "tsv.gz",
        "tsv.zst",
        "tsv.xz",
        "xlsx",
    ):
        out = f"{FOLDER}/out.en,{FOLDER}/out.hi" if kind == "en,hi" else FOLDER / f"out.{kind.replace('-', 'tsv')}"

        def seconds(size, *job, kind=kind):
            train, stdin = ("-", saved(size, "tsv")) if kind == "-" else (saved(size, kind), None)
            return command_seconds(*job, "--train", train, "--test", test, stdin=stdin)

        jobs = [*(("check", "--policy", policy) for policy in POLICIES), ("clean", "--out", out)]
        row(f"`{kind}`", *(at_both_sizes(lambda size, job=job: seconds(size, *job)) for job in jobs))


def objects():
    import datasets
    import pandas as pd

    from mi_kh_tulu import LeakIndex

    heading("In Python", "`check`, `published`", "`check`, `strict`", "`clean`, `strict`")
    published, strict = (LeakIndex(files(SHAPE, SIZES[0], 1000)[1], policy=policy) for policy in POLICIES)
    strict.check(pairs(1000))
    kinds = {
        "path": lambda size: saved(size, "tsv"),
        "list of pairs": pairs,
        "pandas frame": lambda size: pd.DataFrame(pairs(size)),
        "`Dataset`": lambda size: datasets.Dataset.from_pandas(pd.DataFrame(pairs(size), columns=["source", "target"])),
    }
    for name, corpus in kinds.items():
        out = [FOLDER / "out.tsv"] * (name == "path")
        jobs = [(published.check, []), (strict.check, []), (strict.clean, out)]
        row(name, *(at_both_sizes(lambda size, j=job, c=corpus: call_seconds(j[0], c(size), *j[1])) for job in jobs))


def commands():
    sys.path.append(str(ROOT / "tests"))
    from stand_in_hub import TOKEN, StandInHub

    hub = StandInHub()
    os.environ.update(HF_ENDPOINT=hub.url, HF_TOKEN=TOKEN, HF_HUB_DISABLE_XET="1", HF_HOME=str(FOLDER / "hub"))
    import mi_kh_tulu
    import mi_kh_tulu_dataset

    @cache
    def release(size, policy="strict", split=False):
        train, test = files(SHAPE, size, 1000)
        given = f'sources = "{train}"\nsplit = {{ test = 1000 }}' if split else f'train = "{train}"\ntest = "{test}"'
        folder = FOLDER / f"release-{size}-{policy}-{split}"
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        config = f'[configs.en-hindi]\nlanguages = ["en", "hi"]\nlicense = "cc-by-sa-4.0"\n{given}\n'
        (folder / "release.toml").write_text(f'policy = "{policy}"\n{config}')
        return folder

    def fresh(name):
        hub.reset()
        shutil.rmtree(FOLDER / name, ignore_errors=True)
        return FOLDER / name

    def scored(size):
        train, test = files(SHAPE, size, size // 30)
        rng, references = random.Random(0), [line.split("\t") for line in test.read_text("utf-8").splitlines()]
        return test, write_tsv(FOLDER / "hyp.txt", (edited(rng, pair[::-1])[:1] for pair in references)), train

    def score_arguments(size):
        return "score", *(
            part for pair in zip(("--test", "--hyp", "--train"), scored(size), strict=True) for part in pair
        )

    jobs = {
        "`build`, `published`": (
            lambda n: ("build", release(n, "published")),
            lambda n: (mi_kh_tulu.build, release(n, "published")),
        ),
        "`build`, `strict`": (lambda n: ("build", release(n)), lambda n: (mi_kh_tulu.build, release(n))),
        "`build` with `split`": (
            lambda n: ("build", release(n, split=True)),
            lambda n: (mi_kh_tulu.build, release(n, split=True)),
        ),
        "`verify`, `published`": (
            lambda n: ("verify", release(n, "published")),
            lambda n: (mi_kh_tulu.verify, release(n, "published")),
        ),
        "`verify`, `strict`": (lambda n: ("verify", release(n)), lambda n: (mi_kh_tulu.verify, release(n))),
        "`verify --report`": (
            lambda n: ("verify", release(n), "--report", FOLDER / "report.html"),
            lambda n: (lambda: mi_kh_tulu.write_report(mi_kh_tulu.verify(release(n)), FOLDER / "report.html"),),
        ),
        "`card`": (lambda n: ("card", release(n)), lambda n: (mi_kh_tulu.card, release(n))),
        "`init --from`": (
            lambda n: ("init", fresh("adopted"), "--from", release(n)),
            lambda n: (lambda folder: mi_kh_tulu.init(folder, source=release(n)), fresh("adopted")),
        ),
        "`score`, 1,000 / 10,000 test rows": (score_arguments, lambda n: (mi_kh_tulu.score, *scored(n))),
        "`push`, to a loopback Hub": (
            lambda n: ("push", release(n), "--yes", "--repo", fresh("hub") and hub.repo_id),
            lambda n: (mi_kh_tulu.push, release(n), fresh("hub") and hub.repo_id),
        ),
    }
    heading("Job", "Command", "Python function")
    for name, (arguments, call) in jobs.items():
        as_command = at_both_sizes(lambda size, arguments=arguments: command_seconds(*arguments(size)))
        row(name, as_command, at_both_sizes(lambda size, call=call: call_seconds(*call(size))))
    row(
        "the builder's `load`",
        "",
        at_both_sizes(lambda n: call_seconds(mi_kh_tulu_dataset.load, "en-hindi", release(n))),
    )
    row(
        "`init`",
        f"{command_seconds('init', fresh('sample')):.2f}",
        f"{call_seconds(mi_kh_tulu.init, fresh('sample')):.2f}",
    )
    row("`--help`", f"{timed(COMMAND, '--help').seconds:.2f}", "")


if __name__ == "__main__":
    print(f"Seconds for {SIZES[0]:,} / {SIZES[1]:,} training rows.")
    parts = {"formats": formats, "commands": commands, "objects": objects}  # The Hub's address is read on import.
    for part in (name for name in parts if name in (sys.argv[1:] or parts)):
        parts[part]()
