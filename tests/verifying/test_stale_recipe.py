import os
import shlex
import shutil
from pathlib import Path

import pytest
from helpers import pairs, small_recipe, write
from huggingface_hub import HfApi

from mi_kh_tulu import build, card, verify

RAW = Path("raw/en-tulu.train.tsv")


def replace(old, new, path="release.toml"):
    text = Path(path).read_text("utf-8")
    assert old in text
    write(path, text.replace(old, new, 1))


def follow(cli, message):
    return cli(*shlex.split(message.split("`")[1])[1:]).status


@pytest.mark.parametrize(
    ("old", "new", "named"),
    [
        ("cc-by-4.0", "cc-by-nc-4.0", "release.toml (configs.en-tulu.license)"),
        ('out = "out"', 'out = "out"\nversion = "2"', "release.toml (version)"),
        ("[configs.en-tulu]", "[configs.en-tulu]\nfilters = { dedup = true }", "(configs.en-tulu.filters)"),
        ("[configs.en-tulu]", "[configs.other]", "(configs.en-tulu, configs.other)"),
    ],
)
def test_a_changed_recipe_fails_until_the_advised_build(cli, old, new, named):
    build(small_recipe())
    replace(old, new)
    card("out")
    (problem,) = verify("out").problems
    assert named in problem
    assert follow(cli, problem) == 0
    assert verify("out").ok


def test_push_does_not_publish_a_licence_that_the_recipe_has_withdrawn(cli, hub):
    build(small_recipe())
    replace("cc-by-4.0", "cc-by-nc-4.0")
    run = cli("push", "out", "--repo", hub.repo_id, "--yes")
    assert run.status != 0
    assert "configs.en-tulu.license" in run.out + run.err
    assert not HfApi().repo_exists(hub.repo_id, repo_type="dataset")


def test_comments_layout_and_the_place_of_the_folder_do_not_count():
    os.chdir(write("here/.keep", "").parent)
    build(small_recipe())
    replace('license = "cc-by-4.0"', "# Agreed in May.\n\nlicense   = 'cc-by-4.0'")
    os.chdir("..")
    shutil.move("here", "there")
    assert verify("there/out").ok
    replace("cc-by-4.0", "mit", "there/release.toml")
    assert not verify("there/out").ok


def test_a_changed_input_fails_and_an_absent_one_does_not():
    build(small_recipe())
    write(RAW, pairs(31))
    assert str(RAW) in verify("out").problems[0]
    RAW.unlink()
    assert verify("out").ok


def test_a_recipe_that_no_longer_parses_is_not_taken_for_current():
    build(small_recipe())
    replace('"cc-by-4.0"', "cc-by-nc-4.0")
    assert "cannot be compared with its recipe" in verify("out").problems[0]


def test_the_recipe_of_a_release_built_elsewhere_is_found(cli):
    build(small_recipe(), out="far/away/out")
    assert verify("far/away/out").ok
    replace("cc-by-4.0", "cc-by-nc-4.0")
    assert follow(cli, verify("far/away/out").problems[0]) == 0
    assert verify("far/away/out").ok
    assert not Path("out").exists()
