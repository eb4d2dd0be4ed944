import json
import random
import re
import sys
from importlib.util import find_spec

import pytest
from helpers import CORPORA, card_table, pairs, process, require, require_corpora, tsv, write
from sacrebleu.metrics import BLEU, CHRF

from mi_kh_tulu import Input, InputError, Policy, score
from mi_kh_tulu.leaks import RULES_VERSION

TEST = pairs(60)
SOURCES, TARGETS = map(list, zip(*TEST, strict=True))
CASES = CORPORA.parent / "cases"


def noisy(seed, lines=TARGETS):
    rng = random.Random(seed)
    return [" ".join(word for word in line.split() if rng.random() > 0.2) for line in lines]


def sacrebleu(references, outputs, *flags):
    files = [write(f"theirs{number}.txt", lines) for number, lines in enumerate(outputs)]
    run = process(write("ref.txt", references), "-i", *files, "-w", "4", *flags, module="sacrebleu")
    assert run.status == 0, run.err
    return run.out


@pytest.mark.parametrize(("chrf", "word_order"), [("chrF++", 2), ("chrF", 0)])
def test_figures_p_values_and_signatures_equal_those_of_sacrebleus_paired_bootstrap(chrf, word_order):
    systems, names = {name: noisy(seed) for seed, name in enumerate("cab")}, ["BLEU", chrf, "TER"]
    result = score(TEST, systems, TEST[:20], metrics=names, clean=False)
    assert result.systems == list("cab")
    for subset, rows in (("all", slice(60)), ("leaking", slice(20)), ("clean", slice(20, 60))):
        flags = ["--paired-bs", "-f", "text", "-m", "bleu", "chrf", "ter", "--chrf-word-order", word_order]
        theirs = sacrebleu(TARGETS[rows], [lines[rows] for lines in systems.values()], *flags)
        ours = [output.scores[subset][name] for output in result.outputs for name in names]
        figures = [f"{metric.score:.4f} ({metric.mean:.4f} ± {metric.margin:.4f})" for metric in ours]
        assert figures == re.findall(r"[\d.]+ \([\d.]+ ± [\d.]+\)", theirs)
        assert [f"{metric.p_value:.4f}" for metric in ours[3:]] == re.findall(r"p = ([\d.]+)", theirs)
        assert [metric.signature for metric in ours[:3]] == re.findall(r"nrefs:\S+", theirs)
        assert [metric.p_value for metric in ours[:3]] == [None] * 3


def test_a_system_does_not_differ_from_itself():
    twin = score(TEST, {"one": noisy(0), "twin": noisy(0)}).outputs[1].scores["all"]
    assert (twin.bleu.p_value, twin.chrf.p_value) == (1, 1)


def test_the_signature_shows_the_cleaning_and_no_clean_gives_sacrebleus_figures(cli):
    references, lines = (
        ["He said “come at noon” and left – early.", "It’s her goat."],
        ['He said "come at noon" and left - early.', "It's her goat."],
    )
    theirs = json.loads(sacrebleu(references, [lines], "--confidence"))
    cleaned, raw = (
        cli("score", "--test", "ref.txt", "--hyp", "theirs0.txt", "--json", *flags).json["scores"]["all"]["bleu"]
        for flags in ([], ["--no-clean"])
    )
    assert (round(raw["score"], 4), raw["signature"]) == (theirs["score"], theirs["signature"])
    assert (round(cleaned["score"]), theirs["score"] < 50) == (100, True)
    assert cleaned["signature"] == theirs["signature"].replace("|version", f"|clean:mi_kh_tulu-{RULES_VERSION}|version")


def test_a_system_that_only_remembers_scores_on_the_leaking_rows_alone(cli):
    write("hyp.txt", [target for _, target in TEST[:20] + pairs(40, seed=1)])
    run = cli("score", "--test", write("test.tsv", TEST), "--hyp", "hyp.txt", "--train", write("train.tsv", TEST[:20]))
    rows = {line.split()[0]: line.split()[1:3] for line in run.out.splitlines()[1:4]}
    assert (run.status, rows["leaking"], rows["clean"][0]) == (0, ["20", "100.0"], "40")
    assert float(rows["clean"][1]) < 2 < float(rows["all"][1])
    for text in (Policy().signature, "tok:13a", "nw:2", "cleaned exactly as the references", "copies 20, similar 0"):
        assert text in run.out


def test_the_output_is_cleaned_as_the_references_are():
    raw, released = "“\u095bरा  ठहरो” – उसने कहा 8. 5% बार", '"ज\u093cरा ठहरो" - उसने कहा 8.5% बार'
    for reference, output, changed in ((released, raw, 1), (raw, released, 0)):
        result = score([("x", reference)], [output])
        assert (round(result.scores["all"].bleu.score), result.outputs[0].cleaned_lines) == (100, changed)


def test_either_direction_and_a_note_on_the_wrong_one(cli):
    command = ["score", "--test", write("test.tsv", TEST), "--hyp", write("hyp.txt", SOURCES), "--json"]
    assert "use --reverse" in cli(*command).err
    result = cli(*command, "--reverse").json
    assert (round(result["scores"]["all"]["bleu"]["score"]), result["reference"], result["notes"]) == (
        100,
        "source",
        [],
    )


def test_a_release_config_is_its_test_split_with_the_cards_hash(cli, sample):
    write("hyp.txt", [target for _, target in tsv(sample / "TULU/ENG-TULU/test.tsv")])
    result = cli("score", "--test", sample, "--config", "en-tulu", "--hyp", "hyp.txt", "--train", sample, "--json").json
    assert result["test_hash"] == card_table(sample / "README.md", "Evaluation hashes")["en-tulu"][1]
    assert result["scores"]["clean"]["chrf"]["score"] == 100
    assert {name: value for name, value in result["scores"]["leaking"].items() if value is not None} == {"rows": 0}


def test_a_wrong_line_count_is_refused_and_blank_lines_keep_their_place():
    for count in (59, 61):
        with pytest.raises(InputError, match=f"{count} lines, but <test> has 60 rows"):
            score(TEST, ["x"] * count)
    write("test.tsv", [TEST[0], "", TEST[1], TEST[2], ""])
    first, second = TARGETS[1:3]
    for hyp in (
        ["", first, second],
        ["", "", first, second],
        ["", "", first, second, ""],
        ["", "", first, second, "", ""],
    ):
        scores = score("test.tsv", write("hyp.txt", hyp), TEST[1:3]).scores
        assert (scores["clean"].chrf.score, scores["leaking"].chrf.score) == (0, 100)


def test_text_opposite_a_blank_test_row_counts_as_in_sacrebleu():
    references, lines = [TARGETS[0], "", TARGETS[1]], [TARGETS[0], TARGETS[2], TARGETS[1]]
    result = score(write("test.tsv", [TEST[0], "", TEST[1]]), {"talks": lines, "skips": TARGETS[:2]})
    talks, skips = (output.scores["all"].bleu.score for output in result.outputs)
    assert talks == BLEU().corpus_score(lines, [references]).score < 90 < skips
    assert result.notes == ["talks has text opposite 1 blank reference(s), which counts against it, as in sacreBLEU"]


def test_a_word_list_is_too_short_for_bleu():
    words = [(source.split()[0], target.split()[0]) for source, target in TEST]
    lines = [target for _, target in words]
    result = score(words, lines)
    assert (result.scores["all"].bleu.score, result.scores["all"].chrf.score) == (0, 100)
    assert "too short for BLEU" in result.notes[0]
    assert score(words, lines, metrics="chrf++").notes == score(TEST, TARGETS).notes == []


def test_one_of_sacrebleus_tokenizers():
    bleu = score(TEST, noisy(0), tokenize="char", clean=False).scores["all"].bleu
    assert bleu.score == BLEU(tokenize="char").corpus_score(noisy(0), [TARGETS]).score
    assert "tok:char" in bleu.signature


@pytest.mark.parametrize(
    ("language", "reference", "output", "prepared", "signature"),
    [
        (
            "hi",
            "ल\u095cके ने टोपी खो दी।",
            "ल\u095cके ने रोटी खो दी |",
            ["लड\u093cके ने टोपी खो दी ।", "लड\u093cके ने रोटी खो दी ।"],
            "pre:indicnlp-hi",
        ),
        (
            "tcy",
            "ಯಾನ್ ಇಲ್ಲಡೆ ಪೋಪೆ, ಈ ಬಲ.",
            "ಯಾನ್ ಇಲ್ಲಡೆ ಪೋಪೆ, ಬಲ.",
            ["ಯಾನ್ ಇಲ್ಲಡೆ ಪೋಪೆ , ಈ ಬಲ .", "ಯಾನ್ ಇಲ್ಲಡೆ ಪೋಪೆ , ಬಲ ."],
            "pre:indicnlp-kn",
        ),
        (
            "ur",
            "یہ میری نئی کتاب ہے۔",
            "وہ میری نئی کتاب ہے ۔",
            ["یہ میری نئی کتاب ہے ۔", "وہ میری نئی کتاب ہے ۔"],
            "pre:indicnlp-ur",
        ),
        (
            "kha",
            "Nga'm tip ia kata, ho.",
            "Nga'm tip ia kane, ho.",
            ["Nga 'm tip ia kata , ho .", "Nga 'm tip ia kane , ho ."],
            "pre:moses-en",
        ),
        ("en", "I don't know that, sir.", "I don't know this, sir.", None, "tok:13a"),
    ],
)
def test_indic_prepares_each_script_as_indictrans2_does(language, reference, output, prepared, signature):
    require(find_spec("indicnlp") and find_spec("sacremoses"), "needs the `indic` extra")
    scores = score(Input([reference], languages=[language]), [output], tokenize="indic", clean=False).scores["all"]
    reference, output = prepared or (reference, output)
    assert scores.bleu.score == BLEU(tokenize="none" if prepared else "13a").corpus_score([output], [[reference]]).score
    assert scores.chrf.score == CHRF(word_order=2).corpus_score([output], [[reference]]).score
    assert signature in scores.bleu.signature
    assert ("pre:" in scores.chrf.signature) == bool(prepared)


def test_the_advice_on_a_spaced_danda_works(cli):
    require(find_spec("indicnlp") and find_spec("sacremoses"), "needs the `indic` extra")
    command = [
        "score",
        "--test",
        write("ref.txt", ["नदी में आज पानी कम है।"]),
        "--hyp",
        write("hyp.txt", ["नदी में आज पानी कम है ।"]),
    ]
    assert "use --tokenize indic" in cli(*command).err
    result = cli(*command, "--tokenize", "indic", "--json").json
    assert (round(result["scores"]["all"]["bleu"]["score"]), result["notes"]) == (100, [])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"metrics": ["blue"]}, "did you mean 'bleu'"),
        ({"tokenize": "indik"}, "did you mean 'indic'"),
        ({"baseline": "best"}, "unknown system 'best'"),
        ({"reverse": True}, "has one column"),
    ],
)
def test_a_wrong_option_is_named(options, message):
    with pytest.raises(InputError, match=message):
        score(TARGETS, TARGETS, **options)


@pytest.mark.parametrize(
    ("tokenize", "module", "message"),
    [("indic", "indicnlp", r"\[indic\]"), ("spm", "sentencepiece", "pip install sentencepiece")],
)
def test_a_missing_tokenizer_library_is_named(monkeypatch, tokenize, module, message):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(InputError, match=message):
        score(TEST, TARGETS, tokenize=tokenize)


def test_a_misspelt_argument_is_not_ignored():
    with pytest.raises(TypeError, match="tokenise"):
        score(TEST, TARGETS, tokenise="char")


@pytest.mark.parametrize(
    ("case", "arguments", "bleu", "rows"),
    [
        ("score-blank-row", "test.en,test.hi --hyp hyp.txt", 50.7, 3),
        ("score-hyp-not-plain", "test.tsv --hyp hyp.jsonl", 0, 6),
        ("sgm-read-as-text", "ref.sgm --hyp hyp.sgm", 0, 6),
        ("signature-hides-cleaning", "ref.txt --hyp hyp.txt", 100, 2),
        ("signature-hides-cleaning", "ref.txt --hyp hyp.txt --no-clean", 9.9, 2),
    ],
)
def test_the_shared_cases(cli, monkeypatch, case, arguments, bleu, rows):
    require_corpora()
    monkeypatch.chdir(CASES / case)
    scores = cli("score", "--json", "--test", *arguments.split()).json["scores"]["all"]
    assert (round(scores["bleu"]["score"], 1), scores["rows"]) == (bleu, rows)
