"""Validation and test stay as they were released, unless somebody asks for new ones."""

import hashlib
import json
import shutil
from pathlib import Path

import pytest
from helpers import ROOT, log, pairs, recipe, snapshot, tsv, write
from openpyxl import Workbook

from mi_kh_tulu import InputError, build, verify

ROWS, MORE = pairs(120), pairs(80, seed=1)
TULU = Path("out/TULU/ENG-TULU")
SIZES = {"validation": 10, "test": 20}
GIVEN = {"train": ROWS[:60], "validation": ROWS[60:70], "test": [ROWS[0], *ROWS[70:100]]}


def benchmark(folder=TULU):
    return [path.read_bytes() for path in (folder / "val.tsv", folder / "test.tsv") if path.exists()]


def logged(split):
    return log(f"out/decontamination/en-tulu.{split}.jsonl")


def test_new_source_rows_go_to_train_and_give_way_to_the_drawn_benchmark():
    build(recipe(sources=ROWS, split=SIZES))
    before, train, (source, target) = benchmark(), tsv(TULU / "train.tsv"), tsv(TULU / "test.tsv")[0]
    result = build(recipe(sources=[*ROWS, *MORE, (source, target), (f"{source} x", "ಅ")], split=SIZES))
    assert (benchmark(), result.kept_benchmarks, result.errata) == (before, ["en-tulu"], [])
    assert tsv(TULU / "train.tsv") == train + MORE
    line = ROWS.index((source, target)) + 1
    assert [(entry["line"], entry["matched_line"]) for entry in logged("train")] == [(201, line), (202, line)]
    assert verify("out").ok
    build(new_benchmark=True)
    assert benchmark() == benchmark(build(out="fresh").out / "TULU/ENG-TULU") != before


def test_new_train_rows_give_way_to_given_splits_whose_logs_stay():
    build(recipe(**GIVEN, test_size=20))
    before, test_log, leaked = benchmark(), logged("test"), tsv(TULU / "test.tsv")[3]
    result = build(recipe(**GIVEN | {"train": [*ROWS[1:60], leaked]}, test_size=20))
    assert (benchmark(), logged("test"), tsv(TULU / "train.tsv")) == (before, test_log, ROWS[1:60])
    assert result.manifest.configs["en-tulu"].splits["test"].removed == {"exact_pair_leak": 1, "surplus": 10}
    assert [finding.row.line for finding in result.dropped["en-tulu"]["test"]] == [e["line"] for e in test_log]


@pytest.mark.parametrize("config", [GIVEN, GIVEN | {"frozen": True}, {"sources": ROWS + ROWS[:9], "split": SIZES}])
def test_a_rebuild_gives_the_bytes_of_the_first_build(config):
    mizo = {"languages": ["en", "lus"], "train": [(s, t) for (s, _), (_, t) in zip(ROWS[40:], MORE, strict=True)]}
    configs = {"en-tulu": config | {"filters": {"dedup": True}}, "en-mizo": mizo}
    first = snapshot(build(recipe(configs, top={"version": "1"})).out)
    assert build().changes == {}
    assert snapshot("out") == first


@pytest.mark.parametrize(
    ("first", "second", "why"),
    [
        ({"sources": ROWS, "split": SIZES}, {"split": SIZES | {"test": 0.1}}, "held-out sizes"),
        ({"sources": ROWS, "split": SIZES}, {"top": {"seed": 1}}, "seed"),
        (GIVEN, {"test": MORE}, "test inputs"),
        (GIVEN, {"validation": None}, "validation inputs"),
        (GIVEN, {"test": {"path": "raw/en-tulu.test.tsv", "exclude_rows": [[2, 3]]}}, "test inputs"),
        (GIVEN, {"test_size": 5}, "held-out sizes"),
    ],
)
def test_the_recipes_own_changes_make_it_anew(first, second, why):
    build(recipe(**first))
    before, result = benchmark(), build(recipe(**first | second))
    assert why in result.notes[0]
    assert benchmark() == benchmark(build(out="fresh").out / "TULU/ENG-TULU") != before


@pytest.mark.parametrize(
    "change",
    [
        {"top": {"seed": 1}},
        {"top": {"thresholds": {"near": 0.3}}, "train": None},
        {"filters": {"length": [1, 60]}},
        {"frozen": True},
        {"test": "renamed.tsv"},
        {"test": "resaved.tsv"},
        {"files": {"train": "other/train.tsv"}},
    ],
)
def test_nothing_else_does(change):
    build(recipe(**GIVEN))
    before = benchmark()
    write("resaved.tsv", write("renamed.tsv", GIVEN["test"]).read_bytes().replace(b"\n", b"\r\n"))
    build(recipe(**GIVEN | {"train": MORE} | change))
    assert benchmark() == before
    assert verify("out").ok


def test_a_new_train_sheet_in_the_workbook_of_the_test_set_changes_nothing():
    for train in (ROWS[:30], ROWS[:40]):
        book = Workbook()
        for name, rows in {"train": train, "test": ROWS[35:50]}.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        book.save("all.xlsx")
        build(recipe(**{split: {"path": "all.xlsx", "sheet": split} for split in ("train", "test")}))
        assert tsv(TULU / "test.tsv") == ROWS[35:50]


def test_one_configs_benchmark_can_be_made_anew_alone(cli):
    def configs(size):
        mizo = {"languages": ["en", "lus"], "sources": MORE[:size], "split": {"test": 10}}
        return {"en-tulu": {"sources": ROWS[:size], "split": {"test": 10}}, "en-mizo": mizo}

    build(recipe(configs(30)))
    run = cli("build", recipe(configs(80)), "--new-benchmark-for", "en-mizo", "--json")
    assert run.json["kept_benchmarks"] == ["en-tulu"]
    assert {name: list(splits) for name, splits in run.json["changes"].items()} == {
        "en-tulu": ["train"],
        "en-mizo": ["train", "test"],
    }
    assert "did you mean 'en-mizo'" in cli("build", "--new-benchmark-for", "en-miso").err


def test_frozen_may_be_added_to_a_split_and_then_guards_its_sizes(cli):
    build(recipe(sources=ROWS, split=SIZES))
    before = benchmark()
    build(recipe(sources=ROWS + MORE, split=SIZES, frozen=True))
    run = cli("build", recipe(sources=ROWS + MORE, split=SIZES | {"test": 5}, frozen=True))
    assert (run.status, benchmark()) == (2, before)
    assert cli("build", run.err.split()[-1]).status == 0
    assert len(tsv(TULU / "test.tsv")) == 5


@pytest.mark.parametrize("pinned", [True, False])
def test_an_edit_to_a_frozen_file_is_shown_then_accepted_as_an_erratum(cli, pinned):
    test = {"path": str(write("t.tsv", ROWS[70:80]))}
    if pinned:
        test["sha256"] = hashlib.sha256(Path("t.tsv").read_bytes()).hexdigest().upper()
    build(recipe(train=ROWS[:60], test=test, frozen=True))
    before, edited = snapshot("out"), (ROWS[72][0], "ಹೊಸ ಅನುವಾದ")
    write("t.tsv", [ROWS[71], edited, *ROWS[73:80], ROWS[5]])
    run = cli("build")
    assert (run.status, snapshot("out")) == (2, before)
    assert f"line 2 edited\n    - {'  |  '.join(ROWS[72])}\n    + {'  |  '.join(edited)}\n" in run.err
    assert f"released line 1 removed\n    - {ROWS[70][0]}" in run.err
    assert f"line 10 added\n    + {ROWS[5][0]}" in run.err
    (erratum,) = cli("build", run.err.split()[-1], "--json").json["errata"]
    assert [erratum[key] for key in ("reason", "edited", "removed", "added")] == ["edited", [3], [1], [10]]
    assert benchmark() == [Path("t.tsv").read_bytes()]
    assert ROWS[5] not in tsv(TULU / "train.tsv")
    assert verify("out").ok
    assert [kept.model_dump() for kept in build().manifest.errata] == [erratum]
    assert build(out="elsewhere").sizes == build().sizes


def test_a_pin_guards_a_frozen_file_where_there_is_no_release_to_compare_with():
    with pytest.raises(InputError, match="not the file that its `sha256` names"):
        build(recipe(train=ROWS, test={"path": str(write("t.tsv", MORE)), "sha256": "0" * 64}, frozen=True))


def test_the_advice_for_a_frozen_edit_spares_the_other_configs(cli):
    def configs(test, size):
        mizo = {"languages": ["en", "lus"], "sources": MORE[:size], "split": {"test": 10}}
        return {"en-tulu": {"train": ROWS[:60], "test": test, "frozen": True}, "en-mizo": mizo}

    build(recipe(configs(ROWS[70:80], 30)))
    assert "add --new-benchmark-for en-tulu (" in cli("build", recipe(configs(ROWS[70:79], 80))).err


def test_a_lost_file_is_made_again_only_if_it_comes_out_the_same():
    build(recipe(sources=ROWS, split=SIZES))
    before = benchmark()
    (TULU / "test.tsv").unlink()
    build()
    assert benchmark() == before
    (TULU / "test.tsv").unlink()
    with pytest.raises(InputError, match=r"cannot be kept without TULU/ENG-TULU/test\.tsv"):
        build(recipe(sources=ROWS + MORE, split=SIZES))


def test_a_source_that_leaves_the_recipe_keeps_its_terms_while_the_benchmark_has_its_rows():
    old = {"path": str(write("old.tsv", ROWS)), "license": "cc-by-nc-4.0", "credit": "First authors"}
    build(recipe(sources=[old], split=SIZES))
    for _ in range(2):
        result = build(recipe(sources=MORE, split=SIZES))
        config = result.manifest.configs["en-tulu"]
        assert (config.terms.commercial, config.credit) == (False, "First authors")
        assert "20 row(s) of the kept test split are no longer in its sources" in result.notes[1]
    assert build(new_benchmark=True).manifest.configs["en-tulu"].terms.commercial


def test_sources_that_are_turned_round_do_not_join_the_old_benchmark():
    build(recipe(sources=ROWS, split=SIZES))
    with pytest.raises(InputError, match="the other way round"):
        build(recipe(sources=[row[::-1] for row in ROWS], split=SIZES, languages=["tcy", "en"]))


def as_format_1():
    """Leave out all that the first format did not record."""
    manifest = json.loads(Path("out/release.json").read_text())
    for config in manifest["configs"].values():
        del config["benchmark"], config["recipe"]
    write("out/release.json", json.dumps(manifest | {"format_version": 1, "recipe": None}))


@pytest.mark.parametrize(
    ("first", "second", "is_kept"),
    [
        ({"sources": ROWS, "split": SIZES | {"test": 0.1}}, {"sources": ROWS + MORE}, True),
        ({"sources": ROWS, "split": SIZES}, {"split": SIZES | {"test": 5}}, False),
        ({"sources": ROWS, "split": SIZES}, {"split": {"test": 20}}, False),
        ({"sources": ROWS, "split": SIZES}, {"top": {"seed": 1}}, False),
        (GIVEN | {"test_size": 20}, {"train": ROWS[:90]}, True),
        (GIVEN | {"test_size": 20}, {"test_size": 25}, False),
        (GIVEN, {"test_size": 25}, False),
        (GIVEN, {"test": MORE}, False),
    ],
)
def test_a_manifest_that_does_not_say_what_made_the_benchmark(first, second, is_kept):
    build(recipe(**first))
    before = benchmark()
    as_format_1()
    build(recipe(**first | second))
    assert (benchmark() == before) == is_kept


@pytest.mark.parametrize("name", ["built", "adopted", "disguised-leak"])
def test_releases_of_the_first_version_keep_their_benchmark(name):
    old = ROOT / "tests/fixtures/format-1" / name
    result = build(shutil.copytree(old, "out"))
    paths = [r.path for config in result.manifest.configs.values() for s, r in config.splits.items() if s != "train"]
    assert paths
    assert [Path("out", path).read_bytes() for path in paths] == [(old / path).read_bytes() for path in paths]
    assert verify("out").ok


def test_a_frozen_split_does_not_leave_with_its_line_in_the_recipe():
    build(recipe(**GIVEN, frozen=True))
    with pytest.raises(InputError, match="frozen, but its recipe no longer has a validation split"):
        build(recipe(**GIVEN | {"validation": None}, frozen=True))
    assert list(build(new_benchmark=True).sizes["en-tulu"]) == ["train", "test"]
