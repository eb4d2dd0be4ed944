"""Five systems on ten directions: `score` against one `sacrebleu --paired-bs` call for each direction."""

import json
import random
import re
import resource
import subprocess
import sys
import tempfile
import time
from argparse import ArgumentParser
from pathlib import Path
from statistics import median

from timing import COMMAND, heading, row
from workloads import lines_of, real_pairs

SYSTEMS = [f"system{number}" for number in range(5)]
PAIRED = ["--paired-bs", "-m", "bleu", "chrf", "--chrf-word-order", "2", "-f", "text", "-w", "4", "--quiet"]


def configs():
    english, hindi, kannada = (lines_of(f"ntrex/newstest2019-{name}.txt") for name in ("src.eng", "ref.hin", "ref.kan"))
    khasi = (lines_of(f"tatoeba-eng-kha/tatoeba-test-v2021-08-07.{suffix}") for suffix in ("eng", "kha"))
    return {
        "en-hi": zip(english, hindi, strict=True),
        "en-kn": zip(english, kannada, strict=True),
        "hi-kn": real_pairs("bible"),
        "ks-en": real_pairs("kashmiri"),
        "en-kha": zip(*khasi, strict=True),
    }


def write(path, lines):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{line}\n" for line in lines), "utf-8")


def prepare(folder, rows):
    """Each system drops a few more of the reference's words. A fifth of each test set is in the training file."""
    rng, directions, train = random.Random(0), [], []
    for config, pairs in configs().items():
        pairs = [tuple(" ".join(cell.split()) for cell in pair) for pair in pairs]
        test = (pairs * (rows // len(pairs) + 1))[:rows]
        write(folder / "release" / config / "test.tsv", map("\t".join, test))
        train += test[::5]
        for direction, side in ((config, 1), ("-".join(config.split("-")[::-1]), 0)):
            directions.append(direction)
            write(folder / f"{direction}.txt", (pair[side] for pair in test))
            for number, system in enumerate(SYSTEMS):
                lines = (" ".join(w for w in pair[side].split() if rng.random() > 0.2 + number / 200) for pair in test)
                write(folder / "outputs" / f"{system}.{direction}.txt", lines)
    write(folder / "train.tsv", map("\t".join, train))
    return directions


def timed(commands, folder, runs):
    """The median wall and CPU seconds of all the commands together, and what they printed."""
    wall, cpu = [], []
    for _ in range(runs):
        start, used = time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        printed = [subprocess.run(c, cwd=folder, capture_output=True, text=True, check=True).stdout for c in commands]
        wall.append(time.perf_counter() - start)
        cpu.append(sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - used)
    return (f"{median(wall):.1f} s", f"{median(cpu):.1f} s"), printed


def require_same_figures(ours, directions, tables):
    for direction, table in zip(directions, tables, strict=True):
        scores = [output["scores"]["all"] for output in ours["outputs"] if output["direction"] == direction]
        metrics = [score[name] for score in scores for name in ("bleu", "chrf")]
        figures = [f"{m['score']:.4f} ({m['mean']:.4f} ± {m['margin']:.4f})" for m in metrics]
        p_values = [f"{m['p_value']:.4f}" for m in metrics[2:]]
        if (figures, p_values) != (
            re.findall(r"[\d.]+ \([\d.]+ ± [\d.]+\)", table),
            re.findall(r"p = ([\d.]+)", table),
        ):
            sys.exit(f"{direction}: {figures} and {p_values} differ from\n{table}")


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=800)
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        directions = prepare(folder, arguments.rows)
        sacrebleu = [sys.executable, "-m", "sacrebleu", *PAIRED]
        theirs = [[*sacrebleu, f"{d}.txt", "-i", *(f"outputs/{s}.{d}.txt" for s in SYSTEMS)] for d in directions]
        chosen = [word for config in directions[::2] for word in ("--config", config)]
        ours = [COMMAND, "score", "--test", "release", *chosen, "--hyp", "outputs", "--json"]
        heading("Command", "Wall", "CPU")
        seconds, tables = timed(theirs, folder, arguments.runs)
        row("`sacrebleu --paired-bs`, ten calls", *seconds)
        for flags in (["--no-clean"], [], ["--train", "train.tsv"]):
            seconds, (printed,) = timed([[*ours, *flags]], folder, arguments.runs)
            row(f"`{' '.join(['score', *flags])}`", *seconds)
            if "--no-clean" in flags:
                require_same_figures(json.loads(printed), directions, tables)


if __name__ == "__main__":
    main()
