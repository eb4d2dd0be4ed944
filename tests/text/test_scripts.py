from collections import Counter

import pytest
import unicodedata2
from fontTools import unicodedata
from hypothesis import given
from hypothesis import strategies as st

from mi_kh_tulu.text import Texts
from mi_kh_tulu.text.scripts import SCRIPTS, main_script, main_scripts, script_code, script_counts


@pytest.mark.parametrize(
    ("text", "name"),
    [("ᱥᱟᱱᱛᱟᱲᱤ", "Ol Chiki"), ("ꯃꯤꯇꯩ ꯂꯣꯟ", "Meetei Mayek"), ("ಕನ್ನಡ TV", "Kannada"), ("ṭha", "Latin"), ("12, 3.", "")],
)
def test_scripts_have_their_whole_names(text, name):
    assert main_script(text) == name


def test_a_script_is_known_by_name_or_code():
    assert {script_code(name) for name in ("Ol Chiki", "ol_chiki", "OlChiki", "olck")} == {"Olck"}
    with pytest.raises(ValueError, match="not a Unicode script"):
        script_code("Kanada")


def test_shared_signs_and_marks_count_for_the_script_of_their_letter():
    in_script, total = script_counts(Texts.from_strings(["क। a", "क\u200d a\u200d", ""]), "Devanagari")
    assert (in_script.tolist(), total.tolist()) == ([2, 2, 0], [3, 4, 0])


@given(st.lists(st.text("ab कखಕಗ1.ا\u200d𑴀")))
def test_the_main_script_is_the_commonest(texts):
    for text, number in zip(texts, main_scripts(Texts.from_strings(texts)), strict=True):
        counts = Counter(code for code in map(unicodedata.script, text) if code in SCRIPTS)
        assert SCRIPTS[number] == max(sorted(counts), key=counts.get, default="")


def test_scripts_and_normalisation_are_of_one_unicode_version():
    for character in map(chr, range(0x20000)):
        has_no_script = unicodedata2.category(character) in ("Cn", "Co", "Cs")
        assert (unicodedata.script(character) == "Zzzz") == has_no_script
