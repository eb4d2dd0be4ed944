"""Whole jobs: on planted replicas of the two published corpora, and on real text."""

import random
from pathlib import Path

import plain
import planted
import pytest
from helpers import CORPORA, ROOT, card_table, log, recipe, require_corpora, tsv, write
from loading import assert_loads_three_ways
from workloads import lines_of

from mi_kh_tulu import Policy, build, check, verify
from mi_kh_tulu.release.folder import LocalFolder

REAL = {
    "en-khasi": (["en", "kha"], *(f"tatoeba-eng-kha/tatoeba-test-v2021-08-07.{code}" for code in ("eng", "kha"))),
    "hi-gondi": (["hi", "gon"], "inmt-lite-gondi/test.hi", "inmt-lite-gondi/test.gondi"),
    "en-kashmiri": (["en", "ks"], "oldi-seed/eng_Latn", "oldi-seed/kas_Arab"),
}


def test_a_planted_replica_gives_the_published_cards_tables():
    out = build(planted.published_replica(Path(), "published")).out
    removals = {name: list(map(int, row)) for name, row in card_table(out / "README.md", "Test removals").items()}
    assert removals == {
        "exact_pair_leak": [0, 1, 13, 1],
        "exact_src_leak": [107, 132, 9, 103],
        "tgt_leak_train": [0, 0, 6, 91],
        "near_src_leak": [2, 1, 11, 53],
        "ngram_leak": [0, 0, 2, 4],
        "jaccard_leak": [0, 0, 0, 4],
        "val_*_leak": [3, 2, 0, 2],
        "intra_dup": [0, 1, 1, 5],
        "total removed": [112, 137, 42, 263],
        "clean": [888, 863, 958, 737],
        "released": [800, 800, 800, 737],
    }
    assert list(card_table(out / "README.md", "Validation removals").values()) == [
        ["500", "36", "464"],
        ["500", "18", "482"],
        ["499", "11", "488"],
        ["500", "111", "389"],
    ]
    assert [row[0] for row in card_table(out / "README.md", "Splits").values()] == [
        "49,496",
        "22,358",
        "16,218",
        "15,500",
    ]
    assert list(card_table(out / "README.md", "Verification").values()) == [["0", "0", "0"]] * 4
    assert verify(out).ok


def test_a_planted_replica_gives_the_kashmiri_counts():
    result = build(planted.kashmiri_replica(Path()))
    assert [(count.expected, count.actual) for count in result.expected] == [
        (n, n) for n in (98_923, 97_920, 26_182, 124_102)
    ]
    assert result.sizes == {"en-kashmiri": {"train": 117_896, "validation": 6_206}}
    terms = result.manifest.configs["en-kashmiri"].terms
    assert (terms.license, terms.commercial, bool(terms.withheld), result.slips) == ("cc-by-nc-sa-4.0", False, True, [])


def real_recipe(policy):
    """Each corpus shuffled and cut 70 / 10 / 20 into raw line-aligned splits."""
    configs = {}
    for name, (languages, *files) in REAL.items():
        rows = list(zip(*map(lines_of, files), strict=True))
        random.Random(0).shuffle(rows)
        tenth, configs[name] = len(rows) // 10, {"languages": languages}
        for split, part in {
            "test": rows[: 2 * tenth],
            "validation": rows[2 * tenth : 3 * tenth],
            "train": rows[3 * tenth :],
        }.items():
            paths = [write(f"raw/{name}.{split}.{languages[side]}", [row[side] for row in part]) for side in (0, 1)]
            configs[name][split] = {"path": list(map(str, paths))}
    return recipe(configs, top={"policy": policy})


@pytest.mark.parametrize("policy", ["strict", "published"])
def test_real_text_builds_verifies_and_loads(policy):
    require_corpora()
    result = build(real_recipe(policy))
    print({name: {s: r.removed for s, r in config.splits.items()} for name, config in result.manifest.configs.items()})
    for name, (_, source_file, _) in REAL.items():
        dropped = sum(len(log(f"out/decontamination/{name}.{split}.jsonl")) for split in result.sizes[name])
        assert 0 < dropped == len(lines_of(source_file)) - sum(result.sizes[name].values())
    assert verify("out").ok
    assert_loads_three_ways(Path("out"))


def test_real_gondi_has_no_leak_left_by_the_all_pairs_definitions():
    require_corpora()
    build(real_recipe("strict"))
    train, test = (tsv(f"out/GONDI/HIN-GON/{split}.tsv") for split in ("train", "test"))
    assert not any(plain.leak(row, train, policy) for row in test for policy in Policy().for_releases)
    for entry in log("out/decontamination/hi-gondi.test.jsonl"):
        if entry.get("matched_file", "").startswith("raw/hi-gondi.train"):
            leaks = (plain.leak((entry["source"], entry["target"]), train, each) for each in Policy().for_releases)
            assert next(filter(None, leaks))[:2] == (entry["criterion"], entry["score"])


def test_the_open_recipe_builds_from_a_mirror_verifies_and_loads(cli):
    require_corpora()
    run = cli("build", ROOT / "recipes/open.toml", "--out", "out", "--mirror", CORPORA, "--json")
    assert (run.json["notes"], run.json["slips"]) == ([], [])
    assert all(run.json["sizes"][name]["test"] == 200 for name in ("en-mizo", "en-tulu"))
    assert not any("cross_leak" in removed["train"] for removed in run.json["removed"].values())
    card = Path("out/README.md").read_text("utf-8")
    assert all(warning in card for warning in ("largely word lists", "Tatoeba test set"))
    benchmarks = [*CORPORA.glob("ntrex/*"), *CORPORA.glob("tico19-en-hi/*")]
    assert check("out", benchmarks).ok
    assert not any(config.terms.withheld for config in LocalFolder(Path("out")).manifest.configs.values())
    assert cli("verify", "out").status == 0
    assert_loads_three_ways(Path("out"))
