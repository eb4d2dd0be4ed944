import json
from pathlib import Path

import pytest
from helpers import pairs, small_recipe, tsv, write

from mi_kh_tulu import build, card, init, verify
from mi_kh_tulu.cards.outline import Outline
from mi_kh_tulu.cards.sizes import stated_sizes
from mi_kh_tulu.release import ConfigRecord

ROWS = pairs(60)
SUPERSEDED = {
    "languages": "| Pair | Source | Target | Target script | Family |\n|---|---|---|---|---|\n"
    "| en-tulu | English | Tulu (tcy) | Kannada | Dravidian |",
    "splits": "| Pair | Train | Validation | Test | Mean test length (src / tgt) |\n|---|--:|--:|--:|---|\n"
    "| **en-tulu** | 7,605 | 10 | 10 | 9.5 / 7.5 |\n| `en-mizo` | 9,000 | 1 | 1 | 1 / 1 |",
    "verification": "| | exact | near |\n|---|---|---|\n| test vs train | 0 | 0 |\n| val vs train | 0 | 0 |",
}
CARD = """\
---
pretty_name: Ours
---
# Two pairs

Text that we translated.

## Languages

{languages}

## Splits

{splits}

Test sets are short.

## Decontamination

We removed some rows.

### Test set removals

| Criterion | en-tulu |
|---|---|
| exact source in train | 9 |
| total removed | 9 |

### Verification

{verification}

## Scores

| Pair | Validation | Test |
|---|---|---|
| en-tulu | 21 | 19 |

## License
Ask us.""".format(**SUPERSEDED)


@pytest.fixture
def published():
    for name, rows in (("train", [*ROWS[:30], (ROWS[59][0], ROWS[40][1] + " ಅ")]), ("val", ROWS[30:40])):
        write(f"published/TULU/ENG-TULU/{name}.tsv", rows)
    write("published/TULU/ENG-TULU/test.tsv", ROWS[40:50])
    write("published/MIZO/ENG-MIZO/train.tsv", [("Good night", "Muan takin mu rawh")])
    write("published/README.md", CARD)
    return Path("published")


def test_a_takeover_leaves_one_card(published):
    init("mine", source=published)
    readme = Path("mine/README.md")
    for rows in (31, 30):
        text = readme.read_text("utf-8")
        assert len(tsv("mine/TULU/ENG-TULU/train.tsv")) == rows
        assert text.count(f"| `en-tulu` | {rows} | 10 | 10 |") == 1
        assert text.index("## Splits") < text.index(f"| `en-tulu` | {rows} |") < text.index("Test sets are short.")
        assert text.index("Ask us.") < text.index("| Commercial use |") < text.index("## This release")
        assert [text.count(title) for title in ("Splits", "# Languages", "Decontamination", "Verification")] == [1] * 4
        superseded = "\n".join(SUPERSEDED.values()).splitlines()
        lines = iter(text.splitlines())
        assert all(line in lines for line in CARD.splitlines() if line and line not in superseded)
        assert "7,605" not in text
        assert Path("mine/README.original.md").read_text("utf-8") == CARD
        assert verify("mine").ok
        assert card("mine").changed == []
        build("mine")


def test_a_takeover_keeps_each_citation_and_the_homepage(published):
    infos = {
        name: {"citation": f"@misc{{{name}}}", "homepage": "https://example.org"} for name in ("en-mizo", "en-tulu")
    }
    write(published / "dataset_infos.json", json.dumps(infos))
    init("mine", source=published)
    card(published)
    for folder in (published, build("mine").out):
        stored = json.loads((folder / "dataset_infos.json").read_text("utf-8"))
        assert {name: {key: stored[name][key] for key in info} for name, info in infos.items()} == infos


def test_a_table_added_later_stays_and_verify_names_its_wrong_size():
    readme = build(small_recipe()).out / "README.md"
    text = readme.read_text("utf-8") + "\n| Pair | Train | Test |\n|---|---|---|\n| en-tulu | 7,605 | 5 |\n"
    write(readme, text)
    assert card("out").changed == []
    (problem,) = verify("out").problems
    assert problem.startswith(f"README.md, line {text.count(chr(10))}: en-tulu train is said to have 7,605 rows")
    write(readme, text.replace("7,605", "30"))
    assert verify("out").ok


def test_a_table_that_says_more_than_ours_is_not_replaced(published):
    table = "| Pair | Train | Test | Domain |\n|---|---|---|---|\n| en-tulu | 31 | 10 | news |\n"
    write(published / "README.md", table)
    card(published)
    assert table in (published / "README.md").read_text("utf-8")


@pytest.mark.parametrize(
    ("markdown", "sizes"),
    [
        ("| Language | Train rows | Dev |\n|-|-|-|\n| English–Tulu | 1,20,000 | 5 |", ["train 120000", "validation 5"]),
        ("| Split | en-tulu |\n|-|-|\n| train | 7 |\n| test | 2 |", ["train 7", "test 2"]),
        ("## Tulu\n| Split | Rows | Tokens |\n|-|-|-|\n| train | 7 | 90 |", ["train 7"]),
        ("`en-tulu` has 7,605 training rows\nand 800 test sentences.", ["test 800", "train 7605"]),
        ("## Before filtering\n| Pair | Train |\n|-|-|\n| en-tulu | 9 |", []),
        ("| Pair | Validation | Test |\n|-|-|-|\n| en-tulu | 21 | 19 |", []),
        ("```\n| Pair | Train |\n|-|-|\n| en-tulu | 9 |\n```", []),
        ("We removed 42 test sentences from en-tulu. Tulu has about 7,000 training rows.", []),
        ("Tulu and Mizo have 9 test rows.", []),
    ],
)
def test_what_counts_as_a_stated_size(markdown, sizes):
    configs = {f"en-{name}": ConfigRecord(languages=["en", name], splits={}) for name in ("tulu", "mizo")}
    found = stated_sizes(Outline(markdown), configs)
    assert [f"{size.split} {size.rows}" for size in found] == sizes
    assert all(size.config == "en-tulu" for size in found)
