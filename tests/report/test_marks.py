"""How a row is drawn beside its match."""

import json
import unicodedata

import pytest
from helpers import pairs, write

SENTENCE = "the old farmer carried seven baskets of rice to the market before sunrise"


def marked(page, style="same"):
    """For the listed row and for its match."""
    return [row.locator(f"mark.{style}").all_text_contents() for row in page.locator("article .row").all()]


@pytest.mark.parametrize("policy", ["strict", "published"])
def test_only_the_side_that_leaks_is_marked(show, policy):
    page = show([("One thing entirely", "ಎನ್ನ ಪುದರ್ ರಾಮ")], [("Another matter", "ಎನ್ನ ಪುದರ್ ರಾಮ")], policy=policy)
    assert "target leaks" in page.inner_text("article h3")
    assert (marked(page), marked(page, "differs")) == ([["ಎನ್ನ ಪುದರ್ ರಾಮ"]] * 2, [[], []])
    assert page.locator("article .aside p").all_text_contents() == ["Another matter", "One thing entirely"]


def test_a_sentence_in_a_long_prompt_is_marked_where_it_stands(show):
    filler = "😀 Are these the ones that they call Japanese maples " * 200
    prompt = f'{filler}. Translate "Are they Japanese?" for me. {filler}'
    page = show(
        write("chat.jsonl", json.dumps({"id": "a1", "prompt": prompt})), [("Are they Japanese?", "Ki dei Japan?")]
    )
    assert [[text.strip('"?') for text in texts] for texts in marked(page)] == [["Are they Japanese"]] * 2
    shown = page.locator("article .row").last.locator(".line").first
    assert shown.locator("small").inner_text() == "prompt"
    assert 'Translate "Are they Japanese?" for me' in shown.inner_text()
    assert len(page.inner_text("article")) < 600


def test_a_leak_in_the_other_column_is_marked_there(show):
    page = show([("ಎನ್ನ ಪುದರ್ ರಾಮ", SENTENCE)], [(SENTENCE, "Something else")])
    assert "source leaks" in page.inner_text("article h3") and marked(page) == [[SENTENCE]] * 2


def test_only_the_copied_part_of_a_longer_test_row_is_marked(show):
    page = show([f"{SENTENCE}."], [f"It had rained all through the night. {SENTENCE}."])
    assert [[text.strip(".") for text in texts] for texts in marked(page)] == [[SENTENCE]] * 2


def test_a_pooled_score_says_so_and_marks_the_shared_phrases(show):
    words = SENTENCE.split()
    most = " ".join(words[:9])
    train = [
        (f"They say that {most} and then slept in the shade", "a"),
        (" ".join(words[6:]) + " on every day of the week", "b"),
    ]
    page = show(train, [(SENTENCE, "c")], policy="published")
    assert "pooled score 1.000" in page.inner_text("article h3")
    assert (marked(page), marked(page, "differs")) == ([[most]] * 2, [[], []])


def test_moved_words_are_not_marked_as_different(show):
    moved = " ".join(reversed(SENTENCE.replace("rice", "millet").split()))
    assert marked(show([moved], [SENTENCE]), "differs") == [["rice"], ["millet"]]


@pytest.mark.parametrize(
    ("test", "train", "differing"),
    [
        ("परीक्षा", "परीक्षी", [["क्षा"], ["क्षी"]]),
        ("ಪರೀಕ್ಷೆಯಲಿ", "ಪರೀಕ್ತೆಯಲಿ", [["ಕ್ಷೆ"], ["ಕ್ತೆ"]]),
        ("khlaiñs", unicodedata.normalize("NFD", "khlaiñz"), [["s"], ["z"]]),
        ("\u095cी cat", "\u0921\u093cी cut", [["a"], ["u"]]),
        ("don’t cat", "don&apos;t cut", [["a"], ["u"]]),
        ("8.65", "86.5", [["8.65"], ["86.5"]]),
    ],
)
def test_only_real_differences_are_marked_and_by_whole_conjuncts(show, test, train, differing):
    page = show([f"{SENTENCE} {train}"], [f"{SENTENCE} {test}"])
    assert marked(page, "differs") == differing


def test_a_score_just_under_one_does_not_read_as_one(show):
    long = " ".join(source for source, _ in pairs(30))
    page = show([(long + "x", "a")], [(long, "b")], policy="published")
    assert "score 0.999" in page.inner_text("article h3")
    assert page.locator("#scores code").all_inner_texts() == ["0.98–1.00"]


def test_kashmiri_runs_right_to_left_even_after_a_latin_name(show):
    rows = [("BBC is a channel", "BBC چھُ اَکھ چینل")]
    directions = show(rows, rows).eval_on_selector_all(".line p", "all => all.map(p => getComputedStyle(p).direction)")
    assert directions == ["ltr", "rtl"] * 2


def test_corpus_text_and_file_names_stay_text(cli, show):
    cells = (
        "<script>alert(1)</script> __proto__ constructor",
        "</script><img src=x onerror=alert(1)> <!-- {{ 7*7 }} &amp; \u2028.",
    )
    name = write("\"'><img src=x> {{ 7*7 }}.tsv", [cells])
    cli("check", "--train", name, "--test", name, "--report", "report.html")
    page = show()
    page.click("#counts .link")
    assert page.locator("article .row").first.locator("p").all_text_contents() == list(cells)
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 2)
    assert str(name) in page.inner_text("article h4")


@pytest.mark.parametrize(
    ("word", "criterion", "differing"), [("carried", "edited", [["carried"], ["took"]]), ("rice", "passage", [[], []])]
)
def test_a_word_changed_inside_running_text_is_not_marked_as_shared(show, word, criterion, differing):
    around = "and so it went on for many days without any end "
    page = show([f"{around}{SENTENCE.replace(word, 'took')} {around}"], [SENTENCE])
    assert f"{criterion}_src_leak" in page.inner_text("article h3") and marked(page, "differs") == differing
    assert [" ".join(texts).split() for texts in marked(page)] == [SENTENCE.replace(word, "").split()] * 2
