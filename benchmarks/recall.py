"""How many planted copies `strict` finds, beside n-gram filters, and how often it cries wolf. Prints Markdown tables.

Usage: recall.py [recall] [alarms] [--show]
"""

import html
import random
import re
import sys
import unicodedata
from collections import Counter
from functools import cache
from itertools import pairwise

from timing import heading, row
from workloads import lines_of, news, prose, real_pairs

from mi_kh_tulu import check

PLANTED = 500
UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\u30ff\u4e00-\u9fff]")
SENTENCE_END = re.compile(r"(?<=[a-z]{3}[.?!]) (?=[A-Z])")


def tokenised(text):
    return " ".join(re.sub(r"([!-/:-@।‘’“”])", r" \1 ", text).split())


def pieces(rng, word):
    cuts = [0, *sorted(rng.sample(range(1, len(word)), min(len(word) // 4, 2))), len(word)]
    return [word[start:end] for start, end in pairwise(cuts)]


def tagged(rng, text):
    words = text.split()
    at = rng.randrange(len(words))
    words[at] = f'<a href="/{at}">{words[at]}</a>'
    return f"<p>{' '.join(words)}</p>"


def with_typo(rng, text):
    at = rng.choice([at for at, character in enumerate(text) if character.isalpha()])
    letter = rng.choice([c for c in text + "xz" if c.isalpha() and c.lower() != text[at].lower()])
    return text[:at] + rng.choice([letter, "", letter + text[at]]) + text[at + 1 :]


def with_another_word(rng, text):
    words = text.split()
    at = rng.choice([at for at, word in enumerate(words) if word[-1].isalpha()] or [0])
    words[at] = rng.choice(["stream", "yellow", "quickly", "perhaps", "ministers", "old"])
    return " ".join(words)


def shifted(text, block):
    return re.sub("[\u0900-\u0963\u0c80-\u0cef]", lambda letter: chr(block + ord(letter[0]) % 0x80), text)


def respelled(text):
    text = unicodedata.normalize("NFD", text).replace("\u093c", "").replace("\u0901", "\u0902").replace("।", " |")
    return text.replace("आ", "अ\u093e").replace("\u094b", "\u093e\u0947").replace("\u094d", "\u094d\u200d")


def in_paragraph(rng, text, language="english"):
    around = rng.choices(prose(language), k=4)
    return " ".join([*around[:2], text, *around[2:]])


def in_unspaced_paragraph(rng, text):
    around = rng.choices(sentences("unspaced", "short"), k=4)
    return "".join([*around[:2], text, *around[2:]])


# What is done to a sentence, and in which language.
WAYS = {
    "Tokenised, with Moses escapes": ("english", lambda _, t: html.escape(tokenised(t)).replace(" - ", " @-@ ")),
    "SentencePiece": ("english", lambda r, t: " ".join("▁" + " ".join(pieces(r, w)) for w in t.split())),
    "BPE": ("hindi", lambda r, t: " ".join("@@ ".join(pieces(r, w)) for w in tokenised(t).split())),
    "HTML entities": ("hindi", lambda _, t: t.encode("ascii", "xmlcharrefreplace").decode()),
    "HTML tags": ("english", tagged),
    "Language tags": ("english", lambda r, t: r.choice(["<2kha> ", "eng_Latn kha_Latn ", ">>lus<< "]) + t),
    "Mojibake": ("hindi", lambda r, t: t.encode().decode(r.choice(["latin-1", "mac-roman"]))),
    "Kannada in Devanagari": ("kannada", lambda _, t: shifted(t, 0x900)),
    "Hindi in Telugu script": ("hindi", lambda _, t: shifted(t, 0xC00)),
    "In a paragraph": ("english", in_paragraph),
    "In a paragraph, in another spelling": ("hindi", lambda r, t: in_paragraph(r, respelled(t), "hindi")),
    "In a paragraph, in an unspaced script": ("unspaced", in_unspaced_paragraph),
    "In a paragraph, with one typo": ("english", lambda r, t: in_paragraph(r, with_typo(r, t))),
    "In a paragraph, with one word changed": ("english", lambda r, t: in_paragraph(r, with_another_word(r, t))),
    "The larger sentence of a two-sentence row": ("two", lambda _, t: max(SENTENCE_END.split(t), key=len)),
}


@cache
def sentences(language, length):
    """Long ones are news, and short ones Tatoeba's."""
    if language == "two":
        single = [text for text in sentences("english", length) if not SENTENCE_END.search(text)]
        rows = (" ".join(pair) for pair in zip(single[::2], single[1::2], strict=False))
        return [text for text in rows if len(SENTENCE_END.split(text)) == 2]
    if language == "unspaced":
        found = [target for _, target in real_pairs("tatoeba") if len(UNSPACED.findall(target)) > len(target) / 2]
        return sorted({text for text in found if (len(text) >= 25) == (length == "long")})
    if length == "long":
        return sorted(set(news(language)))
    if language == "english":
        return sorted({source for source, _ in real_pairs("tatoeba")})
    first = {"hindi": "[\u0900-\u097f]", "kannada": "[\u0c80-\u0cff]"}[language]
    return sorted({target for _, target in real_pairs("tatoeba") if re.match(first, target)})


def planted(way, length):
    """Test sentences, and the training text that each is planted as."""
    rng, (language, change) = random.Random(f"{way} {length}"), WAYS[way]
    test = rng.sample(sentences(language, length), min(PLANTED, len(sentences(language, length))))
    return test, [change(rng, text) for text in test]


def found_by_ngrams(test, train, length):
    """The usual filter: lower case, no punctuation, and any shared n-gram. A shorter sentence must occur whole."""
    texts = [
        [f" {' '.join(re.sub(r'[!-/:-@।‘’“”]', ' ', t.lower()).split())} " for t in part] for part in (test, train)
    ]
    corpus, found = "\n".join(texts[1]), 0
    for words in map(str.split, texts[0]):
        grams = (" ".join(words[at : at + length]) for at in range(max(len(words) - length + 1, 1)))
        found += any(f" {gram} " in corpus for gram in grams)
    return found


def recall():
    heading("Planted as", "Long", "13-gram", "8-gram", "Short", "13-gram", "8-gram")
    for way in WAYS:
        cells = []
        for length in ("long", "short"):
            test, train = planted(way, length)
            if len(test) < 100:  # The corpora have too few such sentences.
                cells += ["–"] * 3
                continue
            counts = len(check(train, test).leaks), *(found_by_ngrams(test, train, n) for n in (13, 8))
            cells += [f"{count / len(test):.1%}" for count in counts]
        row(way, *cells)


def alarms():
    rng = random.Random(0)
    short = rng.sample([text for text in sentences("english", "short") if len(text.split()) <= 6], 20_000)
    running = [*prose("english"), *news("english")]
    paragraphs = [" ".join(running[at : at + 5]) for at in range(0, len(running), 5)]
    ntrex = list(zip(lines_of("ntrex/newstest2019-ref.hin.txt"), news("kannada"), strict=True))
    cases = {
        f"20,000 Tatoeba sentences of up to six words, against {len(running):,} of prose": (paragraphs, short),
        "NTREX Hindi–Kannada, against 30,960 Bible verses": (real_pairs("bible"), ntrex),
    }
    heading("Unrelated text", "Flagged", "By criterion")
    for name, (train, test) in cases.items():
        leaks = check(train, test).leaks
        row(name, len(leaks), ", ".join(f"`{c}` {n}" for c, n in Counter(leak.criterion for leak in leaks).items()))
        for leak in leaks if "--show" in sys.argv else ():
            stretch = leak.stretches[0]
            print(leak.criterion, leak.row[2 + stretch.side], f"{stretch.before}[[{stretch.text}]]", sep=" | ")


if __name__ == "__main__":
    for part in (recall, alarms):
        if part.__name__ in sys.argv or not {"recall", "alarms"} & set(sys.argv):
            part()
