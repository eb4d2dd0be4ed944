"""Corpora of invented words with a known number of planted faults, in the shapes of two published corpora."""

import random
from itertools import accumulate

from workloads import ROOT, write_tsv

SYLLABLES = {
    "latin": [c + v for c in "bdfghklmnprstvz" for v in "aeiou"],
    "other latin": [
        c + v for c in ("ch", "kh", "ng", "ph", "th", "ṭ", "w", "y", "j") for v in ("a", "ai", "ua", "i", "â")
    ],
    "devanagari": [c + v for c in "कगचजतदनपबमयरलवसह" for v in ("", "ा", "ि", "ी", "ु", "े")],
    "other devanagari": [c + v for c in "खघछटडथधफभश" for v in ("", "ा", "ी", "ू", "ो")],
    "kannada": [c + v for c in "ಕಗಚಜತದನಪಬಮಯರಲವಸ" for v in ("", "ಾ", "ಿ", "ು", "ೆ")],
    "arabic": [c + v for c in "بپتجچدرزسشکگلمن" for v in ("", "ا", "ُ", "ی", "ٔ")],
}
CRITERIA = ("exact_pair_leak", "exact_src_leak", "tgt_leak_train", "near_src_leak", "ngram_leak", "jaccard_leak")
# Languages, scripts, train rows, validation rows and how many of them leak, and test leaks: one count for each of
# CRITERIA, then copies of validation rows, then repeats.
PUBLISHED = {
    "en-mizo": (("en", "lus"), ("latin", "other latin"), 49_496, 500, 36, (0, 107, 0, 2, 0, 0, 3, 0)),
    "en-khasi": (("en", "kha"), ("latin", "other latin"), 22_358, 500, 18, (1, 132, 0, 1, 0, 0, 2, 1)),
    "en-tulu": (("en", "tcy"), ("latin", "kannada"), 16_218, 499, 11, (13, 9, 6, 11, 2, 0, 0, 1)),
    "hi-gondi": (("hi", "gon"), ("devanagari", "other devanagari"), 15_500, 500, 111, (1, 103, 91, 53, 4, 4, 2, 5)),
}


def writer(rng, script):
    """Makes sentences of 14 to 25 words, whose frequencies fall off as a real language's do."""
    words = ["".join(rng.choices(SYLLABLES[script], k=rng.randint(2, 3))) for _ in range(20_000)]
    weights = list(accumulate(1 / (rank + 20) for rank in range(len(words))))
    return lambda length=None: " ".join(rng.choices(words, cum_weights=weights, k=length or rng.randint(14, 25)))


def leak_of(criterion, pair, source, target):
    """A row that meets this criterion against `pair`, and no earlier one."""
    words = pair[0].split()
    return {
        "exact_pair_leak": (pair[0].upper(), pair[1]),
        "exact_src_leak": (pair[0], target),
        "tgt_leak_train": (source, pair[1]),
        "near_src_leak": (f"{pair[0]} .", target),
        "ngram_leak": (" ".join(words[: len(words) // 2]), target),
        "jaccard_leak": (" ".join(reversed(words)), target),
    }[criterion]


def published_replica(folder, policy):
    """Raw splits with the sizes and the leaks that the published card reports. Returns the recipe's path."""
    recipe = f'policy = "{policy}"\nout = "release"\n'
    for name, (languages, scripts, train_rows, validation_rows, validation_leaks, counts) in PUBLISHED.items():
        rng = random.Random(name)
        source, target = (writer(rng, script) for script in scripts)
        train = [(source(), target()) for _ in range(train_rows)]
        victims = iter(rng.sample(train, 1000))
        validation = [(source(), target()) for _ in range(validation_rows - validation_leaks)]
        test = [(source(), target()) for _ in range(1000 - sum(counts))]
        test += [(pair[0], target()) for pair in validation[: counts[-2]] + test[: counts[-1]]]
        for criterion, count in zip(CRITERIA, counts, strict=False):
            test += [leak_of(criterion, next(victims), source(), target()) for _ in range(count)]
        validation += [
            leak_of(rng.choice(CRITERIA), next(victims), source(), target()) for _ in range(validation_leaks)
        ]
        recipe += f'[configs.{name}]\nlanguages = {list(languages)}\nlicense = "cc0-1.0"\ntest_size = 800\n'
        for split, pairs in (("train", train), ("validation", validation), ("test", test)):
            write_tsv(folder / name / f"{split}.tsv", rng.sample(pairs, len(pairs)))
            recipe += f'{split} = "{name}/{split}.tsv"\n'
    (folder / "release.toml").write_text(recipe)
    return folder / "release.toml"


def kashmiri_replica(folder):
    """The shipped Kashmiri recipe, with files of the reported shape where it looks for the downloads."""
    rng = random.Random("kashmiri")
    english, kashmiri = writer(rng, "latin"), writer(rng, "arabic")

    def pairs(count):
        return [(english(length), kashmiri(length)) for length in rng.choices(range(8, 31), k=count)]

    bpcc = pairs(96_920)
    bpcc += [(f"{source} .", kashmiri(source.count(" "))) for source, _ in bpcc[:1000]]  # Relatives, which are kept.
    bpcc += rng.sample(bpcc, 500) + [(english(), english()) for _ in range(300)]
    bpcc += [("ok", kashmiri(1)) for _ in range(103)] + [(english(300), kashmiri(300)) for _ in range(100)]
    rng.shuffle(bpcc)
    bpcc = [
        ('"{}\n{}"'.format(*s.split(" ", 1)) if row % 997 == 0 and " " in s else s, t)
        for row, (s, t) in enumerate(bpcc)
    ]
    downloads = folder / "downloads" / "kashmiri"
    header = "tgt_lang", "tgt", "src_lang", "src"
    write_tsv(
        downloads / "kas_Arab.tsv", [header, *(("kas_Arab", target, "eng_Latn", source) for source, target in bpcc)]
    )

    qamar = pairs(26_182)
    sources, targets = map(list, zip(*qamar, *rng.sample(qamar, 29_999 - len(qamar)), strict=True))
    sources.insert(12_345, "")
    write_tsv(downloads / "English.txt", zip(sources))
    write_tsv(downloads / "Kashmiri.txt", zip(targets))
    recipe = folder / "recipes" / "kashmiri.toml"
    recipe.parent.mkdir(exist_ok=True)
    recipe.write_bytes((ROOT / "recipes" / "kashmiri.toml").read_bytes())
    return recipe
