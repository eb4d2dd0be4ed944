import csv
import datetime
import json

import pytest
from helpers import pairs, write
from hypothesis import given
from hypothesis import strategies as st
from saving import (
    COMPRESSORS,
    as_arrow,
    as_csv,
    as_jsonl,
    as_parquet,
    as_sgml,
    as_tmx,
    as_wmt_xml,
    as_xlsx,
    opened,
    read,
)

from mi_kh_tulu import InputError
from mi_kh_tulu.corpus import input_file as files

ROWS = [("Good night, all", "ಶುಭ ರಾತ್ರಿ"), ("NA", "007"), ("Thank you; come again", "ಸೊಲ್ಮೆಲು")]
TSV = "".join(f"{source}\t{target}\n" for source, target in ROWS)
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
    "bars.txt": TSV.replace("\t", " ||| "),
    "double-bars.txt": TSV.replace("\t", "||"),
    "rare-language.tsv": "English\tKokborok\n" + TSV,
    "flores.tsv": "eng_Latn\tmni_Mtei\n" + TSV,
    "pandas.csv": as_csv([("", 0, 1), *((n, *row) for n, row in enumerate(ROWS))]),
    "codes.tsv": "".join(f"en\thi\t{line}" for line in TSV.splitlines(keepends=True)),
    "topic.tsv": "".join(f"news\t{line}" for line in TSV.splitlines(keepends=True)),
    "provenance.csv": as_csv([("text", "translation", "source"), *((*row, "bible") for row in ROWS)]),
    "provenance-first.csv": as_csv([("source", "english_sentence", "tulu_sentence"), *(("talks", *r) for r in ROWS)]),
    "camel.csv": as_csv(
        [
            ("stringID", "sourceLang", "targetLang", "description", "sourceString", "targetString"),
            *((n, "en", "hi", "Said at the door", *row) for n, row in enumerate(ROWS)),
        ]
    ),
    "list.json": json.dumps([{"src": source, "tgt": target} for source, target in ROWS], indent=1),
    "lists.json": json.dumps(ROWS),
    "wrapped.json": json.dumps({"version": "1", "data": [{"tgt": t, "src": s} for s, t in ROWS]}),
    "dictionary.json": json.dumps(dict(ROWS)),
    "by-id.json": json.dumps({f"s{n}": {"en": s, "tcy": t} for n, (s, t) in enumerate(ROWS)}),
    "columns.json": json.dumps({"en": [row[0] for row in ROWS], "tcy": [row[1] for row in ROWS]}),
    "lines.json": as_jsonl({"src": source, "tgt": target} for source, target in ROWS),
    "shard.arrow": as_arrow([{"translation": {"en": source, "tcy": target}} for source, target in ROWS]),
    "memory.tmx": as_tmx([row[::-1] for row in ROWS], ("tcy", "en-GB")),
    "wide-characters.tmx": as_tmx(ROWS).encode("utf-16"),
    "wmt.xml": as_wmt_xml(ROWS, ours="abc"),
    "parquet-by-content": as_parquet([{"src": source, "tgt": target} for source, target in ROWS]),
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
        ("a.tsv", "time\thun\nwater\ttui\n", [("time", "hun"), ("water", "tui")]),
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


def test_ids_in_aligned_files_are_not_sentences():
    for name, side in (("a.en", 0), ("a.tcy", 1)):
        write(name, [("1", str(verse), row[side]) for verse, row in enumerate(ROWS)])
    assert read("a.en,a.tcy") == ROWS
    write("a.tcy", [("ಒಂಜಿ", row[1]) for row in ROWS])
    with pytest.raises(InputError, match=r'a\.tcy has 2 columns of text.*format = "text"'):
        read("a.en,a.tcy")
    assert read("a.en,a.tcy", format="text")[0][1] == f"ಒಂಜಿ\t{ROWS[0][1]}"


@pytest.mark.parametrize("languages", [None, ("en", "tcy")])
def test_an_ambiguous_table_shows_each_column_and_advice_that_works(languages):
    rows = [(str(n), source, f"Checked by reader {n}, twice", target) for n, (source, target) in enumerate(ROWS)]
    with pytest.raises(InputError, match=r"(?s)2: Good night, all.*3: Checked by reader 0.*4: ಶುಭ") as error:
        read(write("a.tsv", rows), languages=languages)
    advised = json.loads(str(error.value).rpartition("columns = ")[2].rstrip("`"))
    assert read("a.tsv", columns=advised, languages=languages) == ROWS


def test_a_column_of_labels_or_ids_is_never_released_as_one_side():
    for first in (["bible"] * 9, map(str, range(9))):
        write("a.tsv", [(cell, source) for cell, (source, _) in zip(first, pairs(9), strict=True)])
        assert read("a.tsv") == [row[:1] for row in pairs(9)]
        with pytest.raises(InputError, match="found 1 column"):
            read("a.tsv", languages=("en", "tcy"))
        assert len(read("a.tsv", format="tsv", header=False, quoting=False)[0]) == 2  # As a release is read.


def test_a_first_row_that_may_be_a_header_is_asked_about():
    write("a.tsv", [("English", "Ourtongue"), *pairs(5)])
    with pytest.raises(InputError, match=r"row 1 .English, Ourtongue. may be a header or data"):
        read("a.tsv")
    assert read("a.tsv", header=True) == read("a.tsv", languages=("en", "ourtongue")) == pairs(5)
    assert read("a.tsv", header=False)[0] == ("English", "Ourtongue")


def test_what_lies_above_and_beside_the_pairs_is_told():
    rows = [(n, *row, "", "") for n, row in enumerate(pairs(300))]
    rows[250] = (*rows[250][:3], "ಬೇರೆ ಪಾತೆರ", "")
    table = [("Batch 2", "", "", "", ""), ("No.", "English", "Tulu", "Corrected", "Notes"), *rows]
    for path in (write("a.csv", as_csv(table)), write("a.xlsx", as_xlsx(table))):
        corpus = opened(path)
        corpus.read_all()
        assert [row[1:3] for row in corpus.above] == [(1, "Batch 2"), (2, "No.\tEnglish\tTulu\tCorrected\tNotes")]
        assert (corpus.passed_over, corpus.languages) == (["Corrected"], ("en", "tcy"))


def test_all_sheets_are_read_each_by_its_own_header():
    write("a.xlsx", as_xlsx([("English", "Tulu"), *ROWS], [("Tulu", "English"), ROWS[0][::-1]]))
    assert read("a.xlsx", sheet="*", languages=("en", "tcy")) == read("a.xlsx", sheet="*") == [*ROWS, ROWS[0]]
    found = [(chunk.sheet, *chunk.rows.to_list()[0][:2]) for chunk in opened("a.xlsx", sheet="*").chunks()]
    assert found == [("Part 1", "a.xlsx[Part 1]", 2), ("Part 2", "a.xlsx[Part 2]", 2)]


def test_wmt_files_give_their_segments_in_order():
    write("ref.sgm", as_sgml(ref=["Tom & Jerry", "", "a < b"]).replace("&amp;", "&").replace("&lt;", "<"))
    assert opened("ref.sgm").read_all().columns[0].to_pylist() == ["Tom & Jerry", "", "a < b"]
    write("refs.sgm", as_sgml(A=["one", "two"], B=["onji", "radd"]))
    with pytest.raises(InputError, match=r'2 versions.*columns = \["A"\]'):
        read("refs.sgm")
    assert read("refs.sgm", columns=("B",)) == [("onji",), ("radd",)]
    write("a.xml", as_wmt_xml(ROWS, ours="abc"))
    assert read("a.xml", columns=("hyp",)) == read("a.xml", columns=("ours",)) == [("a",), ("b",), ("c",)]
    assert read("a.xml", languages=("tcy", "en")) == [row[::-1] for row in ROWS]
