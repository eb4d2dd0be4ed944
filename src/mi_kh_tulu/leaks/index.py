"""The index of the evaluation side, and the scan of one reference batch against it."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from mi_kh_tulu.arrays import Array
from mi_kh_tulu.leaks.batch import NOBODY, Batch, Matcher, Reference, Search
from mi_kh_tulu.leaks.findings import CLEAN, Best, Findings
from mi_kh_tulu.leaks.matchers.contained import ContainedMatcher
from mi_kh_tulu.leaks.matchers.equal import EqualMatcher, PairMatcher, Sentences, SwappedMatcher
from mi_kh_tulu.leaks.matchers.near import NearMatcher
from mi_kh_tulu.leaks.matchers.overlap import GramMatcher, JaccardMatcher, Sets, Tokens
from mi_kh_tulu.leaks.orientation import Orientation, Votes
from mi_kh_tulu.leaks.policy import SOURCE, TARGET, Criterion, Policy
from mi_kh_tulu.log import Finding
from mi_kh_tulu.rows import Row
from mi_kh_tulu.text import LONGEST_COUNTED, Forms, length_counts


class Offenders(NamedTuple):
    """The rows of one batch that match an evaluation row, and the n-grams that each row of the batch holds."""

    best: Best
    held: dict[int, Sets]
    rows: int


class Index:
    """Evaluation rows, indexed for every criterion of a policy. It never changes, so threads can share it."""

    def __init__(self, evaluation: Sequence[Batch], policy: Policy) -> None:
        self.evaluation, self.policy = evaluation, policy
        self.rows: list[Row] = [row for batch in evaluation for row in batch.rows.to_list()]
        is_pair = np.concatenate([np.full(len(batch.rows), batch.is_pair) for batch in evaluation])
        source, target = (Forms(pa.concat_arrays([b.column(side) for b in evaluation])) for side in (SOURCE, TARGET))
        sides = source, target
        sentences = cache(lambda form: Sentences(sides, form))
        tokens = cache(lambda side: Tokens(sides[side], side))

        def matcher(criterion: Criterion) -> Matcher:
            side = criterion.side or SOURCE
            match criterion.matcher:
                case "pair":
                    return PairMatcher(sentences(criterion.form), is_pair)
                case "swapped":
                    return SwappedMatcher(sentences(criterion.form), sides, is_pair)
                case "equal":
                    return EqualMatcher(sentences(criterion.form), side, side)
                case "near":
                    return NearMatcher(sides[side], side, policy.ratio("near"))
                case "ngram":
                    return GramMatcher(tokens(side), policy.ngram_length)
                case "jaccard":
                    return JaccardMatcher(tokens(side), policy.ratio("jaccard"))
                case "contained":
                    return ContainedMatcher(sides[side], side)

        in_use = {None: is_pair.any(), SOURCE: source.key.lengths.any(), TARGET: target.key.lengths.any()}
        self._matchers = {rank: matcher(c) for rank, c in enumerate(policy.criteria) if in_use[c.side]}
        self.gram_matchers = {rank: m for rank, m in self._matchers.items() if isinstance(m, GramMatcher)}
        self._is_mirrored = all(not batch.is_pair and len(batch.sides) == 2 for batch in evaluation)
        self._orientation = Orientation([batch.rows for batch in evaluation], policy)

    def __len__(self) -> int:
        return len(self.rows)

    def _applicable(self, reference: Reference) -> Iterator[tuple[int, Matcher]]:
        # With one column on both sides, a target criterion could only repeat its source twin, which comes first.
        # N-grams are the exception, since they pool with those of other corpora.
        is_mirrored = self._is_mirrored and not reference.is_pair and len(reference.forms) == 2
        for rank, matcher in self._matchers.items():
            side = self.policy.criteria[rank].side
            if is_mirrored and side == TARGET and rank not in self.gram_matchers:
                continue
            if reference.is_pair if side is None else side in reference.forms:
                yield rank, matcher

    def no_findings(self) -> Findings:
        sharers = {rank: Best.empty(len(self)) for rank in self.gram_matchers}
        holders = {rank: np.zeros(matcher.index.count, np.int64) for rank, matcher in self.gram_matchers.items()}
        return Findings(Best.empty(len(self)), sharers, holders, {}, np.zeros(LONGEST_COUNTED + 1, np.int64))

    def scan(self, batch: Batch, start: int, hints: Findings, own: Array | None) -> tuple[Findings, Votes]:
        """Scan reference rows that begin at position `start`.

        `own` gives each evaluation row's own position, if the reference includes it. Then only the fact of a leak
        is sought, not the best match.
        """
        reference, found, known = Reference(batch), self.no_findings(), hints.pairwise
        own_row = np.full(len(self), NOBODY) if own is None else own - start
        for rank, matcher in self._applicable(reference):
            floor = known.floor(rank if own is None else CLEAN)
            if isinstance(matcher, GramMatcher):
                found.holders[rank] += np.bincount(matcher.held(reference)[0], minlength=matcher.index.count)
                if own is None:
                    search = Search(np.maximum(floor, hints.sharers[rank].floor(rank)), own_row, False)
                    found.sharers[rank] = found.sharers[rank].improved(rank, matcher.match(reference, search))
            elif (floor < 1).any():
                matches = matcher.match(reference, Search(floor, own_row, False))
                matches.partners[matches.scores <= floor] = NOBODY
                found.pairwise, known = found.pairwise.improved(rank, matches), known.improved(rank, matches)
        partners = found.partners()
        found.matches = dict(zip((partners + start).tolist(), batch.rows.take(partners).to_list(), strict=True))
        for best in (found.pairwise, *found.sharers.values()):
            best.partners[best.partners != NOBODY] += start
        found.lengths = length_counts(*reference.forms.values())
        return found, self._orientation.votes(batch.rows)

    def offenders(self, batch: Batch) -> tuple[Offenders, Votes]:
        reference, best, held = Reference(batch), Best.empty(len(batch.rows)), {}
        for rank, matcher in self._applicable(reference):
            if isinstance(matcher, GramMatcher):
                held[rank] = matcher.held(reference)
            else:
                search = Search(best.floor(rank), np.full(len(self), NOBODY), True)
                best = best.improved(rank, matcher.match(reference, search))
        rows = int(length_counts(*reference.forms.values()).sum())
        return Offenders(best, held, rows), self._orientation.votes(batch.rows)

    def pooled(self, rank: int, present: Array) -> tuple[Array, Array]:
        """Which rows leak by an n-gram criterion, given the n-grams `present`, and each row's containment."""
        matcher, (numerator, denominator) = self.gram_matchers[rank], self.policy.ratio("ngram")
        covered, sizes = matcher.covered(present), np.maximum(matcher.index.sizes, 1)
        return covered * denominator >= sizes * numerator, covered / sizes

    def verdicts(self, findings: Findings) -> Best:
        best = findings.pairwise
        for rank, sharer in findings.sharers.items():
            leaking, shares = self.pooled(rank, findings.holders[rank] > 0)
            best = best.then(Best(sharer.ranks, shares, np.where(leaking, sharer.partners, NOBODY)))
        return best

    def leaks(self, findings: Findings) -> dict[int, Finding]:
        """By the position of the evaluation row, in order."""
        best = self.verdicts(findings)
        return {
            row: Finding(
                self.rows[row],
                self.policy.criteria[best.ranks[row]].name,
                float(best.scores[row]),
                findings.matches[best.partners[row]],
            )
            for row in np.flatnonzero(best.ranks != CLEAN).tolist()
        }
