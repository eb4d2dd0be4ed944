import gzip
import json
import re
import subprocess

import pandas as pd
import pytest
from helpers import pairs, process, write

from mi_kh_tulu import Input, InputError, score

TEST = pairs(12)
LINES = [target for _, target in TEST]
LINES[3] = ""
LINES[5] = f'"{LINES[5]}"'


def records(**fields):
    rows = zip(TEST, LINES, strict=True)
    return [
        {"id": n, "source": s, "target": t} | dict.fromkeys(fields, line or None)
        for n, ((s, t), line) in enumerate(rows)
    ]


def json_lines(rows):
    return [json.dumps(row) for row in rows]


def saved(method, name, rows):
    getattr(pd.DataFrame(rows), method)(name, index=False, **({"sep": "\t"} if name.endswith("tsv") else {}))
    return name


@pytest.fixture
def run(cli):
    write("test.tsv", TEST)
    return lambda *arguments: cli("score", "--test", "test.tsv", "--json", "--hyp", *arguments)


def chrf(run):
    assert run.status == 0, run.err
    return run.json["scores"]["all"]["chrf"]["score"]


@pytest.mark.parametrize(
    "save",
    [
        lambda: write("hyp.txt", "\ufeff" + "\r\n".join(LINES)),
        lambda: write("hyp.tsv", LINES),
        lambda: write("hyp.txt.gz", gzip.compress("\n".join([*LINES, "", ""]).encode())),
        lambda: write("hyp.jsonl", json_lines(records(prediction=1))),
        lambda: write("hyp.txt", json_lines(records(prediction=1))),
        lambda: write("hyp.jsonl", json_lines({"id": n, "whatever": line} for n, line in enumerate(LINES))),
        lambda: write("hyp.jsonl", json_lines(LINES)),
        lambda: write("hyp.json", json.dumps(records(generated_text=1))),
        lambda: write("hyp.json", json.dumps(LINES)),
        lambda: saved("to_csv", "hyp.csv", records(MT=1)),
        lambda: saved("to_csv", "hyp.csv", {"prediction": LINES}),
        lambda: saved("to_csv", "hyp.tsv", {"prediction": LINES}),
        lambda: saved("to_csv", "hyp.tsv", records(model_output=1)),
        lambda: saved("to_parquet", "hyp.parquet", records(hypothesis=1)),
        lambda: saved("to_excel", "hyp.xlsx", records(pred=1)),
        lambda: write(
            "hyp.sgm",
            ['<tstset setid="x">', '<doc docid="d">', *(f"<seg>{line}</seg>" for line in LINES), "</doc>", "</tstset>"],
        ),
    ],
)
def test_every_format_scores_as_the_plain_lines_do(run, save):
    assert chrf(run(save())) == score(TEST, LINES).scores["all"].chrf.score < 100


def test_a_wmt_submission_is_scored_by_its_hypothesis(cli):
    def version(tag, attributes, lines):
        segments = "".join(f'<seg id="{number}">{line}</seg>' for number, line in enumerate(lines, 1))
        return f"<{tag} {attributes}><p>{segments}</p></{tag}>"

    sources, targets = zip(*TEST, strict=True)
    versions = version("src", 'lang="en"', sources) + version("ref", 'lang="tcy" translator="A"', targets)
    versions += version("hyp", 'lang="tcy" system="mine"', LINES)
    write("all.xml", f'<dataset id="x"><doc id="d">{versions}</doc></dataset>')
    run = cli("score", "--test", "all.xml", "--hyp", "all.xml", "--json")
    assert (chrf(run), run.json["direction"]) == (score(TEST, LINES).scores["all"].chrf.score, "en-tcy")


def test_standard_input_is_an_output():
    arguments = ["score", "--test", write("test.tsv", TEST), "--hyp", "-", "--json"]
    run = process(*arguments, input="\n".join(json_lines(records(mt=1))).encode())
    assert (chrf(run), run.json["system"]) == (score(TEST, LINES).scores["all"].chrf.score, "<stdin>")


def test_a_frame_is_read_like_a_file():
    frame, expected = pd.DataFrame(records(prediction=1)), score(TEST, LINES).scores
    assert score(TEST, frame).scores == score(TEST, frame["prediction"]).scores == expected
    assert score(TEST, Input(frame, columns=["target"])).scores["all"].chrf.score == 100


@pytest.mark.parametrize(
    "save",
    [
        lambda: write("hyp.jsonl", json_lines(records(mine=1))),
        lambda: write("hyp.jsonl", json_lines(records(prediction=1, hyp=1))),
        lambda: write("hyp.tsv", [(source, line) for (source, _), line in zip(TEST, LINES, strict=True)]),
    ],
)
def test_an_unclear_field_is_never_guessed_and_the_advice_works(run, save):
    refused = run(name := save())
    assert refused.status == 2
    last = re.findall(r"--hyp-columns (\w+)", refused.err)[-1]
    assert 80 < chrf(run(name, "--hyp-columns", last)) < 100


def fairseq_log():
    kinds = [("S", "{s}"), ("T", "{t}"), ("H", "-0.5\t▁{line}"), ("D", "-0.5\t{line}"), ("P", "-0.1 -0.2")]
    rows = reversed(list(enumerate(zip(TEST, LINES, strict=True))))
    return [f"{kind}-{n}\t{text.format(s=s, t=t, line=line)}" for n, ((s, t), line) in rows for kind, text in kinds]


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ([re.sub(r"(\S\S)(?=\S)", r"\1@@ ", line) for line in LINES], "BPE subword marks"),
        ([re.sub(r"(\S\S)(?=\S)", r"\1 ##", line) for line in LINES], "WordPiece subword marks"),
        ([" ".join(f"▁{word[:2]} {word[2:]}" for word in line.split()) for line in LINES], "SentencePiece subword"),
        (fairseq_log(), "generation log"),
        ([line for line in fairseq_log() if line[0] == "D"], "generation log"),
        ([line.replace("D-", "H-") for line in fairseq_log() if line[0] == "D"], "generation log"),
    ],
)
def test_undecoded_output_is_named_and_the_advice_works(run, lines, cause):
    refused = run(write("FILE", lines))
    assert (refused.status, cause in refused.err) == (2, True)
    write("hyp.txt", subprocess.run(re.search("`(.*FILE.*?)`", refused.err)[1], shell=True, capture_output=True).stdout)
    assert chrf(run("hyp.txt")) == score(TEST, LINES).scores["all"].chrf.score


def test_marks_get_only_a_note_if_they_are_rare_or_the_text_is_scored_as_it_is(run):
    tagged = [f"tcy_Knda {line}</s>" for line in LINES]
    with pytest.raises(InputError, match="special tokens or language tags in 12 of 12 lines"):
        score(TEST, tagged)
    for lines, flags in ((tagged, ["--no-clean"]), ([tagged[0], *LINES[1:]], [])):
        assert "special tokens" in run(write("hyp.txt", lines), *flags).json["notes"][0]
    assert score(tagged, tagged).notes == []
