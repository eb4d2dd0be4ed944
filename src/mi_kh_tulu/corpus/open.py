"""Choose the reader for one or two files, and write files as their names ask."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import BinaryIO

from xopen import xopen

from mi_kh_tulu.corpus.base import Corpus
from mi_kh_tulu.corpus.dialect import format_of
from mi_kh_tulu.corpus.formats.aligned import Aligned
from mi_kh_tulu.corpus.formats.delimited import Delimited
from mi_kh_tulu.corpus.input_file import COMPRESSIONS, InputFile
from mi_kh_tulu.corpus.options import ReadOptions
from mi_kh_tulu.errors import InputError
from mi_kh_tulu.files import PathLike, whole_file


def paths_in(argument: PathLike) -> list[Path]:
    """`a.en,a.tcy` is two line-aligned files, unless a file has that very name."""
    whole, parts = Path(argument).expanduser(), str(argument).split(",")
    return [Path(part).expanduser() for part in parts] if len(parts) == 2 and not whole.exists() else [whole]


def open_files(files: Sequence[InputFile], options: ReadOptions) -> Corpus:
    if len(files) == 2:
        return Aligned(files, options)
    if len(files) != 1:
        raise InputError(f"a corpus is one file, or two line-aligned files, not {len(files)}")
    match format := format_of(files[0], options):
        case "parquet":
            from mi_kh_tulu.corpus.formats.parquet import Parquet

            return Parquet(files[0].name, files, options)
        case "jsonl":
            from mi_kh_tulu.corpus.formats.jsonl import JsonLines

            return JsonLines(files[0].name, files, options)
        case "xlsx":
            from mi_kh_tulu.corpus.formats.xlsx import Workbook

            return Workbook(files[0].name, files, options)
    return Delimited(files[0], options, format)


@contextmanager
def output_files(paths: Sequence[Path]) -> Iterator[list[BinaryIO]]:
    """Files to write, of which none takes its name until all have been written.

    They are compressed if their names say so, lightly: at its default level, xz takes twenty times as long as the scan.
    """
    with ExitStack() as finishing:
        files = [finishing.enter_context(whole_file(path)) for path in paths]
        with ExitStack() as compressing:
            yield [
                compressing.enter_context(xopen(file, "wb", compresslevel=1, threads=0, format=suffix[1:]))
                if (suffix := path.suffix.lower()) in COMPRESSIONS
                else file
                for path, file in zip(paths, files, strict=True)
            ]
        for file in files:
            file.flush()
