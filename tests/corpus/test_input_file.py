import io
import pickle
import tarfile
import zipfile

import fsspec
import pyarrow as pa
import pytest
from helpers import write
from saving import COMPRESSORS, as_arrow, as_parquet, as_sgml, as_tmx, as_xlsx, opened, texts, texts_of

from mi_kh_tulu import InputError
from mi_kh_tulu.corpus import ArchiveError, InputFile, ReadOptions, open_files
from mi_kh_tulu.corpus.streams.blocks import MOST_LINES

RECORDS = [{"src": "go", "tgt": "ಪೋ"}]
FILES = {
    "a.tsv": "go\tಪೋ\n".encode(),
    "a.tsv.xz": COMPRESSORS["xz"]("go\tಪೋ\n".encode()),
    "a.parquet": as_parquet(RECORDS),
    "a.arrow.gz": COMPRESSORS["gz"](as_arrow(RECORDS)),
    "a.xlsx": as_xlsx([("go", "ಪೋ")]),
}


@pytest.mark.parametrize("name", FILES)
def test_a_file_is_read_wherever_it_lies(name):
    with zipfile.ZipFile("a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, FILES[name])
    memory = fsspec.filesystem("memory")
    memory.pipe(f"/[1]/{name}", FILES[name])
    for file in (
        InputFile(f"zip://{name}::a.zip"),
        InputFile(f"memory://[1]/{name}"),
        InputFile(f"/[1]/{name}", filesystem=memory),
    ):
        assert texts_of(pickle.loads(pickle.dumps(open_files([file], ReadOptions())))) == [{"go", "ಪೋ"}]
    assert texts_of(open_files([InputFile(io.BytesIO(FILES[name]), "<stdin>")], ReadOptions())) == [{"go", "ಪೋ"}]
    with pytest.raises(InputError, match="no such file"):
        open_files([InputFile("zip://other.tsv::a.zip")], ReadOptions())


@pytest.mark.parametrize("suffix", COMPRESSORS)
def test_every_stream_of_a_compressed_file_is_read_to_its_end(suffix):
    first, second = COMPRESSORS[suffix](b"one\n"), COMPRESSORS[suffix](b"two\n")
    padding = b"\0" * 8 if suffix == "xz" else b""
    assert texts(write(f"a.{suffix}", first + padding + second)) == [{"one"}, {"two"}]
    for ending in (*(second[:length] for length in range(1, len(second))), b"?" + second[1:], second[:5] + b"?" * 40):
        with pytest.raises(InputError, match="cut short or damaged"):
            texts(write(f"a.{suffix}", first + ending))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        (
            "a.parquet",
            f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0' * 64}\nsize 9\n",
            "Git LFS pointer",
        ),
        ("a.tsv", "<!DOCTYPE html>\n<html><body>Sign in</body></html>\n", "HTML page"),
        ("a.jsonl", '\n<!-- x -->\n<HTML lang="en">\n<head></head>', "HTML page"),
        ("a.txt", '<?xml version="1.0"?>\n<xliff><source>Go</source></xliff>', "XML with the root <xliff>"),
        ("a.txt", "<corpus>\n<s>Go</s>\n</corpus>\n", "XML with the root <corpus>"),
        ("a.xml", "<dataset><s>Go</s></dataset>", "root <dataset> and no WMT segments"),
        ("a.tmx", "<corpus><tu/></corpus>", "root <corpus>, not TMX"),
        ("a.tmx", as_tmx([("a", "b")] * 3)[:-30], r"line \d+: not well-formed XML"),
        ("a.sgm", as_sgml(A="abc").replace("b</seg>", "b"), "line 5: .*segment that is not closed"),
        ("a.sgm", as_sgml(A="abc")[:-22], "cut short"),
        ("a.arrow", as_arrow(RECORDS)[:-30], "cut short"),
        ("a.tsv", b"%PDF-1.7\n", "PDF"),
        ("a.xls", b"\xd0\xcf\x11\xe0" + bytes(99), "save it as XLSX"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "bytes",
)
def test_what_is_no_corpus_is_called_what_it_is(name, content, message):
    with pytest.raises(InputError, match=message):
        texts(write(name, content))


def test_an_archive_is_handed_back():
    with zipfile.ZipFile("a.tsv", "w") as archive, tarfile.open("a.tgz", "w:gz") as tar:
        archive.write(write("b.tsv", "a\tb\n")), tar.add("b.tsv")
    for name, kind in (("a.tsv", "zip"), ("a.tgz", "tar")):
        with pytest.raises(ArchiveError) as error:
            opened(name)
        assert error.value.kind == kind


def test_xml_expands_its_own_entities_and_reads_no_other_file():
    def declaring(entity):
        return (
            as_tmx([("WORD", "b")])
            .replace("<tmx", f"<!DOCTYPE tmx [<!ENTITY word {entity}>]><tmx")
            .replace("WORD", "&word;")
        )

    assert texts(write("a.tmx", declaring('"go"'))) == [{"go", "b"}]
    with pytest.raises(InputError, match="not well-formed XML"):
        texts(write("a.tmx", declaring(f'SYSTEM "{write("other.txt", "other").absolute()}"')))


def test_blank_lines_come_in_bounded_chunks():
    chunks = list(opened(write("a.txt", "\n" * (3 * MOST_LINES) + "go")).text_chunks())
    assert max(len(chunk.rows) for chunk in chunks) == MOST_LINES
    assert chunks[-1].rows.lines[-1] == 3 * MOST_LINES + 1


@pytest.mark.parametrize(
    ("name", "function"),
    [("a.parquet", "pyarrow.parquet.ParquetFile.iter_batches"), ("a.tsv.xz", "lzma.LZMADecompressor")],
)
def test_running_out_of_memory_is_not_called_a_damaged_file(monkeypatch, name, function):
    def fail(*arguments, **options):
        raise pa.ArrowMemoryError

    monkeypatch.setattr(function, fail)
    with pytest.raises(MemoryError):
        texts(write(name, FILES[name]))
