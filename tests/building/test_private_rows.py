"""Rows that were excluded, skipped or erased are in no file of the release."""

import hashlib
import io
import json
import textwrap
import tomllib
from pathlib import Path

import pytest
from helpers import log, pairs, recipe, snapshot, tsv, write
from openpyxl import Workbook

from mi_kh_tulu import InputError, build, erase, init, push, verify

ROWS = pairs(80)
TULU = Path("out/TULU/ENG-TULU")
PHONE = "98450 12345"
# The split domain is repaired, so the row is in the log of changed cells too.
PRIVATE = (f"Ring Asha on {PHONE} or see asha. com today", "ಆಶಾಗ್ ಕರೆ ಮಲ್ಪುಲೆ ಇನಿಯೇ")


def holders(folder="out", texts=(PHONE, PRIVATE[1])):
    return [path for path, content in snapshot(folder).items() if any(text.encode() in content for text in texts)]


@pytest.mark.parametrize(
    ("option", "reason"), [({"exclude_rows": [[31, 31]]}, "excluded"), ({"skip_lines": [31]}, "skipped_line")]
)
def test_a_removed_row_is_logged_by_file_line_and_reason_only(cli, option, reason):
    write("t.tsv", [*ROWS[:30], PRIVATE])
    cli("build", recipe(train={"path": "t.tsv"} | option), "--report", "out/report.html")
    assert log("out/decontamination/en-tulu.train.jsonl") == [{"file": "t.tsv", "line": 31, "criterion": reason}]
    assert build().dropped["en-tulu"]["train"][0].row == ("t.tsv", 31, "", None)
    assert holders() == []


def test_a_kept_log_loses_the_text_of_a_row_that_is_excluded_later():
    write("t.tsv", [*ROWS[:30], PRIVATE])
    test = [*ROWS[40:50], (ROWS[50][0], PRIVATE[1]), ROWS[5]]
    build(recipe(train="t.tsv", test=test))
    before = log("out/decontamination/en-tulu.test.jsonl")
    write("t.tsv", [PRIVATE, *ROWS[:30]])
    build(recipe(train={"path": "t.tsv", "exclude_rows": [[1, 1]]}, test=test))
    first, second = log("out/decontamination/en-tulu.test.jsonl")
    assert (first["source"], first["matched_line"], second) == (ROWS[50][0], 31, before[1])
    assert holders(texts=[PHONE]) == []


@pytest.mark.parametrize("key", ["exclude_rows", "skip_lines"])
def test_excluding_a_row_of_a_drawn_benchmark_takes_out_that_row_alone(key):
    write("t.tsv", ROWS)
    build(recipe(sources="t.tsv", split={"test": 10}))
    first, second, *rest = tsv(TULU / "test.tsv")
    line = ROWS.index(second) + 1
    source = {"path": "t.tsv", key: [[line, line]] if key == "exclude_rows" else [line]}
    (erratum,) = build(recipe(sources=source, split={"test": 10})).errata
    assert (erratum.reason, erratum.removed, tsv(TULU / "test.tsv")) == ("excluded", [2], [first, *rest])
    assert holders(texts=second) == []


def everywhere(**tulu):
    """The private row in train, in a log, and in another config with another translation."""
    mizo = {"languages": ["en", "lus"], "train": [*pairs(9, seed=1), (PRIVATE[0], "ಬೇರೆ ಮಾತು")]}
    config = {"train": [*ROWS[:30], PRIVATE], "test": [*ROWS[40:50], (PRIVATE[0] + "!", ROWS[50][1])]} | tulu
    path = recipe({"en-tulu": config, "en-mizo": mizo})
    return write(path, "# The maintainer's comment.\n" + path.read_text("utf-8"))


def test_erase_shows_the_rows_and_changes_nothing_without_a_yes(cli, monkeypatch):
    build(everywhere())
    before = snapshot(".")
    for answer in ("n\n", ""):
        monkeypatch.setattr("sys.stdin", io.StringIO(answer))
        run = cli("erase", "release.toml", "ring ASHA")
        assert (run.status, snapshot(".")) == (2, before)
    assert [line.split()[0] for line in run.out.splitlines()] == [
        "raw/en-tulu.train.tsv:31",
        "raw/en-tulu.test.tsv:11",
        "raw/en-mizo.train.tsv:10",
        "out/TULU/ENG-TULU/train.tsv:31",
        "out/MIZO/ENG-MIZO/train.tsv:10",
        "out/decontamination/en-mizo.changes.jsonl:1",
        "out/decontamination/en-tulu.changes.jsonl:1",
        "out/decontamination/en-tulu.changes.jsonl:2",
        "out/decontamination/en-tulu.test.jsonl:1",
    ]
    assert not erase("release.toml", PHONE).erased
    assert snapshot(".") == before


def test_erased_rows_are_in_no_later_build_and_the_recipe_has_only_hashes(cli, monkeypatch):
    build(everywhere())
    monkeypatch.setattr("sys.stdin", io.StringIO("y\n"))
    run = cli("erase", "release.toml", PHONE)
    assert "still hold it: raw/en-tulu.train.tsv, raw/en-tulu.test.tsv, raw/en-mizo.train.tsv\n" in run.out
    assert all(step in run.out for step in ("super_squash_history", "delete_tag"))
    text = Path("release.toml").read_text("utf-8")
    assert text.startswith("# The maintainer's comment.\n")
    assert tomllib.loads(text)["erased"]
    assert (holders(), PHONE in text, tsv(TULU / "train.tsv")) == ([], False, ROWS[:30])
    assert verify("out").ok
    write("raw/en-tulu.train.tsv", [(PRIVATE[0], "ತಿದ್ದಿನ ಅನುವಾದ"), *ROWS[:30]])
    assert holders(build(out="fresh").out) == []
    assert log("fresh/decontamination/en-tulu.train.jsonl") == [
        {"file": "raw/en-tulu.train.tsv", "line": 1, "criterion": "erased"}
    ]


@pytest.mark.parametrize("frozen", [True, False])
def test_an_erased_evaluation_row_is_an_erratum_and_may_then_leave_the_raw_file(frozen):
    build(recipe(train=ROWS[:30], test=[ROWS[40], PRIVATE, *ROWS[41:50]], frozen=frozen))
    (erratum,) = erase("release.toml", PHONE, yes=True).build.errata
    assert (erratum.reason, erratum.split, erratum.removed, holders()) == ("erased", "test", [2], [])
    write("raw/en-tulu.test.tsv", ROWS[40:50])
    write("raw/en-tulu.train.tsv", ROWS[:45])
    result = build()
    assert (result.manifest.errata, tsv(TULU / "test.tsv")) == ([erratum], ROWS[40:50])
    assert verify("out").ok


@pytest.mark.parametrize("split", ["train", "test"])
def test_erase_says_if_the_next_push_needs_a_flag(cli, split):
    splits = {"train": ROWS[:30], "test": ROWS[40:50]}
    build(recipe(**splits | {split: [*splits[split], PRIVATE]}))
    out = cli("erase", "release.toml", PHONE, "--yes").out
    assert ("`push` will need --new-benchmark" in out) == (split == "test")
    assert "raise `version`, build, push" in out


def test_a_row_of_a_drawn_benchmark_is_erased_even_when_its_source_has_lost_it():
    build(recipe(sources=ROWS, split={"test": 10}))
    gone, *rest = tsv(TULU / "test.tsv")
    write("raw/en-tulu.sources.tsv", [row for row in ROWS if row != gone])
    result = erase("release.toml", gone[1], yes=True)
    assert (result.raw_files, tsv(TULU / "test.tsv"), holders(texts=gone)) == ([], rest, [])


def test_the_old_logs_of_an_adopted_release_lose_the_row_in_any_form():
    write("old/TULU/ENG-TULU/train.tsv", ROWS[:30])
    write("old/TULU/ENG-TULU/test.tsv", ROWS[40:50])
    records = [{"src": source, "tgt": target} for source, target in (ROWS[60], PRIVATE)]
    write("old/decontamination/a.jsonl", map(json.dumps, records))
    write("old/decontamination/b.json", json.dumps({"removed": records}, indent=1))
    write("old/decontamination/c.csv", [",".join(row) for row in (ROWS[60], PRIVATE)])
    write("old/decontamination/en-tulu.train.jsonl", map(json.dumps, records))
    write("old/README.md", f"Questions? Ring {PHONE}.\n")
    result = erase(init("out", source="old").recipe, PHONE, yes=True)
    assert (len(result.rows), result.raw_files) == (5, [])
    assert [f"out/{path}" for path in holders()] == result.other_files != []
    assert log("out/decontamination/a.jsonl") == records[:1]
    assert json.loads(Path("out/decontamination/b.json").read_text("utf-8")) == {"removed": records[:1]}
    assert tsv("out/decontamination/c.csv") == [(",".join(ROWS[60]),)]
    assert verify("out").ok


def test_a_log_of_the_first_version_loses_its_excluded_text_on_a_rebuild():
    write("t.tsv", [PRIVATE, *ROWS[40:50]])
    build(recipe(train=ROWS[:30], test={"path": "t.tsv", "exclude_rows": [[1, 1]]}))
    entry = {"file": "t.tsv", "line": 1, "criterion": "excluded"}
    path = write("out/decontamination/en-tulu.test.jsonl", [json.dumps(entry | {"source": PRIVATE[0], "score": None})])
    manifest = json.loads(Path("out/release.json").read_text())
    manifest["outputs"]["decontamination/en-tulu.test.jsonl"]["sha256"] = hashlib.sha256(path.read_bytes()).hexdigest()
    write("out/release.json", json.dumps(manifest))
    build()
    assert log(path) == [entry]


@pytest.mark.parametrize("written", ["9845012345", "+91 (984) 501-2345", "೯೮೪೫೦ ೧೨೩೪೫"])
def test_a_number_is_found_however_it_is_written(written):
    recipe(train=[*ROWS[:5], ("Ring me", f"{written} ಗ್ ಕರೆ")])
    assert [row.line for row in erase("release.toml", PHONE).rows] == [6]


def test_text_in_a_column_that_is_not_read_names_the_raw_file_and_erases_nothing(cli):
    write("t.tsv", [(*row, f"by Asha, {PHONE}") for row in ROWS[:5]])
    before = recipe(train={"path": "t.tsv", "columns": [1, 2]}).read_bytes()
    result = cli("erase", "release.toml", PHONE, "--yes", "--json").json
    assert (result["erased"], result["raw_files"], Path("release.toml").read_bytes()) == (False, ["t.tsv"], before)


@pytest.mark.parametrize("note", [f"by Asha, {PHONE}", PHONE])
def test_a_workbook_that_has_the_text_on_another_sheet_is_named(note):
    book = Workbook()
    for row in ROWS[:5]:
        book.active.append(row)
    book.create_sheet("Contacts").append(["Asha", note])
    book.save("t.xlsx")
    assert erase(recipe(train={"path": "t.xlsx", "sheet": "Sheet"}), PHONE).raw_files == ["t.xlsx"]


def test_a_text_that_would_match_every_row_is_refused():
    with pytest.raises(InputError, match="no letter or digit"):
        erase(recipe(train=ROWS), ' " ', yes=True)


def test_the_printed_steps_purge_the_hubs_history(cli, hub, monkeypatch):
    monkeypatch.setattr("mi_kh_tulu.publishing.loading._failure", lambda *_: [])  # Slow, and tested elsewhere.

    def publish(version):
        top = {"version": version, "repo": hub.repo_id, "erased": tomllib.loads(path.read_text()).get("erased", [])}
        build(recipe(train=[*ROWS[:30], PRIVATE], test=ROWS[40:50], top=top))
        assert push("out", hub.repo_id).ok

    def hub_holds_it():
        commits = {commit for ref in hub.repo.refs for commit in hub.repo.history(ref)}
        return any(PHONE.encode() in file for commit in commits for file in hub.repo.commits[commit].values())

    path = recipe(train=ROWS)
    publish("1")
    steps = cli("erase", path, PHONE, "--yes").out
    publish("2")
    assert hub_holds_it()
    exec(textwrap.dedent("\n".join(line for line in steps.splitlines() if line.startswith("    "))))
    publish("2")
    assert (hub_holds_it(), sorted(hub.repo.refs)) == (False, ["2", "main"])
