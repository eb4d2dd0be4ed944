"""Seeded training and test files for the benchmarks, made from the real corpora."""

import json
import lzma
import os
import random
from functools import cache
from itertools import islice
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CORPORA = Path(os.environ.get("MI_KH_TULU_CORPORA", ROOT.parent / "shared" / "corpora"))
WORK = ROOT / "build" / "benchmarks"


def lines_of(path):
    content = (CORPORA / path).read_bytes()
    return (lzma.decompress(content) if path.endswith(".xz") else content).decode().removesuffix("\n").split("\n")


@cache
def real_pairs(name):
    aligned = {
        "kashmiri": ("oldi-seed/kas_Arab", "oldi-seed/eng_Latn"),
        "news": ("ntrex/newstest2019-src.eng.txt", "ntrex/newstest2019-ref.hin.txt"),
    }
    if name in aligned:
        pairs = zip(*map(lines_of, aligned[name]), strict=True)
        return [(source.replace("\t", " "), target.replace("\t", " ")) for source, target in pairs]
    path = {"tatoeba": "large/tatoeba-en-xx.tsv.xz", "bible": "large/bible-hi-kn.tsv.xz"}[name]
    return [tuple(line.split("\t")) for line in lines_of(path)]


def joined(rng, fewest, most):
    rows = rng.choices(real_pairs("tatoeba"), k=rng.randint(fewest, most))
    return tuple(" ".join(side) for side in zip(*rows, strict=True))


def spliced(rng, corpus):
    """Runs of words from three real rows, which gives any number of distinct rows in a real script."""
    pieces = [], []
    for row in rng.choices(real_pairs(corpus), k=3):
        at = rng.random()
        for side, text in zip(pieces, row, strict=True):
            words = text.split()
            start = int(at * max(len(words) - 6, 0))
            side += words[start : start + 6]
    return tuple(map(" ".join, pieces))


def templated(rng):
    number = rng.randrange(10**6)
    return (
        f"Your order number {number} has been shipped and will arrive soon.",
        f"I order {number} chu thawn a ni tawh e.",
    )


def prompted(rng):
    source, target = joined(rng, 1, 3)
    return f"Translate the following sentence into the target language: {source}", target


SHAPES = {
    "sentences": lambda rng: joined(rng, 1, 5),
    "short": lambda rng: joined(rng, 1, 1),
    "paragraphs": lambda rng: joined(rng, 20, 60),
    "devanagari": lambda rng: spliced(rng, "bible"),
    "kannada": lambda rng: spliced(rng, "bible")[::-1],
    "perso-arabic": lambda rng: spliced(rng, "kashmiri"),
    "news": lambda rng: spliced(rng, "news"),
    "identical": lambda rng: ("The same sentence stands on every line of this file.", "Thu ngai a ni vek."),
    "templated": templated,
    "prompted": prompted,
}


def edited(rng, pair):
    """A training row changed so that it falls on either side of the similarity thresholds."""
    words = pair[0].split() or ["empty"]
    for _ in range(rng.randint(0, 3)):
        words.insert(rng.randrange(len(words)), rng.choice(words))
    cut = rng.randrange(len(words)) * (rng.random() < 0.3)
    return " ".join(words[cut:] + words[:cut]), f"{pair[1]} {rng.random():.3f}"


def rows(shape, seed):
    rng = random.Random(f"{shape} {seed}")
    while True:
        yield SHAPES[shape](rng)


def write_tsv(path, pairs):
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_suffix(".partial")
    with partial.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines("\t".join(pair) + "\n" for pair in pairs)
    return partial.replace(path)


def files(shape, train_rows, test_rows, seed=0):
    """The paths of a training file and of a test file in which one row in ten is an edit of a training row."""
    train, test = (WORK / f"{shape}-{seed}-{part}.tsv" for part in (f"train-{train_rows}", f"test-{test_rows}"))
    if not train.exists():
        write_tsv(train, islice(rows(shape, seed), train_rows))
    if not test.exists():
        rng = random.Random(seed)
        planted = [edited(rng, pair) for pair in islice(rows(shape, seed), test_rows // 10)]
        write_tsv(test, planted + list(islice(rows(shape, f"test {seed}"), test_rows - len(planted))))
    return train, test


@cache
def prose(language):
    """Sentences of running text that have nothing to do with the news of NTREX."""
    if language == "hindi":
        return [hindi for hindi, _ in real_pairs("bible")] + lines_of("tico19-en-hi/tico19-test.hi")
    return lines_of("oldi-seed/eng_Latn") + lines_of("tico19-en-hi/tico19-test.en")


def news(language):
    name = {"english": "src.eng", "hindi": "ref.hin", "kannada": "ref.kan"}[language]
    return [line.strip() for line in lines_of(f"ntrex/newstest2019-{name}.txt")]


def documents(language, megabytes):
    """JSON Lines of documents of 2 to 12 paragraphs, and 1,500 news sentences, of which 150 stand in a document."""
    train, test = WORK / f"documents-{language}-{megabytes}.jsonl", WORK / f"documents-{language}-test.txt"
    if not train.exists():
        rng, sentences = random.Random(language), news(language)[:1500]
        write_tsv(test, zip(sentences))

        def lines():
            size, planted = 0, sentences[::10]
            while size < megabytes * 1e6:
                paragraphs = [rng.choices(prose(language), k=rng.randint(2, 8)) for _ in range(rng.randint(2, 12))]
                if planted and size >= megabytes * 1e6 * (1 - len(planted) / 151):
                    paragraphs[0].insert(1, planted.pop())
                record = {"id": f"doc-{size}", "text": "\n\n".join(map(" ".join, paragraphs))}
                line = json.dumps(record, ensure_ascii=False)
                size += len(line.encode()) + 1
                yield (line,)

        write_tsv(train, lines())
    return train, test
