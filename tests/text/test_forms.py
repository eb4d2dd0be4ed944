import random
import re
from itertools import pairwise, product

import numpy as np
import plain_forms as plain
import pyarrow as pa
import pytest
import unicodedata2
from hypothesis import given, settings
from hypothesis import strategies as st

from mi_kh_tulu.text import Alphabet, Forms, Lexicon, Packed, Texts
from mi_kh_tulu.text.wordmap import attaches


def form(name, *texts):
    return Forms(pa.array(texts, pa.large_string())).named(name).to_strings()


@given(st.lists(st.text("aé\x7f\x80\u07ff\u0800क\uffff\U00010000\U0010ffff", max_size=70) | st.text("ab"), max_size=6))
def test_any_slice_of_utf_8_is_decoded(texts):
    stored = pa.array(["क" * 7, *texts, "é"], pa.large_string())
    assert Texts.from_arrow(stored[1:-1]).to_strings() == texts
    assert Texts.from_arrow(stored[1:]).to_strings() == [*texts, "é"]


@pytest.mark.parametrize(
    ("raw", "cleaned"),
    [
        ("\ufeffa\x00b\x7f c", "ab c"),
        ("t\u0323", "ṭ"),
        ("t\x01\u0323", "ṭ"),
        ("\u095b", "ज\u093c"),
        ("‘a’ “b” «c» –d— −1", '\'a\' "b" "c" -d- -1'),
        (" a\u00a0\t b\r\u2028c\x85d\x1f ", "a b c d"),
        ("8. 65% of 2. 5 crore, 1. 2 per cent", "8.65% of 2.5 crore, 1.2 per cent"),
        ("see via. com, or a. gov. in", "see via.com, or a.gov. in"),
        ("a. com. org", "a.com.org"),
    ],
)
def test_cleaning(raw, cleaned):
    assert form("cleaned", raw) == [cleaned]


@pytest.mark.parametrize(
    "text",
    [
        "in 2019. 65% left",
        "He was 12. 40 came",
        "It cost 1,250. 65% paid",
        "They had COVID-19. 65% recovered",
        "Go. company rules",
        "Go. Com on",
        "नाम: राम",
        "ಬಸ್\u200cಗೆ क्\u200dष",
    ],
)
def test_cleaning_leaves_alone(text):
    assert form("cleaned", text) == [text]


def test_key_and_tokens():
    forms = Forms(pa.array(['  Don’t " GO ', "", "लड़की गई", "ΟΔΟΣ İ"], pa.large_string()))
    assert forms.key.to_strings() == ["dont go", "", "लड़की गई", "οδος i\u0307"]
    assert forms.tokens.to_strings()[:4] == ["dont", "go", "लड़की", "गई"]
    assert forms.token_counts.tolist() == [2, 0, 2, 2]


@pytest.mark.parametrize(
    "spellings",
    [
        ("Go.", "Go !", "ｇｏ"),
        ("गया।", "गया |"),
        ("ಬಸ್\u200cಗೆ", "ಬಸ್ಗೆ"),
        ("کتـاب", "کتاب"),
        ("२०", "೨೦", "۲۰", "20"),
        ("अ\u093e", "आ"),
        ("अ\u094b", "ओ", "अ\u093e\u0947", "आ\u0947"),
        ("अ\u094c", "औ"),
        ("ए\u0947", "ऐ"),
        ("क\u093e\u0947", "को", "क\u093e\u200d\u0947"),
        ("क\u093e\u0948", "कौ"),
        ("ಉ\u0cbe", "ಊ"),
        ("ಒ\u0ccc", "ಔ"),
        ("ज़रा", "जरा", "\u095bरा"),
        ("ऩ", "न"),
        ("हाँ", "हां"),
        ("ṭha", "țha", "tha", "thâ"),
        ("ïa ñi", "ia ni"),
        ("\u064a", "\u06cc"),
        ("\u064a\u0654", "\u06cc\u0654"),
        ("\u0643", "\u06a9"),
        ("\u06cd", "\u066e\u06ea", "\u0620"),
        ("\u0620\u0650", "\u066e\u06ea\u0650"),
        ("\u06c5", "\u06c4"),
        ("\u0673", "\u0627\u065f"),
        ("\u06ce", "\u06cc\u065a", "\u064a\u065a"),
        ("\u06c6", "\u0648\u065a"),
        ("ب\u065b", "ب\u0652"),
        ("8. 65", "8.65", "8 . 65"),
        ("Rates rose 8. 65% .", "Rates rose 8.65%."),
        ("COVID-19", "covid 19"),
        ("कमल", "ಕಮಲ", "কমল", "ਕਮਲ", "કમલ", "କମଲ", "கமல", "కమల", "കമല"),
        ("को", "ಕೋ", "ಕ\u0cc6\u0cc2\u0cd5", "क\u0946\u0942\u0955", "ক\u09c7\u09be", "ক\u09be\u09c7"),
        ("कोया", "\U00011d0c\U00011d3d\U00011d25\U00011d31", "\U00011d71\U00011d93\U00011d6c\U00011d8a"),
        ("ತುಳು", "\U000113a1\U000113bb\U000113b3\U000113bb"),
        ("അവൻ", "അവന\u0d4d\u200d", "अवൻ"),
        ("হঠাৎ", "হঠাত\u09cd\u200d", "हठा\u094e"),
        ("ঘৰ", "ঘর"),
        ("ਇਹ", "ੲ\u0a3fਹ"),
        ("ଐ", "ଏ\u0b57"),
        ("ஆ", "அ\u0bc2"),
        ("یہ", "يه"),
        ("don't", "don 't", "don´t", "donʼt"),
        ("ꯀ-19", "ꯀ 19"),
    ],
)
def test_folds_together(spellings):
    assert len(set(form("folded", *spellings))) == 1


@pytest.mark.parametrize(
    "texts",
    [
        ("लड़का", "लड़की", "लड़को"),
        ("कुल", "कल", "कंल", "कल्"),
        ("ಕೆರೆ", "ಕರಿ", "ಕೆರ್", "ಕೆರ"),
        ("گُر", "گٔر", "گر"),
        ("\u0620", "\u06cc", "\u06d2"),
        ("8.65", "86.5", "865", "8,65"),
        ("20 30", "2030", "20-30"),
        ("$5", "₹5", "5", "-5", "$-5"),
        ("it is -5", "it is 5"),
        ("90%", "90"),
        ("کہا", "کھا"),
    ],
)
def test_never_folds(texts):
    assert len(set(form("folded", *texts))) == len(texts)


TRICKY = (
    "aTtΣİ \t\u00a0\x00\ufeff'\"“-−.,|%$ 189२´½ﬁ™\u0301\u0323\u0308\u200c\u200d"
    "अआएकनज\u093c\u093e\u0947\u0948\u094b\u094d\u0901\u095b ಉಒಕ\u0cbe\u0cbf\u0cc2\u0cc6\u0ccc\u0cd5"
    "\u0627\u0648\u064a\u06cc\u066e\u06ea\u0620\u0640\u064e\u0650\u0651\u0654\u0655\u065a\u065b\u0626"
    "\u1100\u1161\u11a8가ㅏｶﾞ😀\n:>=!কৎে\u09be\u09d7ൻൗെೆ\u0cd6ੲ\u0a3fஅ\u0bc2ன中ก\u0e34\u0e33"
)
PIECES = st.sampled_from([*TRICKY, "8. 6", " lakh", ". com", "Plain  words ", "longerthanachunk", "कमलनयनकमल"])


def assert_as_defined(texts):
    cleaned = form("cleaned", *texts)
    assert cleaned == [plain.clean(text) for text in texts]
    assert form("cleaned", *cleaned) == cleaned
    assert form("key", *texts) == [plain.key(text) for text in texts]
    forms = Forms(pa.array(texts, pa.large_string()))
    assert forms.tokens.to_strings() == [token for text in texts for token in plain.key(text).split()]
    assert forms.token_counts.tolist() == [len(plain.key(text).split()) for text in texts]
    words = forms.folded_words
    assert words.texts.to_strings() == [plain.folded(text) for text in texts]
    assert words.words.to_strings() == [word for text in texts for word in plain.fold(text).spelled()]
    assert words.sentences.counts.tolist() == [len(cut) for text in texts for cut in plain.fold(text).sentences]


@pytest.mark.parametrize("piece", ["8. 65%", "a. com", "a. org", "a. gov", "a. edu", "a. co", "\u0920 \u092e \u0420"])
def test_repairs_and_spaces_are_seen_at_any_place_in_a_vector(piece):
    """The last bytes of ठ, म and Р are those of a space and a full stop."""
    assert_as_defined([f"{'x' * length} {piece}{end}" for length in range(140) for end in ("", " m")])


def test_a_spacing_accent_does_not_repeat_the_start_of_a_hard_word():
    assert form("folded", "café´½", "a´\u064e") == ["cafe1⁄2", "a\u064e\u0301"]


def test_a_mark_on_a_tatweel_joins_the_letter_before_it():
    assert_as_defined(["\u00ce\ufe71"])


@pytest.mark.parametrize("letters", ["कनअाेो़्ं ", "ಕಒೋ್ಾ ", "اوہکیٮؠَِّٕ۪ٔٚ ", "aé´¨ \u0301\u0323"])
def test_marks_agree_with_the_plain_definitions_at_any_place_in_a_vector(letters):
    rng = random.Random(letters)
    assert_as_defined(["".join(rng.choices(letters, k=rng.randint(8, 30))) for _ in range(300)])


@settings(max_examples=400)
@given(st.lists(st.one_of(st.lists(PIECES, max_size=12).map("".join), st.text(max_size=12)), max_size=12))
def test_batches_agree_with_the_plain_definitions(texts):
    assert_as_defined(texts)


def test_every_character_that_normalisation_joins_or_moves_is_known():
    for character in map(chr, range(0x20000)):
        parts = unicodedata2.decomposition(character).split()
        if len(parts) == 2 and not parts[0].startswith("<"):
            assert attaches(chr(int(parts[1], 16))), parts
        assert attaches(character) or not unicodedata2.combining(character)


@pytest.mark.parametrize("block", [*range(0x900, 0xE00, 0x80), 0x600, 0xABC0, 0x11380, 0x11D00, 0x11D60], ids=hex)
def test_words_that_differ_only_in_a_vowel_sign_stay_apart(block):
    names = {chr(point): unicodedata2.name(chr(point), "") for point in range(block, block + 0x80)}
    consonant = next(c for c, name in names.items() if re.search("LETTER (KA|KOK|BEH|ALPAPRAANA KAYANNA)$", name))
    script = names[consonant].split(" LETTER")[0]
    kinds = "(VOWEL SIGN .*|SIGN ANUSVARA|SIGN VIRAMA|SIGN VISARGA|FATHA|DAMMA|KASRA|HAMZA (ABOVE|BELOW))"
    signs = ["", *(c for c, name in names.items() if re.fullmatch(f"{script} {kinds}", name))]
    assert len(signs) > 5
    assert len(set(form("folded", *(consonant + sign + consonant for sign in signs)))) == len(signs)


@pytest.mark.parametrize(("parts", "whole"), plain.LOOK_ALIKES)
def test_each_look_alike_sequence_folds_as_its_letter_does(parts, whole):
    assert len(set(form("folded", parts.replace("+", ""), whole))) == 1


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        (
            'He said: "Don\'t go!" It cost 3.50, or -2',
            [["he", "said"], ["dont", "go"], ["it", "cost", "3.50", "or", "-2"]],
        ),
        ("one\ntwo-three => $4", [["one"], ["two", "three"], ["="], [">"], ["$", "4"]]),
        ("我爱你。ดีมาก", [["我", "爱", "你"], ["ดี", "ม", "า", "ก"]]),
    ],
)
def test_words_and_sentences(text, sentences):
    words = Forms(pa.array([text], pa.large_string())).folded_words
    spelled = words.words.to_strings()
    assert [spelled[first:end] for first, end in pairwise(words.cuts)] == sentences


@pytest.mark.parametrize("shift", range(9))
def test_every_run_of_kinds_at_every_place_in_a_chunk(shift):
    runs = map("".join, product("a .-'7$字", repeat=4))
    assert_as_defined([f"{'abcdefgh'[:shift]}{run}{'stuv wxyz'[: number % 10]}" for number, run in enumerate(runs)])


@given(st.lists(st.text("abक字\0\U00011d60", max_size=9), max_size=12), st.text("abक", max_size=5))
def test_packing_keeps_texts_whole_and_apart(texts, sample):
    alphabet, unpacked = Alphabet.of(Texts.from_strings([sample])), Texts.from_strings(texts)
    packed = Packed(alphabet, alphabet.records(unpacked), unpacked.lengths)
    assert packed.take(np.arange(len(texts))).to_strings() == texts
    assert Lexicon(packed.records).ids.tolist() == Lexicon(unpacked).ids.tolist()
