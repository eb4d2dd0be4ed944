"""`check` against the baseline, and on hard shapes. Prints Markdown tables.

Usage: speed.py [documents] [ratios] [hard] [memory] [near] [build] [first-run]
With DECON_PYTHON set to a Python that has `decontaminate`, `documents` times that too.
"""

import json
import os
import sys
import tempfile
from pathlib import Path

import planted
from timing import COMMAND, heading, row, timed
from workloads import WORK, documents, files

BASELINE = Path(__file__).with_name("baseline.py")
RATIOS = [
    ("sentences", 1_000_000),
    ("sentences", 50_000),
    ("devanagari", 200_000),
    ("kannada", 200_000),
    ("perso-arabic", 200_000),
    ("short", 5_000_000),
]
HARD = [
    ("identical", 100_000, 1_500),
    ("identical", 100_000, 100_000),
    ("templated", 1_000_000, 1_500),
    ("prompted", 1_000_000, 1_500),
    ("paragraphs", 50_000, 1_500),
    ("sentences", 1_000_000, 50_000),
]


def check(train, test, policy, *flags, **how):
    return timed(COMMAND, "check", "--train", train, "--test", test, "--policy", policy, *flags, **how)


def clean(train, test, **how):
    return timed(COMMAND, "clean", "--train", train, "--test", test, "--out", WORK / "clean.tsv", **how)


def findings(log):
    entries = map(json.loads, log.read_text("utf-8").splitlines())
    return [[entry[field] for field in ("line", "criterion", "score", "matched_line")] for entry in entries]


def on_documents():
    heading("Documents", "Tool", "CPU time", "MB a CPU second", "Wall time and memory", "Test sentences found")
    for language in ("english", "hindi"):
        paths, sample = documents(language, 500), documents(language, 100)
        ours, here = check(*paths, "strict", "--json"), Path(__file__).parent
        runs = {
            "Aho-Corasick": (500, timed(sys.executable, here / "exact_search.py", *paths, runs=1)),
            "`check`": (500, ours._replace(output=str(json.loads(ours.output)["leaks"]))),
        }
        if python := os.environ.get("DECON_PYTHON"):
            runs["decon"] = 100, timed(python, here / "decon_search.py", *sample, runs=1)
        for tool, (size, run) in runs.items():
            cells = f"{run.cpu_seconds:.1f} s", f"{size / run.cpu_seconds:.0f}", run, run.output.split()[-1]
            row(f"{size} MB {language.title()}", tool, *cells)


def ratios():
    heading("Training rows", "Leaks", "Baseline", "`published`", "Ratio", "`strict`", "Ratio")
    ours, theirs = WORK / "ours.jsonl", WORK / "baseline.jsonl"
    for shape, size in RATIOS:
        train, test = files(shape, size, 1_500)
        published, strict = check(train, test, "published", "--log", ours), check(train, test, "strict")
        baseline = timed(sys.executable, BASELINE, train, test, theirs, runs=1)
        if findings(ours) != findings(theirs):
            sys.exit(f"the findings differ: compare {ours} with {theirs}")
        ratio, strict_ratio = baseline.seconds / published.seconds, baseline.seconds / strict.seconds
        row(
            f"{size:,} {shape}",
            len(findings(ours)),
            f"{baseline.seconds:.1f} s",
            published,
            f"{ratio:.1f}×",
            strict,
            f"{strict_ratio:.1f}×",
        )


def hard():
    heading("Shape", "`check`, `published`", "`check`, `strict`", "`clean`, `strict`")
    for shape, train_rows, test_rows in HARD:
        paths = files(shape, train_rows, test_rows)
        timings = [check(*paths, policy, runs=1) for policy in ("published", "strict")]
        row(f"{train_rows:,} × {test_rows:,} {shape}", *timings, clean(*paths, runs=1))


def memory():
    heading("Training rows", "`check`, `published`", "`check`, `strict`", "`clean`, `strict`")
    for size in (1_000_000, 5_000_000):
        paths = files("sentences", size, 1_500)
        row(f"{size:,}", *(check(*paths, policy, runs=1) for policy in ("published", "strict")), clean(*paths, runs=1))


def near():
    heading("`--near`", "`check`, `strict`, 50,000 sentences")
    for threshold in (0.9, 0.8, 0.7, 0.6):
        row(threshold, check(*files("sentences", 50_000, 1_500), "strict", "--near", threshold, runs=1))


def build():
    heading("`build`, `strict`", "Time and memory")
    row("Published shape, four pairs", timed(COMMAND, "build", planted.published_replica(WORK / "replica", "strict")))
    row("Kashmiri shape", timed(COMMAND, "build", planted.kashmiri_replica(WORK / "kashmiri")))


def first_run():
    heading("`check`, 50,000 rows, `strict`", "Time and memory")
    with tempfile.TemporaryDirectory() as cache:
        for name in ("First run", "Second run"):
            row(
                name,
                check(*files("sentences", 50_000, 1_500), "strict", runs=1, environment={"NUMBA_CACHE_DIR": cache}),
            )


if __name__ == "__main__":
    parts = {
        "documents": on_documents,
        "ratios": ratios,
        "hard": hard,
        "memory": memory,
        "near": near,
        "build": build,
        "first-run": first_run,
    }
    check(*files("sentences", 50_000, 1_500), "strict", runs=1)  # Compiles, if this is the first run.
    for part in sys.argv[1:] or parts:
        parts[part]()
