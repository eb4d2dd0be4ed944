import shutil
from pathlib import Path

import pytest
from helpers import pairs, require, write

from mi_kh_tulu import check, write_report


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    require(path, "needs Chromium on the PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def show(browser):
    """Opens report.html, and fails the test if the page errs, opens a dialog or asks for anything else."""
    page, events = browser.new_page(offline=True), []
    for event in ("pageerror", "dialog", "console"):
        page.on(event, lambda what: events.append(what))
    page.on("request", lambda request: request.url.endswith("/report.html") or events.append(request))

    def open_report(train=None, test=None):
        if train:
            write_report(check(train, test), "report.html")
        page.goto(Path("report.html").absolute().as_uri())
        return page

    yield open_report
    page.close()
    assert events == []


def test_a_build_report_has_the_verdict_the_charts_and_working_filters(cli, sample, show):
    cli("build", sample, "--report", "report.html")
    page = show()
    assert "200 rows released, 83 dropped" in page.inner_text("body > :first-child h1")
    assert page.locator("#by-criterion tr", has_text="swapped_leak").locator("i").count() == 4
    assert (page.locator("#lengths polyline").count(), page.locator("#scores small").last.inner_text()) == (20, "71")
    assert page.inner_text("#count") == "1–50 of 83"
    page.click("#next")
    assert page.locator("article").count() == 33
    page.select_option("#criterion", "near_src_leak")
    assert page.locator("article").count() == 4
    page.select_option("#config", "en-tulu")
    assert [text.strip() for text in page.locator("article .own").first.locator("mark").all_inner_texts()] == ["mother"]
    page.select_option("#criterion", "")
    page.fill("#search", "SIT , DOWN")
    assert page.inner_text("#count") == "1–1 of 1"


def test_a_verify_report_says_whether_it_passed(cli, sample, show):
    cli("verify", sample, "--report", "report.html")
    assert "Verified under the strict policy" in show().inner_text("header.pass")
    shutil.copy(sample / "TULU/ENG-TULU/test.tsv", sample / "TULU/ENG-TULU/train.tsv")
    cli("verify", sample, "--report", "report.html")
    assert "train.tsv has changed" in show().inner_text("header.fail")
    assert show().locator("article").count() == 18  # Three configs share these English sentences.


def test_corpus_text_and_file_names_stay_text(show):
    cells = "<script>alert(1)</script>", "</script><img src=x onerror=alert(1)> <!-- {{ 7*7 }} {% x %} &amp; \u2028"
    name = write('"><img src=x> {{ 7*7 }}.tsv', [cells])
    page = show(name, name)
    assert page.locator("article .own").all_text_contents() == list(cells)
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 2)
    page.select_option("#config", index=1)
    assert str(name) in page.inner_text("article h3")


@pytest.mark.parametrize(
    ("test", "train", "marked"),
    [("परीक्षा", "परीक्षी", ["क्षा", "क्षी"]), ("ಪರೀಕ್ಷೆಯಲಿ", "ಪರೀಕ್ತೆಯಲಿ", ["ಕ್ಷೆ", "ಕ್ತೆ"])],
)
def test_differences_are_marked_by_whole_conjuncts(show, test, train, marked):
    assert show([("same", train)], [("same", test)]).locator("mark").all_text_contents() == marked


def test_kashmiri_runs_right_to_left_even_after_a_latin_name(show):
    rows = [("BBC is a channel", "BBC چھُ اَکھ چینل")]
    directions = show(rows, rows).eval_on_selector_all(
        "article .own", "all => all.map(p => getComputedStyle(p).direction)"
    )
    assert directions == ["ltr", "rtl"]


def test_fifty_thousand_rows_are_searchable_but_only_one_page_is_drawn(show):
    rows = [(f"{source} n{n}x", target) for n, (source, target) in enumerate(pairs(500) * 100)]
    page = show(rows, rows)
    assert (page.inner_text("#count"), page.locator("article").count()) == ("1–50 of 50,000", 50)
    page.fill("#search", "n49999x")
    assert page.locator("article").count() == 1
