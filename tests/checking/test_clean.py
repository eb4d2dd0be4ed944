import gzip
import itertools
import json
import os
import pickle
import random
import re
import signal
import subprocess
import sys
import threading
from pathlib import Path
from unittest.mock import Mock

import datasets
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from helpers import ROOT, log, pairs, process, snapshot, tsv, write
from saving import as_parquet

from mi_kh_tulu import Input, InputError, LeakIndex, check, clean
from mi_kh_tulu.corpus.formats.parquet import Parquet
from mi_kh_tulu.leaks import Index

ROWS = pairs(30)
TEST = [ROWS[29], ROWS[1]]
KEPT = ROWS[0], ROWS[2]


def cleaned(cli, train, out, *flags):
    run = cli(
        "clean",
        "--train",
        train,
        "--test",
        write("test.tsv", TEST),
        "--out",
        out,
        "--log",
        "log.jsonl",
        "--json",
        *flags,
    )
    assert (run.status, run.json["dropped"]) == (0, 1)
    assert cli("check", "--train", out, "--test", "test.tsv", *flags).status == 0
    (entry,) = log("log.jsonl")
    assert (entry["matched_file"], entry["matched_line"], entry["matched_source"]) == ("test.tsv", 2, ROWS[1][0])
    return entry["line"]


@pytest.mark.parametrize(
    ("name", "before", "leak", "after"),
    [
        ("a.tsv", "\ufeffTitle\r\nSource\tTarget\r\n“odd”  text \tಅ\r\n\r\n", "{}\t{}\r\n", "no newline\tಆ"),
        ("a.csv", 'id;src;tgt\n1;"two\nlines";ಅ\n', '2;"{}\n";{}\n', '3;"say ""x""";ಆ\n'),
        (
            "a.jsonl",
            '{"tgt":"\\u0c85",  "src": "x", "n": 1.50}\n\n',
            '{{"src": "{}", "tgt": "{}"}}\n',
            '{"src": "y", "tgt": null}',
        ),
        ("a.txt", "one\n\n", "{}\n", "two\r\n"),
    ],
)
def test_text_is_kept_byte_for_byte(cli, name, before, leak, after):
    write(name, before + leak.format(*ROWS[1]) + after)
    assert cleaned(cli, name, f"clean-{name}") == before.count("\n") + 1
    assert Path(f"clean-{name}").read_bytes().decode() == before + after


def test_compressed_in_and_out_across_many_batches(cli, monkeypatch):
    monkeypatch.setattr("mi_kh_tulu.corpus.input_file.BATCH_BYTES", 500)
    write("a.tsv.gz", gzip.compress(write("a.tsv", ROWS[28::-1]).read_bytes()))
    assert cleaned(cli, "a.tsv.gz", "b.tsv.gz") == 28
    assert gzip.decompress(Path("b.tsv.gz").read_bytes()) == write("b.tsv", [*ROWS[28:1:-1], ROWS[0]]).read_bytes()


def test_two_files_in_and_two_out_still_aligned(cli):
    write("a.tcy", f"\ufeffಅ\r\n{ROWS[1][1]}\r\n\r\nಆ\r\n"), write("a.en", f"one\n{ROWS[1][0]}\nalone\ntwo")
    cleaned(cli, "a.tcy,a.en", "b.tcy,b.en", "--swap")
    assert [Path(name).read_bytes().decode() for name in ("b.tcy", "b.en")] == [
        "\ufeffಅ\r\n\r\nಆ\r\n",
        "one\nalone\ntwo",
    ]


def test_parquet_is_kept_cell_for_cell(cli):
    table = pa.Table.from_pylist([{"n": n, "translation": {"en": s, "tcy": t}} for n, (s, t) in enumerate(ROWS[:3])])
    pq.write_table(table.replace_schema_metadata({"by": "me"}), "a.parquet")
    cleaned(cli, "a.parquet", "b.parquet")
    assert pq.read_table("b.parquet") == table.take([0, 2])
    assert pq.read_schema("b.parquet").metadata == {b"by": b"me"}


@pytest.mark.parametrize(("heavy", "can_map"), [("audio", True), ("document", True), ("audio", False)])
def test_shards_with_huge_pages_are_read_one_at_a_time_and_kept_cell_for_cell(monkeypatch, heavy, can_map):
    if not can_map:
        monkeypatch.setattr("mi_kh_tulu.corpus.formats.parquet.mmap", Mock(**{"mmap.side_effect": OSError}))
    monkeypatch.setattr("mi_kh_tulu.corpus.formats.parquet._HUGE_PAGE_BYTES", 5000)
    monkeypatch.setattr("mi_kh_tulu.corpus.batches.BATCH_BYTES", 12_000)
    cells = [random.Random(n).randbytes(1000) for n in range(30)]
    table = pa.table({"text": [row[0] for row in ROWS], heavy: cells if heavy == "audio" else [c.hex() for c in cells]})
    shards = [write(f"data/{n}.parquet", as_parquet(table, row_group_size=14)) for n in range(4 * os.cpu_count() + 1)]
    readers, read = set(), Parquet._read_huge_pages
    monkeypatch.setattr(Parquet, "_read_huge_pages", lambda *given: readers.add(threading.get_ident()) or read(*given))
    assert [leak.match.line for leak in check("data", TEST).leaks] == [30, 2]
    assert clean("data", TEST, "out").dropped == 2 * len(shards)
    assert all(pq.read_table(f"out/{shard.name}") == table.take([0, *range(2, 29)]) for shard in shards)
    assert readers == {threading.get_ident()}


def test_a_chunk_of_several_batches_loses_the_right_rows(monkeypatch):
    monkeypatch.setattr("mi_kh_tulu.rows.BATCH_BYTES", 300)
    result = clean(ROWS, TEST)
    assert (result.rows, result.kept) == (30, [row for row in ROWS if row not in TEST])
    assert [(leak.row.line, leak.match.line) for leak in result.leaks] == [(2, 2), (30, 1)]


def test_a_workbook_is_kept_cell_for_cell_and_text_stays_text(cli):
    book = openpyxl.Workbook()
    for row in [
        ("English", "Tulu", "No."),
        (*ROWS[0], 1),
        (*ROWS[1], 2),
        ("=1+1", "007", 3),
        ("last", "ಅ"),
        (*ROWS[2], 5),
    ]:
        book.active.append(row)
    book.active["A4"].data_type = "s"
    book.save("a.xlsx")
    assert cleaned(cli, "a.xlsx", "b.xlsx") == 3
    sheet = openpyxl.load_workbook("b.xlsx").active
    assert list(sheet.values)[1:] == [(*ROWS[0], 1), ("=1+1", "007", 3), ("last", "ಅ", None), (*ROWS[2], 5)]
    assert sheet["A3"].data_type == "s"


def test_merges_links_and_hidden_rows_move_with_their_cells(cli):
    book = openpyxl.Workbook()
    sheet, rows = book.active, [("English", "Tulu", "No."), ROWS[1], (*ROWS[0], 1), ("A heading",), (*ROWS[2], 2)]
    for row in [*rows, (*ROWS[3], 3), ROWS[29], ROWS[4]]:
        sheet.append(row)
    for cells in "C1:C2", "A4:C4", "C6:C8":
        sheet.merge_cells(cells)
    sheet["C5"].hyperlink = "https://example.org/2"
    sheet.row_dimensions[2].height, sheet.row_dimensions[3].hidden = 40, True
    book.save("a.xlsx")
    assert cli("clean", "--train", "a.xlsx", "--test", write("test.tsv", TEST), "--out", "b.xlsx").status == 0
    sheet = openpyxl.load_workbook("b.xlsx").active
    assert list(sheet.values)[1:] == [rows[2], ("A heading", None, None), rows[4], (*ROWS[3], 3), (*ROWS[4], None)]
    assert str(sheet.merged_cells) == "A3:C3 C5:C6"
    assert [cell.coordinate for row in sheet for cell in row if cell.hyperlink] == ["C4"]
    assert {line: (its.hidden, its.height) for line, its in sheet.row_dimensions.items()} == {2: (True, None)}


def test_objects_come_back_as_the_same_kind():
    frame = pd.DataFrame(ROWS[:3], columns=["a", "b"], index=[7, 8, 9])
    assert clean(ROWS[:3], TEST).kept == list(KEPT)
    assert clean(frame, TEST).kept.equals(frame.loc[[7, 9]])
    result = clean(Input(datasets.Dataset.from_pandas(frame), columns=["a", "b"]), TEST)
    assert list(result.kept["a"]) == [source for source, _ in KEPT]
    assert [(leak.row.line, leak.match.line) for leak in result.leaks] == [(2, 2)]


def test_an_index_pickles_and_masks_a_batch():
    index = pickle.loads(pickle.dumps(LeakIndex(write("test.tsv", TEST))))
    records = [{"messages": [{"role": "user", "content": text} for text in row]} for row in ROWS[:3]]
    data = datasets.Dataset.from_list(records)
    for batch in (ROWS[:3], records, data[:], data.to_pandas(), pa.Table.from_pylist(records)):
        assert index.keep_mask(batch).tolist() == [True, False, True]
    assert data.filter(index.keep_mask, batched=True, num_proc=2).to_list() == [records[0], records[2]]
    assert index.keep_mask({"a": ["x"], "b": [ROWS[1][0]]}, columns=["a"]).tolist() == [True]
    with pytest.raises(InputError, match="did you mean 'text'"):
        index.keep_mask({"text": ["x"]}, columns=["txt"])
    assert index.keep_mask([]).tolist() == []
    with pytest.raises(InputError, match="pools n-grams"):
        LeakIndex(TEST, policy="published").keep_mask(ROWS)


def test_an_iterable_dataset_is_cleaned_lazily():
    def endless():
        for source, target in itertools.cycle(ROWS[:3]):
            yield {"en": source, "kn": target}

    data = datasets.IterableDataset.from_generator(endless)
    result = clean(data, TEST)
    assert (type(result.kept), result.dropped) == (datasets.IterableDataset, None)
    assert [tuple(row.values()) for row in result.kept.take(4)] == [*KEPT, *KEPT]
    assert "as `kept` is read" in repr(result)
    assert check(data.take(3), TEST).leaking == [1]


def test_it_names_the_test_rows_that_cost_the_most(cli):
    write("a.tsv", [ROWS[29], ROWS[1], ROWS[0], ROWS[1], ROWS[1][::-1]]), write("test.tsv", TEST)
    run = cli("clean", "--train", "a.tsv", "--test", "test.tsv", "--out", "b.tsv", "--report", "report.html")
    assert re.search(r"training rows:\n +3  test\.tsv:2 .*\n +1  test\.tsv:1 ", run.out)
    assert Path("report.html").exists()


@pytest.mark.parametrize("out", ["-", "/dev/stdout"])
def test_standard_output_carries_only_data_and_is_appended_to(out):
    write("a.tsv", ROWS[:3]), write("test.tsv", TEST), write("all.tsv", ROWS[5:6])
    command = [sys.executable, "-m", "mi_kh_tulu", "clean", "--train", "a.tsv", "--test", "test.tsv", "--out", out]
    for name, status, rows in (("all.tsv", 0, [ROWS[5], *KEPT]), ("a.tsv", 2, ROWS[:3])):
        with Path(name).open("ab") as file:
            run = subprocess.run(command, stdout=file, stderr=subprocess.PIPE, text=True)
        assert (run.returncode, tsv(name), "Dropped 1 of 3" in run.stderr) == (status, rows, status == 0)


def test_the_python_example_of_the_manual():
    exec((ROOT / "docs/checking.md").read_text("utf-8").split("```python")[1].split("```")[0], {})


def test_pooled_n_grams_cost_the_holders_of_the_rarest_one():
    test, common = ["a b c d e"], ["a b c d and much else besides"] * 3
    result = clean([*common, "something else with b c d e"], test, policy="published")
    assert (result.kept, result.by_criterion["ngram_leak"]) == (common, 1)
    assert check(result.kept, test, policy="published").ok


def test_standard_input_is_cleaned():
    content = write("a.tsv", ROWS[:3]).read_bytes()
    assert (
        process("clean", "--train", "-", "--test", write("test.tsv", TEST), "--out", "b.tsv", input=content).status == 0
    )
    assert Path("b.tsv").read_bytes() == write("c.tsv", KEPT).read_bytes()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("a.tsv --out a.tsv", "also an input"),
        ("a.tsv --out test.tsv", "also an input"),
        ("a.tsv --out b.tsv --log b.tsv", "another output"),
        ("a.tsv --out b.csv", "the format that it reads"),
        ("a.tsv --out b.en,b.tcy", "the format that it reads"),
        ("a.tsv a.tsv --out b.tsv", "name a folder"),
        ("a.tsv a.tsv --out b/", "given twice"),
        ("a.tsv --out - --log /dev/stdout", "only one output"),
        ("cut.tsv.gz --out old.tsv", "cut short"),
        ("a.tsv,test.tsv --out b.en,b.tcy", "a.tsv has 30 lines"),
        ("a.tsv --out old.tsv --log /dev/full", "/dev/full: No space left on device"),
    ],
)
def test_a_failure_writes_nothing(cli, arguments, message):
    write("cut.tsv.gz", gzip.compress(write("a.tsv", ROWS).read_bytes())[:-20])
    write("test.tsv", TEST), write("old.tsv", "old\trows\n")
    before, run = snapshot("."), cli("clean", "--test", "test.tsv", "--train", *arguments.split())
    assert (run.status, snapshot(".")) == (2, before)
    assert message in run.err


STOPPED_CLEAN = """
import os, sys
from mi_kh_tulu.cli.main import run
from mi_kh_tulu.checking.tally import Tally
stop = int(sys.argv.pop(1))
Tally.add = lambda *_: os.kill(os.getpid(), stop)
run()
"""


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT, signal.SIGTERM])
def test_a_stop_while_writing_leaves_no_half_written_file_under_a_final_name(stop):
    write("a.tsv", ROWS), write("test.tsv", TEST), write("b.tsv", "old\trows\n")
    before = snapshot(".")
    run = process(
        "-c",
        STOPPED_CLEAN,
        int(stop),
        *["clean", "--train", "a.tsv", "--test", "test.tsv", "--out", "b.tsv", "--log", "log.jsonl"],
        module=None,
    )
    left = snapshot(".")
    if stop == signal.SIGKILL:
        assert run.status == -stop
        left = {name: content for name, content in left.items() if not name.startswith(".mi-kh-tulu")}
    else:
        assert (run.status, run.err.splitlines()[-1][:18]) == (130, "error: interrupted")
    assert left == before


def test_a_log_line_is_one_line_for_every_reader(cli):
    write("a.jsonl", json.dumps({"text": "a\u2028b\x85c"}))
    cli("clean", "--train", "a.jsonl", "--test", "a.jsonl", "--out", "b.jsonl", "--log", "log.jsonl")
    assert [entry["source"] for entry in log("log.jsonl")] == ["a\u2028b\x85c"]


def test_smaller_batches_beside_a_large_test_set_change_nothing(monkeypatch):
    monkeypatch.setattr("mi_kh_tulu.rows.BATCH_BYTES", 1000)
    scans, scan = [], Index.scan
    monkeypatch.setattr(Index, "scan", lambda *arguments: scans.append(1) or scan(*arguments))
    usual, usual_scans = (check(ROWS, TEST).leaks, clean(ROWS, TEST).kept), len(scans)
    monkeypatch.setattr("mi_kh_tulu.leaks.index._MANY_ROWS", 1)
    assert (check(ROWS, TEST).leaks, clean(ROWS, TEST).kept) == usual
    assert len(usual[0]) == 2
    assert len(scans) - usual_scans > 2 * usual_scans
