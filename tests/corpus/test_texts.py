"""A training row is all its texts."""

import json
from itertools import product

import numpy as np
import pyarrow as pa
import pytest
from helpers import pairs, write
from hypothesis import given
from hypothesis import strategies as st
from saving import as_arrow, as_csv, as_jsonl, as_parquet, as_tmx, as_xlsx, by_row, opened, reading, texts, without

from mi_kh_tulu import InputError
from mi_kh_tulu.corpus import ReadOptions
from mi_kh_tulu.corpus.cells.quoting import may_wrap_cells
from mi_kh_tulu.corpus.cells.records import Doubt, Records
from mi_kh_tulu.corpus.streams.blocks import Block
from mi_kh_tulu.corpus.tables import arrow_chunk, object_chunk


def in_every_format(records):
    yield from ((f"a.{suffix}", save(records)) for suffix, save in (("jsonl", as_jsonl), ("json", json.dumps)))
    yield from (("a.parquet", as_parquet(records)), ("a.arrow", as_arrow(records)))
    if all(isinstance(value, str | int) for record in records for value in record.values()):
        names = list(dict.fromkeys(name for record in records for name in record))
        table = [names, *([record.get(name, "") for name in names] for record in records)]
        yield from (("a.csv", as_csv(table)), ("a.tsv", as_csv(table, delimiter="\t")), ("a.xlsx", as_xlsx(table)))


@pytest.mark.parametrize(
    ("record", "expected"),
    [
        (
            {"messages": [{"role": "user", "content": "Go"}, {"role": "assistant", "content": "ಪೋ"}], "source": "news"},
            "Go ಪೋ",
        ),
        ({"conversations": [{"from": "human", "value": "user"}, {"from": "gpt", "value": "ಪೋ"}], "id": "a"}, "user ಪೋ"),
        ({"prompt": "Go", "chosen": [{"content": "ಪೋ"}], "rejected": {"text": ["ಬಲ"]}}, "Go ಪೋ ಬಲ"),
        ({"source": "news", "target": "समाचार"}, "news समाचार"),
        ({"source": "news", "target": "समाचार", "text": "other"}, "news समाचार other"),
        ({"source": "news", "translation": "समाचार"}, "news समाचार"),
        ({"source": "news", "Hindi": "समाचार", "text": "other"}, "news समाचार other"),
        ({"text": "Go", "translation": "ಪೋ", "source": "news"}, "Go ಪೋ"),
        ({"English": "Go", "Kokborok": "Thangdi", "source": "news"}, "Go Thangdi"),
        ({"src": "Go", "tgt": "ಪೋ", "source": "news", "src_lang": "en", "tgt_lang": "tcy_Knda"}, "Go ಪೋ"),
        ({"text": "Go", "source": "Yes."}, "Go Yes."),
        ({"text": "Go", "meta": {"source": "news", "domain": "social media", "url": "http://a.b/c"}}, "Go"),
        ({"from": "news", "to": "समाचार"}, "news समाचार"),
        ({"source_language": "water", "target_language": "neer"}, "water neer"),
        ({"text": "water", "label": "neer", "language": "English", "score": 7}, "water neer"),
        ({"translation": {"id": "berita", "en": "news"}}, "berita news"),
        ({"text_id": "berita", "text_en": "news"}, "berita news"),
        ({"English": "water", "Tulu corpus": "neer", "task_type": "words"}, "water neer"),
        ({"id": "berita", "en": "news"}, "berita news"),
        ({"id": 3, "source": 2020, "target": "೨೦೨೦"}, "2020 ೨೦೨೦"),
        ({"text": "Go", "input_ids": [1, 2], "ok": True, "role": "ಪೋ"}, "Go ಪೋ"),
    ],
    ids=lambda value: "-".join(value) if isinstance(value, dict) else "",
)
def test_labels_are_told_by_the_row_alone_in_any_format_and_order(record, expected):
    for ordered in (record, dict(reversed(record.items()))):
        for name, content in in_every_format([ordered]):
            assert texts(write(name, content)) == [set(expected.split())], name
        assert set(object_chunk([ordered], "x", np.ones(1), ReadOptions()).rows.texts.to_pylist()) == set(
            expected.split()
        )


@pytest.mark.parametrize("save", [json.dumps, repr, lambda chat: str(np.array(chat))])
def test_a_record_saved_in_one_cell_is_opened(save):
    sentences = ['Don\'t say "no"', "ಪೋ\u200d"]
    cell = save([{"role": "user", "content": sentence} for sentence in sentences])
    assert texts(write("a.csv", as_csv([("id", "messages"), (1, cell)]))) == [{cell, *sentences}]


def test_other_rows_do_not_change_what_a_row_is():
    records = [{"source": "news", "text": "Go"}, {"source": "news", "target": "समाचार"}]
    for name, content in in_every_format(records):
        assert texts(write(name, content)) == [{"Go"}, {"news", "समाचार"}], name


def test_the_fields_are_named_and_can_be_narrowed():
    write("a.jsonl", as_jsonl([{"title": "T", "messages": [{"role": "user", "content": "Go"}], "meta": {"note": "N"}}]))
    told = reading("a.jsonl")
    assert (told.fields, told.labels) == (("title", "messages.content", "meta.note"), ("messages.role",))
    assert texts("a.jsonl", columns=("Messages",)) == texts("a.jsonl", columns=("messages.content",)) == [{"Go"}]
    assert texts("a.jsonl", columns=("role", "note", 1)) == [{"user", "N", "T"}]
    with pytest.raises(InputError, match="'titel'; did you mean 'title'"):
        reading("a.jsonl", columns=("messages", "titel"))


@pytest.mark.parametrize(
    ("name", "content", "needed"),
    [
        ("a.txt", "go ||| ಪೋ\ncome ||| ಬಲ ||| x\n", ["go ಪೋ", "come ಬಲ"]),
        (
            "a.txt",
            "one\ntwo\ngo ||| ಪೋ\nthree\nyes||ಅಂದ್\nno\tಅತ್ತ್\n",
            ["one", "two", "go ಪೋ", "three", "yes ಅಂದ್", "no ಅತ್ತ್"],
        ),
        ("a.jsonl", '{"text": "go ||| \\u0caa"}', ["go ಪ"]),
        ("a.txt", "go;ಪೋ\ncome;ಬಲ\n", ["go ಪೋ go;ಪೋ", "come ಬಲ"]),
        ("a.txt", "go | ಪೋ\ncome | ಬಲ\n", ["go ಪೋ", "come ಬಲ"]),
        ("a.csv", "a,b;c\nd,e;f\n", ["a b;c a,b c", "d e;f d,e f"]),
        ("a.csv", "go,ಪೋ\nyes,sir,ಅಂದ್\nno,ಅತ್ತ್\n", ["go", "yes,sir ಅಂದ್", "no"]),
        ("a.csv", 'a,b\n"c,d\ne,f\n', ["a b", '"c d', "e f"]),
        ("a.csv", 'a,b\n"c"x,d\n"e,f",g\n', ["a b", '"c"x d', "e,f g"]),
        ("a.tsv", '"Come\tx\nSit\ty\nsaid"\tz\n', ['"Come x', "Sit y", 'said" z']),
        ("a.tsv", '"Go"\tx\nsay"no"\ty\n', ['"Go" Go x', 'say"no" y']),
        ("a.tsv", "Title\n\na\tb\nc\td\te\tf\ng\th\n", ["Title", "a b", "c d e f", "g h"]),
        ("a.tsv", "Batch\nEnglish\tTulu\na\tb\n", ["Batch", "a b"]),
        ("a.tsv", "a\tb\nsource\ttarget\n", ["a b", "source target"]),
        ("a.tsv", "en\tkha\tyes\thooid\nen\tkha\tno\tem\n", ["yes hooid", "no em"]),
        ("a.tsv", "Hindi\tहिन्दी\nwater\tपानी\n", ["Hindi हिन्दी", "water"]),
        ("a.txt", "<2hi>\n<s>go</s>\n", ["<2hi>", "<s>go</s>"]),
        ("a.txt", "<s>go</s>\n<s>come</s>\n", ["<s>go</s>", "<s>come</s>"]),
        ("a.txt", "<p>\ngo\n<p>\n", ["<p>", "go", "<p>"]),
        ("a.txt", '["Go"]\n{x}\n', ['["Go"] Go', "{x}"]),
        ("a.txt", "BZh9\nPAR1\n", ["BZh9", "PAR1"]),
        ("a.jsonl", '{"water": "neer"}\n{"Yes.": "a", "fire": null}\n', ["water neer", "Yes. a fire"]),
        ("a.json", '{"text": "a", "role": "b", "water": "c", "fire": "d"}', ["text a", "role b", "water c", "fire d"]),
        ("a.jsonl", '{"text": NaN, "b": "x\\ud83d"}\n"go"\n[7, ["y"]]\n', ["x\ufffd", "go", "7 y"]),
        ("a.json", '{"water": "a", "fire": ["b", "c"]}', ["water a", "fire b c"]),
        ("a.json", '{"water": ["a", "b"], "fire": ["c", "d"]}', ["water a b", "fire c d"]),
        ("a.json", '{"messages": [{"content": "a"}, {"content": "b"}]}', ["a b"]),
        ("a.json", '{"messages": [[{"content": "a"}], [{"content": "b"}]], "text": ["c", "d"]}', ["a c", "b d"]),
        ("a.json", json.dumps({"news": ["a"] * 30, "bible": ["b"] * 40}), ["a"] * 30 + ["b"] * 40),
        ("a.json", json.dumps({"ours": {"examples": [{"text": "a"}] * 400}}), ["a"] * 400),
        ("a.json", '{"data": {"train": [{"a": "x", "b": "y"}], "test": ["z"]}, "about": "w"}', ["x y", "z", "w"]),
        ("a.json", '{\n"src": "a",\n"tgt": "b"\n}\n{\n"src": "c"\n}', ["a b", "c"]),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_no_doubt_about_a_file_hides_text(name, content, needed):
    found = [{text.strip() for text in row} for row in texts(write(name, content))]
    assert len(found) == len(needed)
    assert all(row >= set(words.split()) for row, words in zip(found, needed, strict=True)), found


def test_aligned_files_of_any_number_are_read_with_their_ids():
    for name, word in (("a.en", "go"), ("a.tcy", "ಪೋ")):
        write(name, f"1\t{word}\n")
    assert texts("a.en,a.tcy")[0] >= {"go", "ಪೋ"}
    assert texts("a.en,a.tcy", columns=(2,)) == [{"1\tಪೋ", "1", "ಪೋ"}]


def test_a_header_is_never_lost_and_a_row_is_never_kept_for_one():
    table = [("English", "Ourtongue"), *pairs(5)]
    with pytest.raises(InputError, match="row 1 holds a test sentence, but may be the header"):
        without(opened(write("a.tsv", table)), "English")
    assert without(opened("a.tsv", header=True), "English").startswith(b"English")
    assert not without(opened("a.tsv", header=False), "English").startswith(b"English")
    assert without(opened(write("a.csv", "sep=,\nsource,target\ngo,x\n")), "source", "go") == b"sep=,\nsource,target\n"


def test_tmx_formatting_is_not_text_but_its_notes_are():
    unit = '<seg>Go <bpt i="1">&lt;b&gt;</bpt><hi>home</hi><ph><sub>Footnote</sub></ph>.</seg><note>Note</note>'
    write("a.tmx", as_tmx([("Go", "ಪೋ")]).replace("<seg>Go</seg>", unit + '<prop type="domain">news</prop>'))
    assert texts("a.tmx") == [{"Go home.", "ಪೋ", "Footnote", "Note"}]


def test_every_arrow_type_that_can_hold_text_is_read():
    words = ["go", None, "come"]
    columns = {
        "view": pa.array(words, pa.string_view()),
        "coded": pa.array(words).dictionary_encode(),
        "bytes": pa.array([b"go", b"RIFF\0\xff", b"come"]),
        "nested": pa.array([[{"a": ["go", None]}], None, [{"a": None}, {"a": ["come"]}]]),
        "large": pa.array([["go"], [], ["come"]], pa.large_list(pa.string_view())),
        "fixed": pa.array([["go"], None, ["come"]], pa.list_(pa.string(), 1)),
        "map": pa.array([[("en", "go")], None, [("text", "come")]], pa.map_(pa.string(), pa.string())),
        "extension": pa.array(words, pa.json_()),
    }
    for name, column in columns.items():
        table = pa.table({name: column, "when": pa.array([1, 2, 3], pa.date32())})
        for data, expected in (
            (table, [["go"], [], ["come"]]),
            (pa.concat_tables([table[1:], table[:1]]), [[], ["come"], ["go"]]),
        ):
            assert by_row(arrow_chunk(data, "x", np.arange(3), ReadOptions()).rows) == expected, name
        for path in (write("a.parquet", as_parquet(table)), write("a.arrow", as_arrow(table))):
            assert texts(write(f"b{path.suffix}", without(opened(path), "go"))) == [{"come"}], name


def test_python_objects_of_mixed_types_are_read():
    items = ["go", ("a", 7, float("nan")), {"text": np.array(["b"]), "more": {b"c"}}, None, "half \ud83d"]
    rows = object_chunk(items, "x", np.arange(5), ReadOptions()).rows
    assert by_row(rows) == [["go"], ["a", "7"], ["b", "c"], [], ["half ?"]]


def test_a_text_may_be_a_document_of_64_mb(monkeypatch):
    document = "word " * 500_000
    for name, content in (
        ("a.txt", document),
        ("a.csv", f'id,text\n1,"{document}"\n'),
        ("a.jsonl", as_jsonl([{"text": document}])),
    ):
        assert texts(write(name, content)) == [{document}]
    monkeypatch.setattr("mi_kh_tulu.corpus.values.texts.MAX_TEXT_BYTES", len(document) - 1)
    with pytest.raises(InputError, match="row 1: a text is longer than 64 MB"):
        texts("a.jsonl")


CELLS = st.text('ab ",;|\t\nಕ', max_size=6).map("x{}".format)


@given(st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=12), st.sampled_from(",;\t"), st.integers(3, 80))
def test_every_cell_that_a_csv_writer_wrote_is_scanned(rows, delimiter, block_size):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("mi_kh_tulu.corpus.input_file.BATCH_BYTES", block_size)
        found = texts(write("a.csv", as_csv([("source", "target"), *rows], delimiter=delimiter)))
    assert all(texts >= set(row) for texts, row in zip(found, rows, strict=True))


@given(st.lists(st.lists(st.text('ab ",', min_size=1, max_size=4), min_size=1, max_size=3), min_size=1, max_size=8))
def test_every_cell_of_a_plain_tsv_is_scanned_whatever_its_quotes(rows):
    found = set().union(*texts(write("a.tsv", [['say "no"', "x"], *rows])))
    assert found >= {cell for row in rows for cell in row}


@pytest.mark.parametrize("separator", "\t|")
def test_the_quick_look_for_quoted_cells_misses_none(separator):
    for parts in product(("", "a", '"', separator, "\n", "\r\n"), repeat=5):
        lines = "".join(parts).encode()
        if not may_wrap_cells(lines, separator):
            records = Records(Block(lines, 1), separator, True, Doubt())
            assert not (records.wrapped.any() or records.rest.data), lines
    assert not may_wrap_cells(f'"Go," he said{separator}say "no"\n'.encode(), separator)
