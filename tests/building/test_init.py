import os
import shutil
import subprocess
import tomllib
from pathlib import Path

import openpyxl
import pytest
from helpers import ROOT, pairs, require, snapshot, tsv, write

from mi_kh_tulu import InputError, build, init, verify

ROWS = pairs(100)


def configs(folder):
    return tomllib.loads(Path(folder, "release.toml").read_text("utf-8"))["configs"]


def released(folder):
    return sorted(row for path in Path(folder).glob("*.tsv") for row in tsv(path))


def test_files_with_their_columns_either_way_round_join_one_config(cli):
    book = openpyxl.Workbook()
    for row in [("Batch 1",), (), ("No.", "Tulu", "English"), *((n, t, s) for n, (s, t) in enumerate(ROWS[:60]))]:
        book.active.append(row)
    book.save('batch "1".xlsx')
    write("other/batch.csv", "English,Tulu\r\n" + "".join(f"{s},{t}\r\n" for s, t in ROWS[60:]))
    write("batch.csv", "Kokborok,English\n" + "".join(f"{t},{s}\n" for s, t in pairs(40, seed=1)))
    assert cli("init", "mine", "--from", 'batch "1".xlsx', "other/batch.csv", "batch.csv").status == 0
    sizes = build("mine").sizes
    assert sizes["en-tulu"] == {"train": 90, "validation": 5, "test": 5}
    assert released("mine/TULU/ENG-TULU") == sorted(ROWS)
    assert released("mine/en-kokborok") == sorted(pairs(40, seed=1))
    assert verify("mine").ok


def test_without_a_header_the_advised_flag_gives_the_languages(cli):
    write("corpus.tsv", ROWS)
    run = cli("init", "mine", "--from", "corpus.tsv")
    assert (run.status, Path("mine").exists()) == (2, False)
    assert cli("init", "mine", "--from", "corpus.tsv", *run.err.split()[-2:]).status == 0
    build("mine")
    assert released("mine/TULU/ENG-TULU") == sorted(ROWS)


def test_names_tell_the_splits_and_suffixes_the_sides():
    for name, rows in (("train", ROWS[:80]), ("dev", ROWS[80:90]), ("test", ROWS[90:])):
        write(f"{name}.tcy", [target for _, target in rows])
        write(f"{name}.en", [source for source, _ in rows])
    build(init("mine", source=sorted(Path().glob("[tde]*.*"), reverse=True)).recipe)
    assert [tsv(f"mine/TULU/ENG-TULU/{name}.tsv") for name in ("train", "val", "test")] == [
        ROWS[:80],
        ROWS[80:90],
        ROWS[90:],
    ]


@pytest.mark.parametrize("names", [("b.tcy.txt", "a.eng.txt"), ("tcy_Knda", "eng_Latn"), ("x.tcy", "x.en", "x.hi")])
def test_stated_languages_pair_and_order_files_of_one_column(names):
    for name, side in zip(names, (1, 0, 1), strict=False):
        write(name, [row[side] for row in ROWS])
    build(init("mine", source=names, languages=["en", "tcy"]).recipe)
    assert released("mine/TULU/ENG-TULU") == sorted(ROWS)


def test_a_file_in_the_folder_is_not_copied_and_one_language_is_monolingual():
    write("mine/text.txt", [target for _, target in ROWS])
    assert init("mine", source="mine/text.txt", languages=["Kannada"]).files == ["release.toml"]
    assert build("mine").sizes == {"mono-kannada": {"train": 95, "validation": 5}}


def test_a_released_file_keeps_its_quotes(sample):
    rows = [('"Whole quotation"', '"ಅ"'), *ROWS]
    build(init("mine", source=write(sample / "TULU/ENG-TULU/train.tsv", rows), languages=["en", "tcy"]).recipe)
    assert released("mine/TULU/ENG-TULU") == sorted(rows)


def test_a_missing_file_is_named(cli):
    run = cli("init", "mine", "--from", "data/typo.xlsx")
    assert (run.status, run.err.strip()) == (2, "error: data/typo.xlsx: no such file")


def test_files_replace_the_sample_and_nothing_else(sample):
    write(sample / "raw/en-tulu/notes.txt", "mine")
    init(sample, source=write("corpus.tsv", ROWS), languages=["en", "tcy"])
    assert list(configs(sample)) == ["en-tulu"]
    assert verify(build(sample).out).ok
    assert {path for path in snapshot(sample) if "/" in path} == {
        "raw/en-tulu/notes.txt",
        "raw/corpus.tsv",
        *(f"TULU/ENG-TULU/{name}.tsv" for name in ("train", "val", "test")),
    }
    assert "model-written" not in (sample / "README.md").read_text("utf-8")


@pytest.mark.parametrize("path", ["raw/en-tulu/train.tsv", "TULU/ENG-TULU/train.tsv", "README.md"])
def test_a_sample_that_someone_has_added_to_is_not_replaced(sample, path):
    write("theirs/TULU/ENG-TULU/train.tsv", ROWS)
    write(sample / path, (sample / path).read_text("utf-8") + "Mine\ttoo\n")
    before = snapshot(sample)
    with pytest.raises(InputError, match="nothing was written"):
        init(sample, source="theirs")
    assert snapshot(sample) == before


@pytest.mark.parametrize("attributes", [ROOT / ".gitattributes", None], ids=["the clone's", "init's own"])
def test_git_keeps_the_line_ends_of_raw_inputs(attributes):
    require(shutil.which("git"), "needs git")
    if attributes:
        write("mine/.gitattributes", attributes.read_bytes())
    source = write("batch.csv", "English,Tulu\r\n" + "".join(f"{s},{t}\r\n" for s, t in ROWS))
    build(init("mine", source=source).recipe)
    git = ["git", "-c", "core.autocrlf=true", "-c", "user.name=test", "-c", "user.email=test@example.org"]
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    for arguments in (["init"], ["add", "."], ["commit", "-m", "Release"], ["clone", ".", "../clone"]):
        subprocess.run([*git, *arguments], cwd="mine", env=environment, check=True, capture_output=True)
    assert Path("clone/raw/batch.csv").read_bytes() == source.read_bytes()
    assert verify("clone").ok
