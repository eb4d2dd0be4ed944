import numpy as np
import pytest

from mi_kh_tulu.text import admit_all, empty_sieve, passes, passing


@pytest.mark.parametrize("count", [0, 1, 63, 64, 65, 2048, 5000])
def test_what_was_admitted_passes_in_any_place(count):
    rng = np.random.default_rng(count)
    hashes = rng.integers(1 << 32, size=count, dtype=np.uint32)
    admitted, sieve = np.flatnonzero(rng.random(count) < 0.5), empty_sieve(count)
    admit_all(sieve, hashes[admitted])

    passed = passing(sieve, hashes).tolist()

    assert passed == [place for place, value in enumerate(hashes) if passes(sieve, value)]
    assert set(passed) >= set(admitted.tolist())


def test_few_strangers_pass():
    admitted, strangers = np.random.default_rng(0).integers(1 << 32, size=(2, 100_000), dtype=np.uint32)
    sieve = empty_sieve(len(admitted))
    admit_all(sieve, admitted)

    assert len(passing(sieve, strangers)) < len(strangers) / 100
