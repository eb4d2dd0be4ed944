"""Find the files of a folder that are line-aligned, as `train.en` and `train.hi`, or `en/a.txt` and `hi/a.txt`."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product
from typing import NamedTuple, cast

from mi_kh_tulu.checking.input import Input
from mi_kh_tulu.checking.sources import Source
from mi_kh_tulu.corpus import COMPRESSIONS, FORMAT_OF_SUFFIX, InputFile, open_files, suffix_of
from mi_kh_tulu.text import named_language

_WORD = re.compile(r"[^\W_]+(?:_[A-Z][a-z]{3}\b|_[A-Z]{2}\b)?")
_SOURCE = re.compile("src|source|input|l1|lang1", re.IGNORECASE)
_SIDE = re.compile(f"{_SOURCE.pattern}|tgt|trg|target|output|ref|reference|l2|lang2", re.IGNORECASE)
_SPLITS = ("train", "dev", "devtest", "val", "valid", "validation", "test", "eval")


class _Length(NamedTuple):
    lines: int
    last_text: int

    def fits(self, other: "_Length") -> bool:
        """Blank lines at the end shift nothing."""
        return max(self.last_text, other.last_text) <= min(self.lines, other.lines)


def with_aligned_files_joined(sources: list[Source], most: int | None = None) -> list[Source]:
    """Line-aligned files become one corpus, so that they lose the same lines. More than `most` stay apart."""
    files = {number: source.corpus.files[0] for number, source in enumerate(sources) if _may_be_aligned(source)}
    joined = dict(enumerate(sources))
    for group in _aligned_groups(files):
        if most is None or len(group) <= most:
            members = [joined.pop(number) for number in group]
            given = replace(cast(Input, members[0].corpus.options), languages=None)
            corpus = open_files([files[number] for number in group], given)
            places = tuple(member.places[0] for member in members)
            joined[min(group)] = Source(corpus, places, given.swaps(corpus.name))
    return [joined[number] for number in sorted(joined)]


def _may_be_aligned(source: Source) -> bool:
    corpus = source.corpus
    if source.config or len(corpus.files) != 1 or corpus.files[0].is_stream:
        return False
    if corpus.format in ("tsv", "csv") and suffix_of(corpus.name) not in FORMAT_OF_SUFFIX:
        # A verse number and a tab before each sentence make such a file look like a table.
        ending = re.search(r"\.(\w+?)(\.txt)?$", re.sub(r"\.(gz|xz|zst|bz2)$", "", corpus.name))
        return bool(ending and (_is_language(ending[1]) or _SIDE.fullmatch(ending[1])))
    return corpus.format == "text" and corpus.files[0].size > 0


def _aligned_groups(files: dict[int, InputFile]) -> Iterator[list[int]]:
    """Files whose paths differ in sides and at most one other word, and that have as many lines.

    A word that is known for a language comes first, or `a.en.tok` would go with `a.en.bpe` and not with `a.hi.tok`.
    """
    words = {number: _words(file.name) for number, file in files.items()}
    for needs_language, from_end in product((True, False), range(max(map(len, words.values()), default=0) + 1)):
        alike: dict[tuple[str, ...], dict[int, str]] = defaultdict(dict)
        for number, its in words.items():
            if (place := len(its) - from_end) >= 0:
                alike[(*its[:place], "*", *its[place + 1 :])][number] = its[place] if from_end else ""
        for labels in (labels for labels in alike.values() if len(labels) > 1):
            if {"aa", "ab"} <= set(labels.values()):  # The pieces that `split` makes.
                continue
            if needs_language and from_end and not any(map(_is_language, labels.values())):
                continue
            numbers = [number for number, label in labels.items() if _may_be_language(label, files[number].name)]
            for group in _of_one_length(numbers, files):
                yield sorted(group, key=lambda number: _source_first(files[number].name))
                for number in group:
                    del words[number]


def _words(name: str) -> list[str]:
    return [word for word in _WORD.findall(name) if not _SIDE.fullmatch(word) and f".{word}" not in COMPRESSIONS]


def _is_language(label: str) -> bool:
    if not label[0].isalpha() or label.lower() in (*_SPLITS, "txt"):
        return False
    return (label.isalpha() and len(label) == 2) or bool(named_language(label))


def _may_be_language(label: str, name: str) -> bool:
    """No table has every label that people give a language, so a suffix counts unless it is known for another thing."""
    if not label:
        return any(map(_SIDE.fullmatch, _WORD.findall(name)))
    is_suffix = label.isalpha() and f".{label}." in f"{name}."
    return _is_language(label) or (is_suffix and label.lower() not in (*_SPLITS, "txt", "md"))


def _of_one_length(numbers: Sequence[int], files: dict[int, InputFile]) -> Iterator[list[int]]:
    lengths = {number: _length(files[number]) for number in numbers} if len(numbers) > 1 else {}
    while lengths:
        first = next(iter(lengths.values()))
        group = [number for number, length in lengths.items() if length.fits(first)]
        lengths = {number: length for number, length in lengths.items() if not length.fits(first)}
        if len(group) > 1:
            yield group


def _length(file: InputFile) -> _Length:
    line_ends = last_text = 0
    for part in file.content():
        line_ends += part.count(b"\n")
        if text := part.rstrip():
            last_text = line_ends - part.count(b"\n", len(text)) + 1
    return _Length(max(line_ends, last_text), last_text)


def _source_first(name: str) -> tuple[bool, int]:
    """As in a `translation` object, English is the source, or else Hindi."""
    words = _WORD.findall(name)[::-1]
    code = next((known.code for word in words if (known := named_language(word))), "")
    return not any(map(_SOURCE.fullmatch, words)), {"en": 0, "hi": 1}.get(code, 2)
