"""What a build says of the release that it replaces, and of its sources."""

from collections import Counter
from pathlib import Path

from helpers import log, pairs, recipe, snapshot, tsv, write
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from mi_kh_tulu import build, verify
from mi_kh_tulu.building.difference import difference
from mi_kh_tulu.building.prepare import forecast

ROWS = pairs(60)
TRAIN = Path("out/TULU/ENG-TULU/train.tsv")
LINES = st.lists(st.sampled_from([f"{source}\t{target}\n".encode() for source in "abc" for target in "xyz"]))


@given(LINES, LINES)
def test_a_difference_accounts_for_each_row_once(old, new):
    lines = difference(old, new)
    assert Counter(old[line - 1] for line in [*lines.removed, *lines.edited]) == Counter(old) - Counter(new)
    assert Counter(new[line - 1] for line in [*lines.added, *lines.edited.values()]) == Counter(new) - Counter(old)
    assert all({*old[a - 1].split()} & {*new[b - 1].split()} for a, b in lines.edited.items())
    assert not any({*old[a - 1].split()} & {*new[b - 1].split()} for a in lines.removed for b in lines.added)


def test_a_corrected_monolingual_row_is_an_edit():
    lines = difference([b"It rained the whole of teh night.\n", b"Gone.\n"], [b"It rained the whole of the night.\n"])
    assert lines == ([2], [], {1: 1})


def test_the_command_prints_what_changed(cli):
    assert "last release" not in cli("build", recipe(train=ROWS[:30], test=ROWS[50:])).out
    run = cli("build", recipe(train=[(ROWS[0][0], "ಬೇರೆ"), *ROWS[3:35], ROWS[50]], test=ROWS[50:]))
    table = [line.split() for line in run.out.splitlines()]
    assert ["en-tulu", "33", "-", "10", "1", "-", "0", "1", "0"] in table
    assert ["en-tulu", "train", "5", "2", "1"] in table
    assert "Validation and test are unchanged." in run.out
    assert "No row has changed" in cli("build").out


def versions(*builds):
    for version, size in builds:
        result = build(recipe(train=ROWS[:size], top={"version": version}))
    return [(v.version, v.rows, v.changes and v.changes["en-tulu"]["train"].added) for v in result.manifest.versions]


def test_each_version_has_one_line_however_often_it_is_built():
    assert versions(("1", 5), ("1", 10), ("2", 20), ("2", 25), ("2", 25), ("3", 26)) == [
        ("1", 10, None),
        ("2", 25, 15),
        ("3", 26, 1),
    ]


def test_a_version_that_is_raised_after_the_build_gets_that_builds_changes():
    assert versions(("1", 10), ("1", 30), ("2", 30), ("3", 30)) == [("1", 10, None), ("2", 30, 20), ("3", 30, {})]


def shared_english():
    mizo = [(source, target) for (source, _), (_, target) in zip(ROWS[45:], pairs(15, seed=1), strict=True)]
    return {"en-tulu": {"train": ROWS[:30], "test": ROWS[50:]}, "en-mizo": {"languages": ["en", "lus"], "train": mizo}}


def test_cross_leaks_are_forecast_name_their_cause_and_can_be_turned_off():
    assert forecast(recipe(shared_english())) == {"en-tulu": {}, "en-mizo": {"cross_leak": 10}}
    assert not Path("out").exists()
    assert build().leaks["en-mizo"].copies == 10
    assert {entry["cause"] for entry in log("out/decontamination/en-mizo.train.jsonl")} == {"exact_src_leak"}
    assert not any(target in Path("out/decontamination/en-mizo.train.jsonl").read_text("utf-8") for _, target in ROWS)
    result = build(recipe(shared_english(), top={"cross_leak": False}))
    assert (result.sizes["en-mizo"], result.manifest.cross_leak) == ({"train": 15}, False)
    assert verify("out").ok


def test_all_bad_sources_are_reported_at_once(cli):
    write("ragged.tsv", "a\tb\nc\td\ne\n")
    write("reversed.tsv", [row[::-1] for row in ROWS[:30]])
    configs = {
        "en-tulu": {"train": ["missing.tsv", "ragged.tsv", "reversed.tsv"], "test": ROWS[30:]},
        "en-mizo": {"languages": ["en", "lus"], "train": str(write("empty.tsv", ""))},
    }
    run = cli("build", recipe(configs, top={"outside_tests": "flores.tsv"}))
    heading, *faults = run.err.split("\n- ")
    assert (run.status, heading) == (2, "error: 5 sources cannot be used:")
    names = ["missing.tsv", "ragged.tsv", "reversed.tsv", "empty.tsv", "flores.tsv"]
    assert all(name in fault for name, fault in zip(names, faults, strict=True))


def workbook(sheets):
    book = Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save("book.xlsx")


def test_all_sheets_are_read_and_every_row_above_their_data_is_logged(cli):
    header = ("English", "Tulu")
    workbook({"May": [("Batch by Asha",), header, *ROWS[:10]], "June": [header, *ROWS[10:20]]})
    run = cli("build", recipe(train={"path": "book.xlsx", "sheet": "*", "exclude_rows": [[3, 3]]}))
    assert 'exclude_rows = { "May" = [[3, 3]] }' in run.err
    run = cli("build", recipe(train={"path": "book.xlsx", "sheet": "*", "exclude_rows": {"May": [[3, 3]]}}))
    assert tsv(TRAIN) == ROWS[1:20]
    assert [tuple(entry.values()) for entry in log("out/decontamination/en-tulu.train.jsonl")] == [
        ("book.xlsx[May]", 1, "above_data"),
        ("book.xlsx[May]", 2, "above_data"),
        ("book.xlsx[June]", 1, "above_data"),
        ("book.xlsx[May]", 3, "excluded"),
    ]
    assert "Read book.xlsx" in run.err
    assert "Read " not in cli("build").err
    assert "Read book.xlsx" in cli("build", "--verbose").err


QUOTED = [("English", "Tulu"), ('"Go"', '"ಪೋ"'), ('"Come, now"', '"ಬಲೆ"')]


def test_a_released_file_keeps_its_quotes_at_any_depth_and_from_the_hub(hub):
    source, path = {"path": str(write("t.tsv", QUOTED)), "header": False, "quoting": False}, "a/b/c/d/train.tsv"
    build(recipe(train=source, files={"train": path}))
    hub.add(snapshot("out"))
    for number, address in enumerate((f"out/{path}", f"hf://datasets/{hub.repo_id}@main/{path}")):
        build(recipe(train=address, top={"out": f"again{number}"}))
        assert tsv(f"again{number}/TULU/ENG-TULU/train.tsv") == QUOTED


def test_a_hub_file_that_is_no_release_is_read_like_any_other(hub):
    hub.add({"data/t.tsv": write("t.tsv", [("English", "Tulu"), *ROWS]).read_bytes()})
    build(recipe(train=f"hf://datasets/{hub.repo_id}@main/data/t.tsv"))
    assert tsv(TRAIN) == ROWS
