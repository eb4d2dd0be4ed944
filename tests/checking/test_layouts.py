"""No layout, order or sharding of the same text changes the verdict."""

import json
import tempfile
from pathlib import Path

import pytest
from helpers import CORPORA, pairs, require_corpora, tsv, write
from hypothesis import given, settings
from hypothesis import strategies as st
from layouts import LAYOUTS
from workloads import lines_of

from mi_kh_tulu import Input, InputError, LeakIndex, check

ROWS = pairs(40)
FILLER = pairs(12, seed=1)
EDITS = (
    lambda row: row,
    lambda row: row[::-1],
    lambda row: (row[0] + " x", FILLER[0][1]),
    lambda row: (FILLER[1][0], row[1].upper() + "!"),
    lambda row: (f"{FILLER[2][0]}. {row[0]}. {FILLER[3][0]}", FILLER[2][1]),
    lambda row: (" ".join(row[0].split()[:-2]), FILLER[4][1]),
    lambda row: (" ".join(row[0].split()[2:]), FILLER[5][1]),
)
TRAINS = st.lists(
    st.builds(lambda row, edit: edit(row), st.sampled_from(ROWS[:16]), st.sampled_from(EDITS)), min_size=3, max_size=10
)


@pytest.fixture(scope="module")
def index():
    return LeakIndex(ROWS[:8])


def verdict(result):
    return [(leak.row.line, leak.criterion, leak.score) for leak in result.leaks]


def cut(rows, at):
    at = 1 + at % (len(rows) - 1)
    return rows[:at], rows[at:]


@settings(max_examples=40)
@given(
    TRAINS,
    st.lists(st.sampled_from([name for name in LAYOUTS if name != "save_to_disk"]), min_size=2, max_size=2),
    st.integers(0),
)
def test_the_verdict_is_the_same_for_any_format_and_sharding(index, train, layouts, at):
    shards = [
        LAYOUTS[name](Path(tempfile.mkdtemp(dir="."), name), rows)
        for name, rows in zip(layouts, cut(train, at), strict=True)
    ]
    assert verdict(index.check(shards)) == verdict(index.check(train))


@settings(max_examples=30)
@given(TRAINS, st.permutations(["text", "source", "en", "target", "notes"]), st.randoms())
def test_the_verdict_is_the_same_for_any_column_order_and_extra_fields(index, train, names, random):
    records = [list(zip(names, [*row, FILLER[7][0], 3.5, None], strict=True)) for row in train]
    write("train.jsonl", [json.dumps(dict(random.sample(record, len(record)))) for record in records])
    assert verdict(index.check("train.jsonl")) == verdict(index.check(train))


@pytest.mark.parametrize("policy", ["strict", "published"])
@settings(max_examples=25)
@given(
    TRAINS,
    TRAINS,
    TRAINS,
    st.lists(st.sampled_from([None, ["en", "kn"], ["kn", "en"], ["hi", "en"]]), min_size=4, max_size=4),
)
def test_adding_a_test_set_or_a_training_file_never_removes_a_leak(policy, train, more_train, more_test, languages):
    train, more_train, test, more_test = (
        Input(rows, languages=stated)
        for rows, stated in zip([train, more_train, ROWS[:8], more_test], languages, strict=True)
    )
    try:
        before = set(check(train, test, policy=policy).leaking)
        for trains, tests in (([train], [test, more_test]), ([more_train, train], [test])):
            assert before <= set(check(trains, tests, policy=policy).leaking)
    except InputError as error:
        assert policy == "published"
        assert "the other way round" in str(error)
    if policy == "strict":
        assert before == set(check(train.data, test.data).leaking)


@settings(max_examples=30)
@given(TRAINS, st.integers(0))
def test_shards_cleaned_apart_equal_shards_cleaned_together(index, train, at):
    together = index.clean(train).kept
    assert [row for shard in cut(train, at) for row in index.clean(shard).kept] == together
    assert [row for row in train if index.check([row]).ok] == together


@pytest.mark.parametrize(
    "layout", ["messages.jsonl", "sharegpt.jsonl", "messages.parquet", "wide.csv", "sentences.jsonl"]
)
def test_a_label_is_not_a_leak(layout):
    words = [(word, "ಅ") for word in ("user", "assistant", "news", "human", "gpt", "hi", "water")]
    result = LeakIndex(words).clean(LAYOUTS[layout](Path(layout), [*ROWS[:5], ("water", "ಆ")]), "out/")
    assert (result.dropped, result.costliest[0][0].source) == (1, "water")


def test_where_it_may_be_no_label_it_is_a_leak():
    for row in ({"source": "news", "target": "ಆ"}, {"source": "news"}, ("the rest", "ಆ", "news")):
        assert not check([row], ["news"]).ok


@pytest.fixture(scope="module")
def gondi():
    require_corpora()
    rows = zip(*(lines_of(f"inmt-lite-gondi/test.{code}") for code in ("hi", "gondi")), strict=True)
    rows = [tuple(" ".join(cell.split()) for cell in row) for row in rows if all(map(str.strip, row))]
    index = LeakIndex(rows[400:])
    return rows[:500], index, index.check(rows[:500]), index.clean(rows[:500])


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_real_corpus_in_any_layout_gives_the_same_leaks_and_cleans_to_zero(gondi, layout):
    rows, index, checked, cleaned = gondi
    train = LAYOUTS[layout](Path(layout), rows)
    assert verdict(index.check(train)) == verdict(checked)
    assert len(checked.leaks) >= 100
    assert index.clean(train, "out/").dropped == cleaned.dropped
    again = index.check("out")
    assert (again.ok, sum(reading.rows for reading in again.train)) == (True, len(cleaned.kept))


CASES = """
chat-jsonl-reads-label train.jsonl test.tsv 6
chat-jsonl-reads-label plain.jsonl test.tsv 6
list-fields-skipped docs.jsonl test.hi 6
list-fields-skipped words.jsonl test.tsv 6
unnamed-field-dropped train.jsonl test.hi 6
source-is-provenance train.csv test.en,test.tgt 6
source-is-provenance train2.csv test.en,test.tgt 6
headerless-lang-columns train.tsv test.tsv 1
headerless-lang-columns first.tsv test.tsv 1
headerless-lang-columns iso.tsv test.tsv 1
data-row-taken-for-header train2.csv test.tsv 6
hint-columns-1-2 train.csv test.hi 6
hint-columns-1-2 index.csv test.hi 6
hint-columns-1-2 dev.tsv test3.tsv 0
three-column-tsv hin.txt test.tsv 6
ids-in-aligned-files a.en,a.hi test.tsv 6
double-pipe train.txt test.tsv 6
json-array train.json test.tsv 6
json-array wrapped.json test.tsv 6
zip-called-not-utf8 train.zip test.tsv 6
tmx-read-as-text train.tmx test.tsv 6
sgm-read-as-text train.hi ref.sgm 6
moses-entities train.en test.en 4
subword-text train.spm test.en 3
subword-text train.bpe test2.en 2
other-indic-spellings train.txt test.txt 5
short-sentence-in-template train.jsonl test.tsv 6
short-sentence-in-template hf.csv test.tsv 6
doc-one-word-changed web.jsonl test.en 1
doc-one-word-changed sent.txt test.en 1
"""


def case(folder, names):
    require_corpora()
    return ",".join(str(CORPORA.parent / "cases" / folder / name) for name in names.split(","))


@pytest.mark.parametrize("line", CASES.strip().splitlines())
def test_a_known_case_leaks_and_cleans_to_zero(cli, line):
    folder, train, test, leaks = line.split()
    train, test = case(folder, train), case(folder, test)
    assert cli("check", "--train", train, "--test", test, "--json").json["leaks"] == int(leaks)
    kept = cli("clean", "--train", train, "--test", test, "--out", "out/", "--json").json["kept"]
    again = cli("check", "--train", "out", "--test", test)
    assert again.status == 0 if kept else "has no rows" in again.err


def test_the_other_known_cases(cli):
    both = [case("both-directions", name) for name in ("train.tsv", "test.tsv")]
    cli("clean", "--train", both[0], "--test", both[1], "--out", "out.tsv")
    assert tsv("out.tsv") == tsv(both[0])[2:]
    for name, cause in (("train.tsv", "Git LFS"), ("page.tsv", "HTML")):
        run = cli("check", "--train", case("lfs-pointer-is-clean", name), "--test", both[1])
        assert (run.status, cause in run.err) == (2, True)
    a, b, test = (case("shard-by-shard", name) for name in ("a.txt", "b.txt", "test.en"))
    assert check([a, b], test).ok == (check(a, test).ok and check(b, test).ok)
