from pathlib import Path

import pytest
from helpers import pairs, recipe, small_recipe, write

from mi_kh_tulu import Policy, build, card, verify

ROWS = pairs(60)


def failures(result):
    return [
        (c.config, c.split, c.reference, leak.row.line, leak.cause or leak.criterion)
        for c in result.audit.failed
        for leak in c.leaks
    ]


@pytest.mark.parametrize(
    ("path", "row"),
    [
        ("Monolingual/hindi_mono_cpt_train.tsv", ROWS[1][1]),
        ("GONDI/HIN-GON/train.tsv", (ROWS[1][1], "other words")),
    ],
)
def test_every_train_set_meets_every_evaluation_set_whatever_its_label(path, row):
    write("out/TULU/ENG-TULU/test.tsv", ROWS[:3])
    write(f"out/{path}", [row])
    result = verify("out")
    assert failures(result) == [("en-tulu", "test", "all train sets", 2, "tgt_leak_train")]
    assert result.audit.failed[0].leaks[0].match.file == path
    assert verify("out", policy="published").ok


@pytest.mark.parametrize("cross_leak", [True, False])
def test_configs_are_compared_with_each_other_unless_the_recipe_says_not(cross_leak):
    configs = {"en-tulu": {"test": ROWS[:3]}, "en-mizo": {"train": ROWS[10:20]}}
    build(recipe(configs, top={"cross_leak": cross_leak}))
    write("out/MIZO/ENG-MIZO/train.tsv", [*ROWS[10:20], ROWS[0]])
    card("out")
    assert verify("out").ok != cross_leak


def test_a_strict_release_is_held_to_the_pooled_n_grams_of_published():
    words = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"]
    write("out/TULU/ENG-TULU/test.tsv", [(" ".join(words), ROWS[0][1]), *ROWS[1:5]])
    pieces = [(f"{source} {' '.join(words[n : n + 4])}", target) for n, (source, target) in enumerate(ROWS[10:19])]
    write("out/TULU/ENG-TULU/train.tsv", pieces)
    assert failures(verify("out")) == [("en-tulu", "test", "train", 1, "ngram_leak")]


def test_copies_and_similar_rows_are_two_figures(cli):
    long = [row for row in ROWS if len(row[0]) > 60]
    write("out/TULU/ENG-TULU/test.tsv", long[:4])
    write("out/TULU/ENG-TULU/train.tsv", [long[0], long[1], ("q" + long[2][0][1:], long[5][1])])
    run = cli("verify", "out")
    assert "3 leaking row(s) (copies: 2, similar: 1)" in run.out
    assert ["en-tulu", "test", "vs", "train", "4", "2", "1"] in [line.split() for line in run.out.splitlines()]
    figures = cli("verify", "out", "--json").json["comparisons"][0]
    assert (figures["rows"], figures["copies"], figures["similar"]) == (4, 2, 1)


def test_a_threshold_flag_keeps_the_recorded_policy_and_its_other_thresholds(cli):
    build(small_recipe(top={"policy": "published", "thresholds": {"jaccard": 0.7}}))
    run = cli("verify", "out", "--near", "0.85", "--json")
    assert (run.status, run.json["signature"]) == (0, Policy("published", near=0.85, jaccard=0.7).signature)


def test_a_file_that_could_not_be_read_is_not_called_clean():
    build(small_recipe())
    write("out/TULU/ENG-TULU/train.tsv", "a\tb\tc\n")
    result = verify("out")
    assert result.unchecked == ["TULU/ENG-TULU/train.tsv"]
    assert result.verdict == "Verification failed: 2 problem(s); leaks were not checked in 1 file(s)"
    write(Path("out/release.json"), "{")
    assert verify("out").verdict == "Verification failed: 1 problem(s); leaks were not checked"
