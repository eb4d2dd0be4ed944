"""Each text form in the plainest way, one text at a time. It shares no code and no table with the product."""

import html
import re
from functools import cache
from itertools import groupby
from typing import NamedTuple

import unicodedata2
from fontTools.unicodedata import script

UNITS = r" ?(%|(percent|per cent|crore|lakh|million|billion)\b)"


def clean(text):
    text = "".join(c for c in text if c != "\ufeff" and (c.isspace() or unicodedata2.category(c) != "Cc"))
    text = unicodedata2.normalize("NFC", text)
    text = re.sub("[\u2010-\u2015\u2212]", "-", re.sub("[“”„‟«»]", '"', re.sub("[‘’‚‛]", "'", text)))
    text = " ".join(text.split())
    text = re.sub(rf"(?<![A-Za-z\d])(?<!\d[.,])(?<![A-Za-z]-)([0-9]{{1,3}})\. (?=[0-9]+{UNITS})", r"\1.", text)
    return re.sub(r"(?<=[A-Za-z0-9])\. (?=(com|org|gov|edu)\b)", ".", text)


@cache
def key(text):
    return " ".join(clean(text).lower().replace("'", "").replace('"', "").split())


# Each is written as it is typed, in its own script.
SINGLES = "`' ʼ' |। ৷। ςσ ٪% ँं ੰं ৰर ॎत् ൗौ ൺण् ൻन् ർर् ൽल् ൾळ् ൿक् يی ىی كک هہ ةۃ ۅۄ"  # fmt: skip
OTHER_SINGLES = {
    "\u06cd": "\u066e\u06ea", "\u0620": "\u066e\u06ea", "\u0673": "\u0627\u065f", "\u06ce": "\u06cc\u065a",
    "\u06c6": "\u0648\u065a", "\u065b": "\u0652", "\u093c": "", "\u0640": "", "\u034f": "",
} | {chr(0xFE00 + n): "" for n in range(16)}  # fmt: skip
LOOK_ALIKES = [
    row.split("=")
    for row in """
    ಿ+ೕ=ೀ ೆ+ೂ=ೊ ೆ+ೕ=ೇ ೆ+ೖ=ೈ ೊ+ೕ=ೋ ெ+ா=ொ ெ+ௗ=ௌ െ+ൗ=ൌ ে+া=ো ে+ৗ=ৌ େ+ୖ=ୈ ा+े=ो ा+ै=ौ ा+ॅ=ॉ ૅ+ા=ૉ
    अ+ा=आ अ+ो=ओ अ+ौ=औ अ+ॉ=ऑ अ+ॆ=ऄ अ+ॊ=ऒ आ+े=ओ आ+ै=औ आ+ॅ=ऑ उ+ु=ऊ ए+ॅ=ऍ ए+ॆ=ऎ ए+े=ऐ ঋ+ৃ=ৠ ঌ+ৢ=ৡ
    ੲ+ਿ=ਇ ੲ+ੀ=ਈ ੲ+ੇ=ਏ ੳ+ੁ=ਉ ੳ+ੂ=ਊ ੳ+ੋ=ਓ ਅ+ੈ=ਐ અ+ે=એ ଏ+ୗ=ଐ ଓ+ୗ=ଔ அ+ூ=ஆ ஒ+ௗ=ஔ ಉ+ಾ=ಊ ಋ+ಾ=ೠ ಒ+ೌ=ಔ ఒ+ౕ=ఓ
    ഇ+ൗ=ഈ ഉ+ൗ=ഊ എ+െ=ഐ ഒ+ാ=ഓ
    """.split()  # noqa: SIM905
]
REPLACED = {entry[0]: entry[1:] for entry in SINGLES.split()} | OTHER_SINGLES
UNSPACED = {"Hani", "Hira", "Kana", "Bopo", "Yiii", "Thai", "Laoo", "Khmr", "Mymr", "Lana", "Tale"}
CUTS = ".!?।॥۔؟։။።፧。꯫᱾᱿។៕།\n\"':¡¿[]{}#*‹›「」『』《》"


def in_devanagari(character):
    """Gondi's and Tulu's own scripts are left to tests of their own."""
    is_parallel = "\u0980" <= character <= "\u0d7f" and ord(character) & 0x7F < 0x70 and character not in REPLACED
    return chr(0x900 | ord(character) & 0x7F) if is_parallel else character


@cache
def letter(character):
    if unicodedata2.category(character) == "Nd":
        return str(unicodedata2.digit(character))
    if unicodedata2.category(character) == "Cf":
        return ""
    return "".join(REPLACED.get(c, c) for c in unicodedata2.normalize("NFKD", in_devanagari(character).lower()))


@cache
def respelled(word):
    word = "".join(c for c in word if c != "\ufeff" and unicodedata2.category(c) != "Cc")
    word = re.sub("[\u2010-\u2015\u2212]", "-", unicodedata2.normalize("NFC", word))
    word = unicodedata2.normalize("NFKC", re.sub("[“”„‟«»]", '"', re.sub("[‘’‚‛]", "'", word)))
    word = unicodedata2.normalize("NFD", "".join(map(letter, word)))
    word = unicodedata2.normalize("NFC", re.sub("([ a-zß-öø-\u02af\u1e00-\u1eff])[\u0300-\u036f]+", r"\1", word))
    for parts, whole in LOOK_ALIKES:
        word = word.replace("".join(map(letter, parts.split("+"))), "".join(map(in_devanagari, whole)))
    return word.replace("\u066e\u06ea", "\u0620")


@cache
def kind(character):
    category = unicodedata2.category(character)
    if character in "0123456789":
        return "9"
    if character in CUTS:
        return "'" if character == "'" else "n" if character == "\n" else "."
    if category[0] == "S" or character in "%‰‱":
        return ">" if character in "<>=" or character >= "←" else "$"
    if character == " " or category[0] == "P":
        return character if character in " -" else ","
    if script(character) in UNSPACED and character >= "\u0e00":
        return "m" if category[0] == "M" else "u"
    return "a"


class Folded(NamedTuple):
    text: str
    words: list[tuple[int, int]]
    sentences: list[list[tuple[int, int]]]

    def spelled(self, words=None):
        return [self.text[start:end] for start, end in words or self.words]


@cache
def fold(text):
    """Words are found by a pattern over the kind of each character."""
    lines = re.split("[\t\n\v\f\r\x85\u2028\u2029]", text)
    text = "\n".join(" ".join(map(respelled, re.split(r"\s", line))) for line in lines)
    kinds = "".join(map(kind, text := re.sub(" +", " ", text)))
    word = r"(?:(?<![aum])-(?=9))?(?:[a9]|(?<=a)'(?=a)|(?<=9)[-.,'](?=9))+|[um]m*|[$>]"
    folded, words, sentence_of, end, sentence = "", [], [], 0, 0
    for found in re.finditer(word, kinds):
        if kinds[:end].endswith("9") and found[0].startswith(("9", "-")):
            folded += "".join(text[end : found.start()].split()) or ("" if found[0][0] == "-" else " ")
        sentence += bool(re.search("[.'n]", kinds[end : found.start()])) or ">" in (found[0], kinds[:end][-1:])
        spelling, end = text[found.start() : found.end()], found.end()
        spelling = re.sub("(?<![0-9])'", "", spelling)
        words.append((len(folded), len(folded) + len(spelling)))
        folded, sentence_of = folded + spelling, [*sentence_of, sentence]
    sentences = [[w for _, w in group] for _, group in groupby(zip(sentence_of, words, strict=True), lambda x: x[0])]
    return Folded(folded, words, sentences)


def folded(text):
    return fold(text).text


@cache
def undo(text):
    """Each tool's doing, in its usual form only."""
    text = text.replace("\\n", "\n")
    if "▁" in text:
        text = text.replace(" ", "").replace("▁", " ")
    text = text.removesuffix("@@").replace("@@\n", "\n").replace("@@ ", "").replace(" @-@ ", "-")
    for character in "é’क":
        text = text.replace(character.encode().decode("cp1252"), character)
    text = re.sub(r"&\w+;", lambda entity: html.unescape(entity[0]), text)
    return re.sub(r"</?p>|<2\w+>|\b[a-z]{3}_[A-Z][a-z]{3}\b", "\n", re.sub("</?b>", "", text))
