"""Find the rows of a JSON file that is one object, or several one after another."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from mi_kh_tulu.arrays import Array, read_only
from mi_kh_tulu.corpus.json.items import items_after
from mi_kh_tulu.corpus.json.parser import JsonError
from mi_kh_tulu.corpus.values import names

_MEMBER = re.compile(rb'\s*("(?:[^"\\]|\\.)*")\s*:\s*')
_RECORDS = re.compile(rb"\[\s*\{")
_SPACE = re.compile(rb"\s*")
_WRAPPERS = ("data", "dataset", "corpus", "splits", "result", "results", "train", "dev", "validation", "test")
_MOST_COLUMNS = 1000
_FEW = 20
"""At most so many fields make one record, or translations one entry of a dictionary."""
_LONGEST_ENTRY = 4096


class Container(NamedTuple):
    """Items of one list or object."""

    starts: Array
    ends: Array
    are_members: bool = False
    """Whether each is a `"key": value`."""

    def pick(self, places: Sequence[int]) -> "Container":
        return self._replace(starts=self.starts[places], ends=self.ends[places])


class Section(NamedTuple):
    """Rows that are each one item of every container. There are several containers in a file saved by column."""

    containers: Sequence[Container]
    keys: Sequence[bytes] = ()
    """The names of the columns, as JSON."""
    is_beside_rows: bool = False
    """For such members as `"version": "1.0"` beside a list of records."""


class _Member(NamedTuple):
    key: bytes
    value: int
    """Where it starts."""

    @property
    def name(self) -> str:
        return self.key[1:-1].decode(errors="replace")


def _after_space(data: bytes, at: int) -> int:
    return _SPACE.match(data, at).end()  # type: ignore[union-attr]


def _container(data: bytes, opening: int) -> Container:
    items = items_after(read_only(data), opening)
    if not items.is_closed or data[items.marks[-1]] != data[opening] + 2:
        raise JsonError(0, int(items.marks[-1]), "a bracket is not closed")
    whole = Container(items.starts, items.ends, data[opening] == ord("{"))
    return whole.pick([]) if _after_space(data, opening + 1) == items.marks[-1] else whole


def _end_of(data: bytes, opening: int, container: Container) -> int:
    return (int(container.ends[-1]) if len(container.ends) else _after_space(data, opening + 1)) + 1


def _members(data: bytes, container: Container) -> Iterator[_Member]:
    for start in container.starts.tolist():
        found = _MEMBER.match(data, start)
        if found is None:
            raise JsonError(0, _after_space(data, start), "a name in double quotes is expected")
        yield _Member(found[1], found.end())


def sections_of(data: bytes) -> list[Section]:
    starts: list[int] = []
    ends: list[int] = []
    at = _after_space(data, 0)
    while at < len(data):
        if data[at] != ord("{"):
            raise JsonError(0, at, "more follows the value" if starts else "an object or a list is expected")
        whole = _container(data, at)
        starts.append(at)
        ends.append(_end_of(data, at, whole))
        at = _after_space(data, ends[-1])
    if len(starts) == 1 and not _is_record(data, whole):
        return _sections_in(data, whole)
    return [Section([Container(np.array(starts, np.int64), np.array(ends, np.int64))])]


def _is_record(data: bytes, container: Container) -> bool:
    """Whether the whole object is one row, such as a single conversation."""
    if len(container.starts) > _FEW:
        return False
    members = list(_members(data, container))
    if any(member.name in ("messages", "conversation") and _RECORDS.match(data, member.value) for member in members):
        return True
    are_scalars = all(data[member.value] not in b"[{" for member in members)
    return are_scalars and 2 * sum(names.is_known(member.name) for member in members) > len(members)


def _sections_in(data: bytes, container: Container) -> list[Section]:
    """Lists hold rows. Any other member is a row itself, as in a dictionary."""
    if len(container.starts) > _MOST_COLUMNS:
        return [Section([container])]
    members = list(_members(data, container))
    inner = {
        place: _container(data, member.value) for place, member in enumerate(members) if data[member.value] in b"[{"
    }
    for place, value in inner.items():
        if (after := _after_space(data, _end_of(data, members[place].value, value))) != container.ends[place]:
            raise JsonError(0, after, "a comma is expected")
    columns = _columns(data, members, inner)
    sections = [Section([inner[n] for n in columns], [members[n].key for n in columns])] if columns else []
    others = []
    for place, member in enumerate(members):
        if place in columns:
            continue
        items, is_wrapper = inner.get(place), member.name.lower() in _WRAPPERS
        is_bulk = len(inner) == 1 and container.ends[place] - member.value > _LONGEST_ENTRY
        if items and items.are_members and (is_wrapper or (is_bulk and not _is_record(data, items))):
            sections += _sections_in(data, items)
        elif items and not items.are_members and (is_wrapper or _holds_rows(data, items, member, len(members))):
            sections.append(Section([items]))
        else:
            others.append(place)
    rest = Section([container.pick(others)], is_beside_rows=bool(sections))
    return [*sections, rest] if others else sections


def _holds_rows(data: bytes, items: Container, member: _Member, member_count: int) -> bool:
    """Otherwise the list holds the translations of its key."""
    is_named = member_count <= _FEW and names.last_word(member.name) in names.TEXT
    return _has_records(data, items) or len(items.starts) > _FEW or is_named or member_count == 1


def _has_records(data: bytes, items: Container) -> bool:
    return len(items.starts) > 0 and data[_after_space(data, int(items.starts[0]))] in b"[{"


def _columns(data: bytes, members: list[_Member], inner: dict[int, Container]) -> list[int]:
    """The members that are columns of one table: lists of one length, or objects with the same row numbers as keys."""
    if not inner:
        return []
    height = max(len(items.starts) for items in inner.values())
    tall = [n for n, items in inner.items() if len(items.starts) == height and members[n].name.lower() not in _WRAPPERS]
    lists = [n for n in tall if not inner[n].are_members]
    is_table = any(not _has_records(data, inner[n]) for n in lists) and (
        height > _FEW or any(names.is_known(members[n].name) for n in lists)
    )
    if height and len(lists) > 1 and is_table:
        return lists
    numbered = [n for n in tall if height and inner[n].are_members and _first_key(data, inner[n]).isdigit()]
    keys = [[member.key for member in _members(data, inner[n])] for n in numbered]
    return numbered if all(column == keys[0] for column in keys) else []


def _first_key(data: bytes, items: Container) -> str:
    return next(_members(data, items)).name


def row_texts(data: bytes, section: Section, rows: range) -> list[bytes]:
    """Each of some rows as a JSON text of its own."""
    columns = []
    for container in section.containers:
        spans = zip(container.starts[rows].tolist(), container.ends[rows].tolist(), strict=True)
        if section.keys and container.are_members:
            spans = zip(
                (member.value for member in _members(data, container.pick(rows))),
                container.ends[rows].tolist(),
                strict=True,
            )
        columns.append([data[start:end] for start, end in spans])
    if section.keys:
        return [
            b"{%s}" % b",".join(map(b":".join, zip(section.keys, row, strict=True)))
            for row in zip(*columns, strict=True)
        ]
    return [b"{%s}" % text for text in columns[0]] if section.containers[0].are_members else columns[0]


def without_items(data: bytes, dropped: Sequence[tuple[int, int]]) -> Iterator[bytes]:
    """The file without some items, given as their spans. Each goes with the comma after it, or else the one before."""
    runs: list[list[int]] = []
    for start, end in sorted(dropped):
        if runs and start == runs[-1][1] + 1 and data[start - 1] == ord(","):
            runs[-1][1] = end
        else:
            runs.append([start, end])
    at = 0
    for start, end in runs:
        if data[end : end + 1] == b",":
            end += 1
        else:
            start -= data[start - 1 : start] == b","
            end = start + len(data[start:end].rstrip())
        yield data[at:start]
        at = end
    yield data[at:]
