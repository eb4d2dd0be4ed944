"""Each format is written back in its own form, less the rows that are dropped."""

import io
import json
import pickle

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from helpers import pairs, write
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree
from saving import (
    as_arrow,
    as_csv,
    as_jsonl,
    as_parquet,
    as_sgml,
    as_tmx,
    as_wmt_xml,
    as_xlsx,
    by_row,
    opened,
    texts,
    without,
)

from mi_kh_tulu import InputError
from mi_kh_tulu.corpus import InputFile, ReadOptions, open_files

ROWS = pairs(6)


def records(rows):
    return [{"src": source, "tgt": target} for source, target in rows]


def by_column(rows, column):
    return {name: column([row[side] for row in rows]) for side, name in enumerate(("en", "tcy"))}


AS_BYTES = {
    "a.tsv": lambda rows: "\ufeffBatch 2\r\nsource\ttarget\r\n" + as_csv(rows, delimiter="\t"),
    "a.csv": lambda rows: as_csv([("id", "src", "tgt"), *(("a\nb", *row) for row in rows)]),
    "a.txt": lambda rows: "".join(f"{source} ||| {target}\n" for source, target in rows),
    "a.jsonl": lambda rows: "\ufeff" + as_jsonl(records(rows)),
}
AS_JSON = {
    "list": records,
    "wrapped": lambda rows: {"version": 1, "data": records(rows), "end": None},
    "splits": lambda rows: {
        name: records(row for row in rows if row in part) for name, part in (("train", ROWS[:3]), ("test", ROWS[3:]))
    },
    "dictionary": dict,
    "by id": lambda rows: {f"s{ROWS.index(row)}": {"en": row[0], "tcy": [row[1]]} for row in rows},
    "columns": lambda rows: by_column(rows, list),
    "pandas": lambda rows: by_column(
        rows, lambda cells: {str(ROWS.index(r)): c for r, c in zip(rows, cells, strict=True)}
    ),
}
OTHERS = {
    "a.parquet": lambda rows: as_parquet(records(rows), row_group_size=4),
    "a.arrow": lambda rows: as_arrow(records(rows)),
    "a.feather": lambda rows: as_arrow(records(rows), pa.ipc.new_file),
    "a.xlsx": lambda rows: as_xlsx([("English", "Tulu"), *rows[:3]], rows[3:]),
    "a.tmx": as_tmx,
    "a.xml": as_wmt_xml,
    "a.sgm": lambda rows: as_sgml(A=[row[0] for row in rows], B=[row[1] for row in rows]),
}
DROPPED = st.sets(st.sampled_from(ROWS))


def cleaned(name, content, dropped, block_size=1 << 22):
    """Through a pipe, so in one pass."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("mi_kh_tulu.corpus.input_file.BATCH_BYTES", block_size)
        stream = io.BytesIO(content.encode() if isinstance(content, str) else content)
        return without(open_files([InputFile(stream, name)], ReadOptions()), *(row[1] for row in dropped))


@given(st.sampled_from(list(AS_BYTES)), DROPPED, st.integers(10, 900))
def test_text_is_copied_byte_for_byte(name, dropped, block_size):
    kept = [row for row in ROWS if row not in dropped]
    assert cleaned(name, AS_BYTES[name](ROWS), dropped, block_size) == AS_BYTES[name](kept).encode()


@given(st.sampled_from(list(AS_JSON)), DROPPED, st.sampled_from([None, 2]), st.integers(10, 900))
def test_json_keeps_its_shape(shape, dropped, indent, block_size):
    kept, content = [row for row in ROWS if row not in dropped], json.dumps(AS_JSON[shape](ROWS), indent=indent)
    written = cleaned("a.json", content, dropped, block_size)
    assert json.loads(written) == AS_JSON[shape](kept)
    assert dropped or written.decode().strip() == content


@pytest.mark.parametrize("name", OTHERS)
@pytest.mark.parametrize("dropped", [[], [ROWS[0], ROWS[3], ROWS[5]], ROWS])
def test_the_other_formats_read_back_as_the_kept_rows(name, dropped):
    write(name, cleaned(name, OTHERS[name](ROWS), dropped, 300))
    assert texts(name) == [set(row) for row in ROWS if row not in dropped]


def test_what_describes_a_file_stays():
    table = pa.Table.from_pylist(records(ROWS)).replace_schema_metadata({"huggingface": "{}"})
    parquet = pq.ParquetFile(io.BytesIO(cleaned("a.parquet", as_parquet(table, compression="zstd"), ROWS[:1])))
    assert (parquet.schema_arrow.metadata, parquet.metadata.row_group(0).column(0).compression) == (
        table.schema.metadata,
        "ZSTD",
    )
    assert pa.ipc.open_stream(cleaned("a.arrow", as_arrow(table), ROWS)).schema.metadata == table.schema.metadata
    tmx = etree.fromstring(cleaned("a.tmx", as_tmx(ROWS), ROWS[:4]))
    assert (tmx.get("version"), tmx[0].get("srclang"), len(tmx[1])) == ("1.4", "en", 2)


def test_aligned_files_lose_the_same_lines():
    files = [InputFile(write(f"a.{side}", f"\ufeff{side}1\n{side}2\r\n{side}3")) for side in "xyz"]
    assert without(open_files(files, ReadOptions()), "y2") == [f"\ufeff{side}1\n{side}3".encode() for side in "xyz"]


def numbered(corpus, shift=0):
    chunks = [pickle.loads(pickle.dumps(chunk)) for chunk in corpus.text_chunks()]
    return [
        (line + shift, row) for chunk in chunks for line, row in zip(chunk.rows.lines, by_row(chunk.rows), strict=True)
    ]


MANY = pairs(40)
SPLIT = {
    "a.tsv": "\ufeffsource\ttarget\n" + as_csv(MANY, delimiter="\t"),
    "quotes.tsv": 'a 5" nail\tx\n' + "".join(f'{source}\t"{target}\nmore"\n' + "a\tb\n" * 2 for source, target in MANY),
    "a.txt": "\n\n".join(source for source, _ in MANY),
    "a.jsonl": as_jsonl(records(MANY)),
    "a.parquet": as_parquet(records(MANY), row_group_size=3),
}


@given(st.sampled_from(list(SPLIT)), st.integers(20, 900))
def test_pieces_are_together_the_whole(name, size):
    whole = opened(write(name, SPLIT[name]))
    pieces = pickle.loads(pickle.dumps(opened(name).pieces(size)))
    found = [
        row for place, piece in enumerate(pieces) for row in numbered(piece, sum(p.line_count for p in pieces[:place]))
    ]
    assert (len(pieces) > 1, found) == (True, numbered(whole))
    if whole.format != "parquet":
        assert b"".join(without(piece, MANY[9][0]) for piece in pieces) == without(whole, MANY[9][0])


def test_a_file_whose_cells_may_span_lines_is_not_split():
    documents = [(source, "one\ttwo\nthree\tfour") for source, _ in MANY]
    for path in (write("a.csv", as_csv(MANY)), write("a.tsv", as_csv([('say "no"', "x"), *documents], delimiter="\t"))):
        assert len(opened(path).pieces(100)) == 1
    assert len(texts("a.tsv")) == len(documents) + 1


@pytest.mark.parametrize(("fault", "message"), [(b"{\n", "not valid JSON"), (b'"\xff"\n', "not UTF-8")])
def test_an_error_in_a_piece_names_the_true_line(fault, message):
    last = opened(write("a.jsonl", SPLIT["a.jsonl"].encode() + fault)).pieces(2000)[-1]
    with pytest.raises(InputError, match=f"line 41: {message}"):
        numbered(last)


def test_a_repeated_prompt_counts_towards_the_size_of_a_batch():
    table = pa.table({"system": ["Translate. " * 400] * 5000, "text": [f"row {n}" for n in range(5000)]})
    batches = [chunk.stored[0] for chunk in opened(write("a.parquet", as_parquet(table))).text_chunks()]
    assert pa.Table.from_batches(batches) == table
    assert 3e6 < max(batch.nbytes for batch in batches) < 5e6


def test_audio_and_token_ids_are_not_read_but_are_written_back(monkeypatch):
    monkeypatch.setattr("mi_kh_tulu.corpus.batches.BATCH_BYTES", 3000)
    rows = [
        {"audio": {"bytes": source.encode() * 9, "path": "a.wav"}, "ids": [7], "text": target}
        for source, target in MANY
    ]
    corpus = opened(write("a.parquet", as_parquet(rows, row_group_size=25)))
    assert next(corpus.text_chunks()).stored[0].to_pylist()[0] == {"audio": {"path": "a.wav"}, "text": MANY[0][1]}
    written = without(corpus, *(target for _, target in MANY[::3]))
    assert pq.read_table(io.BytesIO(written)).to_pylist() == [row for place, row in enumerate(rows) if place % 3]
