"""Searching, sorting, paging and downloading the rows."""

import csv
from pathlib import Path

import pyarrow as pa
import pytest
from helpers import CORPORA, pairs, require_corpora, write

from mi_kh_tulu import check, write_report
from mi_kh_tulu.text import Forms

ROWS = pairs(170)


def lines(page):
    return [int(place.split()[-1]) for place in page.locator("article .row:first-of-type .place").all_inner_texts()]


def scores(page):
    return [float(text.split("score ")[1]) for text in page.locator("article h3").all_inner_texts() if "score" in text]


def downloaded(page):
    with page.expect_download() as download:
        page.click("#download")
    with Path(download.value.path()).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture
def result():
    """120 copies, and then similar rows of many scores."""
    edited = [(source[:-1] + "qq", "other") for source, _ in ROWS[120:]]
    result = check(write("train.tsv", ROWS[:120] + edited), write("test.tsv", ROWS))
    write_report(result, "report.html")
    return result


def test_the_matches_nearest_the_threshold_can_be_sorted_picked_and_downloaded(result, show):
    page = show()
    similar = sorted((leak for leak in result.leaks if leak.row.line > 120), key=lambda leak: leak.score)
    page.select_option("#order", "lowest")
    assert scores(page) == sorted(scores(page)) and lines(page)[0] == similar[0].row.line
    page.select_option("#order", "highest")
    assert lines(page) == list(range(1, 51))
    bar = page.locator("#scores .bar:enabled").nth(1)
    low, high = map(float, bar.locator("code").inner_text().split("–"))
    expected = [leak for leak in similar if low <= leak.score < high]
    assert bar.locator("b").inner_text() == str(len(expected))
    bar.click()
    rows = downloaded(page)
    assert [int(row["line"]) for row in rows] == lines(page)
    assert {(row["source"], row["target"]) for row in rows} == {leak.row[2:] for leak in expected}
    page.locator("#by-criterion .bar", has_text="exact_pair_leak").click()
    assert (page.inner_text("#count"), len(downloaded(page))) == ("1–50 of 120", 120)


def test_corpus_text_stays_text_in_the_csv(show):
    texts = ["=SUM(1, 2) is three", "+91 is the code", "- a dash", " @home now", 'She said "no",\nand left', "ಎನ್ನ ಪುದರ್"]
    rows = downloaded(show(texts, texts))
    assert [row["source"] for row in rows] == ["'" + text for text in texts[:4]] + texts[4:]
    assert not any(cell.lstrip().startswith(tuple("=+-@")) for row in rows for cell in row.values())


def test_a_new_page_starts_at_its_first_row(result, show):
    page = show()
    page.locator("article").last.scroll_into_view_if_needed()
    page.click("#next")
    bar, first = page.locator("nav").bounding_box(), page.locator("article").first.bounding_box()
    assert lines(page)[0] == 51 and abs(bar["y"]) < 2 and abs(first["y"] - bar["height"]) < 2
    page.click("#last")
    assert lines(page)[0] == 151
    page.fill("#page", "3")
    page.press("#page", "Enter")
    assert lines(page)[0] == 101
    page.click("#first")
    assert lines(page)[0] == 1


def test_focus_survives_a_disabled_button(result, show):
    page = show()
    page.focus("#next")
    for _ in range(5):
        page.keyboard.press("Enter")
    assert page.is_disabled("#next") and page.input_value("#page") == "4"
    assert page.evaluate("document.activeElement.id") == "next"


def test_back_and_reload_restore_the_view(result, show):
    page = show()

    def view():
        return [page.input_value(f"#{name}") for name in ("kind", "order", "search", "page")], lines(page)

    page.select_option("#kind", "copy")
    page.select_option("#order", "lowest")
    page.fill("#search", "a")
    first = view()
    page.click("#next")
    second = view()
    assert second[0] == ["copy", "lowest", "a", "2"] and second[1] != first[1]
    page.reload()
    assert view() == second
    page.goto("about:blank")
    page.go_back()
    assert view() == second
    page.go_back()
    assert view() == first


def test_an_address_from_another_report_shows_the_rows(result, show):
    page = show()
    page.goto(page.url + "#criterion=gone&order=odd&page=99")
    assert (page.inner_text("#count"), page.input_value("#criterion")) == ("151–170 of 170", "")


SPELLINGS = [
    # The row, what is typed, and the hit.
    ("U long uba khlaiñ bha", "khlain", "khlaiñ"),
    ("Ka jingim kaba suk", "JÏNGIM", "jingim"),
    ("यह घर बड़ा है", "बडा", "बड़ा"),
    ("یہ کیا ہے", "كيا", "کیا"),
    ('He said "don\'t go" - twice', "He said “don’t go” — twice", 'He said "don\'t go" - twice'),
    ("ಅವರು ಮನೆಗೆ ಹೋದರು", "अवरु", "ಅವರು"),
    ("वह किताब पढ़ता है", "কিতাব", "किताब"),
    ("അവൻ വന്നു", "അവന്\u200d", "അവൻ"),
    ("आज २० लोग आए", "20 लोग", "२० लोग"),
    ("मेरा आम मीठा", "मेरा अ\u093eम", "मेरा आम"),
    ("It isn&apos;t raining", "isn't", "isn&apos;t"),
    ("We can't swim here", "can &apos;t swim", "can't swim"),
    ("Un cafÃ© noir", "café", "cafÃ©"),
    ("Prices rose 8.65% today", "8.6", "8.6"),
    ("The river is wide", "▁ri ver ▁is", "river is"),
]


def test_search_finds_what_the_tool_treats_as_the_same(show):
    texts = [text for text, _, _ in SPELLINGS]
    page = show(texts, texts)
    found = []
    for _, typed, _ in SPELLINGS:
        page.fill("#search", typed)
        found.append((lines(page), page.locator("article .row:first-of-type mark.hit").all_text_contents()))
    assert found == [([line], [hit]) for line, (_, _, hit) in enumerate(SPELLINGS, 1)]


def test_a_typed_word_folds_as_the_product_folds_it(show):
    require_corpora()
    files = [
        "oldi-seed/kas_Arab",
        "ntrex/newstest2019-ref.kan.txt",
        "ntrex/newstest2019-ref.hin.txt",
        "gatitos/en_lus.tsv",
    ]
    text = " ".join((CORPORA / name).read_text("utf-8") for name in files)
    words = sorted({word for word in text.split() if not any(map(str.isdigit, word))})
    keys = Forms(pa.array(words, pa.large_string())).folded.to_strings()
    unequal = "([words, keys]) => words.filter((word, at) => fold(word) !== fold(keys[at]))"
    assert show(["Go."], ["Go."]).evaluate(unequal, [words, keys]) == []


def test_search_keeps_apart_what_the_tool_keeps_apart(show):
    page = show(["लड़का आया"], ["लड़का आया"])
    page.fill("#search", "लड़की")
    assert lines(page) == [] and page.is_visible("#nothing")


def test_search_takes_a_place_or_a_whole_line(result, show):
    page = show()
    source, target = ROWS[76]
    for typed in (
        "test.tsv:77",
        "train.tsv, line 77",
        "line 77",
        "77",
        f"{source}\t{target}",
        f'"{source}","{target}"',
    ):
        page.fill("#search", typed)
        assert lines(page) == [77] and page.locator("article .hit").count(), typed
    page.fill("#search", "other.tsv:77")
    assert lines(page) == []


def test_a_filter_does_not_hide_a_hit_in_silence(result, show):
    page = show()
    page.select_option("#kind", "similar")
    page.fill("#search", ROWS[0][0])
    assert "hide 1 more" in page.inner_text("#filtered") and not page.is_visible("#nothing")
    page.click("#unfilter")
    assert lines(page) == [1]


def test_twenty_thousand_rows_are_searchable_but_only_one_page_is_drawn(show):
    rows = [(f"{source} n{n}x", target) for n, (source, target) in enumerate(pairs(500) * 40)]
    page = show(rows, rows, policy="published")
    assert (page.inner_text("#count"), page.locator("article").count()) == ("1–50 of 20,000", 50)
    page.fill("#search", "n19999x")
    assert lines(page) == [20_000]
