"""The `published` policy as an expert would script it: sets, a prefix filter, and rapidfuzz on all cores.

Usage: baseline.py TRAIN.tsv TEST.tsv LOG.jsonl. It shares no code with mi_kh_tulu, so it also checks our findings.
"""

import codecs
import json
import re
import sys
from collections import Counter, defaultdict
from itertools import islice
from pathlib import Path

import numpy as np
import unicodedata2
from rapidfuzz.distance import Indel
from rapidfuzz.process import Matcher

CRITERIA = ("exact_pair_leak", "exact_src_leak", "tgt_leak_train", "near_src_leak", "ngram_leak", "jaccard_leak")
CHUNK_ROWS = 100_000
CONTROLS = re.compile("[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\ufeff]")
QUOTES = re.compile("['\"‘’‚‛“”„‟«»]")
DASHES = re.compile("[\u2010-\u2015\u2212]")
MAY_NEED_REPAIR = re.compile(r"\. (?:[0-9]|com|org|gov|edu)")
DECIMAL = re.compile(
    r"(?<![A-Za-z\d])(?<!\d[.,])(?<![A-Za-z]-)([0-9]{1,3}\.) "
    r"(?=[0-9]+ ?(?:%|(?:percent|per cent|crore|lakh|million|billion)\b))"
)
DOMAIN = re.compile(r"(?<=[A-Za-z0-9])(\.) (?=(?:com|org|gov|edu)\b)")


def key(text):
    if not text.isprintable():
        text = CONTROLS.sub("", text)
    if not text.isascii():
        text = DASHES.sub("-", unicodedata2.normalize("NFC", text))
    text = " ".join(text.split())
    if MAY_NEED_REPAIR.search(text):
        text = DOMAIN.sub(r"\1", DECIMAL.sub(r"\1", text))
    text, quotes = QUOTES.subn("", text.lower())
    return " ".join(text.split()) if quotes else text


def keys(lines):
    return [(key(source), key(target)) for source, target in (line[:-1].split("\t") for line in lines)]


def four_grams(tokens):
    return zip(tokens, tokens[1:], tokens[2:], tokens[3:], strict=False)


class Checker:
    def __init__(self, test):
        self.test = test
        self.first = [dict.fromkeys(values) for values in (test, *zip(*test, strict=True))]
        # rapidfuzz is two to three times faster on bytes than on Indic code points. Rare letters all become "?",
        # which can only add candidates.
        letters = [letter for letter, _ in Counter("".join(source for source, _ in test)).most_common()]
        letters = "".join(letter for letter in letters if letter != "?" and letter < "\ufffe")
        self.charmap = codecs.charmap_build(("\0?" + letters)[:256].ljust(256, "\ufffe"))
        self.matcher = Matcher(self.as_bytes(source for source, _ in test), Indel.normalized_similarity)
        self.near, self.jaccard, self.sharer, self.seen = {}, {}, {}, set()
        self.grams = [set(four_grams(source.split())) for source, _ in test]
        self.tokens = [set(source.split()) for source, _ in test]
        self.gram_rows, self.prefix_rows = defaultdict(list), defaultdict(list)
        frequency = Counter(token for tokens in self.tokens for token in tokens)
        for row, tokens in enumerate(self.tokens):
            for gram in self.grams[row]:
                self.gram_rows[gram].append(row)
            for token in sorted(tokens, key=frequency.get)[: len(tokens) // 5 + 1]:
                self.prefix_rows[token].append(row)
        self.all_grams, self.prefix_tokens = set(self.gram_rows), set(self.prefix_rows)

    def as_bytes(self, texts):
        return [codecs.charmap_encode(text, "replace", self.charmap)[0] for text in texts]

    def add(self, chunk, first_line):
        pairs, sources, targets = self.first
        for line, pair in enumerate(chunk, first_line):
            source, target = pair
            if source and source in sources:
                sources[source] = sources[source] or line
                if target and pair in pairs:
                    pairs[pair] = pairs[pair] or line
            if target and target in targets:
                targets[target] = targets[target] or line
            tokens = source.split()
            if shared := self.all_grams.intersection(four_grams(tokens)):
                self.seen |= shared
                counts = {}
                for gram in shared:
                    for row in self.gram_rows[gram]:
                        counts[row] = counts.get(row, 0) + 1
                for row, count in counts.items():
                    if count > self.sharer.get(row, (0,))[0]:
                        self.sharer[row] = count, line
            if rare := self.prefix_tokens.intersection(tokens):
                self.add_jaccard(set(tokens), rare, line)
        self.add_near([source for source, _ in chunk], first_line)

    def add_jaccard(self, tokens, rare, line):
        size = len(tokens)
        for token in rare:
            for row in self.prefix_rows[token]:
                other = self.tokens[row]
                if 4 * size <= 5 * len(other) and 4 * len(other) <= 5 * size:
                    common = len(tokens & other)
                    union = size + len(other) - common
                    if 5 * common >= 4 * union and common / union > self.jaccard.get(row, (0,))[0]:
                        self.jaccard[row] = common / union, line

    def add_near(self, sources, first_line):
        offsets, rows, _ = self.matcher.within(self.as_bytes(sources), score_cutoff=0.8999, workers=-1)
        for position, row in zip(
            np.repeat(np.arange(len(sources)), np.diff(offsets)).tolist(), rows.tolist(), strict=True
        ):
            total = len(sources[position]) + len(self.test[row][0])
            common = total - Indel.distance(sources[position], self.test[row][0])
            if total and 10 * common >= 9 * total and common / total > self.near.get(row, (0,))[0]:
                self.near[row] = common / total, first_line + position

    def leaks(self):
        for row, pair in enumerate(self.test):
            exact = [
                first[value] and (1.0, first[value]) for first, value in zip(self.first, (pair, *pair), strict=True)
            ]
            covered, size = len(self.grams[row] & self.seen), len(self.grams[row])
            pooled = size and 5 * covered >= 4 * size and (covered / size, self.sharer[row][1])
            for criterion, found in zip(
                CRITERIA, (*exact, self.near.get(row), pooled, self.jaccard.get(row)), strict=True
            ):
                if found:
                    yield {"line": row + 1, "criterion": criterion, "score": found[0], "matched_line": found[1]}
                    break


def main(train, test, log):
    with Path(test).open(encoding="utf-8", newline="\n") as file:
        checker = Checker(keys(file))
    with Path(train).open(encoding="utf-8", newline="\n") as file:
        line = 1
        while chunk := keys(islice(file, CHUNK_ROWS)):
            checker.add(chunk, line)
            line += len(chunk)
    Path(log).write_text("".join(json.dumps(leak) + "\n" for leak in checker.leaks()))


if __name__ == "__main__":
    main(*sys.argv[1:])
