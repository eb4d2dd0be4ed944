import bz2
import csv
import datetime
import gzip
import io
import json
import lzma

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from helpers import pairs, write
from hypothesis import given
from hypothesis import strategies as st

from mi_kh_tulu import InputError
from mi_kh_tulu.corpus import input_file as files
from mi_kh_tulu.corpus.input_file import InputFile
from mi_kh_tulu.corpus.open import open_files, paths_in
from mi_kh_tulu.corpus.options import ReadOptions

ROWS = [("Good night, all", "ಶುಭ ರಾತ್ರಿ"), ("NA", "007"), ("Thank you; come again", "ಸೊಲ್ಮೆಲು")]
TSV = "".join(f"{source}\t{target}\n" for source, target in ROWS)


def read(path, *, lines=False, **options):
    corpus = open_files(list(map(InputFile, paths_in(path))), ReadOptions(**options))
    return [
        row[1 if lines else 2 : 2 + len(rows.columns)]
        for rows in [corpus.read_all()]
        for row in rows.to_list()
        if any(row[2:])
    ]


def as_csv(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def as_jsonl(objects):
    return "".join(json.dumps(value) + "\n" for value in objects)


def as_xlsx(*sheets):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for number, rows in enumerate(sheets):
        sheet = book.create_sheet(f"Part {number + 1}")
        for row in rows:
            sheet.append(row)
    book.save(content)
    return content.getvalue()


def as_parquet(objects):
    content = io.BytesIO()
    pq.write_table(pa.Table.from_pylist(objects), content)
    return content.getvalue()


COMPRESSORS = {
    "gz": gzip.compress,
    "xz": lzma.compress,
    "bz2": bz2.compress,
    "zst": lambda data: pa.compress(data, "zstd", asbytes=True),
}
SAME_ROWS = {
    "plain.tsv": TSV,
    "no-suffix": TSV,
    "UPPER.TSV": TSV,
    "no-last-newline.tsv": TSV[:-1],
    "bom-crlf.tsv": "\ufeff" + TSV.replace("\n", "\r\n"),
    "empty-rows.tsv": "\n" + TSV.replace("\n", "\n\n\t\n"),
    "header.tsv": "Source\tTARGET\n" + TSV,
    "languages.txt": "English\tTulu translation\n" + TSV,
    "title.tsv": "My corpus, batch 2\n\nsrc\ttgt\n" + TSV,
    "empty-last-column.tsv": TSV.replace("\n", "\t\n"),
    "all-quoted.tsv": as_csv(ROWS, delimiter="\t", quoting=csv.QUOTE_ALL),
    "reversed-header.tsv": as_csv([("target", "source"), *(row[::-1] for row in ROWS)], delimiter="\t"),
    "bpcc.tsv": as_csv(
        [("tgt", "src_lang", "src", "tgt_lang"), *((t, "en", s, "tcy") for s, t in ROWS)], delimiter="\t"
    ),
    "comma.csv": as_csv(ROWS),
    "semicolon.csv": as_csv(ROWS, delimiter=";"),
    "tab.csv": TSV,
    "semicolon.tsv": as_csv([("source", "target"), *ROWS], delimiter=";"),
    "key-order.jsonl": as_jsonl({"translation": {"tcy": target, "en": source}} for source, target in ROWS),
    "hint.csv": "sep=;\r\n" + as_csv(ROWS, delimiter=";"),
    "sheet.csv": "\ufeff"
    + as_csv([("Corpus", "", ""), ("", "", ""), ("ID", "English", "Tulu"), *(("1", *r) for r in ROWS)]),
    "index.csv": as_csv([("", "source", "target"), *((n, *row) for n, row in enumerate(ROWS))]),
    "flat.jsonl": as_jsonl({"id": 1, "Target": target, "Source": source} for source, target in ROWS),
    "nested.jsonl": as_jsonl({"url": "x", "translation": {"en": source, "tcy": target}} for source, target in ROWS),
    "windows.jsonl": "\ufeff"
    + as_jsonl({"a": source, "b": target} for source, target in ROWS).replace("\n", "\r\n\r\n"),
    "flat.parquet": as_parquet([{"score": 0.5, "src": source, "tgt": target} for source, target in ROWS]),
    "nested.parquet": as_parquet([{"translation": {"en": source, "tcy": target}} for source, target in ROWS]),
    "plain.xlsx": as_xlsx(ROWS),
    "title.xlsx": as_xlsx(
        [["Batch 2"], [], [None, "No.", "English", "Tulu", "Notes"], *([None, 1, *row] for row in ROWS)]
    ),
    **{f"packed.tsv.{suffix}": compress(TSV.encode()) for suffix, compress in COMPRESSORS.items()},
}


@pytest.mark.parametrize("name", SAME_ROWS)
def test_every_way_of_saving_gives_the_same_rows(name):
    assert read(write(name, SAME_ROWS[name])) == ROWS


def test_columns_by_name_position_or_language():
    path = write("wide.csv", as_csv([("Mizo", "Tulu", "English"), *(("x", t, s) for s, t in ROWS)]))
    assert read(path, columns=("ENGLISH", "tulu")) == read(path, columns=(3, 2)) == ROWS
    assert read(path, languages=("eng", "tcy")) == ROWS
    assert read(path, languages=("tcy",)) == [row[1:] for row in ROWS]


@pytest.mark.parametrize(
    ("name", "content", "rows"),
    [
        ("a.tsv", '"Come in\tx\nSit down\ty\nhe said"\tz\n', [('"Come in', "x"), ("Sit down", "y"), ('he said"', "z")]),
        ("a.tsv", '"Come in\tx"\nSit down\ty\n', [('"Come in', 'x"'), ("Sit down", "y")]),
        ("a.tsv", '"He said ""go"", twice"\tx\n', [('He said "go", twice', "x")]),
        ("a.tsv", '"Go"\tx\nHe said "no"\ty\n', [('"Go"', "x"), ('He said "no"', "y")]),
        ("a.tsv", 'a\t"b\nc"\nd\te\n"f\tg"\th\n', [("a", "b\nc"), ("d", "e"), ("f\tg", "h")]),
        ("a.tsv", "a\rb\tc\u2028d\ne\x85f\tg\n", [("a\rb", "c\u2028d"), ("e\x85f", "g")]),
        ("a.csv", 'a 5" nail,x\n"b,\nc",y\n', [('a 5" nail', "x"), ("b,\nc", "y")]),
        ("a.txt", '"Go"\nYes, sir\nA\ttab\n', [('"Go"',), ("Yes, sir",), ("A\ttab",)]),
        ("a.txt", "text\nEnglish\n", [("text",), ("English",)]),
        ("a.tsv", "hindi\tHindi\nno\tid\n", [("hindi", "Hindi"), ("no", "id")]),
        ("a.jsonl", '{"text": "2020-01-01", "source": "web"}\n', [("2020-01-01",)]),
        ("a.jsonl", '{"src": "a", "tgt": null}\n', [("a", "")]),
        ("a.xlsx", as_xlsx([(7, 2.5), (True, "1e5")]), [("7", "2.5"), ("TRUE", "1e5")]),
    ],
)
def test_cells_are_read_as_they_were_meant(name, content, rows):
    assert read(write(name, content)) == rows


def test_quoting_can_be_stated():
    assert read(write("a.tsv", '"Go"\tx\n'), quoting=False) == [('"Go"', "x")]
    assert read(write("a.tsv", '"Go"\t5" x\n'), quoting=True) == [("Go", '5" x')]


def test_one_odd_quote_at_the_very_end_stops_all_unwrapping(monkeypatch):
    monkeypatch.setattr(files, "BATCH_BYTES", 64)
    rows = [*pairs(5), *[('"Go"', "x")] * 50, ('say "no"', "y"), *pairs(5)]
    assert read(write("a.tsv", rows)) == rows


@given(
    st.lists(st.tuples(*[st.text('ab ",;\t\nಕ', max_size=6).map("x{}".format)] * 2), min_size=1, max_size=20),
    st.sampled_from(",;\t"),
    st.integers(3, 80),
)
def test_whatever_a_csv_writer_writes_is_read_back_with_its_line(rows, delimiter, block_size):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(files, "BATCH_BYTES", block_size)
        found = read(write("a.csv", as_csv(rows, delimiter=delimiter)), delimiter=delimiter, lines=True)
    lines = [1 + sum("".join(row).count("\n") + 1 for row in rows[:place]) for place in range(len(rows))]
    assert found == [(line, *row) for line, row in zip(lines, rows, strict=True)]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.tsv", "a\tb\nc\td\te\nf\tg\n", r"a.tsv, line 2: 3 column.*too many.*skip_lines = \[2\]"),
        ("a.tsv", "a\tb\tc\nd\te\nf\tg\n", "a.tsv, line 1: 3 column"),
        ("a.tsv", "a\tb\n\nc\n", "a.tsv, line 3: 1 column.*too few"),
        ("a.tsv", "a\tb\tc\nd\te\tf\n", r"(?s)3 column.*`columns = \[1, 2\]`"),
        ("a.tsv", "a\tb\t\n" * 300 + "c\td\te\n", "line 301: 3 column"),
        ("a.tsv", "a\tb\nsource\ttarget\n", "row 2 .* looks like a header.*header = true"),
        ("a.tsv", "a;b\nc;d\n", "separated by ';'.*format = \"csv\""),
        ("a.tsv", "a\tb\rc\td\r", "CR alone"),
        ("a.csv", "a,b;c\nd,e;f\n", "could be ',' or ';'.*delimiter"),
        ("a.csv", 'a,b\n"c,d\ne,f\n', "line 2: a quoted cell is not closed.*quoting = false"),
        ("a.csv", 'a,b\n"c" said he,d\n', "line 2: a quoted cell"),
        ("a.tsv", "a\tb\ncafé\tx\n".encode("cp1252"), "line 2: not UTF-8"),
        ("a.tsv", TSV.encode("utf-16"), "not UTF-8"),
        ("a.tsv", TSV.encode("utf-16-le"), "not UTF-8"),
        ("a.tsv", "a\tb\n" + "x" * (2**20 + 1) + "\ty\n", "line 2: longer than 1 MB"),
        ("a.tsv", "a\tb\n" + "x" * 2**23, "line 2: longer than 1 MB"),
        ("a.tsv", "", "no rows"),
        ("a.tsv", "source\ttarget\n\n", "no rows"),
        ("a.jsonl", '{"a": "x", "b": "y"}\n{"a": "x", "b": \n', "line 2: not valid JSON"),
        ("a.jsonl", '{"a": "x", "b": "y"}\n' * 300 + '\n{"a": "x", "B": "y"}\n', "line 302: 'b' is missing"),
        ("a.jsonl", '{"a": "x", "b": "y"}\n{"a": ["x", "z"], "b": "y"}\n', "line 2: 'a' has several values"),
        ("a.jsonl", '{"a": "x"}\n{"a": "x", "b": "y"}\n', "line 1: 'b' is missing"),
        ("a.parquet", SAME_ROWS["flat.parquet"][:-9], "cut short"),
        ("a.xlsx", SAME_ROWS["plain.xlsx"][:-90], "cut short"),
        ("a.xlsx", as_xlsx(ROWS, ROWS), 'on 2 sheets.*sheet = "Part 1"'),
        ("a.xlsx", as_xlsx([*ROWS, ("x", datetime.date(2020, 1, 2))]), "row 4: cell B4 is a date"),
        *(
            (f"a.tsv.{suffix}", compress(TSV.encode() * 99)[:-9], "cut short")
            for suffix, compress in COMPRESSORS.items()
        ),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "bytes",
)
def test_a_bad_or_ambiguous_file_gets_a_message_that_names_the_cause(name, content, message):
    with pytest.raises(InputError, match=message):
        read(write(name, content))


def test_an_unknown_column_or_sheet_suggests_the_nearest():
    with pytest.raises(InputError, match="'sorce'; did you mean 'Source'"):
        read(write("a.tsv", SAME_ROWS["header.tsv"]), columns=("sorce", "target"))
    assert read(write("a.xlsx", as_xlsx([("a", "b")], ROWS)), sheet="part 2") == ROWS


def test_aligned_files_keep_quotes_and_stay_aligned_past_a_blank_line(monkeypatch):
    monkeypatch.setattr(files, "BATCH_BYTES", 16)
    write("a.en", '\ufeff"Go"\r\n\r\nA\ttab\r\n\r\n\r\n')
    write("a.tcy", "one\ntwo\nthree")
    assert read("a.en,a.tcy", lines=True) == [(1, '"Go"', "one"), (2, "", "two"), (3, "A\ttab", "three")]


@pytest.mark.parametrize("stray", ["", "a stray line that has no translation in the other file at all " * 5])
def test_aligned_files_of_different_length_are_refused_where_they_part(stray):
    sources, targets = map(list, zip(*pairs(300), strict=True))
    write("a.en", sources)
    write("a.tcy", [*targets[:199], stray, *targets[199:]])
    with pytest.raises(InputError, match=r"a\.en has 300 lines but a\.tcy has 301.* line 200 of a\.tcy"):
        read("a.en,a.tcy")
