"""Find slips from words: each row votes for the nearby target that has the partners of its source's words."""

import numpy as np

from mi_kh_tulu.arrays import Array, kernel
from mi_kh_tulu.quality.slips.dictionary import HASHES, Dictionary, dice, holds
from mi_kh_tulu.quality.slips.slip import SHIFTS, Slip, Verdict, runs

_REACH = max(SHIFTS)
_MARGIN = 0.01
_UNDECIDED = 127
# What a row adds to the case for a shift. A run of rows is a slip from `_ENOUGH`, and ends after losing `_GIVEN_UP`.
_FOR, _STRAIGHT, _NEITHER = 1.0, -1.5, -0.15
_ENOUGH, _GIVEN_UP = 7.0, 12.0


def judge(sources: Array, targets: Array, is_learnt: Array, dictionary: Dictionary) -> Verdict:
    """Takes the stems of consecutive rows, and which of them the dictionary was learnt from."""
    votes, room = np.zeros(len(sources), np.int8), np.zeros((2, 2 * _REACH + 1))
    _vote(sources, targets, is_learnt, dictionary, np.zeros(HASHES, np.uint8), room[0], room[1], votes)
    slips = []
    for shift in SHIFTS:
        slipped = np.zeros(len(votes), np.bool_)
        _mark_runs(votes, shift, slipped)
        # The rows that hold the last sources' translations are wrong too.
        slips += [
            Slip(max(a + min(shift, 0), 0), min(b + max(shift, 0), len(votes) - 1), shift) for a, b in runs(slipped)
        ]
    return Verdict(slips, votes == 0)


@kernel
def _vote(
    sources: Array,
    targets: Array,
    is_learnt: Array,
    dictionary: Dictionary,
    nearby: Array,
    best: Array,
    scores: Array,
    votes: Array,
) -> None:
    """`nearby` has, for each target word, bit `row % 8` set for each row within reach that holds it."""
    for row in range(-_REACH, len(sources)):
        leaving, entering = row - _REACH - 1, row + _REACH
        if leaving >= 0:
            for word in targets[leaving]:
                nearby[word] &= ~(1 << (leaving & 7))
        if entering < len(targets):
            for word in targets[entering]:
                nearby[word] |= (word > 0) << (entering & 7)
        if row < 0:
            continue
        scores[:] = 0
        for word in sources[row]:
            if not word:
                break
            _score_word(word, row, sources, is_learnt, dictionary, nearby, best)
            for place in range(len(scores)):
                scores[place] += best[place] * best[place]
        votes[row] = _winner(scores)


@kernel
def _score_word(
    word: int, row: int, sources: Array, is_learnt: Array, dictionary: Dictionary, nearby: Array, best: Array
) -> None:
    """For each nearby target, its best partner of the word, as if neither row had been learnt from."""
    source_counts, target_counts, partners, together = dictionary
    best[:] = 0
    for rank in range(partners.shape[1]):
        partner = partners[word, rank]
        rows = nearby[partner]
        if not rows:
            continue
        in_own = is_learnt[row] & rows >> (row & 7)
        for other in range(row - _REACH, row + _REACH + 1):
            if rows >> (other & 7) & 1:
                other_counts = other != row and is_learnt[other]
                in_other = other_counts and holds(sources[other], word)
                score = dice(
                    together[word, rank] - in_own - in_other,
                    source_counts[word] - is_learnt[row] - in_other,
                    target_counts[partner] - in_own - other_counts,
                )
                best[other - row + _REACH] = max(best[other - row + _REACH], score)


@kernel
def _winner(scores: Array) -> int:
    """The shift, which may be 0, that clearly beats every other."""
    winner, runner_up = 0, 0.0
    for place in range(1, len(scores)):
        runner_up = max(runner_up, min(scores[place], scores[winner]))
        winner = place if scores[place] > scores[winner] else winner
    return winner - _REACH if scores[winner] - runner_up > _MARGIN else _UNDECIDED


@kernel
def _mark_runs(votes: Array, shift: int, slipped: Array) -> None:
    start = end = 0
    total = peak = 0.0
    for row in range(len(votes)):
        total += _FOR if votes[row] == shift else _STRAIGHT if votes[row] == 0 else _NEITHER
        if total > peak:
            peak, end = total, row + 1
        if total <= max(0, peak - _GIVEN_UP) or row == len(votes) - 1:
            if peak >= _ENOUGH:
                slipped[start:end] = True
            start, total, peak = row + 1, 0.0, 0.0
