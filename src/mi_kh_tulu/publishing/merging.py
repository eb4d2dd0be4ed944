"""Apply the Hub's edits to our own version of a list of rows or paragraphs."""

from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Sequence
from typing import TypeVar

Item = TypeVar("Item", bound=Hashable)


def numbered(items: Iterable[Item]) -> list[tuple[Item, int]]:
    """Each with the number of its earlier repeats, so that no two are equal."""
    seen: Counter[Item] = Counter()
    distinct = []
    for item in items:
        distinct.append((item, seen[item]))
        seen[item] += 1
    return distinct


def merge(base: Iterable[Item], theirs: Sequence[Item], ours: Sequence[Item]) -> list[Item]:
    """`ours` without what they have removed from `base`, and with what they have added, beside its neighbour."""
    before, now = set(numbered(base)), numbered(theirs)
    removed = before.difference(now)
    kept = [item for item in numbered(ours) if item not in removed]
    positions = {item: position for position, item in enumerate(kept)}
    inserted = _insertions(now, before, positions)
    merged = []
    for position, (item, _) in enumerate(kept):
        merged += [*inserted.get(position, ()), item]
    return merged + inserted.get(len(kept), [])


def _insertions(
    theirs: list[tuple[Item, int]], base: Collection[tuple[Item, int]], positions: dict[tuple[Item, int], int]
) -> dict[int, list[Item]]:
    """An item goes after the one before it. If we no longer have that one, it goes before the next that we have."""
    inserted: dict[int, list[Item]] = {}
    place: int | None = 0
    waiting: list[Item] = []
    for item in theirs:
        if item in positions:
            if waiting:
                inserted.setdefault(positions[item], []).extend(waiting)
            place, waiting = positions[item] + 1, []
        elif item in base:
            place = None
        elif place is None:
            waiting.append(item[0])
        else:
            inserted.setdefault(place, []).append(item[0])
    inserted.setdefault(len(positions), []).extend(waiting)
    return inserted
