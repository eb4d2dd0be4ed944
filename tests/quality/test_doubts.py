import numpy as np
import pyarrow as pa
import pytest
from helpers import pairs, require_corpora
from hypothesis import given
from hypothesis import strategies as st
from quality import CORPORA, pairs_of, planted_recall, sides_of

from mi_kh_tulu.quality import FILTERS, find_doubts, find_slips, has_contact_details

SOUND = pairs(200)
SOURCE, TARGET = SOUND[0]
ENGLISH, TULU = "We walked to the market.", "ಎಂಕುಲು ಪೇಂಟೆಗ್ ನಡತ್ತ."


def kinds(rows, languages="en tcy"):
    """By row."""
    doubts = find_doubts(sides_of(rows, languages))
    return {row: kind for kind, hits in doubts.items() for row in hits.rows.tolist()}


DOUBTFUL = [
    ("contact_details", "Write to asha@example.org today.", TULU),
    ("contact_details", ENGLISH, f"{TULU} ೯೮೭೬೫ ೪೩೨೧೦"),
    ("footer", "Total rows", "300"),
    ("footer", "Translated by", "Asha"),
    ("mojibake", ENGLISH, TULU.encode().decode("cp1252", "replace")),
    ("mojibake", ENGLISH, TULU.encode().decode("latin-1")),
    ("mojibake", "We didn’t walk there.".encode().decode("cp1252"), TULU),
    ("mojibake", ENGLISH, TULU.encode("ascii", "replace").decode()),
    ("untranslated", ENGLISH, ENGLISH),
    ("untranslated", ENGLISH, "we walked to the market"),
    ("untranslated", "Come here.", "Come here."),
    *(("untranslated", ENGLISH, mark) for mark in ("N/A", "#N/A", "TODO", "-", "?", "#VALUE!")),
    ("swapped_sides", TARGET, SOURCE),
    ("wrong_script", ENGLISH, "हम बाज़ार तक पैदल गए।"),
    ("wrong_script", ENGLISH, "Enkulu penteg nadatta."),
    ("wrong_script", "हम बाज़ार तक पैदल गए।", TULU),
    ("extreme_ratio", f"{ENGLISH} We bought rice, and then we came home in the rain.", "ಎಂಕುಲು"),
    ("extreme_ratio", "Yes.", TULU * 5),
    ("numbers", "We bought 25 cows.", "ಎಂಕುಲು ೫೨ ಪೆತ್ತ ದೆತ್ತ."),
    ("numbers", "It costs 5,000 rupees.", "ಅಯಿಕ್ 50,000 ರೂಪಾಯಿ."),
    ("conflicting", SOURCE, " ".join(["ಹೊಳೆ"] * (len(TARGET) // 5))),
]


@pytest.mark.parametrize(("kind", "source", "target"), DOUBTFUL)
def test_a_bad_row_is_doubted_under_its_kind(kind, source, target):
    assert kinds([*SOUND, (source, target)]) == {200: kind}


def test_every_kind_has_an_example():
    assert {kind for kind, *_ in DOUBTFUL} == {kind.name for kind in FILTERS if kind.is_doubt}


@pytest.mark.parametrize(
    ("source", "target"),
    [
        ("We bought 25 cows in 2019.", "೨೦೧೯ ಡ್ ೨೫ ಪೆತ್ತ ದೆತ್ತ."),
        ("We bought 3 cows in 2019.", "2019 ಡ್ ಮೂಜಿ ಪೆತ್ತ ದೆತ್ತ."),
        ("It costs 150,000.50 rupees.", "ಅಯಿಕ್ 1,50,000.50 ರೂಪಾಯಿ."),
        ("It costs 1.5 million rupees.", "ಅಯಿಕ್ 15 ಲಕ್ಷ ರೂಪಾಯಿ."),
        ("It costs 200,000 rupees.", "ಅಯಿಕ್ 2 ಲಕ್ಷ ರೂಪಾಯಿ."),
        ("Come at 14:30 on day 05.", "5 ತಾರೀಕ್ 2.30 ಗಂಟೆಗ್ ಬಲೆ."),
        ("DNA", "DNA"),
        ("https://example.org/page", "https://example.org/page"),
        ("Open Google Play Store now.", "Google Play Store ತೆರೆಲೆ."),
        ("ten", "10"),
        ("total", "ಒಟ್ಟು"),
        ("Café prices rose 5½ per cent.", "ಕೆಫೆದ ಬಿಲೆ 5½ ಏರ್ಂಡ್."),
        (SOURCE, f"{TARGET} ಅತ್ತ"),
    ],
)
def test_a_faithful_row_is_left_alone(source, target):
    assert kinds([*SOUND, (source, target)]) == {}


def test_a_total_is_a_footer_only_at_the_end():
    assert kinds([("Total 300", "ಒಟ್ಟು 300"), *SOUND]) == {}


def test_a_language_keeps_the_script_of_its_column_unless_one_is_stated():
    assert kinds(SOUND, "en gon") == {}
    assert set(kinds(SOUND, "en gon_Deva").items()) == {(row, "wrong_script") for row in range(200)}


def test_the_usual_script_is_right_even_if_a_larger_batch_lacks_it():
    romanised = [(source, source[::-1]) for source, _ in pairs(400, seed=1)]
    assert kinds(SOUND + romanised) == dict.fromkeys(range(200, 600), "wrong_script")


def test_monolingual_text_has_the_kinds_that_need_no_pair():
    rows = [(target,) for _, target in SOUND] + [("a note in English",), ("Total rows: 201",)]
    assert kinds(rows, "tcy") == {200: "wrong_script", 201: "footer"}


def test_swapped_sides_are_found_within_one_script():
    require_corpora()
    rows = [row for row in pairs_of("Tatoeba Khasi") if len(row[0]) > 20][:300]
    swapped = {row for row, kind in kinds([*rows, rows[7][::-1]], "en kha").items() if kind == "swapped_sides"}
    assert swapped == {300}


@pytest.mark.parametrize("name", CORPORA)
def test_few_rows_of_real_corpora_are_doubted(name):
    require_corpora()
    rows = pairs_of(name)
    assert len(kinds(rows, CORPORA[name][0])) <= len(rows) * (0.05 if "Gondi" in name else 0.003)


def test_planted_rows_are_found_in_real_sentences():
    require_corpora()
    assert planted_recall("NTREX Kannada").total() >= 78


@given(st.lists(st.tuples(*[st.text("aB ಕ೫०0 9,.:?@Ã𑴀-", max_size=30)] * 2), min_size=1, max_size=60))
def test_any_rows_can_be_judged_and_only_kept_ones_are_named_once(rows):
    sides = sides_of(rows)
    named = np.concatenate([hits.rows for hits in find_doubts(sides).values()])
    assert sides.kept[named].all()
    assert len(set(named)) == len(named)
    assert all(0 <= slip.first_line <= slip.last_line < len(rows) for slip in find_slips(sides)[0])


def test_contact_details():
    private = """a.b@example.co.in; at asha@example. in; +91 98765 43210; +44 (20) 7946 0000; 9876543210; 098765-43210.
        ९८७६५४३२१०; ۹۸۷۶۵۴۳۲۱۰; 0824-2400000; (555) 555-0100; 1800 425 0000; Ph.9876543210; फोन9876543210
        9876543210,9876543211; 98765 43210/43211"""
    public = """@asha said so; 5 @ 10.50; 1,234,567,890; 2019-2020; 12.03.2021 10:30; 01-02-2021; 9000000000 people
        3.9876543210; 978-3-16-148410-0; 1990 1995 2000; Psalm 119:105; 575 001; 192.168.100.200; +5 and +10; """
    for texts, expected in ((private, True), (public, False)):
        texts = texts.replace("\n", ";").split(";")
        found = has_contact_details(pa.array(texts, pa.large_string()))
        assert np.array(texts)[found != expected].tolist() == []
