"""Every command, Python function and input format, at two sizes ten times apart. Prints Markdown tables.

Usage: breadth.py [commands] [formats] [objects] [extremes] [cluster]
By default, all but `cluster`.
"""

import logging
import os
import random
import shutil
import sys
import time
from functools import cache, partial
from itertools import islice
from pathlib import Path

from layouts import LAYOUTS
from timing import COMMAND, heading, row, timed
from workloads import ROOT, WORK, edited, files, rows, write_tsv

SIZES = (5_000, 50_000)
SHAPE = "news"
FOLDER = WORK / "breadth"
# These go through the same code as a layout that is timed.
UNTIMED = (
    "reversed.tsv",
    "plain.csv",
    "sharegpt.jsonl",
    "dpo.jsonl",
    "alpaca.jsonl",
    "sentences.jsonl",
    "array.json",
    "plain.tsv.zst",
    "translation.jsonl",
    "translation.parquet",
    "aligned-folder",
)


@cache
def pairs(size):
    return list(islice(rows(SHAPE, 0), size))


def test_set():
    return files(SHAPE, SIZES[0], 1000)[1]


def fresh(name):
    shutil.rmtree(FOLDER / name, ignore_errors=True)
    return FOLDER / name


@cache
def saved(size, layout):
    """The training rows in one layout, as a `--train` argument."""
    folder = fresh(f"{size}-{layout}")
    folder.mkdir(parents=True)
    return LAYOUTS[layout](folder / layout, pairs(size))


@cache
def index():
    from mi_kh_tulu import LeakIndex

    built = LeakIndex(test_set())
    built.check(pairs(1000)), built.clean(pairs(1000))  # Loads the compiled code.
    return built


def at_both_sizes(seconds_at):
    return " / ".join(f"{seconds_at(size):.2f}" for size in SIZES)


def command_seconds(*arguments, **how):
    return timed(COMMAND, *arguments, runs=1, **how).seconds


def call_seconds(function, *arguments, **options):
    start = time.perf_counter()
    function(*arguments, **options)
    return time.perf_counter() - start


def formats():
    heading("Layout", "`check`", "`clean`, larger size", "`check` in Python", "`clean` in Python")
    for layout in ("-", *(name for name in LAYOUTS if name not in UNTIMED)):
        train = partial(saved, layout="plain.tsv" if layout == "-" else layout)

        def command(size, *job, train=train, is_piped=layout == "-"):
            given, stdin = ("-", train(size)) if is_piped else (train(size), None)
            return command_seconds(*job, "--train", given, "--test", test_set(), stdin=stdin)

        jobs = () if layout == "-" else (index().check, lambda train: index().clean(train, f"{fresh('out')}/"))
        row(
            f"`{layout}`",
            at_both_sizes(lambda size, command=command: command(size, "check")),
            f"{command(SIZES[1], 'clean', '--out', str(fresh('out')) + '/'):.2f}",
            *([at_both_sizes(lambda n, job=job, train=train: call_seconds(job, train(n))) for job in jobs] or ["", ""]),
        )


def objects():
    import datasets
    import pandas as pd

    def frame(size):
        return pd.DataFrame(pairs(size), columns=["source", "target"])

    def dataset(size):
        return datasets.load_from_disk(saved(size, "save_to_disk"))

    kinds = {
        "list of pairs": pairs,
        "list of chat records": lambda size: dataset(size).to_list(),
        "pandas frame": frame,
        "`Dataset`": dataset,
        "shuffled `Dataset`": lambda size: dataset(size).shuffle(seed=0, keep_in_memory=True),
        "filtered `Dataset`": lambda size: dataset(size).filter(lambda _, n: n % 10, True, keep_in_memory=True),
    }
    heading("In Python", "`check`", "`clean`")
    for name, corpus in kinds.items():
        jobs = index().check, index().clean
        row(name, *(at_both_sizes(lambda size, job=job, c=corpus: call_seconds(job, c(size))) for job in jobs))
    streams = {size: dataset(size).to_iterable_dataset() for size in SIZES}  # Untimed: the first imports torch.
    lazily = index().check, lambda data: sum(1 for _ in index().clean(data).kept)
    row("`IterableDataset`", *(at_both_sizes(lambda size, j=job: call_seconds(j, streams[size])) for job in lazily))
    masked = partial(datasets.Dataset.filter, function=index().keep_mask, batched=True, keep_in_memory=True)
    row("`Dataset.filter` with `keep_mask`", "", at_both_sizes(lambda size: call_seconds(masked, dataset(size))))


def _heavy_parquet(kind, count):
    import pyarrow as pa
    import pyarrow.parquet as pq

    path, rng = FOLDER / f"{kind}-{count}.parquet", random.Random(0)
    if not path.exists():
        sentences = [source for source, _ in islice(rows("sentences", 0), SIZES[0])]
        if kind == "audio":
            heavy = [rng.randbytes(200_000) for _ in range(count)]
        else:
            heavy = [" ".join(rng.choices(sentences, k=2200)) for _ in range(count)]
        pq.write_table(pa.table({"text": sentences[:count], kind: heavy}), path)
    return path


def _small_files(count, *, all_leak=False):
    folder, tests = fresh(f"small-{count}"), [line.split("\t") for line in test_set().read_text("utf-8").splitlines()]
    for number in range(count):
        its = pairs(SIZES[1])[20 * number : 20 * number + 20]
        if all_leak:
            its[7] = tests[number % len(tests)]
        write_tsv(folder / f"{number}.tsv", its)
    return folder


def _blank_lines(count):
    path = FOLDER / f"blank-{count}.txt"
    path.write_text("One sentence.\n" + "\n" * count)
    return path


def extremes():
    """Inputs on which memory or a fixed cost, and not the scan, could decide."""
    FOLDER.mkdir(parents=True, exist_ok=True)
    cases = {
        "Parquet with 200 KB of audio a row, 300 / 3,000 rows": (partial(_heavy_parquet, "audio"), 300),
        "Parquet with 200 KB of text a row, 150 / 1,500 rows": (partial(_heavy_parquet, "document"), 150),
        "2 / 20 million blank lines": (_blank_lines, 2_000_000),
        "200 / 2,000 files of 20 rows": (_small_files, 200),
        "The same, each with a test row": (partial(_small_files, all_leak=True), 200),
    }
    heading("Input", "`check`", "`clean`, larger size")
    for name, (make, size) in cases.items():
        trains = [("--train", make(count), "--test", test_set()) for count in (size, 10 * size)]
        checks = " / ".join(str(timed(COMMAND, "check", *train, runs=1)) for train in trains)
        row(name, checks, timed(COMMAND, "clean", *trains[1], "--out", f"{fresh('out')}/", runs=1))
    train, test = files(SHAPE, SIZES[1], 300_000)
    row("A test set of 300,000 rows", timed(COMMAND, "check", "--train", train, "--test", test, runs=1), "")


def cluster():
    """CPU seconds of the client and of the workers, once all have loaded their code."""
    import distributed
    import psutil

    folder = fresh("shards")
    folder.mkdir(parents=True)
    for number in range(16):
        shutil.copy(saved(SIZES[1], "messages.jsonl"), folder / f"{number}.jsonl")
    large = FOLDER / "large.jsonl"
    large.write_bytes(b"".join(shard.read_bytes() for shard in folder.iterdir()))
    heading(f"On Dask, {large.stat().st_size / 1e6:.0f} MB", "Workers and scheduler", "Client", "Its share")
    os.environ["PATH"] = f"{Path(COMMAND).parent}{os.pathsep}{os.environ['PATH']}"  # For the `dask` command.

    def theirs():
        return sum(sum(child.cpu_times()[:2]) for child in psutil.Process().children(recursive=True))

    where = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with distributed.SubprocessCluster(n_workers=2, threads_per_worker=1, silence_logs=logging.ERROR, **where) as dask:
        jobs = {"check": index().check, "clean": lambda *given, **how: index().clean(*given, f"{fresh('out')}/", **how)}
        for job in jobs.values():
            job(saved(SIZES[0], "shards"), scheduler=dask.scheduler_address)
        for name, job in jobs.items():
            for kind, train in (("16 shards", folder), ("one file", large)):
                before = theirs(), time.process_time()
                job(train, scheduler=dask.scheduler_address)
                client, others = time.process_time() - before[1], theirs() - before[0]
                row(f"`{name}`, {kind}", f"{others:.2f}", f"{client:.2f}", f"{client / (client + others):.1%}")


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

    def empty_repo():
        hub.reset()
        return hub.repo_id

    def scored(size):
        train, test = files(SHAPE, size, size // 10)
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
        "`score`, 500 / 5,000 test rows": (score_arguments, lambda n: (mi_kh_tulu.score, *scored(n))),
        "`push`, to a loopback Hub": (
            lambda n: ("push", release(n), "--yes", "--repo", empty_repo()),
            lambda n: (mi_kh_tulu.push, release(n), empty_repo()),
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
    os.environ.update(HF_HUB_DISABLE_PROGRESS_BARS="1", HF_DATASETS_DISABLE_PROGRESS_BARS="1")
    print(f"Seconds for {SIZES[0]:,} / {SIZES[1]:,} training rows.")
    parts = (
        commands,
        formats,
        objects,
        extremes,
        cluster,
    )  # The first sets the Hub's address, which is read on import.
    for part in parts:
        if part.__name__ in sys.argv[1:] or (not sys.argv[1:] and part is not cluster):
            part()
