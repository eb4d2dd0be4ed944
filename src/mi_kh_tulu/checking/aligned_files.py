"""Find the files of a folder that are line-aligned, as `train.en` and `train.hi`, or `en/a.txt` and `hi/a.txt`."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mi_kh_tulu.corpus import COMPRESSIONS, FORMAT_OF_SUFFIX, InputFile
from mi_kh_tulu.text import language, named_language

_WORD = re.compile(r"[^\W_]+(?:_[A-Z][a-z]{3}\b|_[A-Z]{2}\b)?")
_SOURCE = re.compile("src|source|input|l1|lang1")
_SIDE = re.compile(f"{_SOURCE.pattern}|tgt|trg|target|output|ref|reference|l2|lang2")
_SPLITS = ("train", "dev", "devtest", "val", "valid", "validation", "test", "eval")


class _Length(NamedTuple):
    lines: int
    last_text: int
    """Blank lines at the end shift nothing."""


def aligned_groups(files: Sequence[InputFile]) -> list[list[int]]:
    """The positions of files whose names differ only in a language or a side, and that have as many lines."""
    words = [_words(file.name) for file in files]
    left, groups = dict.fromkeys(range(len(files))), []
    for from_end in range(max(map(len, words), default=0) + 1):
        alike = defaultdict(list)
        for number in left:
            kept = [word for place, word in enumerate(reversed(words[number]), 1) if place != from_end]
            alike[tuple(kept), files[number].name.count("/")].append(number)
        for numbers in (numbers for numbers in alike.values() if len(numbers) > 1):
            if from_end:
                labels = {number: words[number][-from_end] for number in numbers if len(words[number]) >= from_end}
                numbers = _in_languages(labels, files)
            elif not all(_SIDE.search(files[number].name.lower()) for number in numbers):
                continue
            for group in _of_one_length(numbers, files) if len(numbers) > 1 else ():
                groups.append(sorted(group, key=lambda number: _source_first(files[number].name)))
                for number in group:
                    del left[number]
    return groups


def _words(name: str) -> list[str]:
    return [
        word for word in _WORD.findall(name) if not _SIDE.fullmatch(word.lower()) and f".{word}" not in COMPRESSIONS
    ]


def _in_languages(labels: dict[int, str], files: Sequence[InputFile]) -> list[int]:
    if {"aa", "ab"} <= set(labels.values()):  # The pieces that `split` makes.
        return []
    return [number for number, label in labels.items() if _may_be_language(label, files[number].name)]


def _may_be_language(label: str, name: str) -> bool:
    if not label[0].isalpha() or label.lower() in _SPLITS or f".{label}" in (*FORMAT_OF_SUFFIX, ".txt"):
        return False
    # No table has every label that people give a language, so any other suffix counts.
    return (label.isalpha() and (len(label) == 2 or f".{label}." in f"{name}.")) or bool(named_language(label))


def _of_one_length(numbers: list[int], files: Sequence[InputFile]) -> Iterator[list[int]]:
    lengths = {number: _length(files[number]) for number in numbers}
    while lengths:
        lines, last_text = next(iter(lengths.values()))
        group = [
            number for number, other in lengths.items() if max(last_text, other.last_text) <= min(lines, other.lines)
        ]
        lengths = {number: length for number, length in lengths.items() if number not in group}
        if len(group) > 1:
            yield group


def _length(file: InputFile) -> _Length:
    lines = last_text = 0
    for block in file.blocks():
        lines = block.first_line + block.data.count(b"\n") - block.data.endswith(b"\n")
        if text := block.data.rstrip():
            last_text = lines - block.data.count(b"\n", len(text)) + block.data.endswith(b"\n")
    return _Length(lines, last_text)


def _source_first(name: str) -> tuple[bool, int]:
    """As in a `translation` object, English is the source, or else Hindi."""
    words = _WORD.findall(name)[::-1]
    code = next((language(word).code for word in words if named_language(word)), "")
    return not any(_SOURCE.fullmatch(word.lower()) for word in words), {"en": 0, "hi": 1}.get(code, 2)
