import random
from functools import reduce
from types import SimpleNamespace

import numpy as np
import plain
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rapidfuzz.distance import Indel

from mi_kh_tulu.leaks.batch import Batch
from mi_kh_tulu.leaks.findings import Findings
from mi_kh_tulu.leaks.index import Index
from mi_kh_tulu.leaks.matchers import bounds
from mi_kh_tulu.leaks.policy import CRITERIA, Policy
from mi_kh_tulu.leaks.purge import purge
from mi_kh_tulu.leaks.scan import find_leaks, have_relatives
from mi_kh_tulu.rows import Rows


def rows_of(pairs):
    columns = [pa.array(column, pa.large_string()) for column in zip(*pairs, strict=True)]
    return Rows.of(columns, "rows", np.arange(len(pairs)))


def batches(pairs, size):
    rows = rows_of(pairs)
    return [Batch(rows.take(np.arange(len(pairs))[start : start + size])) for start in range(0, len(pairs), size)]


def summary(leaks):
    return {row: (leak.criterion, leak.score, leak.match.line) for row, leak in leaks.items()}


def found(test, train, policy, size=1000):
    return summary(find_leaks(Index([Batch(rows_of(test))], policy), batches(train, size)))


EXAMPLES = {
    "exact_pair_leak": (("Good night", "x"), ("good  NIGHT", "“X”")),
    "exact_src_leak": (("ṭha", "x"), ("t\u0323ha", "y")),
    "tgt_leak_train": (("a", "\u095b"), ("b", "ज\u093c")),
    "near_src_leak": (("abcdefghij", "x"), ("abcdefghiz", "y")),
    "ngram_leak": (("a b c d e f g h", "x"), ("many more words a b c d e f g", "y")),
    "jaccard_leak": (("one two three four", "x"), ("four three two one five", "y")),
    "folded_src_leak": (("Go.", "x"), ("Go !", "y")),
    "folded_tgt_leak": (("a", "गया।"), ("b", "गया |")),
    "near_tgt_leak": (("x", "abcdefghij"), ("y", "abcdefghiz")),
    "ngram_tgt_leak": (("x", "a b c d e f g h"), ("y", "many more words a b c d e f g")),
    "jaccard_tgt_leak": (("x", "one two three four"), ("y", "four three two one five")),
    "contained_src_leak": (("twelve points", "x"), ("Translate: twelve points, please", "y")),
    "contained_tgt_leak": (("x", "twelve points"), ("y", "Translate: twelve points, please")),
    "swapped_leak": (("yes", "aw"), ("aw", "yes")),
}


@pytest.mark.parametrize("criterion", CRITERIA, ids=lambda criterion: criterion.name)
def test_each_criterion_holds_at_its_exact_threshold(criterion):
    test, train = EXAMPLES[criterion.name]
    score = {"near": 0.9, "ngram": 0.8, "jaccard": 0.8}.get(criterion.matcher, 1.0)
    expected = {0: (criterion.name, score, 1)}
    assert found([test], [("other", "words"), train, train], Policy()) == expected
    assert found([test], [("other", "words"), train], Policy("published")) == (expected if criterion.published else {})


@pytest.mark.parametrize(
    ("test", "train"),
    [
        (("abcdefghi", "x"), ("abcdefghz", "y")),
        (("a b c d e f g", "x"), ("many more words a b c d e f", "y")),
        (("one two three", "x"), ("three two one five", "y")),
        (("eleven point", "x"), ("Translate: eleven point, please", "y")),
        (("internationalisation", "x"), ("Translate: internationalisation, please", "y")),
        (("yes", "aw"), ("no", "yes")),
        (("", '"'), ("", '"')),
    ],
)
def test_just_short_of_a_criterion_is_clean(test, train):
    assert found([test], [train], Policy()) == {}


WORDS = st.sampled_from(["a", "b", "ab", "ba", "abc", "Go.", "go", "की", "का", "seventeen", "1", '"'])
POLICIES = st.one_of(
    st.sampled_from([Policy(), Policy("published")]),
    st.builds(Policy, st.just("strict"), *[st.sampled_from([0.5, 0.75, 0.95, 1.0])] * 3, st.integers(1, 4)),
)


@st.composite
def corpora(draw):
    """Rows that are mostly small edits of a few sentences, so that scores fall on and around the thresholds."""
    seeds = draw(st.lists(st.lists(WORDS, max_size=10), min_size=1, max_size=6))

    def sentence():
        words = list(draw(st.sampled_from(seeds)))
        for _ in range(draw(st.integers(0, 3))):
            at = draw(st.integers(0, len(words)))
            words[at : at + draw(st.integers(0, 1))] = draw(st.lists(WORDS, max_size=3))
        return " ".join(words)

    return [[(sentence(), sentence()) for _ in range(draw(st.integers(1, most)))] for most in (5, 9)]


@settings(max_examples=300)
@given(corpora(), POLICIES, st.integers(1, 9))
def test_scan_agrees_with_all_pairs(corpus, policy, batch_size):
    test, train = corpus
    expected = {row: leak for row, pair in enumerate(test) if (leak := plain.leak(pair, train, policy))}
    assert found(test, train, policy, batch_size) == expected


@settings(max_examples=200)
@given(corpora(), POLICIES, st.integers(1, 9))
def test_purge_agrees_with_all_pairs(corpus, policy, batch_size):
    test, train = corpus
    dropped = purge(Index([Batch(rows_of(test))], policy), batches(train, batch_size)).leaks(rows_of(train), 0)
    assert {leak.row.line: leak.criterion for leak in dropped} == plain.purge(test, train, policy)
    criteria = {criterion.name: criterion for criterion in CRITERIA if criterion.matcher != "ngram"}
    for leak in (leak for leak in dropped if leak.criterion in criteria):
        assert leak.score == plain.pair_score(criteria[leak.criterion], policy, leak.match[2:], leak.row[2:])
    kept = [pair for line, pair in enumerate(train) if line not in {leak.row.line for leak in dropped}]
    assert not any(plain.leak(pair, kept, policy) for pair in test)


@settings(max_examples=150)
@given(corpora(), POLICIES)
def test_relatives_agree_with_leaving_each_row_out(corpus, policy):
    pairs = corpus[1]
    own = np.arange(len(pairs))[::-1]
    index = Index([Batch(rows_of(pairs).take(own))], policy)
    related = have_relatives(index, [batch.rows for batch in batches(pairs, 4)], own)
    assert related.tolist() == [bool(plain.leak(pairs[row], pairs[:row] + pairs[row + 1 :], policy)) for row in own]


@settings(max_examples=100)
@given(corpora(), POLICIES, st.sampled_from([(1, 1), (1, 2), (2, 1)]))
def test_one_column_stands_for_both_sides_but_is_no_pair(corpus, policy, widths):
    test, train = ([row[:width] for row in rows] for rows, width in zip(corpus, widths, strict=True))
    one_sided = SimpleNamespace(**vars(policy) | {"criteria": [c for c in policy.criteria if c.side is not None]})
    reference = [(row[0], row[-1]) for row in train]
    expected = {n: leak for n, row in enumerate(test) if (leak := plain.leak((row[0], row[-1]), reference, one_sided))}
    assert found(test, train, policy, 3) == expected


@settings(max_examples=50)
@given(corpora())
def test_independent_shards_merge_in_any_grouping(corpus):
    test, train = corpus
    index = Index([Batch(rows_of(test))], Policy())
    shards = [index.scan(batch, start, index.no_findings(), None)[0] for start, batch in enumerate(batches(train, 1))]
    from_the_right = reduce(lambda later, earlier: earlier.then(later), reversed(shards))
    assert index.leaks(from_the_right) == index.leaks(reduce(Findings.then, shards))
    assert summary(index.leaks(from_the_right)) == found(test, train, Policy())


@pytest.mark.parametrize(("alphabet", "longest"), [("abc", 30), ("abcdefghijklmnopqrstuvwxyzकखगघ0123456789", 3000)])
def test_near_across_many_tiles_and_past_the_range_of_a_byte(alphabet, longest):
    rng = random.Random(1)

    def edited(text):
        letters = list(text)
        for _ in range(rng.randint(0, len(text) // 4)):
            at = rng.randrange(len(letters))
            letters[at : at + rng.randint(0, 1)] = rng.choices(alphabet, k=rng.randint(0, 1))
        return "".join(letters)

    test = ["".join(rng.choices(alphabet, k=rng.randint(8, longest))) for _ in range(2 * bounds.LANES + 5)]
    test += ["a" * longest, "a" * (longest // 2) + "b" * (longest // 2)]
    train = [edited(rng.choice(test)) for _ in range(400)]
    totals = np.array([[len(a) + len(b) for b in train] for a in test])
    common = totals - np.array([[Indel.distance(a, b) for b in train] for a in test])
    scores = np.where(10 * common >= 9 * totals, common / totals, 0)
    test, train = ([(text, "") for text in texts] for texts in (test, train))
    expected = {row: (s.max(), s.argmax()) for row, s in enumerate(scores) if s.any()}
    assert len(expected) > 50
    assert {row: leak[1:] for row, leak in found(test, train, Policy("published"), 150).items()} == expected
    dropped = purge(Index([Batch(rows_of(test))], Policy("published")), batches(train, 150))
    assert dropped.positions.tolist() == np.flatnonzero(scores.any(axis=0)).tolist()
