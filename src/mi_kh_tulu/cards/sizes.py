"""Find the split sizes that someone has typed into a README."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from mi_kh_tulu.cards.outline import Outline, Table, Text
from mi_kh_tulu.release import TEST, TRAIN, VALIDATION, ConfigRecord, config_named

Configs = Mapping[str, ConfigRecord]
_SPLITS = {"train": TRAIN, "training": TRAIN, "test": TEST, "benchmark": TEST}
_SPLITS |= dict.fromkeys(("validation", "valid", "val", "dev"), VALIDATION)
_SPLIT = f"({'|'.join(_SPLITS)})"
_ROWS = "(?:rows|sentence pairs|pairs|sentences|examples|lines|size|count)"
_NUMBER = r"\d{1,3}(?:[, \u202f]\d{2,3})+|\d+"
# These mark a figure that is not meant as the exact size of today's files.
_OTHER_FIGURES = re.compile(
    r"\b(before|original\w*|raw|remov\w+|dropp\w+|earlier|previous\w*|old|v\d+|version|tokens|words"
    r"|about|around|over|than|least|most|nearly|roughly|approx\w*|only|first|which|that)\b",
    re.IGNORECASE,
)


class StatedSize(NamedTuple):
    line: int
    """Counted from 0."""
    config: str
    split: str
    rows: int


def split_named(label: str) -> str | None:
    found = re.fullmatch(rf"#? ?{_SPLIT}(?: set| split)?(?: \(?{_ROWS}\)?)?", label.lower())
    return _SPLITS[found[1]] if found else None


def stated_sizes(outline: Outline, configs: Configs) -> list[StatedSize]:
    in_tables = [size for table in outline.tables for size in sizes_in_table(table, configs)]
    return sorted(in_tables + [size for text in outline.paragraphs for size in _sizes_in_text(text, configs)])


def sizes_in_table(table: Table, configs: Configs) -> Iterator[StatedSize]:
    """Splits may be its columns or its rows. A table without train more likely holds scores."""
    header, *rows = table.rows
    if TRAIN not in map(split_named, [*header, *(row[0] for row in rows)]) or _OTHER_FIGURES.search(table.heading):
        return
    for line, row in enumerate(rows, table.lines.start + 2):
        for column, cell in zip(header[1:], row[1:], strict=True):
            split, label = (split_named(row[0]), column) if split_named(row[0]) else (split_named(column), row[0])
            if not split or not re.fullmatch(_NUMBER, cell) or _OTHER_FIGURES.search(label):
                continue
            if re.fullmatch(_ROWS, label.lower()):
                config = _subject(table.heading, configs)
            else:
                config = config_named(label, configs)
            if config:
                yield StatedSize(line, config, split, _number(cell))


def _sizes_in_text(paragraph: Text, configs: Configs) -> Iterator[StatedSize]:
    """Only plain statements, such as "en-tulu has 7,605 training rows"."""
    for sentence in re.split(r"[.;!?]\s", paragraph.text.lower()):
        statement = re.fullmatch(r"(.*?)\b(?:has|have|holds?|contains?|are) (\d.*)", sentence)
        if statement and not _OTHER_FIGURES.search(sentence):
            for number, split in re.findall(rf"(?<![\d.,])({_NUMBER}) {_SPLIT} {_ROWS}", statement[2]):
                if config := _subject(statement[1], configs):
                    yield StatedSize(paragraph.lines.start, config, _SPLITS[split], _number(number))


def _subject(text: str, configs: Configs) -> str | None:
    return next(iter(configs)) if len(configs) == 1 else config_named(text, configs)


def _number(text: str) -> int:
    return int(re.sub(r"\D", "", text))
