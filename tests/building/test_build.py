import hashlib
import json
import os
import tomllib
from pathlib import Path

import pytest
from helpers import (
    CORPORA,
    ROOT,
    card_table,
    log,
    pairs,
    process,
    recipe,
    require_corpora,
    small_recipe,
    snapshot,
    tsv,
    write,
)

import mi_kh_tulu
from mi_kh_tulu import InputError, Policy, build, verify

TULU = Path("out/TULU/ENG-TULU")
ROWS = pairs(60)


def logged(split, config="en-tulu"):
    return log(f"out/decontamination/{config}.{split}.jsonl")


def test_every_row_of_the_sample_is_released_or_logged_and_every_criterion_is_planted(sample):
    manifest = json.loads((sample / "release.json").read_text())
    for name, config in manifest["configs"].items():
        for (split, record), source in zip(config["splits"].items(), config["sources"], strict=True):
            raw, entries = tsv(sample / source["name"]), log(sample / f"decontamination/{name}.{split}.jsonl")
            assert (
                len({entry["line"] for entry in entries})
                == len(entries)
                == len(raw) - len(tsv(sample / record["path"]))
            )
            if split == "test":
                assert {criterion.name for criterion in Policy().criteria} < {entry["criterion"] for entry in entries}


def test_the_committed_release_is_what_its_recipe_builds():
    if not tomllib.loads((ROOT / "release.toml").read_text("utf-8")).get("sample"):
        pytest.skip("the sample has been replaced by real data, which `verify` checks")
    write("out/README.md", (ROOT / "README.md").read_bytes())
    built = snapshot(build(ROOT / "release.toml", out="out").out)
    assert {path: (ROOT / path).read_bytes() for path in built} == built, "run `mi-kh-tulu build` and commit the result"
    assert {f"decontamination/{path.name}" for path in (ROOT / "decontamination").iterdir()} <= built.keys()
    ours = (ROOT / "release.toml").read_text().replace("src/mi_kh_tulu/sample/", "")
    assert tomllib.loads(ours) == tomllib.loads(mi_kh_tulu.init("new").recipe.read_text())


def test_logs_name_the_row_the_criterion_and_the_match():
    near = (ROWS[1][0] + " x", ROWS[50][1])
    validation = [ROWS[30], ROWS[0], (ROWS[30][0].upper(), ROWS[51][1])]
    test = [ROWS[40], near, (ROWS[52][0], ROWS[30][1]), ("", "lonely"), (ROWS[40][0] + " !", ROWS[53][1])]
    build(recipe(train=ROWS[:30], validation=validation, test=test))
    assert (tsv(TULU / "val.tsv"), tsv(TULU / "test.tsv"), tsv(TULU / "train.tsv")) == (
        [ROWS[30]],
        [ROWS[40]],
        ROWS[:30],
    )
    assert [entry["criterion"] for entry in logged("validation")] == ["exact_pair_leak", "intra_dup"]
    assert [entry["criterion"] for entry in logged("test")] == ["near_src_leak", "val_tgt_leak", "empty", "intra_dup"]
    length = len(ROWS[1][0])
    assert logged("test")[0] == {
        "file": "raw/en-tulu.test.tsv",
        "line": 2,
        "criterion": "near_src_leak",
        "score": 2 * length / (2 * length + 2),
        "source": near[0],
        "target": near[1],
        "matched_file": "raw/en-tulu.train.tsv",
        "matched_line": 2,
        "matched_source": ROWS[1][0],
        "matched_target": ROWS[1][1],
        "field": "source",
        "start": 0,
        "end": length,
        "stretch": ROWS[1][0],
    }
    assert near[1] in Path("out/decontamination/en-tulu.test.jsonl").read_text("utf-8")


def test_test_rows_are_compared_with_the_released_validation_set_only():
    build(recipe(train=ROWS[:30], validation=[ROWS[30], (ROWS[0][0], ROWS[40][1])], test=[ROWS[40]]))
    assert tsv(TULU / "test.tsv") == [ROWS[40]]


def test_test_size_keeps_the_lowest_hashes_in_their_first_order_and_never_tops_up():
    build(recipe(train=ROWS[:30], test=ROWS[30:], test_size=10, top={"seed": 7}))
    lowest = sorted(ROWS[30:], key=lambda row: hashlib.sha256(f"7\t{row[0]}".encode()).digest())[:10]
    assert tsv(TULU / "test.tsv") == [row for row in ROWS if row in lowest]
    assert [entry["criterion"] for entry in logged("test")] == ["surplus"] * 20
    result = build(recipe(train=ROWS[:30], test=ROWS[25:35], test_size=10))
    assert tsv(TULU / "test.tsv") == ROWS[30:35]
    assert "5 clean rows, fewer than the 10" in result.notes[1]


def test_a_split_with_no_row_left_is_left_out_and_the_rest_still_verifies():
    result = build(recipe(train=ROWS[:30], test=ROWS[:3]))
    assert not (TULU / "test.tsv").exists()
    assert "no test row is left" in result.notes[0]
    assert card_table("out/README.md", "Test removals")["released"] == ["0"]
    assert verify("out").ok


def test_frozen_splits_are_copied_byte_for_byte_and_train_gives_way():
    test = [("“Uncleaned”  8. 65%", ""), ROWS[0], ROWS[31]]
    build(recipe(train=ROWS[:30], validation=[ROWS[1], ROWS[31]], test=test, frozen=True))
    assert (TULU / "test.tsv").read_bytes() == Path("raw/en-tulu.test.tsv").read_bytes()
    assert tsv(TULU / "train.tsv") == ROWS[2:30]
    assert [(e["line"], e["matched_file"]) for e in logged("train")] == [
        (1, "raw/en-tulu.test.tsv"),
        (2, "raw/en-tulu.validation.tsv"),
    ]
    assert card_table("out/README.md", "Verification")["en-tulu"] == ["0", "0", "1", "0", "0"]
    assert "1 test row(s) overlap the validation split" in Path("out/README.md").read_text("utf-8")
    assert verify("out").ok


def test_a_frozen_file_that_cannot_be_released_as_it_is_is_refused():
    with pytest.raises(InputError, match=r"t\.tsv, line 1: has a CR.*byte for byte"):
        build(recipe(train=ROWS, test=str(write("t.tsv", "a\tb\r\n")), frozen=True))


@pytest.mark.parametrize("policy", ["strict", "published"])
def test_strict_cleans_every_train_set_against_every_evaluation_set_whatever_the_languages(policy):
    configs = {
        "en-tulu": {"train": ROWS[:10], "test": ROWS[10:13]},
        "fr-lus": {"languages": ["fr", "lus"], "train": [("x", ROWS[10][0]), ("Keep me", "z")], "test": ROWS[1:2]},
        "mono-mizo": {"languages": ["lus"], "train": [(f"ಮೊದಲು. {ROWS[11][1]}. ಮತ್ತೆ",), ROWS[20][1:]]},
    }
    build(recipe(configs, top={"policy": policy}))
    assert verify("out").ok
    assert verify("out", policy="strict").ok == (policy == "strict")
    claims_union = "one model can be trained on the whole release" in Path("out/README.md").read_text("utf-8")
    assert claims_union == (policy == "strict")
    if policy == "strict":
        assert tsv("out/Monolingual/mizo_mono_cpt_train.tsv") == [ROWS[20][1:]]
        assert tsv(TULU / "train.tsv") == [ROWS[0], *ROWS[2:10]]
        (entry,) = logged("train", "fr-lus")
        assert (entry["criterion"], entry["cause"]) == ("cross_leak", "exact_src_leak")
        assert (entry["matched_file"], entry["matched_line"]) == ("raw/en-tulu.test.tsv", 1)
        assert ROWS[10][1] not in json.dumps(entry, ensure_ascii=False)


def test_a_strict_release_is_held_to_the_pooled_ngrams_of_published_too():
    words = [letter * 6 for letter in "abcdefgh"]
    pooled = (" ".join(words), ROWS[59][1])
    holders = [(" ".join([ROWS[n][0], *words[n : n + 4]]), ROWS[n][1]) for n in range(5)]
    assert mi_kh_tulu.check(holders, [pooled]).ok
    build(recipe(train=holders, test=[pooled, ROWS[40]]))
    assert [entry["criterion"] for entry in logged("test")] == ["ngram_leak"]
    build(recipe(train=holders, test=[pooled], frozen=True), new_benchmark=True)
    assert [entry["criterion"] for entry in logged("train")] == ["ngram_leak"] * 2
    build(recipe(sources=[pooled, *holders], split={"test": 6}))
    assert pooled in tsv(TULU / "train.tsv")


@pytest.mark.parametrize("name", ["source-is-provenance", "ids-in-aligned-files", "header-released-as-data"])
def test_known_cases_release_their_sentences_and_nothing_else(name):
    require_corpora()
    build(CORPORA.parent / "cases" / name / "recipe.toml", out="out")
    rows = tsv("out/x/train.tsv")
    assert len(rows) == 8
    assert all(" " in cell and not cell[0].isdigit() for row in rows for cell in row)


def test_changed_cells_are_logged_before_and_after():
    write("t.tsv", '"He said ""go"", twice"\tನಾ\nRates rose 8. 65%\tनाम: राम\n"two\nlines"\ta\rb\u2028c\n')
    build(recipe(train="t.tsv"))
    released = [('He said "go", twice', "ನಾ"), ("Rates rose 8.65%", "नाम: राम"), ("two lines", "a b c")]
    assert tsv(TULU / "train.tsv") == released
    assert [(e["line"], e["change"], e["before"], e["after"]) for e in logged("changes")][:2] == [
        (1, "unwrap", '"He said ""go"", twice"', 'He said "go", twice'),
        (2, "repair", "Rates rose 8. 65%", "Rates rose 8.65%"),
    ]


def test_a_release_as_the_input_of_another_build_gives_the_same_bytes():
    build(recipe(train={"path": str(write("t.tsv", "English\tTulu\n“Go”\t“ಪೋ”\n")), "header": False}))
    build(recipe(train=str(TULU / "train.tsv"), top={"out": "again"}))
    assert tsv("again/TULU/ENG-TULU/train.tsv") == tsv(TULU / "train.tsv") == [("English", "Tulu"), ('"Go"', '"ಪೋ"')]


def test_the_bytes_do_not_depend_on_folder_threads_batches_or_hash_seed(sample, monkeypatch):
    mi_kh_tulu.init("elsewhere")
    assert process("build", cwd="elsewhere", env=os.environ | {"PYTHONHASHSEED": "1", "LC_ALL": "C"}).status == 0
    assert snapshot("elsewhere") == snapshot(sample)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {0}, raising=False)
    monkeypatch.setattr("mi_kh_tulu.rows.BATCH_BYTES", 300)
    build("elsewhere", new_benchmark=True)
    assert snapshot("elsewhere") == snapshot(sample)


def test_no_path_of_this_machine_is_released(tmp_path):
    build(recipe(train=ROWS, test=str(write(tmp_path / "t.tsv", [ROWS[0]]))))
    assert logged("test")[0]["file"] == "t.tsv"
    assert not any(str(tmp_path).encode() in content for content in snapshot("out").values())


def test_reversed_columns_stop_the_build_until_they_are_named():
    write("t.tsv", [row[::-1] for row in ROWS[:30]])
    with pytest.raises(InputError, match=r"t\.tsv: the columns look reversed.*columns = \[2, 1\]"):
        build(small_recipe(train="t.tsv"))
    build(small_recipe(train={"path": "t.tsv", "columns": [2, 1]}))
    assert tsv(TULU / "train.tsv") == ROWS[:30]


def test_thresholds_are_recorded_and_verified():
    build(recipe(train=[("abcdefgh", "x")], test=[("abcdefzz", "y"), ("q", "r")], top={"thresholds": {"near": 0.75}}))
    assert [entry["score"] for entry in logged("test")] == [0.75]
    assert "near:0.75" in verify("out").audit.policy.signature


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"test_sise": 3}, "configs.en-tulu: unknown key 'test_sise'; did you mean 'test_size'"),
        ({"top": {"sed": 1}}, "did you mean 'seed'"),
        ({"top": {"policy": "strikt"}}, "did you mean 'strict'"),
        ({"top": {"thresholds": {"near": 90}}}, "at most 1"),
        ({"train": {"path": "x", "colums": [1, 2]}}, "did you mean 'columns'"),
        ({"train": "nowhere.tsv"}, "nowhere.tsv: no such file"),
        ({"test_size": "800"}, "test_size: Input should be a valid integer"),
        ({"split": {"test": 5}}, "`split` divides `sources`"),
        ({"frozen": True, "test_size": 2}, "is frozen"),
        ({"filters": {"target_script": {"name": "Kanada"}}}, "not a Unicode script"),
        ({"filters": {"length": [1, 2]}}, "no row is left after the filters"),
        ({"files": {"train": "../train.tsv"}}, "plain name"),
    ],
)
def test_a_bad_recipe_gets_one_message_and_writes_nothing(cli, change, message):
    run = cli("build", small_recipe(**change))
    assert (run.status, run.out, run.err.count("\n")) == (2, "", 1)
    assert message in run.err
    assert not Path("out").exists()


@pytest.mark.parametrize("name", ["../up", "/tmp/x", "a/b", "..", ".git", "a\\b", "decontamination", "README.md"])
def test_a_config_name_cannot_leave_or_damage_the_output_folder(name):
    with pytest.raises(InputError, match=r"plain name|clashes"):
        build(recipe({name: {"train": str(write("t.tsv", ROWS))}}))
    assert set(snapshot(".")) == {"t.tsv", "release.toml"}
