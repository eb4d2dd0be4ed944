import hashlib
import json
import shutil
from pathlib import Path

import pytest
import yaml
from helpers import card_table, pairs, recipe, small_recipe, snapshot, tsv, write

from mi_kh_tulu import InputError, build, card, verify
from mi_kh_tulu.cards.readme import END, START

TULU = Path("out/TULU/ENG-TULU")
README = Path("out/README.md")


def edit(path, old, new):
    content = Path(path).read_bytes().decode()
    assert old in content
    write(path, content.replace(old, new, 1))


@pytest.mark.parametrize(
    ("into", "row_of", "comparison"),
    [
        ("train", "test", ("test", "train")),
        ("train", "val", ("validation", "train")),
        ("val", "test", ("test", "validation")),
    ],
)
def test_a_leak_fails_verification_and_is_named_even_with_a_fresh_card(cli, into, row_of, comparison):
    build(small_recipe())
    rows = tsv(TULU / f"{into}.tsv")
    write(TULU / f"{into}.tsv", [*rows, tsv(TULU / f"{row_of}.tsv")[1]])
    card("out")
    run = cli("verify", "out")
    assert run.status == 1
    assert f"{row_of}.tsv:2 " in run.out
    assert f"{into}.tsv:{len(rows) + 1} " in run.out
    assert [(c.split, c.reference) for c in verify("out").audit.failed] == [comparison]
    assert "do not pass the `strict` policy" in README.read_text("utf-8")
    assert "no validation or test row meets" not in README.read_text("utf-8")


def test_many_leaks_are_counted_and_few_are_printed(cli):
    rows = pairs(60)
    splits = {"train": rows, "val": rows[:3], "test": rows[10:]}
    for split, part in splits.items():
        write(TULU / f"{split}.tsv", part)
    out = cli("verify", "out").out
    assert (out.count("exact_pair_leak"), "53 leaking row(s)" in out) == (4, True)
    assert "and 48 more, at lines 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, …; `verify --report" in out
    assert "and 1 more, at line(s) 3\n" in out


@pytest.mark.parametrize(
    ("content", "fault"),
    [
        ("a\tb\r\n", "line 1: has a CR"),
        ("\ufeffa\tb\n", "line 1: starts with a byte-order mark"),
        ("a\tb\n\nc\td\n", "line 2: is blank"),
        ("a\tb\tc\nd\te\n", "line 1: must have exactly 1 tab"),
        ("a\tb\nc\n", "line 2: must have exactly 1 tab"),
        (b"a\tb\n\xff\tc\n", "line 2: not UTF-8"),
        ("", "is empty"),
    ],
)
def test_verify_refuses_what_load_dataset_would_misread(content, fault):
    write(TULU / "test.tsv", pairs(3))
    write(TULU / "train.tsv", content)
    (problem,) = verify("out").problems
    assert problem.startswith("TULU/ENG-TULU/train.tsv")
    assert fault in problem


@pytest.mark.parametrize(
    ("path", "old", "new", "problem"),
    [
        ("README.md", "| 30 |", "| 31 |", "README.md is stale"),
        ("README.md", "na_filter: false", "na_filter: true", "README.md is stale"),
        ("README.md", "num_examples: 30", "num_examples: 31", "README.md is stale"),
        ("README.md", "license: cc-by-4.0", "license: mit", "README.md is stale"),
        ("README.md", END, "", "one `card:end` marker"),
        ("dataset_infos.json", '"num_examples": 30', '"num_examples": 31', "dataset_infos.json is stale"),
        ("decontamination/en-tulu.test.jsonl", "exact", "near", "test.jsonl has changed"),
        ("TULU/ENG-TULU/train.tsv", " ", " z", "train.tsv has changed"),
        ("release.json", "near:0.9", "near:0.5", "its signature is"),
        ("release.json", '"format_version": 2', '"format_version": 3', "upgrade mi_kh_tulu"),
    ],
)
def test_verify_fails_on_anything_stale(path, old, new, problem):
    build(small_recipe())
    edit(f"out/{path}", old, new)
    assert any(problem in found for found in verify("out").problems)


def test_verify_fails_on_a_missing_file_and_on_reversed_columns():
    build(small_recipe(top={"policy": "published"}))
    (TULU / "val.tsv").unlink()
    write(TULU / "train.tsv", [row[::-1] for row in tsv(TULU / "train.tsv")])
    problems = "\n".join(verify("out").problems)
    assert "val.tsv is missing" in problems
    assert "look reversed" in problems


def test_text_outside_the_markers_is_never_touched():
    front = "---\n# a comment\npretty_name:   'Mine'\nlicense: old\ntags:\n- a  # why\n---\n"
    before, after = "# Mine\r\n\r\n{{ hand }} | written\r\n", "\n\n## After\nno last newline"
    write(README, f"{front}{before}{START}\nold table\n{END}{after}")
    build(small_recipe())
    text = README.read_bytes().decode()
    assert text.startswith("---\n# a comment\npretty_name:   'Mine'\ntags:\n- a  # why\n")
    assert f"---\n{before}{START}" in text
    assert text.endswith(END + after)
    assert "old table" not in text
    edit(README, "## After", "## Edited")
    assert verify("out").ok
    assert card("out").changed == []


def test_the_cards_figures_come_from_the_files(sample):
    readme, test = sample / "README.md", sample / "TULU/ENG-TULU/test.tsv"
    means = [sum(len(row[side].split()) for row in tsv(test)) / len(tsv(test)) for side in (0, 1)]
    sizes = [str(len(tsv(test.with_stem(name)))) for name in ("train", "val", "test")]
    assert card_table(readme, "Splits")["en-tulu"] == [*sizes, "{:.1f} / {:.1f}".format(*means)]
    assert card_table(readme, "Languages")["en-tulu"][1:] == ["Latin → Kannada", "Germanic → Dravidian"]
    assert card_table(readme, "Evaluation hashes")["en-tulu"][1] == hashlib.sha256(test.read_bytes()).hexdigest()[:12]
    assert card_table(readme, "Monolingual sets")["mono-hindi"] == [
        str(len(tsv(path))) for path in sorted(sample.glob("Monolingual/hindi_*"))
    ]
    licence, commercial, credit = card_table(readme, "Licence and credit")["hi-gondi"]
    assert (licence, commercial, "CGNet Swara" in credit) == ("cc-by-nc-4.0", "not allowed", True)
    assert "Commercial users must leave out `hi-gondi`" in readme.read_text("utf-8")


def test_the_sample_says_what_it_is_everywhere(sample):
    _, front, body = (sample / "README.md").read_text("utf-8").split("---\n", 2)
    infos = json.loads((sample / "dataset_infos.json").read_text("utf-8")).values()
    descriptions = [config["description"] for config in (*yaml.safe_load(front)["configs"], *infos)]
    assert len(descriptions) == 16
    for text in (body, *descriptions):
        assert "model-written, unchecked by speakers, and not for training or evaluation" in text


def test_card_lists_only_what_exists_and_never_a_non_commercial_config_first(sample):
    shutil.rmtree(sample / "GONDI")
    assert "hi-gondi" not in card(sample).configs
    assert "GONDI" not in (sample / "README.md").read_text("utf-8")
    rows = pairs(9)
    build(recipe({"hi-gondi": {"train": rows, "license": "cc-by-nc-4.0"}, "en-tulu": {"train": rows}}))
    assert list(json.loads(Path("out/dataset_infos.json").read_text("utf-8"))) == ["en-tulu", "hi-gondi"]


def test_card_refuses_a_malformed_file_and_changes_nothing():
    build(small_recipe())
    write(TULU / "train.tsv", "a\tb\tc\n")
    before = snapshot("out")
    with pytest.raises(InputError, match="line 1"):
        card("out")
    assert snapshot("out") == before


def test_names_from_a_recipe_stay_text_in_the_card():
    nasty = f"a | b\n---\n<script>x</script> [l](http://e) **b** {{{{ 7*7 }}}} {END}"
    source = {"path": str(write("t.tsv", pairs(5))), "name": nasty, "credit": nasty}
    build(recipe(sources=[source], description=nasty, top={"name": nasty, "description": nasty}))
    _, front, body = README.read_text("utf-8").split("\n---\n", 1)[0], *README.read_text("utf-8")[4:].split("\n---\n")
    assert nasty in yaml.safe_load(front)["dataset_info"][0]["description"]
    assert not any(markup in body for markup in ("<script", "[l](", "**b**", "{{", "49"))
    assert body.count(END) == 1
    assert len(card_table(README, "Sources")["en-tulu"]) == 5
    assert verify("out").ok
