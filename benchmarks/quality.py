"""The figures of docs/quality.md: what is flagged in the real corpora, and how much of what is planted there.

python benchmarks/quality.py          the tables
python benchmarks/quality.py --list   every flagged row, to read
python benchmarks/quality.py --cost   their share of a build's time
"""

import random
import re
import sys
import time
from collections import Counter
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np
from workloads import files, lines_of

from mi_kh_tulu import build
from mi_kh_tulu.building import filtering
from mi_kh_tulu.quality import FILTERS, Sides, as_findings, find_doubts, find_slips
from mi_kh_tulu.rows import Rows
from mi_kh_tulu.text import ABSENT, Texts, normalise, repair

SENTENCES = {
    "OLDI Kashmiri": ("en ks", "oldi-seed/eng_Latn", "oldi-seed/kas_Arab"),
    "NTREX Hindi": ("en hi", "ntrex/newstest2019-src.eng.txt", "ntrex/newstest2019-ref.hin.txt"),
    "NTREX Kannada": ("en kn", "ntrex/newstest2019-src.eng.txt", "ntrex/newstest2019-ref.kan.txt"),
    "TICO-19 Hindi": ("en hi", "tico19-en-hi/tico19-test.en", "tico19-en-hi/tico19-test.hi"),
    "Tatoeba Khasi": ("en kha", *(f"tatoeba-eng-kha/tatoeba-test-v2021-08-07.{code}" for code in ("eng", "kha"))),
    "Tatoeba German": ("en de", "large/tatoeba-en-xx.tsv.xz"),
    "INMT Gondi": ("hi gon", "inmt-lite-gondi/test.hi", "inmt-lite-gondi/test.gondi"),
    "Bible": ("hi kn", "large/bible-hi-kn.tsv.xz"),
}
WORD_LISTS = {f"GATITOS {code}": (f"en {code}", f"gatitos/en_{code}.tsv") for code in ("lus", "kha", "tcy", "ks")}
CORPORA = SENTENCES | WORD_LISTS
GERMAN_ROWS = slice(80_000, 88_300)
PLANTED_OF_A_KIND = 10


def pairs_of(name):
    _, *paths = CORPORA[name]
    if len(paths) == 2:
        return list(zip(*map(lines_of, paths), strict=True))
    lines = lines_of(paths[0])[GERMAN_ROWS if name == "Tatoeba German" else slice(None)]
    return [tuple(line.split("\t")) for line in lines]


def sides_of(pairs, languages="en tcy"):
    """As a build has them: cleaned, and without the empty rows."""
    columns = [repair(normalise(Texts.from_strings(column))).to_arrow() for column in zip(*pairs, strict=True)]
    sides = Sides.of(Rows.of(columns, "rows", np.arange(len(pairs))), languages.split())
    sides.splits[(sides.source.lengths == 0) | (sides.target.lengths == 0)] = ABSENT
    return sides


def sorted_by_length(pairs):
    return sorted(random.Random(0).sample(pairs, len(pairs)), key=lambda pair: len(pair[0]))


def slipped(pairs, start, end, shift=1):
    targets = [target for _, target in pairs]
    targets[start:end] = [targets[start + (row - shift) % (end - start)] for row in range(end - start)]
    return [(source, target) for (source, _), target in zip(pairs, targets, strict=True)]


def faults(rng, pairs):
    """For each kind, a way to spoil a pair, whatever the pair is."""
    hindi, russian = "यह वाक्य गलत भाषा में लिखा गया है।", "Это предложение написано на другом языке."

    def other_number(source, target):
        return f"{source} {rng.randrange(11, 500)}", f"{target} {rng.randrange(501, 999)}"

    def first_quarter(source, target):
        return source, " ".join(target.split()[: max(len(target.split()) // 4, 1)])

    return {
        "contact_details": lambda s, t: (s, f"{t} {rng.choice(['asha@example.org', '+91 98765 43210', '9876543210'])}"),
        "mojibake": lambda s, t: (s, f"{t} “…”".encode().decode("cp1252", "replace")),
        "untranslated": lambda s, t: (s, s),
        "swapped_sides": lambda s, t: (t, s),
        "wrong_script": lambda s, t: (s, russian if re.search("[क-ह]", t) else hindi),
        "extreme_ratio": first_quarter,
        "numbers": other_number,
        "conflicting": lambda s, t: (rng.choice(pairs)[0], t),
    }


def planted_recall(name):
    """How many planted rows of each kind are doubted, under any kind."""
    rng, pairs = random.Random(name), [pair for pair in pairs_of(name) if all(map(str.strip, pair))]
    clean, spoilt = rng.sample(pairs, len(pairs)), []
    for kind, spoil in faults(rng, clean[: len(clean) // 2]).items():
        spoilt += [(kind, spoil(*clean.pop())) for _ in range(PLANTED_OF_A_KIND)]
    spoilt.append(("footer", ("Total rows", str(len(clean)))))
    doubts = find_doubts(sides_of(clean + [pair for _, pair in spoilt], CORPORA[name][0]))
    doubted = set(np.concatenate([hits.rows for hits in doubts.values()]).tolist())
    return Counter(kind for row, (kind, _) in enumerate(spoilt, len(clean)) if row in doubted)


def slips_found(pairs, size, count):
    """Of `count` slips of `size` rows, planted one at a time from the shortest rows to the longest."""
    starts = np.linspace(0, len(pairs) - size, count + 2, dtype=int)[1:-1]
    found = (find_slips(sides_of(slipped(pairs, start, start + size)))[0] for start in starts)
    return sum(
        any(slip.first_line <= start + size // 2 <= slip.last_line for slip in slips)
        for start, slips in zip(starts, found, strict=True)
    )


def print_rates():
    recall = Counter()
    print("| Corpus | Rows | Doubted | Slips | Unjudged rows | Planted slips found: 20 rows | 200 rows |")
    for name, (languages, *_) in CORPORA.items():
        pairs = pairs_of(name)
        sides = sides_of(pairs, languages)
        counts = {kind: len(hits.rows) for kind, hits in find_doubts(sides).items() if len(hits.rows)}
        slips, unjudged = find_slips(sides)
        rows = sum(last - first + 1 for lines in unjudged for first, last in lines.ranges)
        found = (f"{slips_found(sorted_by_length(pairs), size, 10)} of 10" for size in (20, 200))
        print("", name, len(pairs), f"{sum(counts.values())} {counts}", len(slips), rows, *found, "", sep=" | ")
        if name in SENTENCES:
            recall += planted_recall(name)
    for kind in (kind.name for kind in FILTERS if kind.is_doubt):
        print(f"| {kind} | {recall[kind]} of {len(SENTENCES) * (1 if kind == 'footer' else PLANTED_OF_A_KIND)} |")


def print_rows():
    for name, (languages, *_) in CORPORA.items():
        sides = sides_of(pairs_of(name), languages)
        for kind, hits in find_doubts(sides).items():
            for finding in as_findings(sides.rows, hits, kind):
                print(name, kind, *finding.row[2:], finding.match.target if finding.match else "", sep="\t")


def print_cost():
    """The CPU time of a build, and of the step in it that finds doubtful rows and slips."""
    spent = []

    def timed(function, *arguments):
        start = time.process_time()
        result = function(*arguments)
        spent.append(time.process_time() - start)
        return result

    step = partial(timed, filtering.filter_and_inspect)
    cases = ("sentences", 10**5), ("sentences", 10**6), ("short", 10**6), ("news", 10**5)
    for shape, count in (("short", 10**4), *cases):  # The first build only compiles the kernels.
        train, test = files(shape, count, 1000)
        with TemporaryDirectory() as folder, patch("mi_kh_tulu.building.prepare.filter_and_inspect", step):
            recipe = Path(folder, "release.toml")
            recipe.write_text(f"[configs.x]\nlanguages = ['en', 'mul']\ntrain = '{train}'\ntest = '{test}'\n")
            timed(build, recipe)
        own, whole = spent[-2:]
        if (shape, count) in cases:
            print(f"| {shape} | {count:,} | {whole:.1f} s | {own:.2f} s | {own / (whole - own):.0%} |")


if __name__ == "__main__":
    {"": print_rates, "--list": print_rows, "--cost": print_cost}["".join(sys.argv[1:])]()
