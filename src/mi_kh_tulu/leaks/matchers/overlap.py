"""Criteria on shared tokens: Jaccard of token sets, and shared n-grams.

Both use a prefix filter. An evaluation row's members are ordered rarest first, and a reference row that has
none of the first few cannot share enough. The prefix shrinks as better matches are found, so boilerplate that
every row holds soon costs nothing.
"""

import numpy as np

from mi_kh_tulu.arrays import Array, kernel, offsets_of, scratch, unsigned
from mi_kh_tulu.leaks.batch import Matches, Reference, Search
from mi_kh_tulu.text import ABSENT, Forms, Lexicon, Parts, Texts, same

Sets = tuple[Array, Array]
"""Members, and the offset of each row's first."""


def _distinct(ids: Array, offsets: Array, count: int) -> Sets:
    """Each row's ids without repeats and without `ABSENT`."""
    members, member_offsets = scratch(len(ids) + 1, np.int32), np.zeros(len(offsets), np.int64)
    _drop_repeats(ids, offsets, np.full(count + 1, -1, np.int32), members, member_offsets)
    return members[: member_offsets[-1]], member_offsets


class Tokens:
    """Numbers for the tokens of one evaluation side."""

    def __init__(self, forms: Forms, side: int) -> None:
        self.side, self.lexicon, self.offsets = side, Lexicon(forms.tokens), forms.token_offsets

    def find(self, reference: Reference) -> Array:
        return reference.once(self, self.side, lambda forms: self.lexicon.find(forms.tokens))


class SetIndex:
    """Evaluation rows as sets, filed under each member that a match above `ratio` could have as its rarest."""

    def __init__(self, ids: Array, offsets: Array, count: int, ratio: tuple[int, int]) -> None:
        members, self.offsets = _distinct(ids, offsets, count)
        self.count, self.sizes = count, np.diff(self.offsets)
        self.rows = np.repeat(np.arange(len(self.sizes), dtype=np.int32), self.sizes)
        rarity = np.bincount(members, minlength=count)[members]
        self.members = members[np.argsort(self.rows.astype(np.int64) << 32 | rarity, kind="stable")]
        reach = self.offsets[self.rows + 1] - np.arange(len(members))
        filed = np.flatnonzero(reach * ratio[1] >= self.sizes[self.rows] * ratio[0])
        filed = filed[np.argsort(self.members[filed], kind="stable")]
        self._postings = np.stack([self.rows[filed], reach[filed]], axis=1).astype(np.int32)
        self._posting_offsets = offsets_of(np.bincount(self.members[filed], minlength=count))
        self._ratio = ratio

    def best(self, sets: Sets, search: Search, tokens: tuple[Parts, Array, Array], jaccard: bool) -> Matches:
        found = Matches.none(search)
        postings = self._postings.copy(), self._posting_offsets, self._posting_offsets[1:].copy()
        marks = np.full(self.count, -1, np.int32), np.full(len(self.sizes), -1, np.int32)
        # With more unknown tokens than this, a row is too large for any evaluation row.
        strangers = scratch(
            self.sizes.max(initial=0) * self._ratio[1] // self._ratio[0] + 1 if jaccard else 0, np.int64
        )
        _best_overlaps(
            sets, (self.members, self.offsets), postings, marks, self._ratio, jaccard, tokens, strangers,
            search.for_reference, search.own, (found.scores, found.partners),
        )  # fmt: skip
        return found


def _token_parts(tokens: Tokens, reference: Reference) -> tuple[Parts, Array, Array]:
    forms = reference.forms[tokens.side]
    return forms.tokens.parts, tokens.find(reference), forms.token_offsets


class JaccardMatcher:
    def __init__(self, tokens: Tokens, ratio: tuple[int, int]) -> None:
        self._tokens = tokens
        self._index = SetIndex(tokens.lexicon.ids, tokens.offsets, len(tokens.lexicon), ratio)

    def match(self, reference: Reference, search: Search) -> Matches:
        _, ids, offsets = tokens = _token_parts(self._tokens, reference)
        return self._index.best(_distinct(ids, offsets, self._index.count), search, tokens, jaccard=True)


class GramMatcher:
    """Finds the row that shares the most n-grams. Whether they add up to a leak is known only after the scan."""

    def __init__(self, tokens: Tokens, length: int) -> None:
        self._tokens, self._length = tokens, length
        windows, offsets = self._windows(tokens.lexicon.ids, tokens.offsets)
        self._grams = Lexicon(windows)
        self.index = SetIndex(self._grams.ids, offsets, len(self._grams), (0, 1))

    def _windows(self, ids: Array, token_offsets: Array) -> tuple[Texts, Array]:
        starts, offsets = scratch(len(ids) + 1, np.int64), np.zeros(len(token_offsets), np.int64)
        _known_windows(ids, token_offsets, self._length, starts, offsets)
        starts = starts[: offsets[-1]]
        return Texts(ids.view(np.uint32), starts, starts + self._length), offsets

    def held(self, reference: Reference) -> Sets:
        """The evaluation n-grams that each reference row holds."""

        def compute(forms: Forms) -> Sets:
            windows, offsets = self._windows(self._tokens.find(reference), forms.token_offsets)
            return _distinct(self._grams.find(windows), offsets, len(self._grams))

        return reference.once(self, self._tokens.side, compute)

    def match(self, reference: Reference, search: Search) -> Matches:
        return self.index.best(self.held(reference), search, _token_parts(self._tokens, reference), jaccard=False)

    def covered(self, present: Array) -> Array:
        """For each evaluation row, how many of its n-grams are marked in `present`."""
        return np.bincount(self.index.rows[present[self.index.members]], minlength=len(self.index.sizes))

    def covered_by(self, rows: Array) -> Array:
        """Which n-grams belong to the evaluation rows marked in `rows`."""
        return np.bincount(self.index.members[rows[self.index.rows]], minlength=self.index.count) > 0

    def grams_of(self, row: int) -> Array:
        return self.index.members[self.index.offsets[row] : self.index.offsets[row + 1]]

    def spell(self, grams: Array) -> list[str]:
        token_ids = self._grams.entries.points[self._grams.entries.starts[grams, None] + np.arange(self._length)]
        words = self._tokens.lexicon.entries.take(token_ids.ravel()).to_strings()
        return [" ".join(words[start : start + self._length]) for start in range(0, len(words), self._length)]


@kernel
def _drop_repeats(ids: Array, offsets: Array, marks: Array, members: Array, member_offsets: Array) -> None:
    count = 0
    for row in range(len(offsets) - 1):
        marks[0] = row  # The place of `ABSENT`.
        for at in range(offsets[row], offsets[row + 1]):
            members[unsigned(count)] = member = ids[unsigned(at)]
            count += marks[unsigned(member + 1)] != row
            marks[unsigned(member + 1)] = row
        member_offsets[row + 1] = count


@kernel
def _known_windows(ids: Array, token_offsets: Array, length: int, starts: Array, offsets: Array) -> None:
    count = 0
    for row in range(len(token_offsets) - 1):
        run = 0
        for at in range(token_offsets[row], token_offsets[row + 1]):
            run = (run + 1) * (ids[unsigned(at)] != ABSENT)
            starts[unsigned(count)] = at + 1 - length
            count += run >= length
        offsets[row + 1] = count


@kernel
def _count_strangers(tokens: tuple[Parts, Array, Array], row: int, strangers: Array) -> int:
    """The number of distinct tokens in a row that no evaluation row has, up to `len(strangers)`."""
    (points, starts, ends), ids, offsets = tokens
    count = 0
    for token in range(offsets[row], offsets[row + 1]):
        if ids[token] == ABSENT and count < len(strangers):
            for earlier in strangers[:count]:
                if same(points[starts[token] : ends[token]], points[starts[earlier] : ends[earlier]]):
                    break
            else:
                strangers[count] = token
                count += 1
    return count


@kernel
def _best_overlaps(
    sets: Sets,
    evaluation: Sets,
    postings: tuple[Array, Array, Array],
    marks: tuple[Array, Array],
    ratio: tuple[int, int],
    jaccard: bool,
    tokens: tuple[Parts, Array, Array],
    strangers: Array,
    for_reference: bool,
    own: Array,
    found: tuple[Array, Array],
) -> None:
    """Score by Jaccard, or else by the share of the evaluation row's members that the reference row has."""
    (members, offsets), (entries, entry_starts, entry_ends) = evaluation, postings
    (held, visited), (scores, partners) = marks, found
    for row in range(len(sets[1]) - 1):
        if for_reference and scores[row] >= 1:
            continue
        known = sets[0][sets[1][row] : sets[1][row + 1]]
        for member in known:
            held[unsigned(member)] = row
        row_size, size_is_exact = len(known), not jaccard
        for member in known:
            entry = entry_ends[unsigned(member)]
            while entry > entry_starts[unsigned(member)]:
                entry -= 1
                other, reach = entries[entry, 0], entries[entry, 1]
                size, seeker = offsets[other + 1] - offsets[other], row if for_reference else other
                # `reach` is the most that the two can share if this is their rarest shared member.
                most = min(reach, len(known))
                union = size + row_size - most if jaccard else size
                if most * ratio[1] < union * ratio[0] or most / union <= scores[seeker]:
                    if not for_reference and reach / size <= scores[other]:
                        entry_ends[member] = last = entry_ends[member] - 1
                        entries[entry, 0], entries[entry, 1] = entries[last, 0], entries[last, 1]
                    continue
                if visited[other] == row or own[other] == row:
                    continue
                visited[other], shared = row, 0
                for at in range(offsets[other], offsets[other + 1]):
                    shared += held[unsigned(members[unsigned(at)])] == row
                if not size_is_exact and shared * ratio[1] >= (size + row_size - shared) * ratio[0]:
                    row_size, size_is_exact = row_size + _count_strangers(tokens, row, strangers), True
                union = size + row_size - shared if jaccard else size
                if shared * ratio[1] >= union * ratio[0] and shared / union > scores[seeker]:
                    scores[seeker], partners[seeker] = shared / union, other if for_reference else row
                    if for_reference:
                        break
            if for_reference and partners[row] >= 0:
                break
