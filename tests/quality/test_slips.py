import random

import pytest
from helpers import pairs, require_corpora
from quality import CORPORA, WORD_LISTS, pairs_of, sides_of, slipped, sorted_by_length
from workloads import lines_of

from mi_kh_tulu.quality import find_slips


def short_pairs(count):
    """Four words on each side, all of one length, so that only the words show what belongs together."""
    rng = random.Random(0)
    words = [("".join(rng.choices("abdegiklmnu", k=5)), "".join(rng.choices("ಕಗಚಜತದನಪಬಮ", k=5))) for _ in range(400)]
    rows = (rng.sample(words, 4) for _ in range(count))
    return [(" ".join(word for word, _ in row), " ".join(word for _, word in reversed(row))) for row in rows]


def rows_of(name):
    if name in CORPORA:
        require_corpora()
        return pairs_of(name)
    return {"invented": pairs, "short": short_pairs}[name](1000)


@pytest.mark.parametrize("name", ["invented", "short", *CORPORA])
def test_aligned_text_raises_no_alarm_and_only_word_lists_go_unjudged(name):
    slips, unjudged = find_slips(sides_of(rows_of(name)))
    assert slips == []
    assert bool(unjudged) == (name in WORD_LISTS)


def test_half_a_million_rows_in_alphabetical_order_raise_no_alarm():
    require_corpora()
    assert find_slips(sides_of([line.split("\t") for line in lines_of("large/tatoeba-en-xx.tsv.xz")]))[0] == []


@pytest.mark.parametrize("shift", [1, -2])
@pytest.mark.parametrize("name", ["invented", "short", "OLDI Kashmiri", "INMT Gondi", "NTREX Kannada", "TICO-19 Hindi"])
def test_a_slipped_stretch_is_found_with_its_ends(name, shift):
    (slip,), _ = find_slips(sides_of(slipped(rows_of(name), 200, 500, shift)))
    assert slip.shift == shift
    assert abs(slip.first_line - 200) <= 10
    assert abs(slip.last_line - 499) <= 10


@pytest.mark.parametrize("name", ["short", "Tatoeba German"])
def test_a_long_and_a_short_slip_among_short_rows_sorted_by_length(name):
    rows = slipped(slipped(sorted_by_length(rows_of(name)), 100, 700), 900, 920)
    long, short = find_slips(sides_of(rows))[0]
    for slip, (first, last) in ((long, (100, 699)), (short, (900, 919))):
        assert slip.shift == 1
        assert abs(slip.first_line - first) <= 2
        assert abs(slip.last_line - last) <= 2


def test_a_stretch_that_no_small_shift_explains_is_found_too():
    (slip,), _ = find_slips(sides_of(slipped(pairs(1000), 600, 1000, 77)))
    assert (slip.last_line, slip.shift) == (999, None)
    assert abs(slip.first_line - 600) <= 25


def test_a_file_that_slipped_whole_is_unjudged_alone_and_found_beside_a_sound_one():
    rows = short_pairs(2000)
    slips, (unjudged,) = find_slips(sides_of(slipped(rows, 0, 2000)))
    assert (slips, unjudged.ranges) == ([], [(0, 1999)])

    sides = sides_of(slipped(rows, 1000, 2000))
    sides.rows.lines[1000:] -= 1000
    (slip,), unjudged = find_slips(sides)
    assert (slip.first_line, slip.last_line, unjudged) == (0, 999, [])
