"""Filters, doubtful rows and slips as a maintainer meets them."""

import re
import tomllib
from pathlib import Path

import pytest
from helpers import ROOT, log, pairs, recipe, snapshot, tsv, write
from openpyxl import Workbook, load_workbook
from python_calamine import CalamineWorkbook
from quality import slipped

from mi_kh_tulu import build
from mi_kh_tulu.quality import FILTERS

ROWS = pairs(300)
ENGLISH, TULU = "We walked to the market.", "ಎಂಕುಲು ಪೇಂಟೆಗ್ ನಡತ್ತ."
BAD_ROWS = {
    "contact_details": ("Write to asha@example.org.", TULU),
    "mojibake": ("We walked to the cafÃ©.", TULU),
    "untranslated": (ENGLISH, ENGLISH),
    "swapped_sides": (TULU, ENGLISH),
    "wrong_script": ("We went to the market.", "हम बाज़ार तक पैदल गए।"),
    "extreme_ratio": (f"{ENGLISH} We bought rice, and then we came home in the rain.", "ಎಂಕುಲು"),
    "numbers": ("We bought 25 cows.", "ಎಂಕುಲು ೫೨ ಪೆತ್ತ ದೆತ್ತ."),
    "conflicting": (ROWS[0][0], " ".join(["ಹೊಳೆ"] * (len(ROWS[0][1]) // 5))),
    "footer": ("Total rows", "300"),
}
TRAIN, LOG = Path("out/TULU/ENG-TULU/train.tsv"), Path("out/decontamination/en-tulu.train.jsonl")


def workbook(path, **sheets):
    book = Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
        for cell in (cell for row in sheet for cell in row if cell.data_type in "fe"):
            cell.data_type = "s"
    book.save(path)
    return path


def reviewed(path="review.xlsx"):
    header, *rows = load_workbook(path).active.values
    return [dict(zip(header, row, strict=True)) for row in rows]


def test_doubtful_rows_are_counted_listed_and_released(cli):
    batch = workbook("batch.xlsx", March=[("English", "Tulu"), *ROWS[100:], *BAD_ROWS.values()])
    run = cli("build", recipe(sources=[str(write("old.tsv", ROWS[:100])), batch]), "--review", "review.xlsx", "--json")
    assert run.json["doubts"] == [{"config": "en-tulu", "source": "batch.xlsx", "counts": dict.fromkeys(BAD_ROWS, 1)}]
    assert "en-tulu, batch.xlsx: 9 doubtful rows (1 contact_details, 1 footer, " in run.err
    assert tsv(TRAIN) == [*ROWS, *BAD_ROWS.values()]

    rows = reviewed()
    assert [
        (row["File"], row["Sheet"], row["Line"], row["Kind"], row["Source"], row["Translation"]) for row in rows
    ] == [("batch.xlsx", "March", line, kind, *pair) for line, (kind, pair) in enumerate(BAD_ROWS.items(), 202)]
    reasons = {row["Kind"]: row["Reason"] for row in rows}
    assert reasons["numbers"] == "The numbers differ between the two sides: 25 against 52."
    assert reasons["conflicting"].endswith(f"old.tsv, line 1, has: {ROWS[0][1]}")


def test_a_rebuild_counts_by_source_only_where_a_source_has_changed(cli):
    write("old.tsv", [*ROWS[:100], BAD_ROWS["numbers"], BAD_ROWS["mojibake"]])
    write("growing.tsv", ROWS[100:200])
    build(recipe(sources=["old.tsv", "growing.tsv"]))
    write("growing.tsv", [*ROWS[100:], BAD_ROWS["untranslated"]])
    assert [line for line in cli("build").err.splitlines() if "doubtful" in line] == [
        "note: en-tulu, growing.tsv: 1 doubtful row (1 untranslated)",
        "note: 2 doubtful row(s) in sources that have not changed; --verbose counts them by source",
    ]
    assert "old.tsv: 2 doubtful rows" in cli("build", "--verbose", "--review", "review.xlsx").err
    assert len(reviewed()) == 3


@pytest.mark.parametrize("kind", BAD_ROWS)
def test_a_recipe_can_drop_by_each_kind(kind):
    result = build(recipe(sources=[*ROWS, BAD_ROWS[kind]], filters={kind: True}))
    assert (tsv(TRAIN), result.doubts) == (ROWS, [])
    assert [(entry["line"], entry["criterion"]) for entry in log(LOG)] == [(301, kind)]
    assert f"| `{kind}` | 1 |" in Path("out/README.md").read_text("utf-8")


def test_dropped_contact_details_are_nowhere_in_the_release():
    private = ("Ring me on 98765 43210.", "ಎಂಕ್ ಫೋನ್ ಮಲ್ಪುಲೆ.")
    rows = [private, private, (private[0], ""), *ROWS]
    build(recipe(sources=rows, filters={"dedup": True, "length": [30, 999], "contact_details": True}))
    assert [path for path, content in snapshot("out").items() if b"98765 43210" in content] == []


@pytest.mark.parametrize("order", [1, -1])
def test_filters_on_one_source_leave_the_others_alone(order):
    copy = ("We walked home.", "We walked home.")
    old = {"path": str(write("old.tsv", [*ROWS[:50], ROWS[0], copy]))}
    new = {"path": str(write("new.tsv", [ROWS[1], *ROWS[50:99], ("We ran home.", "We ran home.")]))}
    build(recipe(sources=[old, new | {"filters": {"dedup": True, "untranslated": True}}][::order]))
    assert sorted(tsv(TRAIN)) == sorted([*ROWS[:99], ROWS[0], copy])
    assert [(e["file"], e["line"], e["criterion"], e.get("matched_file")) for e in log(LOG)] == [
        ("new.tsv", 1, "duplicate", "old.tsv"),
        ("new.tsv", 51, "untranslated", None),
    ]


def test_a_sources_keys_override_its_configs_and_each_drop_has_its_limit():
    rows = [("abc", "ಅಆಇ"), ("abcdef", "ಅಆಇಈಉಊ"), ("abcdef", "ಅಆಇಈಉಊ")]
    own = {"path": str(write("own.tsv", rows)), "filters": {"length": [1, 4], "dedup": False}}
    result = build(recipe(sources=[str(write("plain.tsv", rows)), own], filters={"length": [5, 9], "dedup": True}))
    assert [(*f.row[:2], f.limit) for f in result.dropped["en-tulu"]["train"]] == [
        ("plain.tsv", 1, "5 to 9 characters"),
        ("plain.tsv", 3, None),
        ("own.tsv", 2, "1 to 4 characters"),
        ("own.tsv", 3, "1 to 4 characters"),
    ]
    assert tsv(TRAIN) == [rows[1], rows[0]]


@pytest.mark.parametrize(
    ("filters", "message"),
    [
        ({"numbers": True}, "`numbers` needs two languages"),
        ({"mojibak": True}, "did you mean 'mojibake'"),
        ({"footer": 1}, "footer"),
    ],
)
def test_a_wrong_filter_is_refused(cli, filters, message):
    run = cli("build", recipe(languages=["tcy"], sources=[{"path": "a.txt", "filters": filters}]))
    assert run.status == 2
    assert message in run.err


def test_cells_of_the_review_stay_text(cli):
    texts = ["=SUM(A1:A9) is 12", "#N/A 12", "+12 apples", "a_x0041_b 12", "12 " + "long " * 9000]
    cli("build", recipe(sources=[*ROWS, *((text, "ಅವು 34") for text in texts)]), "--review", "review.xlsx")
    cells = [row[3] for row in load_workbook("review.xlsx").active][1:]
    assert {cell.data_type for cell in cells} == {"s"}
    read = [row[3] for row in CalamineWorkbook.from_path("review.xlsx").get_sheet_by_index(0).to_python()[1:]]
    assert read == [*texts[:-1], texts[-1][:32_766] + "…"]


def test_the_review_of_a_clean_batch_is_empty_and_replaces_no_input(cli):
    path = recipe(sources=workbook("batch.xlsx", March=ROWS))
    assert cli("build", path, "--review", "review.xlsx").status == 0
    assert reviewed() == []
    before = Path("batch.xlsx").read_bytes()
    for name, message in (("batch.xlsx", "also an input"), ("review.csv", "must end in .xlsx")):
        run = cli("build", path, "--review", name)
        assert (run.status, message in run.err) == (2, True)
    assert Path("batch.xlsx").read_bytes() == before


def test_a_column_of_corrections_is_named():
    rows = [(number, *pair, ROWS[0][1] if number % 40 == 39 else None) for number, pair in enumerate(ROWS)]
    result = build(recipe(sources=workbook("batch.xlsx", March=[("No", "English", "Tulu", "Corrected"), *rows])))
    (note,) = [note for note in result.notes if "was not read" in note]
    assert "in 'Corrected';" in note


@pytest.mark.parametrize("options", [{"sheet": "*"}, {"sheet": 'April "2"'}])
def test_following_the_note_on_a_slip_removes_it(options):
    sheets = {"March": pairs(200, seed=1), 'April "2"': slipped(ROWS, 100, 200)}
    source = {"path": workbook("batch.xlsx", **sheets)} | options
    (slip,) = build(recipe(sources=[source])).slips
    advice = tomllib.loads(re.search("`(.*)`", str(slip))[1])
    assert build(recipe(sources=[source | advice])).slips == []
    assert len(set(tsv(TRAIN)) - {*ROWS, *sheets["March"]}) <= 5


def test_the_manual_lists_every_filter_in_order():
    page = (ROOT / "docs/quality.md").read_text("utf-8")
    table = page.split("| Key |")[1].split("\n\n")[0]
    assert re.findall(r"^\| `(\w+)", table, re.MULTILINE) == [row.key for row in FILTERS]
    assert all(f"`{row.name}" in table for row in FILTERS)


def test_the_manuals_recipe_builds():
    write("raw/published.tsv", ROWS[:100])
    Path("raw/batch-2.xlsx").write_bytes(Path(workbook("b.xlsx", March=[*ROWS[99:], BAD_ROWS["footer"]])).read_bytes())
    (example,) = re.findall(r"```toml\n(.*?)```", (ROOT / "docs/quality.md").read_text("utf-8"), re.DOTALL)
    assert build(write("release.toml", example)).sizes == {"en-tulu": {"train": 300}}
