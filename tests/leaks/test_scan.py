import pickle
import random
from functools import reduce

import numpy as np
import plain
import plain_forms
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rapidfuzz.distance import Indel

from mi_kh_tulu.lanes import LANES
from mi_kh_tulu.leaks import CRITERIA, Batch, Findings, Index, Policy, find_leaks, leak_from_other_groups, purge
from mi_kh_tulu.rows import Rows, TextRows

PUBLISHED = Policy("published")


def rows_of(pairs):
    columns = [pa.array(column, pa.large_string()) for column in zip(*pairs, strict=True)]
    return Rows.of(columns, "rows", np.arange(len(pairs)))


def texts_of(rows):
    texts, fields = [text for row in rows for text in row], [field for row in rows for field in range(len(row))]
    offsets, files = np.cumsum([0, *map(len, rows)]), np.full(len(rows), "rows", object)
    return TextRows(
        pa.array(texts, pa.large_string()), offsets, np.array(fields, int), "abcd", files, np.arange(len(rows))
    )


def batches(pairs, size, make=rows_of):
    return [Batch(make(pairs)[start : start + size]) for start in range(0, len(pairs), size)]


def summary(leaks):
    return {row: (leak.criterion, leak.score, leak.match.line) for row, leak in leaks.items()}


def found(test, train, policy, batch_size=100, make=rows_of):
    return summary(find_leaks(Index([Batch(rows_of(test))], policy), batches(train, batch_size, make)))


# A source, the least that a reference source must be to meet the criterion, and the score.
EXAMPLES = {
    "exact_src_leak": ("ṭha", "“T\u0323ha”", 1),
    "folded_src_leak": ("गया।", "ಗಯಾ |", 1),
    "contained_src_leak": ("I am a bit of a", "So I am a bit of a fool", 1),
    "sentence_src_leak": ("Good, Mimi!", "Say: good Mimi. Now", 1),
    "near_src_leak": ("abcdefghij", "abcdefghiz", 0.9),
    "jaccard_leak": ("one two three four", "four three two one five", 0.8),
    "near_sentence_src_leak": ("abcdefghij klmnopqrst", "Not this, but that: abcdefghiz klmnopqrsz", 0.9),
    "jaccard_sentence_src_leak": ("a b c d e f g h", "Not this, but that: h g f e d c b a y z", 0.8),
    "passage_src_leak": ("a b c d e f g h i j", "g h i j and then many more words and a b c d", 0.8),
    "part_src_leak": ("a b c d e f g h i j", "c d e f g", 0.5),
    "edited_src_leak": ("a b c d e f g h", "well then now a b X d e f g h and so on", 7 / 8),
}
PAIRS = {
    "exact_pair_leak": (("Good night", "x"), ("good  NIGHT", "“X”")),
    "sentence_pair_leak": (("Go.", "जा"), ("", "English: Go. Hindi: जा")),
}


@pytest.mark.parametrize("criterion", Policy().criteria, ids=lambda criterion: criterion.name)
def test_each_criterion_holds_at_its_exact_threshold(criterion):
    if criterion.side is None:
        (test, train), score = PAIRS[criterion.name], 1
    else:
        ours, theirs, score = EXAMPLES[CRITERIA[CRITERIA.index(criterion) - criterion.side].name]
        test, train = (row[:: -1 if criterion.side else 1] for row in ((ours, "x"), (theirs, "y")))
    expected = {0: (criterion.name, score, 1)}
    assert found([test], [("other", "words"), train, train], Policy()) == expected
    assert found([test], [("other", "words"), train[::-1]], Policy()) == expected
    if criterion in PUBLISHED.criteria:
        assert found([test], [("other", "words"), train], PUBLISHED) == expected


def test_only_published_pools_rows():
    test, train = [("a b c d e f g h", "x")], [("so a b c d e and more", "y"), ("c d e f g is the rest of it", "y")]
    assert found(test, train, PUBLISHED) == {0: ("ngram_leak", 0.8, 0)}
    assert found(test, train, Policy()) == {}


@pytest.mark.parametrize(
    ("test", "train"),
    [
        (("abcdefghi", "x"), ("abcdefghz", "y")),
        (("one two three", "x"), ("three two one five", "y")),
        (("I am a bit of", "x"), ("So I am a bit of a fool", "y")),
        (("He ate a bit of pie", "x"), ("She ate a bit of pie, they all said at once", "y")),
        (("Eat something.", "x"), ("Point the telescope at something.", "y")),
        (("Good, Mim!", "x"), ("Say: good Mim. Now", "y")),
        (("internationalism", "x"), ("Translate: internationalisation. Please", "y")),
        (("water", "tui"), ("The water is cold", "Tui a vawt")),
        (("OK", "OK"), ("He said: OK", "y")),
        (("a b c d e f g h i j", "x"), ("a b c d and then many more words and d e f g", "y")),
        (("a b c d e f g h i j k", "x"), ("c d e f g", "y")),
        (("a b c d e f g", "x"), ("well then now a b X d e f g and so on", "y")),
        (("a b c d e f g h", "x"), ("well then now a b X Y d e f g h and so on", "y")),
        (("", '"'), ("", '"')),
    ],
)
def test_just_short_of_a_criterion_is_clean(test, train):
    assert found([test], [train], Policy()) == {}


def test_the_plain_rules_are_the_table():
    assert [[c.name for c in policy.criteria] for policy in (Policy(), PUBLISHED)] == [
        list(plain.RULE_OF),
        plain.PUBLISHED,
    ]


WORDS = st.sampled_from(
    [*"a b ab ba abc Go. go की ಕೀ का seventeen eighteen 1 -2 中 a:".split(), '"', "a@@", "&amp;", "<b>b", "Ã©"]  # noqa: SIM905
)
POLICIES = st.one_of(
    st.sampled_from([Policy(), Policy(), PUBLISHED]),
    st.builds(
        Policy,
        st.sampled_from(["strict", "published"]),
        *[st.sampled_from([0.5, 0.75, 0.95, 1.0])] * 3,
        st.integers(1, 5),
    ),
)


@st.composite
def corpora(draw):
    """Rows that are mostly small edits of a few sentences, so that scores fall on and around the thresholds."""
    rng, words = draw(st.randoms(use_true_random=True)), draw(st.lists(WORDS, min_size=3, max_size=30))
    seeds = [rng.choices(words, k=rng.choice([0, 1, 2, 4, 6, 8, 10, 14])) for _ in range(rng.randint(1, 12))]

    def sentence():
        chosen = list(rng.choice(seeds))
        for _ in range(rng.randint(0, 3)):
            at = rng.randint(0, len(chosen))
            chosen[at : at + rng.choice([0, 1, 1, 5])] = rng.choices(words, k=rng.randint(0, 3))
        return " ".join(chosen)

    def text():
        return rng.choice([" ", "! ", "\n"]).join(sentence() for _ in range(rng.choice([1, 1, 2, 3])))

    return [[(make(), make()) for _ in range(rng.randint(1, most))] for make, most in ((sentence, 6), (text, 5))]


def expected_leaks(test, train, policy):
    return {row: leak for row, pair in enumerate(test) if (leak := plain.leak(pair, train, policy))}


@settings(max_examples=400)
@given(corpora(), POLICIES, st.integers(1, 5))
def test_scan_agrees_with_all_pairs(corpus, policy, batch_size):
    assert found(*corpus, policy, batch_size) == expected_leaks(*corpus, policy)


@settings(max_examples=100)
@given(corpora(), st.integers(1, 2), st.lists(st.integers(0, 4), min_size=5, max_size=5))
def test_rows_may_be_any_number_of_texts(corpus, width, counts):
    test, texts = [row[:width] for row in corpus[0]], [text for row in corpus[1] for text in row]
    train = [texts[row : row + count] for row, count in enumerate(counts)]
    assert found(test, train, Policy(), 2, texts_of) == expected_leaks(test, train, Policy())


@settings(max_examples=100)
@given(corpora())
def test_strict_finds_all_that_published_finds_in_single_rows(corpus):
    single = {row for row, (name, *_) in found(*corpus, PUBLISHED).items() if name != "ngram_leak"}
    assert single <= found(*corpus, Policy()).keys()


@settings(max_examples=200)
@given(corpora(), POLICIES, st.integers(1, 5))
def test_purge_agrees_with_all_pairs(corpus, policy, batch_size):
    test, train = corpus
    index = Index([Batch(rows_of(test))], policy)
    dropped = purge(index, batches(train, batch_size)).leaks(rows_of(train), 0)
    rules = {leak.row.line: plain.RULE_OF.get(leak.criterion, [plain.grams])[0] for leak in dropped}
    assert rules == plain.purge(test, train, policy)
    for leak in (leak for leak in dropped if leak.criterion != "ngram_leak"):
        assert 0 < leak.score <= plain.score(leak.criterion, policy, leak.match[2:], leak.row[2:])
    kept = [pair for line, pair in enumerate(train) if line not in rules]
    assert not expected_leaks(test, kept, policy)
    assert purge(index, batches(train, 9)).leaks(rows_of(train), 0) == dropped


@settings(max_examples=150)
@given(corpora(), POLICIES, st.integers(1, 2))
def test_groups_agree_with_leaving_each_group_out(corpus, policy, size):
    pairs = corpus[0] + corpus[1]
    rows, groups = rows_of(pairs), np.arange(len(pairs)) // (size if policy.is_strict else 1)
    reference = [Batch(rows[at : at + 4], groups=groups[at : at + 4]) for at in range(0, len(pairs), 4)]
    related = leak_from_other_groups([Batch(rows[1:], groups=groups[1:])], reference, policy)
    others = [[pair for pair, group in zip(pairs, groups, strict=True) if group != own] for own in groups]
    assert related.tolist() == [bool(plain.leak(*case, policy)) for case in zip(pairs, others, strict=True)][1:]


@settings(max_examples=60)
@given(corpora(), st.sampled_from([(1, 1), (1, 2), (2, 1)]))
def test_under_published_one_column_stands_for_both_sides_but_is_no_pair(corpus, widths):
    test, train = ([row[:width] for row in rows] for rows, width in zip(corpus, widths, strict=True))
    expected = expected_leaks(*([(row[0], row[-1]) for row in rows] for rows in (test, train)), PUBLISHED)
    leaks = found(test, train, PUBLISHED, 3)
    assert leaks.keys() == expected.keys()
    for row, leak in expected.items():
        assert leaks[row] == leak if leak[0] != "exact_pair_leak" else leaks[row][0] == "exact_src_leak"


@settings(max_examples=60)
@given(corpora(), POLICIES)
def test_independent_shards_merge_in_any_grouping(corpus, policy):
    test, train = corpus
    index = pickle.loads(pickle.dumps(Index([Batch(rows_of(test))], policy)))
    shards = [index.scan(Batch(rows_of([pair])), index.no_findings()).shifted(line) for line, pair in enumerate(train)]
    from_the_right = reduce(lambda later, earlier: earlier.then(later), reversed(shards))
    assert index.leaks(from_the_right) == index.leaks(reduce(Findings.then, shards))
    assert index.leaks(from_the_right) == find_leaks(index, batches(train, 9))


@settings(max_examples=100)
@given(corpora())
def test_the_stretch_of_a_copy_is_the_copy(corpus):
    test, train = corpus
    for row, leak in find_leaks(Index([Batch(rows_of(test))], Policy()), batches(train, 9, texts_of)).items():
        assert leak.stretches
        for stretch in leak.stretches:
            assert train[leak.match.line]["abcd".index(stretch.field)][stretch.start : stretch.end] == stretch.text
            if leak.criterion.startswith(("contained", "sentence")):
                ours, theirs = (
                    {plain_forms.folded(text), plain_forms.folded(plain_forms.undo(text))}
                    for text in (test[row][stretch.side], stretch.text)
                )
                assert {text.lstrip("-") for text in ours} & {text.lstrip("-") for text in theirs}


@pytest.mark.parametrize(
    ("sentence", "planted"),
    [
        ("Are they Japanese?", "Are they Japanese?"),
        ("We don't sell café rice.", "We don&#39;t sell caf&eacute; <b>rice</b>."),
        ("ಅವನು ಮನೆಗೆ ಹೋದನು", "अवनु मनॆगॆ होदनु।"),
        ("我们明天去北京", "我们明天去北京。"),
    ],
)
def test_a_long_text_is_shown_by_its_stretch(sentence, planted):
    before = "ﬁrst ½ of the stôry…\n" * 200
    (leak,) = find_leaks(
        Index([Batch(rows_of([("unlike", sentence)]))], Policy()),
        [Batch(texts_of([["a", "b", f"{before}{planted} More"]]))],
    ).values()
    (stretch,) = leak.stretches
    assert (stretch.side, stretch.field, stretch.start, stretch.text) == (1, "c", len(before), planted)
    assert leak.match[2:] == ("", f"…{before[-80:]}{planted} More")


def test_rows_too_short_for_longer_text():
    test = [("water", "tui"), ("Go on", "Good night"), ("a b c d", "x")]
    assert Index([Batch(rows_of(test))], Policy()).too_short.tolist() == [True, False, True]
    assert Index([Batch(rows_of(test))], PUBLISHED).too_short.tolist() == [True, True, False]


@pytest.mark.parametrize(
    ("alphabet", "longest", "tenths"),
    [
        ("abc", 30, 9),
        ("abcdefghijklmnopqrstuvwxyzकखगघ0123456789", 3000, 9),
        ("abcd", 300, 7),
        ("".join(map(chr, range(0x4E00, 0x5100))), 200, 8),
    ],
    ids=["few letters", "long", "wide band", "more letters than codes"],
)
@pytest.mark.parametrize(("needles", "units"), [(LANES + 5, 400), (80, 2 * LANES + 5)])
def test_near_across_many_tiles_and_past_the_range_of_a_byte(alphabet, longest, tenths, needles, units):
    rng, policy = random.Random(1), Policy("published", near=tenths / 10)

    def edited(text):
        letters = list(text)
        for _ in range(rng.randint(0, len(text) // 4)):
            at = rng.randrange(len(letters))
            letters[at : at + rng.randint(0, 1)] = rng.choices(alphabet, k=rng.randint(0, 1))
        return "".join(letters)

    test = ["".join(rng.choices(alphabet, k=rng.randint(8, longest))) for _ in range(needles)]
    test += ["a" * longest, "a" * (longest // 2) + "b" * (longest // 2)]
    train = [edited(rng.choice(test)) for _ in range(units)]
    totals = np.array([[len(a) + len(b) for b in train] for a in test])
    common = totals - np.array([[Indel.distance(a, b) for b in train] for a in test])
    scores = np.where(10 * common >= tenths * totals, common / totals, 0)
    test, train = ([(text, "") for text in texts] for texts in (test, train))
    expected = {row: (s.max(), s.argmax()) for row, s in enumerate(scores) if s.any()}
    assert len(expected) > 50
    assert {row: leak[1:] for row, leak in found(test, train, policy, units - 3).items()} == expected
    dropped = purge(Index([Batch(rows_of(test))], policy), batches(train, units - 3))
    assert dropped.positions.tolist() == np.flatnonzero(scores.any(axis=0)).tolist()


def test_many_near_rows_in_one_tile_hide_no_better_one_and_change_no_partner():
    text = "".join(random.Random(0).choices("abcdefghij", k=400))
    test = [(text, ""), (text + "z", "")]
    train = [("0" * (40 - row // 9) + text[40 - row // 9 :], "") for row in range(9 * 40)]
    assert found(test, train, PUBLISHED, 999) == expected_leaks(test, train, PUBLISHED)
    index = Index([Batch(rows_of(test))], PUBLISHED)
    together, alone = (purge(index, batches(train, size)).reasons.partners.tolist() for size in (999, 1))
    assert together == alone == [0] * len(train)


@pytest.mark.parametrize("length", [10, 63, 64, 65, 128, 200, 700])
def test_near_at_its_threshold_with_all_edits_at_the_ends(length):
    rng, edits = random.Random(length), length // 10
    text = "".join(rng.choices("abcdefghijklmnopqrstuvwxyz", k=length))
    for moved in (text[edits:] + "0" * edits, "0" * edits + text[: length - edits], "0" * (2 * length // 9) + text):
        score = 1 - Indel.distance(text, moved) / (length + len(moved))
        for test, train in (text, moved), (moved, text):
            assert found([(test, "")], [(train, "")], PUBLISHED) == {0: ("near_src_leak", pytest.approx(score), 0)}


@pytest.mark.parametrize(
    ("train", "criterion"),
    [
        ("four three two one " * 500, "jaccard_leak"),
        ("one two three four" + " \u00a0\x01" * 500, "exact_src_leak"),
        (" ".join(f"w{number}" for number in range(500)) + ": One two, three four", "sentence_src_leak"),
    ],
)
def test_a_long_text_is_compared_whole_unless_its_beginning_rules_that_out(train, criterion):
    assert found([("one two three four", "x")], [("", " ".join(map(str, range(500)))), (train, "")], Policy()) == {
        0: (criterion, 1.0, 1)
    }


@pytest.mark.parametrize("size", [254, 255, 256, 320, 700])
def test_needles_of_more_words_than_a_byte_counts(size):
    words, cut = [f"w{number}" for number in range(size)], size // 5
    test, other = [(" ".join(words), "")], [f"x{number}" for number in range(size)]
    for order in (slice(None, None, -1), slice(None)):  # Reversed for Jaccard, and in a longer text for a passage.
        more = [] if order.step else other
        kept = words[cut + 1 :], words[cut:], words[: 5 - cut], words[9:]
        train = [(" ".join(some[order] + more), "") for some in kept]
        leak = "jaccard_leak" if order.step else "passage_src_leak"
        assert found(test, train[:1], Policy()) == {}
        assert found(test, train[:2], Policy()) == {0: (leak, (size - cut) / size, 1)}
        assert found(test, train, Policy(), 1) == {0: (leak, (size - 9) / size, 3)}


def test_repeated_rows_among_many_candidates():
    letters = "abcdefghijklmnopqrstuvwxyz"
    test = [(f"{letters}{number:03}", "") for number in range(300)]
    train = [(letters + end, "") for _ in range(60) for end in ("1x2", "xxxxxxxxxxxx", "2y1", "000")]
    train[1] = train[0][0], "and settled"
    test.append(("", "and settled"))
    assert found(test, train, PUBLISHED, 999) == expected_leaks(test, train, PUBLISHED)
    dropped = purge(Index([Batch(rows_of(test))], PUBLISHED), batches(train, 999))
    assert dropped.positions.tolist() == sorted(plain.purge(test, train, PUBLISHED))
    assert dropped.leaks(rows_of(train), 0) == purge(dropped.index, batches(train, 3)).leaks(rows_of(train), 0)


@pytest.mark.parametrize("longer_first", [True, False])
def test_the_earliest_wins_a_tie_between_rows_of_different_lengths(longer_first):
    needle = "abcdefghijklmnopqrstuvwxyz0123"
    train = [(needle + "456789", ""), (needle[:25], "")][:: 1 if longer_first else -1]
    assert found([(needle, "x")], train, PUBLISHED) == {0: ("near_src_leak", 10 / 11, 0)}


def test_a_small_remainder_joins_the_batches_before_it(monkeypatch):
    monkeypatch.setattr("mi_kh_tulu.rows.BATCH_BYTES", 1000)
    rows = rows_of([("a" * 6, "b" * 6)] * 104)
    assert [len(batch) for batch in rows.batches()] == [52, 52]
