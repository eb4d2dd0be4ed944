import json
import random

import pytest
from helpers import card_table, pairs, process, tsv, write

from mi_kh_tulu import InputError, Policy, score

TEST = pairs(60)


def noisy(text, rng):
    return " ".join(word for word in text.split() if rng.random() > 0.2)


def test_figures_and_signatures_equal_those_of_sacrebleus_own_command():
    rng = random.Random(0)
    hyp, references = [noisy(target, rng) for _, target in TEST], [target for _, target in TEST]
    ours = score(TEST, write("hyp.txt", hyp), TEST[:20]).scores
    for name, rows in (("all", slice(60)), ("leaking", slice(20)), ("clean", slice(20, 60))):
        flags = ["-m", "bleu", "chrf", "--chrf-word-order", "2", "--confidence", "-w", "4"]
        run = process(write("r.txt", references[rows]), "-i", write("h.txt", hyp[rows]), *flags, module="sacrebleu")
        for metric, theirs in zip((ours[name].bleu, ours[name].chrf), json.loads(run.out), strict=True):
            assert (round(metric.score, 4), metric.signature) == (theirs["score"], theirs["signature"])
            assert (metric.mean, metric.margin) == (theirs["confidence_mean"], theirs["confidence_var"])


def test_a_system_that_only_remembers_scores_on_the_leaking_rows_alone(cli):
    write("hyp.txt", [target for _, target in TEST[:20] + pairs(40, seed=1)])
    run = cli("score", "--test", write("test.tsv", TEST), "--hyp", "hyp.txt", "--train", write("train.tsv", TEST[:20]))
    rows = {line.split()[0]: line.split()[1:3] for line in run.out.splitlines()[1:4]}
    assert (run.status, rows["leaking"], rows["clean"][0]) == (0, ["20", "100.0"], "40")
    assert float(rows["clean"][1]) < 2 < float(rows["all"][1])
    assert all(text in run.out for text in (Policy().signature, "tok:13a", "nw:2", "cleaned exactly as the references"))


def test_the_output_is_cleaned_as_the_references_are():
    raw, released = "“\u095bरा  ठहरो” – उसने कहा 8. 5% बार", '"ज\u093cरा ठहरो" - उसने कहा 8.5% बार'
    for reference, output, changed in ((released, raw, 1), (raw, released, 0)):
        result = score([("x", reference)], [output])
        assert (round(result.scores["all"].bleu.score), result.cleaned_lines) == (100, changed)


def test_either_direction_and_a_note_on_the_wrong_one():
    sources = [source for source, _ in TEST]
    assert round(score(TEST, sources, reverse=True).scores["all"].bleu.score) == 100
    assert "use --reverse" in score(TEST, sources).notes[0]


def test_a_release_config_is_its_test_split_with_the_cards_hash(cli, sample):
    write("hyp.txt", [target for _, target in tsv(sample / "TULU/ENG-TULU/test.tsv")])
    result = cli("score", "--test", sample, "--config", "en-tulu", "--hyp", "hyp.txt", "--train", sample, "--json").json
    assert result["test_hash"] == card_table(sample / "README.md", "Evaluation hashes")["en-tulu"][1]
    assert (result["scores"]["clean"]["chrf"]["score"], result["scores"]["leaking"]) == (
        100,
        {"rows": 0, "bleu": None, "chrf": None},
    )


def test_a_wrong_line_count_is_refused_and_blank_lines_keep_their_place():
    with pytest.raises(InputError, match="59 lines, but <test> has 60 rows"):
        score(TEST, ["x"] * 59)
    write("test.tsv", [TEST[0], "", TEST[1], TEST[2]])
    for hyp in (["", TEST[1][1], TEST[2][1]], ["", "", TEST[1][1], TEST[2][1]]):
        scores = score("test.tsv", write("hyp.txt", hyp), TEST[1:3]).scores
        assert (scores["clean"].chrf.score, scores["leaking"].chrf.score) == (0, 100)
