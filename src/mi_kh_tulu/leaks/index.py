"""The index of the evaluation side, and the scan of one reference batch against it."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from mi_kh_tulu.arrays import Array, release_memory
from mi_kh_tulu.leaks.batch import Batch
from mi_kh_tulu.leaks.excerpts import Places, excerpts, stretches
from mi_kh_tulu.leaks.findings import CLEAN, Best, Findings, Match
from mi_kh_tulu.leaks.long_texts import Limits
from mi_kh_tulu.leaks.matchers.ngram import NgramMatcher
from mi_kh_tulu.leaks.needles import EvaluationRows, Needles
from mi_kh_tulu.leaks.policy import Policy
from mi_kh_tulu.leaks.reference import Reference
from mi_kh_tulu.leaks.rule import Caught, Rule
from mi_kh_tulu.log import Finding
from mi_kh_tulu.rows import Rows, TextRows
from mi_kh_tulu.text import LONGEST_COUNTED, Lexicon, tuples

_MANY_ROWS = 100_000


class Offenders(NamedTuple):
    """The rows of one batch that match an evaluation row by themselves, in order."""

    positions: Array
    ranks: Array
    scores: Array
    partners: Array
    places: Places
    rows: int
    """Of all the batch's rows, those with any text."""
    held: tuple[Array, Array] | None = None
    """Where n-grams are pooled: rows of the batch, and beside each an n-gram that it holds."""


class Index:
    """Evaluation rows, indexed for every criterion of a policy. It never changes, so threads can share it."""

    def __init__(self, evaluation: Sequence[Batch], policy: Policy) -> None:
        self.evaluation, self.policy, self.rows = evaluation, policy, EvaluationRows(evaluation)
        groups = [batch.groups for batch in evaluation if batch.groups is not None]
        needles, rules = Needles(evaluation, policy), []
        self._limits = Limits.of(needles)
        self.too_short = np.ones(len(self), np.bool_)
        """The rows of which neither side would be found inside a longer text."""
        for _, group in groupby(policy.criteria, lambda criterion: criterion.search):
            twins = list(group)
            rule = Rule(needles, twins, policy.criteria.index(twins[0]), np.concatenate(groups) if groups else None)
            if len(rule.owners.rows):
                rules.append(rule)
            release_memory()
            if twins[0].unit != "text" and twins[0].side is not None:
                self.too_short[rule.owners.rows] = False
        del needles
        release_memory()
        self._pooled = next((rule for rule in rules if isinstance(rule.matcher, NgramMatcher)), None)
        self._rules = [rule for rule in rules if rule is not self._pooled]
        if ngrams := self.ngrams:
            self.too_short[ngrams.owners.rows[np.diff(ngrams.members.offsets)[ngrams.owners.ids] > 0]] = False

    def __len__(self) -> int:
        return len(self.rows)

    def __reduce__(self) -> tuple[Any, ...]:
        return Index, (self.evaluation, self.policy)  # The rows are far smaller than what is made of them.

    @cached_property
    def ngrams(self) -> NgramMatcher | None:
        """The matcher of the criterion that pools rows, if the policy has one."""
        return self._pooled.matcher if self._pooled and isinstance(self._pooled.matcher, NgramMatcher) else None

    @property
    def pooled_rank(self) -> int:
        return int(self._pooled.ranks[0]) if self._pooled else CLEAN

    def batches(self, rows: TextRows) -> Iterator[TextRows]:
        """A scan takes some 40 times the memory of its batch. Beside a large index, that is worth saving."""
        return rows.batches(4 if len(self) > _MANY_ROWS else 1)

    def no_findings(self) -> Findings:
        sharers = Best.empty(len(self) if self.ngrams else 0)
        holders = np.zeros(self.ngrams.count if self.ngrams else 0, np.int64)
        return Findings(Best.empty(len(self)), sharers, holders, np.zeros(LONGEST_COUNTED + 1, np.int64))

    def scan(self, batch: Batch, hints: Findings) -> Findings:
        """Scan one batch. Where rows have groups, only the fact of a leak is sought, not the best match."""
        reference, found = Reference(batch, self.policy, self._limits), self.no_findings()
        known = Best(hints.pairwise.ranks.copy(), hints.pairwise.scores.copy(), {})
        self._record(reference, self._improve(reference, known), found.pairwise)
        if self._pooled and self.ngrams:
            found.holders[:] = np.bincount(self.ngrams.held(reference)[1], minlength=self.ngrams.count)
            outranked = known.ranks < self.pooled_rank
            shared = Best(np.where(outranked, known.ranks, hints.sharers.ranks), hints.sharers.scores, {})
            if batch.groups is None and (caught := self._pooled.improvements(reference, shared)):
                self._record(reference, [caught], found.sharers)
        found.lengths[:] = reference.lengths
        return found

    def leaking_from(self, batch: Batch) -> Array:
        """Which rows leak from a single row of this batch. It spares the making of their matches."""
        known = Best.empty(len(self))
        self._improve(Reference(batch, self.policy, self._limits), known)
        return np.asarray(known.ranks != CLEAN)

    def _improve(self, reference: Reference, known: Best) -> list[Caught]:
        catches = []
        for rule in self._rules:
            if caught := rule.improvements(reference, known):
                known.ranks[caught.rows], known.scores[caught.rows] = caught.ranks, caught.hits.scores
                catches.append(caught)
        return catches

    def _record(self, reference: Reference, catches: Sequence[Caught], best: Best) -> None:
        """Each rule's ranks come after those of the rules before it, so no row is caught twice."""
        rows, ranks, scores, positions, places = self._joined(reference, catches)
        best.ranks[rows], best.scores[rows] = ranks, scores
        if len(rows) and reference.batch.groups is None:
            # Many evaluation rows may have one match, which is costly to make.
            distinct = Lexicon(tuples(positions, *(np.column_stack(places).T + 1)))
            firsts, which = distinct.first_rows(), distinct.ids
            matches = self._matches(reference.batch.rows, positions[firsts], places.take(firsts))
            best.matches.update(zip(rows.tolist(), map(matches.__getitem__, which.tolist()), strict=True))

    def _joined(self, reference: Reference, catches: Sequence[Caught]) -> tuple[Array, Array, Array, Array, Places]:
        """The evaluation rows, ranks, scores, reference rows and places of all the catches."""
        catches = [caught for caught in catches if len(caught.rows)]
        columns = [(c.rows, c.ranks, c.hits.scores, reference.rows[c.hits.readings]) for c in catches]
        empty = np.zeros(0, np.int64), np.zeros(0, np.int8), np.zeros(0), np.zeros(0, np.int64)
        rows, ranks, scores, positions = map(np.concatenate, zip(*columns, empty, strict=True))
        places = Places.concat([Places.of(reference, self.policy.criteria, c.ranks, c.hits.places) for c in catches])
        return rows, ranks, scores, positions, places

    def _matches(self, rows: Rows | TextRows, positions: Array, places: Places) -> list[Match]:
        if isinstance(rows, TextRows):
            return excerpts(rows, positions, places)
        # Rows in columns are sentences, and a build's log must hold each dropped row whole.
        rows = rows.take(positions)
        if not self.policy.is_strict:
            return list(map(Match, rows.to_list()))
        places = places.shifted((np.arange(len(rows)) - positions) * len(rows.columns))
        return list(map(Match, rows.to_list(), stretches(TextRows.of(rows), places)))

    def offenders(self, batch: Batch) -> Offenders:
        reference = Reference(batch, self.policy, self._limits)
        settled, catches = np.zeros(len(batch.rows), np.bool_), []
        for rule in self._rules:
            if not settled.all():
                catches.append(rule.offences(reference, settled))
                settled[reference.rows[catches[-1].hits.readings]] = True
        partners, ranks, scores, positions, places = self._joined(reference, catches)
        order, held = np.argsort(positions), self.ngrams.held(reference) if self.ngrams else None
        found = positions[order], ranks[order], scores[order], partners[order], places.take(order)
        return Offenders(*found, int(reference.lengths.sum()), held)

    def offences(self, batch: Batch, offenders: Offenders) -> list[Finding]:
        """The offenders as a log has them, each with the evaluation row that it leaks."""
        shown = self._matches(batch.rows, offenders.positions, offenders.places) if len(offenders.ranks) else []
        reasons = offenders.ranks.tolist(), offenders.scores.tolist(), self.rows.take(offenders.partners)
        return [
            Finding(row, self.policy.criteria[rank].name, score, partner, stretches=own)
            for (row, own), rank, score, partner in zip(shown, *reasons, strict=True)
        ]

    def _pooled_leaks(self, findings: Findings) -> tuple[Array, Array]:
        """The rows that leak by pooled n-grams, and their shares. A row with a group holds its own n-grams once."""
        if not self.ngrams:
            return np.zeros(0, np.int64), np.zeros(0)
        owners, shares = self.ngrams.pooled(findings.holders > (self.evaluation[0].groups is not None))
        return self.ngrams.owners.rows[owners], shares

    def leaking(self, findings: Findings) -> Array:
        leaking: Array = findings.pairwise.ranks != CLEAN
        leaking[self._pooled_leaks(findings)[0]] = True
        return leaking

    def leaks(self, findings: Findings) -> dict[int, Finding]:
        """By the position of the evaluation row, in order."""
        pooled, (rows, shares) = Best.empty(len(self)), self._pooled_leaks(findings)
        pooled.ranks[rows], pooled.scores[rows] = self.pooled_rank, shares
        pooled.matches = {
            row: findings.sharers.matches[row] for row in rows.tolist() if row in findings.sharers.matches
        }
        best = findings.pairwise.then(pooled)
        rows = np.flatnonzero(best.ranks != CLEAN)
        found = zip(
            rows.tolist(), self.rows.take(rows), best.ranks[rows].tolist(), best.scores[rows].tolist(), strict=True
        )
        return {
            position: Finding(
                row, self.policy.criteria[rank].name, score, best.matches[position].row,
                stretches=best.matches[position].stretches,
            )
            for position, row, rank, score in found
        }  # fmt: skip
