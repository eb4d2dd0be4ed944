"""What the page says above its rows, for each command."""

import hashlib
import shlex
import shutil
from pathlib import Path

import pytest
from helpers import log, pairs, recipe, small_recipe, tsv, write

from mi_kh_tulu import InputError, Policy, check, clean, write_report
from mi_kh_tulu.report import listing

ROWS = pairs(60)


def edited(row):
    return row[0] + "x", "unrelated"


def figures(page):
    return {
        label: count
        for count, label, _ in (text.split("\n") for text in page.locator("#figures button").all_inner_texts())
    }


def table(page, position=0):
    rows = page.locator("#counts table").nth(position).locator("tr").all_inner_texts()[1:]
    return {name: cells for name, *cells in (row.split("\t") for row in rows)}


def commands(page, place="#steps"):
    return [shlex.split(line)[1:] for line in page.locator(f"{place} pre").all_inner_texts()]


def sha256(path):
    return hashlib.sha256(Path(path).read_bytes()).hexdigest()


@pytest.fixture
def leaky():
    """Three copies and two similar rows."""
    train = write("my train.tsv", [*ROWS[:3], *map(edited, ROWS[3:5]), *ROWS[20:]])
    return "--train", train, "--test", write("test.tsv", ROWS[:10])


def test_a_check_explains_its_criteria_and_colours(cli, leaky, show):
    cli("check", *leaky, "--report", "report.html")
    page = show()
    assert figures(page) == {"Copies": "3", "Similar rows": "2"}
    assert table(page) == {"test.tsv": ["10", "3", "2"]}
    for place in ("#by-criterion .bar", "article"):
        assert "at least 0.9 of its characters" in page.locator(place, has_text="near_src_leak").first.inner_text()
    colours = "marks => Object.fromEntries(marks.map(mark => [mark.className, getComputedStyle(mark).backgroundColor]))"
    key, used = (page.eval_on_selector_all(f"{place} mark", colours) for place in ("#key", "#rows"))
    assert len(used) == 2 and used.items() <= key.items() and len(set(key.values())) == 3


def test_the_next_commands_work_and_keep_the_flags(cli, leaky, show):
    write("clean-test.tsv", "mine")
    cli("check", *leaky, "--near=0.85", "--log", "log.jsonl", "--json", "--report", "report.html")
    cleaning, keeping = commands(show())
    assert "--near=0.85" in cleaning and "--near=0.85" in keeping
    cli(*keeping)
    assert (tsv(keeping[-1]), Path("clean-test.tsv").read_text()) == (ROWS[5:10], "mine")
    assert cli(*cleaning, "--report", "report.html").status == 0
    assert tsv("cleaned/my train.tsv") == ROWS[20:]
    (recheck,) = commands(show())
    assert "--near=0.85" in recheck and cli(*recheck).status == 0


def test_the_next_commands_work_on_a_release(cli, sample, show):
    train = write("train.tsv", [tsv(sample / "TULU/ENG-TULU/test.tsv")[0], *ROWS])
    cli("check", "--train", train, "--test", sample, "--config", "en-tulu", "--report", "report.html")
    cleaning, keeping = commands(show())
    assert (cli(*cleaning).status, cli(*keeping).status) == (0, 1)
    assert tsv("cleaned/train.tsv") == ROWS


def test_a_clean_check_is_evidence(cli, show):
    records = "".join(f'{{"prompt": "{source}", "answer": "{target}"}}\n' for source, target in ROWS[20:])
    files = write("chat.jsonl", records), write("dev.tsv", ROWS[:4]), write("test.tsv", ROWS[4:10])
    cli("check", "--train", files[0], "--test", *files[1:], "--report", "report.html")
    page = show()
    assert page.is_visible("header.pass") and not page.is_visible("#list")
    for expected in (*map(str, files), *map(sha256, files), "prompt", "answer"):
        assert expected in page.inner_text("#inputs")
    assert table(page) == {"dev.tsv": ["4", "0", "0"], "test.tsv": ["6", "0", "0"]}
    assert table(page, 1) == {"chat.jsonl": ["40", "0"]}
    for expected in ("10 test rows", "40 training rows", Policy().signature, "No test row leaked", "paraphrases"):
        assert expected in page.inner_text("#quote")


def test_clean_has_a_report(cli, leaky, show):
    cli("clean", *leaky, "--out", "out.tsv", "--report", "report.html")
    page = show()
    assert figures(page) == {"Copies": "3", "Similar rows": "2"}
    assert table(page) == {"my train.tsv": ["45", "5"]}
    assert page.locator("article h4").all_inner_texts()[:2] == [
        "Training row my train.tsv, line 1",
        "Matches held-out row test.tsv, line 1",
    ]
    assert page.locator("article").last.locator(".row").first.locator(".differs").count() == 1
    page.click("#counts >> text=test.tsv:2")
    assert page.locator("article .place").all_inner_texts() == ["my train.tsv, line 2", "test.tsv, line 2"]
    write_report(clean(ROWS[:30], ROWS[28:]), "report.html")
    assert show().inner_text("#count") == "1–2 of 2"


def test_a_report_never_replaces_an_input_or_output(leaky):
    _, train, _, test = leaky
    for result, path in ((check(train, test), test), (clean(train, test, "out.tsv"), "out.tsv")):
        with pytest.raises(InputError, match="also an input or another output"):
            write_report(result, path)


def test_past_the_cap_every_file_is_listed_and_the_advice_is_true(cli, show, monkeypatch):
    monkeypatch.setattr(listing, "MOST_LISTED_ROWS", 12)
    train = write("train.tsv", [*ROWS[:39], edited(ROWS[39]), *ROWS[40:]])
    tests = write("a.tsv", ROWS[:40]), write("b.tsv", ROWS[40:58]), write("c.tsv", ROWS[58:])
    cli("check", "--train", train, "--test", *tests, "--report", "report.html")
    page = show()
    assert figures(page) == {"Copies": "59", "Similar rows": "1"}
    assert [page.locator("article", has_text=f"{test}, line").count() for test in tests] == [5, 5, 2]
    assert page.locator("article", has_text="near_src_leak").count() == 1
    assert "12 of 60" in page.inner_text("#capped") and "No log was written" in page.inner_text("#capped")
    page.fill("#search", ROWS[30][0])
    assert "may still leak" in page.inner_text("#nothing")
    (again,) = commands(page, "#capped")
    cli(*again, "--report", "report.html")
    assert len(log("leaks.jsonl")) == 60
    assert "The log, leaks.jsonl, has them all" in show().inner_text("#capped")


def test_a_passing_verify_is_evidence(cli, sample, show):
    cli("verify", sample, "--report", "report.html")
    page = show()
    assert page.is_visible("header.pass") and "no validation or test row leaked" in page.inner_text("#quote")
    assert sha256(sample / "TULU/ENG-TULU/test.tsv") in page.inner_text("#inputs")
    rows = str(len(tsv(sample / "TULU/ENG-TULU/test.tsv")))
    assert table(page)["en-tulu: test vs train"] == ["passes", rows, "0", "0"]


def test_a_cross_leak_is_explained_from_the_side_of_the_listed_row(cli, show):
    configs = {"a": {"train": ROWS[:9], "test": ROWS[9:12]}, "b": {"train": ROWS[11:20]}}
    cli("build", recipe(configs), "--report", "report.html")
    assert "An evaluation row of another config would leak from it." in show().inner_text("article")
    write("bare/TULU/ENG-TULU/test.tsv", ROWS[9:12])
    write("bare/MIZO/ENG-MIZO/train.tsv", ROWS[11:20])
    cli("verify", "bare", "--report", "report.html")
    assert "It leaks from the train split of another config." in show().inner_text("article")


def test_a_failure_stands_apart_from_tolerated_overlap(cli, show):
    cli("build", recipe(train=ROWS[31:], validation=ROWS[:30], test=ROWS[:31], frozen=True))
    (train,) = Path("out").glob("*/*/train.tsv")
    write(train, [*tsv(train), ROWS[30]])
    cli("verify", "out", "--report", "report.html")
    page = show()
    assert figures(page) == {"Copies": "1", "Similar rows": "0", "Tolerated overlap": "30"}
    assert list(table(page).items())[:2] == [
        ("en-tulu: test vs train", ["✗ fails", "31", "1", "0"]),
        ("en-tulu: test vs validation", ["tolerated", "31", "30", "0"]),
    ]
    assert page.locator("article .badge").all_inner_texts() == ["copy"]
    page.click("text=en-tulu: test vs validation")
    assert page.locator("article .badge").all_inner_texts() == ["tolerated"] * 30


@pytest.mark.parametrize("damaged", ["release.json", "TULU/ENG-TULU/train.tsv"])
def test_a_damaged_release_is_not_called_free_of_leaks(cli, sample, show, damaged):
    write(sample / damaged, "{\n\n")
    cli("verify", sample, "--report", "report.html")
    page = show()
    assert damaged in page.inner_text("header.fail") and "0 leak" not in page.inner_text("body")
    assert figures(page) == {} and page.is_visible("#incomplete") and not page.is_visible("#quote")


def test_a_build_accounts_for_every_row_and_explains_every_reason(cli, sample, show):
    cli("build", sample, "--report", "report.html")
    page = show()
    logged = sum(len(log(path)) for path in sample.glob("decontamination/*.jsonl") if "changes" not in path.name)
    assert sum(map(int, figures(page).values())) == logged > 50
    assert page.inner_text("#count") == f"1–50 of {logged}"
    assert page.locator("#by-criterion .bar").count() == page.locator("#by-criterion .bar small").count()
    assert "model-written" in page.inner_text("#warnings")
    assert page.locator("#lengths polyline").count() == 20
    assert sha256(sample / "raw/en-tulu/train.tsv") in page.text_content("#inputs")


def test_a_filter_drop_shows_its_limit_and_no_score(cli, show):
    filters = {"length_ratio": 9}
    cli("build", small_recipe(train=[*ROWS[40:], ("ab", "ಕ" * 25)], filters=filters), "--report", "report.html")
    page = show()
    heading = page.locator("article h3", has_text="length_ratio").inner_text()
    assert "length ratio 12.5 · limit: at most 9" in heading and "score" not in heading
    assert not page.is_visible("#scores") and figures(page)["Other removals"] == "1"


def test_a_private_row_has_no_text_in_the_page(cli, show):
    write("raw.tsv", [("Ring Asha at home", "ಗುಟ್ಟು"), *ROWS[40:]])
    cli("build", small_recipe(train={"path": "raw.tsv", "exclude_rows": [[1, 1]]}), "--report", "report.html")
    assert "No text is shown" in show().locator("article", has_text="raw.tsv, line 1").inner_text()
    assert "Asha" not in Path("report.html").read_text("utf-8")


def test_a_rebuild_marks_the_rows_of_the_kept_logs_and_says_what_changed(cli, show):
    test = [ROWS[0], *ROWS[50:]]
    for train in (ROWS[1:30], ROWS[1:33]):
        reversed_copy = ("Something else", ROWS[0][0])
        cli("build", recipe(train=[*train, reversed_copy], test=test), "--report", "report.html")
    page = show()
    assert table(page) == {"en-tulu: train": ["3", "0", "0"]}
    assert page.locator("article mark.same").all_inner_texts() == [ROWS[0][0]] * 2


def test_another_configs_text_stays_out_of_a_cross_leak(cli, sample, show):
    cli("build", sample, "--report", "report.html")
    page = show()
    page.locator("#by-criterion .bar", has_text="cross_leak").first.click()
    own, other = page.locator("article").first.locator(".row").all()
    assert own.locator("mark.same").count() == 1 and "another licence" in other.inner_text()


@pytest.mark.parametrize("command", ["build", "verify"])
def test_a_phone_gets_one_column_and_labels_that_do_not_overlap(cli, sample, show, command):
    if command == "verify":
        shutil.copy(sample / "TULU/ENG-TULU/test.tsv", sample / "TULU/ENG-TULU/train.tsv")
    cli(command, sample, "--report", "report.html")
    page = show()
    page.set_viewport_size({"width": 390, "height": 800})
    page.eval_on_selector_all("details", "all => all.forEach(details => details.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    assert min(page.eval_on_selector_all("article .row", "all => all.map(row => row.offsetWidth)")) > 350
    spilling = "all => all.filter(node => node.scrollWidth > node.clientWidth + 1).map(node => node.textContent)"
    assert page.eval_on_selector_all(".bar, .bar > *, .axis, .table, nav", spilling) == []
