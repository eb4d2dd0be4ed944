import csv
import io
import os
import re
import shlex
from importlib.util import find_spec

import pytest
from helpers import ROOT, card_table, pairs, require, tsv, write
from markdown_it import MarkdownIt
from sacrebleu.metrics import CHRF

from mi_kh_tulu import Input, InputError, LeakIndex, score
from mi_kh_tulu.scoring import metrics

TEST = pairs(30)
TARGETS = [target for _, target in TEST]
FILES = {
    "en-lus": "MIZO/ENG-MIZO/benchmark.tsv",
    "en-khasi": "KHASI/ENG-KHASI/benchmark.tsv",
    "eng_Latn-tcy_Knda": "TULU/ENG-TULU/test.tsv",
    "hi-gon": "GONDI/HIN-GON/test.tsv",
}


def halved(lines):
    return [line[: len(line) // 2] for line in lines]


@pytest.fixture
def references(sample):
    """Writes an exact and a poor system for both directions of each config, and leaks two Tulu rows."""
    by_direction = {}
    for label, path in FILES.items():
        sources, targets = zip(*tsv(sample / path), strict=True)
        by_direction |= {label: targets, "-".join(label.split("-")[::-1]): sources}
    for label, lines in by_direction.items():
        write(f"outputs/base.{label}.txt", halved(lines))
        write(f"outputs/big-1.3b.{label}.txt", lines)
    first, second = by_direction["eng_Latn-tcy_Knda"][:2]
    write("mine.tsv", [("-", first), ("-", "ಕ" + second), *pairs(5)])
    return by_direction


def test_a_folder_covers_every_direction_of_a_release_with_one_scan(cli, sample, references, monkeypatch):
    scans, check = [], LeakIndex.check
    monkeypatch.setattr(LeakIndex, "check", lambda *given, **how: scans.append(1) or check(*given, **how))
    result = cli("score", "--test", sample, "--hyp", "outputs", "--train", "mine.tsv", "--json").json
    outputs = {(output["system"], output["direction"]): output for output in result["outputs"]}
    assert (list(outputs), scans) == ([(s, d) for d in references for s in ("base", "big-1.3b")], [1])
    for direction, lines in references.items():
        base, big = outputs["base", direction], outputs["big-1.3b", direction]
        leaks = 2 if "tcy" in direction else 0
        assert (base["copies"], base["similar"]) == (leaks // 2, leaks // 2)
        for subset, rows in (("all", lines), ("clean", lines[leaks:])):
            poor, exact = base["scores"][subset]["chrf"], big["scores"][subset]["chrf"]
            assert poor["score"] == CHRF(word_order=2).corpus_score(halved(rows), [rows]).score
            assert (exact["score"], poor["p_value"], exact["p_value"] < 0.05) == (100, None, True)


def test_other_processes_give_the_same_figures(sample, references, monkeypatch):
    alone = score(sample, "outputs", "mine.tsv").outputs
    monkeypatch.setattr(metrics, "_CHARACTERS_FOR_PROCESSES", 0)
    assert score(sample, "outputs", "mine.tsv").outputs == alone


def test_the_table_has_systems_by_directions_with_signatures_and_hashes_beneath(cli, sample, references):
    command = ["score", "--test", sample, "--hyp", "outputs", "--train", "mine.tsv"]
    result = cli(*command, "--json").json
    texts = {format: cli(*command, "--table", format).out for format in ("markdown", "latex", "csv")}
    hashes = [
        row[1] for name, row in card_table(sample / "README.md", "Evaluation hashes").items() if "mono" not in name
    ]
    counts = f"clean {len(references['eng_Latn-tcy_Knda']) - 2}, copies 1, similar 1"
    for text in texts.values():
        assert all(part in text for part in [*hashes, "tok:13a", "nw:2", counts])
    rows = {tuple(row[:3]): row[3:] for row in csv.reader(io.StringIO(texts["csv"]))}
    base = [output["scores"]["clean"]["chrf"]["score"] for output in result["outputs"][::2]]
    assert rows["Rows", "Metric", "System"] == list(references)
    assert rows["clean", "chrF++", "base"] == [f"{figure:.2f}" for figure in base]
    assert rows["all", "chrF++ p-value", "big-1.3b"] == ["0.0010"] * 8
    assert f"| clean | chrF++ | base | {' | '.join(f'{figure:.1f}' for figure in base)} |" in texts["markdown"]
    assert "| all | chrF++ | big-1.3b |" + " 100.0\\* |" * 8 in texts["markdown"]
    assert f"clean & chrF++ & base & {' & '.join(f'{figure:.1f}' for figure in base)} \\\\" in texts["latex"]


def test_system_names_stay_text():
    names = [
        "=1+1",
        "a|b *c* <i>[d](e)</i> `f` &amp; $g$ h_i_",
        "50% & \\input{x} #1 a_b ~^ c--d",
        'two\nlines, "quoted"',
    ]
    result = score(TEST, dict.fromkeys(names, TARGETS), metrics="bleu")
    flat = [" ".join(name.split()) for name in names]
    assert [row[2] for row in csv.reader(io.StringIO(result.table("csv"))) if len(row) > 2][1:5] == ["'=1+1", *flat[1:]]
    tokens = MarkdownIt().enable(["table", "strikethrough"]).parse(result.table("markdown"))
    cells = [[(child.type, child.content) for child in token.children] for token in tokens if token.type == "inline"]
    assert cells[6:20:4] == [[("text", name)] for name in flat]
    escaped = r"50\% \& \textbackslash{}input\{x\} \#1 a\_b \textasciitilde{}\textasciicircum{} c-{}-d"
    assert f"all & BLEU & {escaped} & 100.0" in result.table("latex")


def test_repeated_flags_and_several_files_all_count_and_get_names_that_differ(cli):
    for name in ("a/hyp.txt", "b/hyp.txt", "gpt-4.1", "final-v2.txt"):
        write(name, TARGETS)
    command = ["score", "--test", write("test.tsv", TEST), "--json"]
    assert cli(*command, "--hyp", "gpt-4.1", "--hyp", "final-v2.txt", "a/hyp.txt").json["systems"] == [
        "gpt-4.1",
        "final-v2",
        "hyp",
    ]
    assert cli(*command, "--hyp", "b", "a", "b/hyp.txt").json["systems"] == ["b/hyp.txt", "a/hyp.txt"]
    shown = cli(*command[:-1], "--hyp", "gpt-4.1", "final-v2.txt").out
    assert re.search(r"final-v2 +all +30 +100.0 ± 0.0 \(p = 1.000\)", shown)


def test_gaps_and_strays_in_a_folder_are_named(sample, references):
    os.remove("outputs/big-1.3b.en-lus.txt")  # noqa: PTH107
    write("outputs/third/lus-en.txt", references["lus-en"])
    for stray in ("outputs/README.md", "outputs/base.en-ta.txt", "outputs/.hidden"):
        write(stray, ["x"])
    result = score(sample, "outputs", baseline="big-1.3b", metrics="chrf++")
    assert result.systems == ["big-1.3b", "base", "third"]
    assert result.notes == [
        "outputs/README.md was not scored: its name is not like SYSTEM.SRC-TGT.txt",
        "outputs/base.en-ta.txt was not scored: no test set is for en-ta",
        "the baseline, big-1.3b, has no output for en-lus, so there are no p-values for it",
    ]
    assert "| all | chrF++ | third | - | 100.0 | - |" in result.table()
    with pytest.raises(InputError, match="outputs were scored"):
        result.scores  # noqa: B018


@pytest.mark.parametrize(
    ("hyp", "config", "message"),
    [
        (["plain.txt"], None, "not like SYSTEM.SRC-TGT.txt. The test sets are en-lus, en-kha"),
        (["outputs/base.en-lus.txt"], "en-tulu", "no test set is for en-lus"),
        (["outputs/base.en-lus.txt", "outputs/base.en-mizo.txt"], None, "the same system in the same direction"),
    ],
)
def test_an_output_is_never_scored_against_a_guessed_test_set(sample, references, hyp, config, message):
    for name in hyp:
        write(name, references["en-lus"])
    with pytest.raises(InputError, match=message):
        score(sample, hyp, config=config)


def test_directions_of_a_plain_test_set_need_its_languages():
    hyp = {"mine.en-tcy": TARGETS, "mine.tcy-en": [source for source, _ in TEST]}
    with pytest.raises(InputError, match="languages of <test> are not known"):
        score(TEST, hyp)
    outputs = score(Input(TEST, languages=["en", "tcy"]), hyp).outputs
    assert [(o.system, o.direction, o.scores["all"].chrf.score) for o in outputs] == [
        ("mine", d, 100) for d in ("en-tcy", "tcy-en")
    ]


def test_the_manuals_examples_run(cli, sample, references):
    require(find_spec("indicnlp") and find_spec("sacremoses"), "needs the `indic` extra")
    write("output.txt", references["eng_Latn-tcy_Knda"])
    blocks = re.findall(r"^```(\w+)\n(.*?)^```", (ROOT / "docs/scoring.md").read_text("utf-8"), re.S | re.M)
    assert {language for language, _ in blocks} == {"sh", "python"}
    for language, block in blocks:
        if language == "python":
            exec(block, {})
        else:
            run = cli(*shlex.split(block)[1:])
            assert run.status == 0, run.err
