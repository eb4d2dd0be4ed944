"""Find slips from words: each row votes for the nearby target that has the partners of its source's words."""

import numpy as np

from mi_kh_tulu.arrays import Array, kernel
from mi_kh_tulu.quality.sides import Sides, evenly
from mi_kh_tulu.quality.slips.dictionary import HASHES, MOST_LEARNT_ROWS, Dictionary, dice, holds, learn, stems
from mi_kh_tulu.quality.slips.slip import REACH, SHIFTS, Slip, Verdict, runs

_ROWS_AT_ONCE = 1 << 16
_MARGIN = 0.01
_UNDECIDED = 127
# What a row adds to the case for a shift. A run of rows is a slip from `_ENOUGH`, and ends after losing `_GIVEN_UP`.
_FOR, _STRAIGHT, _NEITHER = 1.0, -1.5, -0.15
_ENOUGH, _GIVEN_UP = 7.0, 12.0


class Words:
    """What the words of a config teach. Each file gives an equal share of the rows that are learnt from."""

    def __init__(self, sides: Sides, files: list[Array]) -> None:
        self._columns = sides.columns
        shares = [evenly(rows, MOST_LEARNT_ROWS // len(files) + 1) for rows in files]
        learnt = evenly(np.concatenate(shares), MOST_LEARNT_ROWS)
        self._is_learnt = np.zeros(len(sides.rows), np.bool_)
        self._is_learnt[learnt] = True
        self._dictionary = learn(*self._stems(learnt))

    def judge(self, rows: Array) -> Verdict:
        votes, slips = self._votes(rows), []
        for shift in SHIFTS:
            slipped = np.zeros(len(votes), np.bool_)
            _mark_runs(votes, shift, slipped)
            for first, last in runs(slipped):
                # The rows that hold the outermost sources' translations are wrong too.
                slips.append(Slip(max(first + min(shift, 0), 0), min(last + max(shift, 0), len(votes) - 1), shift))
        return Verdict(slips, votes == 0)

    def _stems(self, rows: Array) -> tuple[Array, Array]:
        source, target = (stems(column.utf8.take(rows)) for column in self._columns)
        return source, target

    def _votes(self, rows: Array) -> Array:
        votes, (best, scores) = np.zeros(len(rows), np.int8), np.zeros((2, 2 * REACH + 1))
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            part, nearby = slice(start, start + _ROWS_AT_ONCE), np.zeros(HASHES, np.uint8)
            is_learnt = self._is_learnt[rows[part]]
            _vote(*self._stems(rows[part]), is_learnt, self._dictionary, nearby, best, scores, votes[part])
        return votes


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
    for row in range(-REACH, len(sources)):
        leaving, entering = row - REACH - 1, row + REACH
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
        for other in range(row - REACH, row + REACH + 1):
            if rows >> (other & 7) & 1:
                other_counts = other != row and is_learnt[other]
                in_other = other_counts and holds(sources[other], word)
                score = dice(
                    together[word, rank] - in_own - in_other,
                    source_counts[word] - is_learnt[row] - in_other,
                    target_counts[partner] - in_own - other_counts,
                )
                best[other - row + REACH] = max(best[other - row + REACH], score)


@kernel
def _winner(scores: Array) -> int:
    """The shift, which may be 0, that clearly beats every other."""
    winner, runner_up = 0, 0.0
    for place in range(1, len(scores)):
        runner_up = max(runner_up, min(scores[place], scores[winner]))
        winner = place if scores[place] > scores[winner] else winner
    return winner - REACH if scores[winner] - runner_up > _MARGIN else _UNDECIDED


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
