"""Each text form and each criterion in the plainest way: one sentence at a time, all pairs."""

import re
from fractions import Fraction
from functools import cache

import unicodedata2

from mi_kh_tulu.text.fold import _fold_word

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


@cache
def folded(text):
    text = " ".join(" ".join(map(_fold_word, key(text).split())).split())
    gaps = {c for c in text if unicodedata2.category(c)[0] == "P" and c not in "%‰‱"} | {" "}

    def close(gap):
        before, after = text[: gap.start()][-1:], text[gap.end() :][:1]
        if not re.match("[0-9]", after):
            return ""
        if re.match("[0-9]", before):
            return gap[0].replace(" ", "") or " "
        is_hyphen = gap[0] == "-" and re.match("[a-z\xdf-\u1fff]", before)
        return "-" if gap[0].endswith("-") and not is_hyphen else ""

    return re.sub(f"[{re.escape(''.join(gaps))}]+", close, text)


@cache
def lcs(a, b):
    row = [0] * (len(b) + 1)
    for x in a:
        above, row = row, [0]
        for j, y in enumerate(b):
            row.append(above[j] + 1 if x == y else max(above[j + 1], row[j]))
    return row[-1]


def grams(text, length):
    tokens = key(text).split()
    return {" ".join(tokens[i : i + length]) for i in range(len(tokens) - length + 1)}


def at_least(numerator, denominator, threshold):
    reached = denominator and Fraction(numerator, denominator) >= Fraction(str(threshold))
    return numerator / denominator if reached else None


def pair_score(criterion, policy, row, other):
    """The score of `row` against one reference row, or None."""
    form = key if criterion.form == "key" else folded

    def equal(a, b):
        return form(a) != "" and form(a) == form(b)

    if criterion.matcher == "pair":
        return 1.0 if equal(row[0], other[0]) and equal(row[1], other[1]) else None
    if criterion.matcher == "swapped":
        crossed = [equal(row[0], other[1]), equal(row[1], other[0])]
        long_enough = [crossed[side] and len(key(row[side]).split()) >= 2 for side in (0, 1)]
        return 1.0 if all(crossed) or any(long_enough) else None
    a, b = row[criterion.side], other[criterion.side]
    if criterion.matcher == "equal":
        return 1.0 if equal(a, b) else None
    if criterion.matcher == "contained":
        return 1.0 if len(key(a).split()) >= 2 and len(folded(a)) >= 12 and folded(a) in folded(b) else None
    a, b = key(a), key(b)
    if criterion.matcher == "near":
        return at_least(2 * lcs(a, b), len(a) + len(b), policy.near)
    a, b = set(a.split()), set(b.split())
    return at_least(len(a & b), len(a | b), policy.jaccard)


def leak(row, reference, policy):
    """(criterion, score, position of the match), or None."""
    for criterion in policy.criteria:
        if criterion.matcher == "ngram":
            own = grams(row[criterion.side], policy.ngram_length)
            shared = [own & grams(other[criterion.side], policy.ngram_length) for other in reference]
            if score := at_least(len(set().union(*shared)), len(own), policy.ngram):
                return criterion.name, score, shared.index(max(shared, key=len))
        else:
            scores = [pair_score(criterion, policy, row, other) or 0 for other in reference]
            if any(scores):
                return criterion.name, max(scores), scores.index(max(scores))
    return None


def purge(evaluation, reference, policy):
    """The criterion of each reference row that cleaning drops, by position."""
    dropped = {}
    for criterion in (c for c in policy.criteria if c.matcher != "ngram"):
        for position, other in enumerate(reference):
            if any(pair_score(criterion, policy, row, other) for row in evaluation):
                dropped.setdefault(position, criterion.name)
    for row in evaluation:
        for criterion in (c for c in policy.criteria if c.matcher == "ngram"):
            held = [grams(other[criterion.side], policy.ngram_length) for other in reference]
            own = sorted(grams(row[criterion.side], policy.ngram_length))
            while True:
                holders = [[p for p in range(len(held)) if gram in held[p] and p not in dropped] for gram in own]
                holders = [positions for positions in holders if positions]
                if not at_least(len(holders), len(own), policy.ngram):
                    break
                dropped |= dict.fromkeys(min(holders, key=len), criterion.name)
    return dropped
