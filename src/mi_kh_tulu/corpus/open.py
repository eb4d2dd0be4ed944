"""Choose the reader for one or two files, and write files as their names ask."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from importlib import import_module
from pathlib import Path
from typing import BinaryIO

from xopen import xopen

from mi_kh_tulu.corpus.base import Corpus
from mi_kh_tulu.corpus.formats.aligned import Aligned
from mi_kh_tulu.corpus.formats.table import COMPRESSIONS, FORMATS
from mi_kh_tulu.corpus.input_file import InputFile
from mi_kh_tulu.corpus.options import ReadOptions
from mi_kh_tulu.corpus.sniff import format_of, refuse_archive, refuse_other_files
from mi_kh_tulu.files import PathLike, whole_file


def file_names_in(argument: str, exists: Callable[[str], bool]) -> list[str]:
    """`a.en,a.tcy` is two line-aligned files, unless a file has that very name."""
    parts = argument.split(",")
    return parts if len(parts) == 2 and not exists(argument) else [argument]


def paths_in(argument: PathLike) -> list[Path]:
    return [
        Path(part).expanduser() for part in file_names_in(str(argument), lambda name: Path(name).expanduser().exists())
    ]


def open_files(files: Sequence[InputFile], options: ReadOptions) -> Corpus:
    """Several files are line-aligned."""
    if len(files) > 1:
        for file in files:
            refuse_archive(file, head := file.peek())
            refuse_other_files(file, head, options)
        return Aligned(files, options)
    format = format_of(files[0], options)
    module, reader = FORMATS[format].reader.split(".")
    corpus: Corpus = getattr(import_module(f"{__package__}.formats.{module}"), reader)(files[0], options, format)
    return corpus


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
