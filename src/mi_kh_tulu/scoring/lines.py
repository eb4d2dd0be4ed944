"""An output's lines, through the shared reader. A field is taken only if it is surely the system's."""

import os
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from textwrap import shorten

import numpy as np

from mi_kh_tulu.checking import Input
from mi_kh_tulu.corpus import FORMAT_OF_SUFFIX, Corpus, InputFile, Reading, ReadOptions, open_files, suffix_of
from mi_kh_tulu.errors import InputError
from mi_kh_tulu.remote import Fetcher, is_remote
from mi_kh_tulu.scoring.outputs import Output

_DELIMITED = ("tsv", "csv")
_SHOWN_CHARACTERS = 60
_PREDICTION = re.compile(
    r"(.*[\W_])?(pred|predict|predicted|prediction|hyp|hypothesis|hypotheses|mt|generated|generation)s?([\W_].*)?"
    r"|(model|system|sys)[\W_](output|response|translation)|translation_text",
    re.IGNORECASE,
)
# These also name the reference in a set of instructions, so they count only beside fields that are surely not output.
_ANSWER = re.compile(r"(output|translation|response|completion)s?", re.IGNORECASE)
_GIVEN = re.compile(r"(source|src|input|instruction|prompt|target|tgt|reference|ref|label)s?", re.IGNORECASE)
# The reader's names for texts that have no field.
_BARE_TEXT, _UNSPLIT_ROW = "text", "line"
_NUMBERED = re.compile(r"column (\d+)")


def read_lines(output: Output) -> tuple[Reading, list[str]]:
    given = output.given
    open_with = _opener(output)
    corpus = open_with(given if given.columns else _settled(open_with(given), given))
    rows = corpus.read_all()
    if len(rows.columns) > 1:
        raise InputError(f"{corpus.name}: an output is one column; name it with {given.option('columns')}")
    return corpus.reading(len(rows), hashes=True), rows.columns[0].to_pylist()


def _opener(output: Output) -> Callable[[ReadOptions], Corpus]:
    data = output.given.data
    if not isinstance(data, str | os.PathLike):
        from mi_kh_tulu.corpus import InMemory

        return partial(InMemory, list(data) if isinstance(data, Iterator) else data, output.name)
    address = os.fspath(data)
    file = InputFile(Fetcher().fetch(address) if is_remote(address) else Path(address).expanduser(), output.name)
    file.make_rereadable()
    return partial(open_files, [file])


def _settled(corpus: Corpus, given: Input) -> ReadOptions:
    """The options with which the corpus is one column of output."""
    as_text = replace(given, format="text")
    is_table = given.format or FORMAT_OF_SUFFIX.get(suffix_of(corpus.name)) in _DELIMITED
    if corpus.format == "text" or (corpus.format in _DELIMITED and not is_table):
        return as_text
    if corpus.format == "xml":
        return replace(given, columns=("hyp",))
    if isinstance(given.data, list | tuple) and any(isinstance(item, str) for item in given.data):
        return given
    samples = _samples(corpus)
    if len(samples) > 1:
        return replace(given, columns=(_prediction_among(samples, corpus.name, given),))
    column, first = next(iter(samples.items()), (1, ""))
    if corpus.format == "tsv" and column == 1:  # Lines of text, whose quotes are text too, unless there is a header.
        is_header = given.header or (given.header is None and first.isidentifier() and _PREDICTION.fullmatch(first))
        return replace(given, header=True) if is_header else as_text
    return given if column == _BARE_TEXT else replace(given, columns=(column,))


def _samples(corpus: Corpus) -> dict[str | int, str]:
    """The first text of each field that holds text, under its name or else its position."""
    samples: dict[str | int, str] = {}
    for rows in (chunk.rows for chunk in corpus.text_chunks()):
        for field, place in zip(*np.unique(rows.fields, return_index=True), strict=True):
            name = rows.field_names[field]
            numbered = _NUMBERED.fullmatch(name)
            samples.setdefault(int(numbered[1]) if numbered else name, rows.texts[place].as_py())
    samples.pop(_UNSPLIT_ROW, None)
    return samples


def _prediction_among(samples: dict[str | int, str], name: str, given: ReadOptions) -> str | int:
    predictions = [column for column in samples if _PREDICTION.fullmatch(str(column))]
    others = [column for column in samples if not _GIVEN.fullmatch(str(column))]
    if len(predictions) == 1:
        return predictions[0]
    if len(others) == 1 and _ANSWER.fullmatch(str(others[0])):
        return others[0]
    choices = (
        f"  {given.spell('columns', [column])}: {shorten(text, _SHOWN_CHARACTERS, placeholder='…')}"  # type: ignore[arg-type]
        for column, text in samples.items()
    )
    raise InputError("\n".join([f"{name} has several fields of text; say which is the system's output:", *choices]))
