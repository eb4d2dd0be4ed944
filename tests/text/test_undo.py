import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mi_kh_tulu.text import spans_before_undoing, undo, undone

DONE = {
    "▁The ▁go at ▁ate .": " The goat ate.",
    "▁ <0xE0> <0xA4> <0x95> ल": " कल",
    "Th@@ e po@@ nd fro@@ ze@@": "The pond froze",
    "the po ##nd": "the pond",
    "well @-@ known 3 @.@ 5": "well-known 3.5",
    "Don &apos;t &amp; won &#39;t &amp;quot;go& quot ;": "Don 't & won 't \"go\"",
    "▁Don ▁& apos ; t": " Don 't",
    '<p class="x">Go<b>od</b> <a href=x.html>night</a><br/>': "\nGood night\n",
    "<2kha> >>lus<< __tcy__ eng_Latn en_XX <|user|>Go": "\n \n \n \n \n \nGo",
    "eng_Latn hin_Deva ▁Go": "\n Go",
    "Line\\none \\u0915\\ud83d\\ude00": "Line\none क😀",
    **{
        text.encode().decode(encoding, "ignore"): text
        for text in ("ṭha ïa", "It’s", "ठीक है", "ಕೆರೆ", "گٔر")
        for encoding in ("latin-1", "mac-roman")
    },
    "ठीक".encode().decode("cp1252").replace("\xa0", " "): "ठीक",
    "It’s".encode().decode("cp1252").encode().decode("cp1252"): "It’s",
}


@pytest.mark.parametrize(("text", "original"), DONE.items())
def test_each_tool_is_undone(text, original):
    rows, texts = undone(pa.array(["Sound text.", text], pa.large_string()))
    assert (rows.tolist(), texts.to_pylist()) == ([1], [original])


@pytest.mark.parametrize(
    "text",
    ["<The goat ate my hat>", "a < b and c > d", "R&D; AT&T", "## Title", "snake_case me@x.org", "l’été à São Tomé"],
)
def test_sound_text_is_left_alone(text):
    assert undo(text) == text


PIECES = sorted({text[at : at + size] for text in DONE for at in range(len(text)) for size in (1, 2, 3, 6)})


@settings(max_examples=300)
@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=4).map("".join), min_size=10))
def test_the_quick_search_for_suspects_misses_nothing(texts):
    assert undone(pa.array(texts, pa.large_string()))[0].tolist() == [
        row for row, text in enumerate(texts) if undo(text) != text
    ]


def test_a_span_is_traced_back():
    text = "<p>Caf&eacute; op@@ en &amp; warm</p> Caf\xc3\xa9"
    assert undo(text) == "\nCafé open & warm\n Café"
    starts, ends = spans_before_undoing(text, np.array([1, 6, 11, 19]), np.array([5, 10, 17, 23]))
    spans = [text[start:end] for start, end in zip(starts, ends, strict=True)]
    assert spans == ["Caf&eacute;", "op@@ en", "&amp; warm", "Caf\xc3\xa9"]
