"""The fixtures were made by the release of format version 1. They must open in every later version, as they are."""

import json
import shutil
from pathlib import Path

import datasets
import pytest
from helpers import ROOT, snapshot, tsv, write
from loading import rows_of

from mi_kh_tulu import build, card, check, verify
from mi_kh_tulu.leaks import RULES_VERSION
from mi_kh_tulu_dataset import load

TEST_FILES = {"built": ("en-tulu", "TULU/ENG-TULU/test.tsv"), "adopted": ("en-mizo", "MIZO/ENG-MIZO/benchmark.tsv")}


def old(name):
    return Path(shutil.copytree(ROOT / "tests/fixtures/format-1" / name, name))


def replace(path, before, after):
    text = Path(path).read_text("utf-8")
    assert before in text
    write(path, text.replace(before, after, 1))


def benchmark(folder):
    files = snapshot(folder).items()
    return {path: content for path, content in files if path.endswith(".tsv") and "train" not in path}


@pytest.mark.parametrize("name", TEST_FILES)
def test_it_loads_and_serves_as_a_test_set(name):
    release, (config, path) = old(name), TEST_FILES[name]
    rows = tsv(release / path)
    assert rows_of(datasets.load_dataset(str(release.absolute()), config)["test"]) == rows
    assert rows_of(load(config, release)["test"]) == rows
    assert [leak.row.line for leak in check([rows[2]], release, config=config).leaks] == [3]


@pytest.mark.parametrize("name", TEST_FILES)
def test_verify_names_the_rules_and_a_build_brings_it_up_to_date(cli, name):
    release = old(name)
    before = snapshot(release)
    run = cli("verify", release)
    assert run.status == 0
    assert f"made under rules version 1, and is verified under version {RULES_VERSION}" in run.out
    assert f"`mi-kh-tulu build {name}/release.toml` brings it up to date" in run.out
    assert snapshot(release) == before

    held_out = benchmark(release)
    build(release)
    assert benchmark(release) == held_out
    result = verify(release)
    assert (result.ok, result.rules_version, result.notes) == (True, RULES_VERSION, [])


def test_a_rebuild_keeps_the_logs_of_the_benchmark_and_of_the_takeover():
    for release, logs in ((old("built"), "en-tulu.test.jsonl"), (old("adopted"), "en-mizo_removed.csv")):
        before = (release / "decontamination" / logs).read_bytes()
        build(release)
        assert (release / "decontamination" / logs).read_bytes() == before


@pytest.mark.parametrize("name", TEST_FILES)
def test_card_migrates_the_manifest_and_loses_nothing(name):
    def holds(new, stored):
        if isinstance(stored, dict):
            return all(holds(new[key], value) for key, value in stored.items())
        return new == stored

    release = old(name)
    stored = json.loads((release / "release.json").read_bytes())
    assert card(release).edits == []
    migrated = json.loads((release / "release.json").read_bytes())
    assert (stored.pop("format_version"), migrated["format_version"], migrated["rules_version"]) == (1, 2, 1)
    del stored["outputs"]["dataset_infos.json"]
    assert holds(migrated, stored)
    assert verify(release).ok


def test_a_leak_that_the_old_rules_missed_fails_until_a_build(cli):
    release = old("disguised-leak")
    held_out, result = benchmark(release), verify(release)
    assert result.problems == []
    assert [leak.row.line for comparison in result.audit.failed for leak in comparison.leaks] == [1]
    assert cli(*result.advice.split("`")[1].split()[1:]).status == 0
    assert verify(release).ok
    assert benchmark(release) == held_out


@pytest.mark.parametrize(
    ("path", "before", "after", "problem"),
    [
        ("README.md", "Paraphrases, and overlap", "Other words, and overlap", None),
        ("README.md", "| `en-tulu` | 11 |", "| `en-tulu` | 12 |", "README.md is stale"),
        ("TULU/ENG-TULU/train.tsv", " ", " z", "train.tsv has changed"),
        ("raw/khasi.csv", " ", " z", "raw/khasi.csv"),
        ("release.toml", '"cc-by-4.0"', '"cc-by-nc-4.0"', "configs.en-tulu.license"),
        ("release.toml", '"cc-by-sa-4.0"', '"cc-by-nc-4.0"', "configs.en-khasi.license"),
        ("release.toml", '"1.0"', '"1.1"', "(version)"),
        ("release.toml", "name =", "# A comment\nname =", None),
    ],
)
def test_it_fails_for_wrong_facts_and_never_for_wording(path, before, after, problem):
    replace(old("built") / path, before, after)
    problems = verify("built").problems
    assert [problem in found for found in problems] == ([True] if problem else [])


def test_an_edited_old_log_is_kept():
    log = old("adopted") / "decontamination/en-mizo_removed.csv"
    replace(log, "98765 43210", "a number")
    assert "`mi-kh-tulu card adopted`" in verify("adopted").problems[0]
    card("adopted")
    assert verify("adopted").ok
    assert verify(build("adopted").out).ok
    assert not any(b"98765" in content for content in snapshot("adopted").values())


@pytest.mark.parametrize(("name", "path"), [("built", "KHASI/ENG-KHASI"), ("adopted", "MIZO/ENG-MIZO")])
def test_a_row_deleted_by_hand_stays_out(name, path):
    train = old(name) / path / "train.tsv"
    rows = tsv(train)[1:]
    write(train, rows)
    card(name)
    assert verify(name).ok
    build(name)
    assert tsv(train) == rows
