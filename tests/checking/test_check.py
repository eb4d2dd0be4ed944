import difflib
import gzip
import hashlib
import json
import os
import pty
import re
import subprocess
import sys
from pathlib import Path

import baseline
import datasets
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import workloads
from helpers import log, pairs, process, require_corpora, snapshot, tsv, write
from speed import findings

from mi_kh_tulu import Input, InputError, LeakIndex, Policy, check, clean
from mi_kh_tulu.checking import evaluation

ROWS = pairs(200)
TRAIN, TEST = ROWS[:100], [ROWS[150], ROWS[7], (ROWS[9][0] + " x", ROWS[151][1])]
LEAKS = [(2, "exact_pair_leak", 8), (3, "near_src_leak", 10)]


def found(result):
    return [(leak.row.line, leak.criterion, leak.match.line) for leak in result.leaks]


def test_the_command_counts_shows_logs_and_keeps(cli):
    write("a.tsv", TRAIN), write("b.tsv", [ROWS[199], ROWS[7]]), write("test.tsv", TEST)
    arguments = "check", "--train", "a.tsv", "b.tsv", "--test", "test.tsv"
    run = cli(*arguments, "--log", "log.jsonl", "--keep", "kept.tsv")
    assert run.status == 1
    assert run.out.startswith("2 of 3 test rows leak")
    assert all(text in run.out for text in ("near_src_leak", "a.tsv:10", Policy().signature))
    assert "Read a.tsv: 100 rows (TSV, no header" in run.err
    assert [(e["line"], e["criterion"], e["matched_line"]) for e in log("log.jsonl")] == LEAKS
    assert tsv("kept.tsv") == TEST[:1]
    summary = cli(*arguments, "--json").json
    assert (summary["leaks"], summary["by_train_file"]) == (2, {"a.tsv": 2, "b.tsv": 1})
    assert (summary["train"][0]["rows"], summary["train"][0]["sha256"]) == (
        100,
        [hashlib.sha256(Path("a.tsv").read_bytes()).hexdigest()],
    )
    assert cli("check", "--train", "a.tsv", "--test", "kept.tsv").status == 0


def test_cases_that_other_tools_get_wrong():
    assert found(check(["Good night"], ["Thank you", "good night"])) == [(2, "exact_src_leak", 1)]
    assert found(check(["Rates rose 8.65%."], ["Rates rose 8. 65% ."], policy="published")) == [(1, "near_src_leak", 1)]
    words = " ".join(source for source, _ in ROWS)[:220].split()
    changed = " ".join("to" if place in (1, 10, 20, 30) else word for place, word in enumerate(words))
    assert difflib.SequenceMatcher(None, " ".join(words), changed).ratio() < 0.9
    assert found(check([" ".join(words)], [changed])) == [(1, "near_src_leak", 1)]


def frame(rows):
    return pd.DataFrame(rows, columns=["source", "target"])


@pytest.mark.parametrize(
    "kind",
    [
        list,
        iter,
        lambda rows: [list(row) for row in rows],
        lambda rows: [{"tgt": target, "src": source} for source, target in rows],
        frame,
        pd.DataFrame,
        lambda rows: frame(rows).assign(score=1.0)[["target", "score", "source"]].astype({"source": "category"}),
        lambda rows: pa.Table.from_pandas(frame(rows)),
        lambda rows: datasets.Dataset.from_pandas(frame(rows[::-1])).select(range(len(rows))[::-1]),
        lambda rows: datasets.Dataset.from_list([{"translation": {"en": s, "tcy": t}} for s, t in rows]),
        lambda rows: write(f"{len(rows)}.tsv", rows),
        lambda rows: [str(write(f"{len(rows)}.tsv", rows))],
        lambda rows: ",".join(str(write(f"{len(rows)}.{side}", [row[side] for row in rows])) for side in (0, 1)),
    ],
)
def test_every_kind_of_corpus_on_either_side(kind):
    assert found(check(kind(TRAIN), kind(TEST))) == LEAKS


def test_an_index_serves_many_corpora():
    index = LeakIndex(TEST)
    assert [found(index.check(train)) for train in (TRAIN, ROWS[160:], TRAIN)] == [LEAKS, [], LEAKS]
    assert index.check([ROWS[160:], TRAIN]).by_train_file == {"<train 1>": 0, "<train 2>": 2}


def test_file_names_in_a_list_are_never_taken_for_sentences(sample):
    write("other.tsv", TEST), write("plain", TEST), write("water/a.tsv", TRAIN)
    for names in (["sample", "other.tsv"], ("sample", "plain"), Input(["sample", "*.tsv"]), Path().glob("*.tsv")):
        assert len(check(TRAIN, names).leaks) == 2
    for names in (["other.tsv", "typo.tsv"], ["sample", "typo"], ["typo.en", "typo.hi"], ["no/such.thing"]):
        with pytest.raises(InputError, match="no such file"):
            check(names, TEST)
    assert check(["fire", "water", "earth"], [("water",)]).leaking == [0]


def test_the_result_says_what_was_checked(cli):
    document = f"{' '.join(source for source, _ in ROWS[100:140])}. {ROWS[7][0]}. {ROWS[141][0]}"
    write("train.jsonl", [json.dumps({"turns": [{"role": "user", "content": document}], "answer": ROWS[9][0]})])
    write("a.tsv", TEST), write("b.tsv", [("Yes", "ಅ"), ROWS[160]])
    run = cli("check", "--train", "train.jsonl", "--test", "a.tsv", "b.tsv", "--log", "log.jsonl")
    result = check("train.jsonl", ["a.tsv", "b.tsv"])
    assert run.out.startswith("2 of 5 test rows leak (40.0%): 1 copy and 1 similar")
    assert re.search(r"a\.tsv +3 +1 +1 +0\nb\.tsv +2 +0 +0 +1\n", run.out)
    for text in (run.out, repr(result)):
        assert "turns.content" in text
        assert "Too short to be found inside longer text: 1 of 5 test rows" in text
    entry = log("log.jsonl")[0]
    assert (entry["field"], document[entry["start"] : entry["end"]]) == ("turns.content", entry["stretch"])
    assert ROWS[7][0] in entry["stretch"]
    assert len(json.dumps(entry, ensure_ascii=False)) < len(document) / 2
    assert result.to_pandas()["line"].tolist() == [2, 3]
    assert check(ROWS[160:], TEST).to_pandas()["criterion"].tolist() == []


def test_a_large_file_in_pieces_gives_the_lines_of_the_whole(monkeypatch):
    write("train.tsv", [("", ""), *TRAIN[::-1]])
    whole = check("train.tsv", TEST)
    monkeypatch.setattr("mi_kh_tulu.checking.units.MOST_PIECE_BYTES", 2000)
    pieces = check("train.tsv", TEST)
    assert (pieces.leaks, pieces.train, found(pieces)[0][2]) == (whole.leaks, whole.train, 94)


def test_mixed_types_and_string_views_are_no_obstacle():
    mixed = pd.DataFrame(
        {"source": [12, None, *(s for s, _ in TRAIN[2:])], "target": [1.5, *(t for _, t in TRAIN[1:])]}
    )
    table = pa.Table.from_pandas(frame(TRAIN))
    views = table.cast(pa.schema(dict.fromkeys(table.column_names, pa.string_view())))
    pq.write_table(views, "views.parquet")
    for policy in ("strict", "published"):
        assert [found(check(train, TEST, policy=policy)) for train in (mixed, views, "views.parquet")] == [LEAKS] * 3
        assert len(clean(views, TEST, policy=policy).kept) == len(clean(mixed, TEST, policy=policy).kept) == 98
    assert check(pd.DataFrame({"text": [["other"], ROWS[7][0], {"deep": [ROWS[9][0]]}]}), TEST).leaking == [1, 2]


def test_a_shuffled_or_filtered_dataset_is_its_own_rows_in_its_own_order(monkeypatch):
    monkeypatch.setattr("mi_kh_tulu.corpus.formats.memory._GATHERED_BYTES", 5000)
    parts = [datasets.Dataset.from_pandas(frame(TRAIN[start : start + 10])) for start in range(0, 100, 10)]
    data = datasets.concatenate_datasets(parts).select([*range(8, 100), 9]).shuffle(seed=0)
    rows = list(zip(data["source"], data["target"], strict=True))
    assert found(check(data, TEST)) == found(check(rows, TEST)) == [(3, "near_src_leak", rows.index(ROWS[9]) + 1)]
    assert list(clean(data, TEST).kept["source"]) == [row[0] for row in rows if row != ROWS[9]]


def test_n_grams_pool_across_files():
    parts = [write("a.txt", ["x y z a b c d e"]), write("b.txt", ["c d e f g h x y z"])]
    result = check(parts, ["a b c d e f g h"], policy="published")
    assert (found(result), result.leaks[0].match.file) == ([(1, "ngram_leak", 1)], "b.txt")
    assert result.by_train_file == {"a.txt": 0, "b.txt": 0}


@pytest.mark.parametrize("policy", ["strict", "published"])
def test_one_column_meets_each_column_whatever_its_language(policy):
    sentences, test = [TEST[0][1], TEST[1][0]], Input(TEST, languages=["en", "tcy"])
    for one_column in (sentences, Input(sentences, languages=["tcy"])):
        assert found(check(one_column, test, policy=policy)) == [(1, "tgt_leak_train", 1), (2, "exact_src_leak", 2)]
        assert check(test, one_column, policy=policy).leaking == [0, 1]
    assert found(check(Input([row[::-1] for row in TRAIN], languages=["tcy", "en"]), test, policy=policy)) == LEAKS


def test_the_side_that_is_there_is_tested():
    assert found(check([("", "ಒಂಜಿ"), ("two", "")], [("", ""), ("one", "ಒಂಜಿ"), ("Two", "")])) == [
        (2, "tgt_leak_train", 1),
        (3, "exact_src_leak", 2),
    ]


def test_a_release_config_is_its_evaluation_splits_as_test_and_its_train_split_as_training_data(cli, sample, hub):
    rows = [tsv(sample / f"TULU/ENG-TULU/{split}.tsv")[0] for split in ("train", "val", "test")]
    count = sum(len(tsv(sample / f"TULU/ENG-TULU/{split}.tsv")) for split in ("val", "test"))
    write("mine.tsv", rows)
    hub.add(snapshot(sample))
    for release in (sample, f"hf://datasets/{hub.repo_id}"):
        summary = cli(
            "check", "--train", "mine.tsv", "--test", release, "--config", "en-tulu", "--keep", "kept.tsv", "--json"
        ).json
        assert (summary["rows"], list(summary["by_test_file"].values())) == (count, [1, 1])
        assert len(tsv("kept.tsv")) == count - 2
    assert cli("check", "--train", sample, "--test", "mine.tsv", "--config", "en-tulu", "--json").json["leaks"] == 1
    assert "none was given" in cli("check", "--train", ".", "--test", "mine.tsv", "--config", "en-tulu").err


@pytest.mark.parametrize(
    ("train", "test"),
    [
        (TRAIN, TEST[:1]),
        ([("Thank you", "Ka lawm e")], [("Thank you", "Ka lawm e")]),
        (
            [("the dog is here", "ui a awm"), ("the cat", "zawhte a ni"), ("it is the sun", "ni a ni")],
            [("the sky is blue", "van a pawl")],
        ),
    ],
)
def test_reversed_columns_are_never_reported_as_clean(cli, train, test):
    write("train.tsv", [row[::-1] for row in train]), write("test.tsv", test)
    arguments = "check", "--train", "train.tsv", "--test", "test.tsv", "--policy", "published"
    assert cli(*arguments[:-2]).status == int(train == test)
    run = cli(*arguments)
    assert run.status == 2
    assert "look reversed" in run.err
    assert "--swap" in run.err
    assert cli(*arguments, "--swap").status == cli(*arguments, "--train-columns", "2,1").status == int(train == test)
    assert cli(*arguments, "--trust-columns").status != 2


def test_one_reversed_file_among_several_and_a_reversed_second_half(cli, monkeypatch):
    write("a.tsv", ROWS[160:]), write("b.tsv", [row[::-1] for row in TRAIN]), write("test.tsv", TEST)
    arguments = "check", "--train", "a.tsv", "b.tsv", "--test", "test.tsv", "--json", "--policy", "published"
    assert "--swap-file b.tsv" in cli(*arguments).err
    assert cli(*arguments, "--swap-file", "b.tsv").json["by_train_file"] == {"a.tsv": 0, "b.tsv": 2}
    write("data/a.tsv", tsv("a.tsv")), write("data/b.tsv", tsv("b.tsv"))
    arguments = "check", "--train", "data", *arguments[4:]
    assert "--swap-file data/b.tsv" in cli(*arguments).err
    assert cli(*arguments, "--swap-file", "data/b.tsv").json["leaks"] == 2
    monkeypatch.setattr("mi_kh_tulu.rows.BATCH_BYTES", 4000)
    with pytest.raises(InputError, match="reversed from about line"):
        check(ROWS[100:] + [row[::-1] for row in TRAIN], TEST, policy="published")


@pytest.mark.parametrize("languages", [None, ["en", "tcy"]])
def test_test_sets_that_ask_for_different_orders_stop_published(languages):
    train, ours = Input([row[::-1] for row in TRAIN], languages=languages and languages[::-1]), ROWS[:50]
    tests = [Input(ours, languages=languages), Input([row[::-1] for row in ROWS[100:]], languages=train.languages)]
    with pytest.raises(InputError, match="one at a time"):
        check(train, tests, policy="published")
    assert check(train, tests).by_test_file == {"<test 1>": 50, "<test 2>": 0}


@pytest.mark.parametrize("content", ["", "\n\n", "source\ttarget\n", " \t \n"])
@pytest.mark.parametrize("command", [["check"], ["clean", "--out", "out.tsv"]])
def test_an_empty_side_is_an_error_and_never_clean(cli, content, command):
    write("empty.tsv", content), write("full.tsv", TRAIN)
    for train, test in (("empty.tsv", "full.tsv"), ("full.tsv", "empty.tsv")):
        run = cli(*command, "--train", train, "--test", test)
        assert (run.status, run.out, "empty.tsv has no rows" in run.err) == (2, "", True)
    with pytest.raises(InputError, match="no rows"):
        check([], TEST)


def test_a_test_set_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(evaluation, "MOST_TEST_ROWS", 99)
    with pytest.raises(InputError, match="at most 99 rows"):
        check(TEST, TRAIN)


@pytest.mark.parametrize("flag", ["--log", "--keep", "--report"])
def test_no_output_replaces_an_input(cli, flag):
    write("train.tsv", TRAIN), write("test.tsv", TEST)
    before, run = snapshot("."), cli("check", "--train", "train.tsv", "--test", "test.tsv", flag, "./train.tsv")
    assert (run.status, snapshot(".")) == (2, before)


def test_thresholds_by_flag(cli):
    write("train.txt", ["abcdefgh"]), write("test.txt", ["abcdefzz"])
    statuses = [
        cli("check", "--train", "train.txt", "--test", "test.txt", "--near", near).status for near in (0.75, 0.76, 75)
    ]
    assert statuses == [1, 0, 2]


def test_training_data_on_standard_input_even_compressed():
    content = write("train.tsv", TRAIN).read_bytes()
    for piped in (content, gzip.compress(content)):
        summary = process("check", "--train", "-", "--test", write("test.tsv", TEST), "--json", input=piped).json
        assert (summary["leaks"], summary["train"][0]["sha256"]) == (2, [hashlib.sha256(content).hexdigest()])


def test_progress_shows_on_a_terminal_and_corpus_text_cannot_control_it():
    write("rows.tsv", [("red \x1b[31m text", "x")])
    reader, terminal = pty.openpty()
    command = [sys.executable, "-m", "mi_kh_tulu", "check", "--train", "rows.tsv", "--test", "rows.tsv"]
    run = subprocess.run(command, stdout=subprocess.PIPE, stderr=terminal, env=os.environ | {"TERM": "xterm"})
    assert b"Checking" in os.read(reader, 1 << 16)
    assert b"[31m" in run.stdout
    assert b"\x1b" not in run.stdout


@pytest.mark.parametrize("shape", ["sentences", "short", "devanagari", "perso-arabic", "prompted"])
def test_findings_on_real_text_equal_those_of_the_baseline_script(shape, monkeypatch):
    require_corpora()
    monkeypatch.setattr(workloads, "WORK", Path())
    monkeypatch.setattr("mi_kh_tulu.rows.BATCH_BYTES", 100_000)
    train, test = workloads.files(shape, 4000, 600)
    baseline.main(train, test, "theirs.jsonl")
    assert len(check(train, test, policy="published", log="ours.jsonl").leaks) > 30
    assert findings(Path("ours.jsonl")) == findings(Path("theirs.jsonl"))
