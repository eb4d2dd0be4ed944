import ast
import os
from importlib.util import find_spec
from pathlib import Path

import pytest
from helpers import card_table, log, pairs, process, recipe, require, tsv, write

from mi_kh_tulu import build, verify

ROWS = pairs(400)
TULU = Path("out/TULU/ENG-TULU")


def logged(config="en-tulu"):
    return log(f"out/decontamination/{config}.train.jsonl")


def test_filters_run_in_order_on_cleaned_text_and_each_logs_what_it_drops():
    kept = [("12345", "ಅಅಅಅಅ"), ("x" * 20, "ಅ" * 20), ("abcde", "ಕಿ ab cde"), ("joiner", "ಕ\u200dabcdef")]
    dropped = [
        ("12345 ", "ಅಅಅಅಅ"),
        ("1234", "ಅಅಅಅಅ"),
        ("x" * 21, "latin"),
        ("a fifth", "ಅ bcde"),
        ("ಅಆಇಈಉ", "ಅಆಇಈಉ"),
        ("abcde", "ಅ" * 16),
    ]
    sources = [
        {"name": "First", "path": str(write("a.tsv", kept)), "credit": "Someone", "expected": {"kept": 5}},
        {"name": "Second", "path": str(write("b.tsv", dropped))},
    ]
    filters = {"dedup": True, "length": [5, 20], "target_script": {"name": "Kannada", "above": 0.2}}
    result = build(recipe(sources=sources, filters=filters | {"identical": True, "length_ratio": 3}))
    assert tsv(TULU / "train.tsv") == kept
    reasons = ["duplicate", "length", "length", "target_script", "identical", "length_ratio"]
    assert [(e["file"], e["line"], e["criterion"]) for e in logged()] == [
        ("b.tsv", n, r) for n, r in enumerate(reasons, 1)
    ]
    assert (logged()[0]["matched_file"], logged()[0]["matched_line"]) == ("a.tsv", 1)
    assert "| First | 4 | 4 | cc-by-4.0 | Someone |\n| `en-tulu` | Second | 6 | 0 |" in Path("out/README.md").read_text(
        "utf-8"
    )
    assert [(count.expected, count.actual) for count in result.expected] == [(5, 4)]
    build(recipe(sources=sources))
    assert len(tsv(TULU / "train.tsv")) == 10


def test_skipped_lines_and_excluded_rows_mend_a_faulty_file_and_are_logged():
    write("a.en", [source for source, _ in ROWS[:6]])
    write("a.tcy", [ROWS[0][1], "stray", *(target for _, target in ROWS[1:6])])
    write("b.tsv", b"ok\tfine\nbad \xff bytes\tand\ttabs\n")
    aligned = {"path": ["a.en", "a.tcy"], "skip_lines": {"a.tcy": [2]}, "exclude_rows": [[3, 4]]}
    build(recipe(sources=[aligned, {"path": "b.tsv", "skip_lines": [2]}]))
    assert tsv(TULU / "train.tsv") == [*ROWS[:2], *ROWS[4:6], ("ok", "fine")]
    assert [(entry["file"], entry["line"], entry["criterion"]) for entry in logged()] == [
        ("a.tcy", 2, "skipped_line"),
        ("a.en,a.tcy", 3, "excluded"),
        ("a.en,a.tcy", 4, "excluded"),
        ("b.tsv", 2, "skipped_line"),
    ]


def test_a_blank_line_on_one_side_drops_that_pair_alone():
    write("a.en", "one\n\nthree\n")
    write("a.tcy", "ಒಂಜಿ\nರಡ್ಡ್\nಮೂಜಿ\n")
    build(recipe(train="a.en,a.tcy"))
    assert tsv(TULU / "train.tsv") == [("one", "ಒಂಜಿ"), ("three", "ಮೂಜಿ")]
    assert [(entry["line"], entry["criterion"]) for entry in logged()] == [(2, "empty")]


def test_slipped_rows_are_reported_by_line_and_not_removed(cli):
    slipped = [(ROWS[row][0], ROWS[row + (100 <= row < 300)][1]) for row in range(400)]
    run = cli("build", recipe(sources=[("English", "Tulu"), *slipped]), "--json")
    (slip,) = run.json["slips"]
    assert abs(slip["first_line"] - 102) <= 2
    assert abs(slip["last_line"] - 301) <= 2
    assert "exclude_rows" in run.err
    assert tsv(TULU / "train.tsv") == slipped


@pytest.mark.parametrize("policy", ["strict", "published"])
def test_the_split_has_the_sizes_asked_for_and_discards_nothing(policy):
    relatives = [(f"{source} x", other[1]) for (source, _), other in zip(ROWS[:150], pairs(150, seed=1), strict=True)]
    build(recipe(sources=ROWS + relatives, split={"validation": 0.05, "test": 100}, top={"policy": policy}))
    train, validation, test = (tsv(TULU / name) for name in ("train.tsv", "val.tsv", "test.tsv"))
    assert (len(validation), len(test)) == (28, 100)
    assert sorted(train + validation + test) == sorted(ROWS + relatives)
    assert set(validation + test) < set(ROWS[150:])
    assert verify("out").ok


def test_the_samples_that_spare_work_on_templated_rows_do_not_change_the_split(monkeypatch):
    templated = [(f"The price of rice in the market was {n * 7919} rupees, we hear.", f"ಬೆಲೆ {n}") for n in range(900)]
    build(recipe(sources=templated + ROWS[:50], split={"test": 60}))
    monkeypatch.setattr("mi_kh_tulu.building.row_groups._LARGEST_SAMPLE_SHARE", 0)
    assert tsv(TULU / "test.tsv") == tsv(build(out="plain").out / "TULU/ENG-TULU/test.tsv") == ROWS[:50]


def test_the_split_follows_the_seed():
    chosen = []
    for seed in (1, 2, 1):
        build(recipe(sources=ROWS, split={"test": 20}, top={"seed": seed}))
        chosen.append(tsv(TULU / "test.tsv"))
    assert chosen[0] == chosen[2] != chosen[1]


def test_too_few_clean_rows_give_smaller_splits_and_a_note():
    result = build(recipe(sources=ROWS[:20] * 2 + ROWS[20:26], split={"validation": 10, "test": 10}))
    assert result.sizes["en-tulu"] == {"train": 40, "validation": 3, "test": 3}
    assert "3 rows, fewer than the 10" in result.notes[0]


def test_configs_that_share_sentences_hold_out_the_same_ones_and_lose_no_row():
    others = pairs(400, seed=1)
    # The first 100 sources are in both configs; the next 100 have a near relative in the second.
    mizo = [
        (s + " x" * (n >= 100), other[1]) for n, ((s, _), other) in enumerate(zip(ROWS[:200], others, strict=False))
    ]
    sizes = {"validation": 20, "test": 20}
    configs = {
        "en-mizo": {"languages": ["en", "lus"], "sources": mizo + others[200:], "split": sizes | {"test": 30}},
        "en-tulu": {"sources": ROWS[:200], "split": sizes},
    }
    result = build(recipe(configs))
    assert result.sizes == {
        "en-mizo": {"train": 350, "validation": 20, "test": 30},
        "en-tulu": {"train": 160, "validation": 20, "test": 20},
    }
    assert set(tsv(TULU / "test.tsv")) < set(ROWS[:100])
    assert {row[0] for row in tsv(TULU / "test.tsv")} < {row[0] for row in tsv("out/MIZO/ENG-MIZO/benchmark.tsv")}
    assert verify("out").ok


def test_a_configs_own_licence_cannot_loosen_its_sources():
    build(recipe(sources=[{"path": str(write("a.tsv", ROWS)), "license": "cc-by-nc-4.0"}], license="cc-by-4.0"))
    assert card_table("out/README.md", "Licence and credit")["en-tulu"][:2] == ["cc-by-nc-4.0", "not allowed"]


def test_embedding_similarity_tells_translations_from_shuffled_pairs(sample):
    require(find_spec("sentence_transformers"), "needs the `embeddings` extra and its model")
    model = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    english, hindi = (
        [row[0] for row in tsv(sample / f"{name}/train.tsv")] for name in ("TULU/ENG-TULU", "GONDI/HIN-GON")
    )
    recipe(languages=["en", "hi"], sources=list(zip(english, hindi, strict=True)), alignment_model=model)
    # The one test that leaves the stand-in Hub: it downloads the model by name.
    outer = os.environ | ast.literal_eval(os.environ["MI_KH_TULU_OUTER_SETTINGS"]) | {"XDG_CACHE_HOME": None}
    run = process("build", "--json", env={name: value for name, value in outer.items() if value is not None})
    assert run.status == 0, run.err
    similarity = run.json["similarity"]["en-tulu"]
    assert similarity["pairs"] == run.json["sizes"]["en-tulu"]["train"] == 16
    assert similarity["mean"] > similarity["shuffled_mean"] + 0.4
