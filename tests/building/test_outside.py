"""Other people's benchmarks and training corpora."""

import hashlib
import json
from pathlib import Path

import pytest
from helpers import log, pairs, recipe, snapshot, tsv, write

from mi_kh_tulu import build, verify

ROWS, OTHERS = pairs(80), pairs(20, seed=1)
TULU = Path("out/TULU/ENG-TULU")


def published(*texts):
    return [text for text in texts if any(text.encode() in content for content in snapshot("out").values())]


@pytest.mark.parametrize("policy", ["strict", "published"])
def test_every_train_set_is_cleaned_against_outside_tests_and_their_text_is_nowhere(policy):
    write("flores.txt", [ROWS[0][1], *(source for source, _ in OTHERS[:5])])
    write("ntrex.tsv", [ROWS[1][::-1], *OTHERS[5:]])
    configs = {
        "en-tulu": {"train": [*ROWS[:30], ROWS[0]], "test": [*ROWS[40:50], ROWS[1]], "filters": {"dedup": True}},
        "mono-tulu": {"languages": ["tcy"], "sources": [(ROWS[1][1],), *((t,) for _, t in ROWS[60:])]},
    }
    top = {"outside_tests": ["flores.txt", {"name": "NTREX", "path": "ntrex.tsv"}], "policy": policy}
    result = build(recipe(configs, top=top))
    assert (tsv(TULU / "train.tsv"), result.sizes["mono-tulu"]) == (ROWS[2:30], {"train": 20})
    assert tsv(TULU / "test.tsv") == [*ROWS[40:50], ROWS[1]]
    assert published(*ROWS[0], *(text for row in OTHERS for text in row)) == []
    assert log("out/decontamination/en-tulu.train.jsonl")[0] == {
        "file": "raw/en-tulu.train.tsv",
        "line": 1,
        "criterion": "outside_test_leak",
        "cause": "exact_src_leak",
        "matched_file": "flores.txt",
        "matched_line": 1,
    }
    assert [(record.name, record.rows) for record in result.manifest.outside_tests] == [
        ("flores.txt", 6),
        ("NTREX", 16),
    ]
    assert hashlib.sha256(Path("ntrex.tsv").read_bytes()).hexdigest()[:12] in Path("out/README.md").read_text("utf-8")
    assert verify("out").ok


def chats(rows):
    records = ({"messages": [{"role": "user", "content": f"Secret words. {source}."}]} for source, _ in rows)
    return str(write("public.jsonl", map(json.dumps, records)))


def test_a_test_split_alone_loses_the_rows_that_leak_from_outside_train():
    outside = {"path": chats(ROWS[:12]), "exclude_rows": [[11, 12]]}
    result = build(recipe(test=ROWS[:30], test_size=15, top={"outside_train": outside}))
    assert result.sizes == {"en-tulu": {"test": 15}}
    assert result.manifest.configs["en-tulu"].splits["test"].removed == {"outside_train_leak": 10, "surplus": 5}
    assert published("Secret words", *(text for row in ROWS[:10] for text in row)) == []
    assert result.manifest.outside_train[0].rows == 10
    assert verify("out").ok
    first = snapshot("out")
    assert snapshot(build().out) == first


def test_a_split_draws_around_outside_train_and_loses_no_row():
    result = build(recipe(sources=ROWS, split={"test": 10}, top={"outside_train": chats(ROWS[:65])}))
    assert result.sizes == {"en-tulu": {"train": 70, "test": 10}}
    assert set(tsv(TULU / "test.tsv")) < set(ROWS[65:])
    for config in ({"split": {"test": 10}}, {}):
        result = build(recipe(sources=ROWS, **config, top={"outside_train": "public.jsonl"}))
        assert result.manifest.outside_train[0].rows == 65


def test_a_kept_benchmark_stays_and_the_manifest_says_what_still_leaks():
    build(recipe(test=ROWS[:30]))
    result = build(recipe(test=ROWS[:30], top={"outside_train": chats(ROWS[:4])}))
    assert (tsv(TULU / "test.tsv"), result.manifest.outside_train[0].still_leaking) == (ROWS[:30], {"en-tulu": 4})
    assert "4 evaluation row(s) leak from public.jsonl" in result.notes[-1]
    result = build(new_benchmark=True)
    assert (tsv(TULU / "test.tsv"), result.manifest.outside_train[0].still_leaking) == (ROWS[4:30], {})
