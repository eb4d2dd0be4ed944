"""Results under one signature must be comparable, so any change to the rules needs a new `RULES_VERSION`."""

import hashlib
import random
from dataclasses import astuple, replace

import numpy as np
import pyarrow as pa

from mi_kh_tulu.leaks import CRITERIA, RULES_VERSION, Policy, as_batches, find_leaks, index_of
from mi_kh_tulu.rows import Rows
from mi_kh_tulu.text import Forms, undo
from mi_kh_tulu.text.undo import _steps

# Add a line for a new version. Never change an old one.
FINGERPRINTS = {2: "fc48c508fef8c6c0"}

ASSIGNED = [*range(0x3400), *range(0xA000, 0xAC40), *range(0xFB00, 0x12000), *range(0x1F300, 0x1F700)]
BLOCKS = range(0x600, 0x700), range(0x900, 0x980), range(0xC80, 0xD00)
WORDS = "the goat ate my red hat Go. 8. 65% -2 it's लड़की ಕೆರೆ 中 “so” a: po@@ &amp; <b> Ã© ▁x en_XX".split()  # noqa: SIM905


def forms_of(texts):
    forms = Forms(pa.array(texts, pa.large_string()))
    words = forms.folded_words
    return forms.cleaned.to_strings(), forms.key.to_strings(), words.words.to_strings(), words.cuts.tolist()


def findings():
    rng = random.Random(0)
    seeds = [rng.choices(WORDS, k=rng.randint(1, 16)) for _ in range(300)]

    def edited():
        words = list(rng.choice(seeds))
        for _ in range(rng.randint(0, 2)):
            at = rng.randint(0, len(words))
            words[at : at + rng.choice([0, 1, 5])] = rng.choices(WORDS, k=rng.choice([0, 1, 9]))
        return " ".join(words)

    test, train = (
        Rows.of([pa.array([edited() for _ in range(size)], pa.large_string()) for _ in "st"], "", np.arange(size))
        for size in (1500, 150)
    )
    leaks = [find_leaks(index_of([test], policy), as_batches([train])) for policy in Policy().for_releases]
    return [(row, leak.criterion, leak.score) for found in leaks for row, leak in found.items()]


def test_the_rules_have_not_changed_under_this_version():
    rules = [
        [astuple(replace(criterion, description="")) for criterion in CRITERIA],
        [step.pattern.pattern for step in _steps()],
        list(map(undo, WORDS)),
        forms_of([f"a{chr(point)}b 1{chr(point)}2" for point in ASSIGNED]),
        forms_of([chr(first) + chr(second) for block in BLOCKS for first in block for second in block]),
        findings(),
    ]
    assert hashlib.sha256(ascii(rules).encode()).hexdigest()[:16] == FINGERPRINTS[RULES_VERSION]


def test_the_signature_holds_the_version():
    assert f"|rules:{RULES_VERSION}|" in Policy().signature
