import numpy as np
import pytest
from helpers import pairs, require_corpora
from workloads import lines_of

from mi_kh_tulu.quality.slips import find_slips

REAL = {
    "kashmiri": ("oldi-seed/eng_Latn", "oldi-seed/kas_Arab"),
    "gondi": ("inmt-lite-gondi/test.hi", "inmt-lite-gondi/test.gondi"),
    "kannada": ("ntrex/newstest2019-src.eng.txt", "ntrex/newstest2019-ref.kan.txt"),
    "hindi": ("tico19-en-hi/tico19-test.en", "tico19-en-hi/tico19-test.hi"),
}


def lengths(name):
    if name == "invented":
        rows = pairs(1000)
    else:
        require_corpora()
        rows = zip(*map(lines_of, REAL[name]), strict=True) if name in REAL else (r.split("\t") for r in lines_of(name))
    table = np.array([[len(cell.strip()) for cell in row] for row in rows])
    return table[table.all(axis=1)].T.copy()


@pytest.mark.parametrize(
    "name",
    [
        "invented",
        *REAL,
        "large/bible-hi-kn.tsv.xz",
        *(f"gatitos/en_{code}.tsv" for code in ("lus", "kha", "tcy", "ks")),
    ],
)
def test_aligned_text_and_word_lists_raise_no_alarm(name):
    assert find_slips(*lengths(name)) == []


@pytest.mark.parametrize("shift", [1, -2])
@pytest.mark.parametrize("name", ["invented", *REAL])
def test_a_slipped_stretch_is_found_with_its_ends(name, shift):
    source, target = lengths(name)
    target[200:500] = np.roll(target[200:500], shift)
    (slip,) = find_slips(source, target)
    assert slip.shift == shift
    assert abs(slip.first - 200) <= 10
    assert abs(slip.last - 499) <= 10


def test_a_stretch_that_no_small_shift_explains_is_found_too():
    source, target = lengths("invented")
    target[600:] = np.roll(target[600:], 77)
    (slip,) = find_slips(source, target)
    assert (slip.last, slip.shift) == (999, None)
    assert abs(slip.first - 600) <= 25
