"""The manual's examples run, and its links lead somewhere."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from helpers import ROOT, pairs, snapshot, tsv, write

from mi_kh_tulu.building import recipe
from mi_kh_tulu.leaks.policy import CRITERIA
from mi_kh_tulu.release.published import REPO


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text("utf-8"), re.DOTALL | re.MULTILINE)


def test_the_readmes_examples_run_in_a_clone_named_like_the_script(hub):
    skip = shutil.ignore_patterns(".*", "build", "downloads", "__pycache__")
    os.chdir(shutil.copytree(ROOT, "mi_kh_tulu_dataset", ignore=skip))
    hub.add(
        {path: content for path, content in snapshot(".").items() if path[0].isupper() and path.endswith(".tsv")}, REPO
    )
    test = tsv("TULU/ENG-TULU/test.tsv")
    write("mine.tsv", [test[0], *pairs(9)])
    write("output.txt", [target for _, target in test])

    # `.ci/run` runs the set-up lines whole. Here they run without the parts that install, and without pytest.
    commands = [
        part for block in blocks("README.md", "sh") for line in block.splitlines() for part in line.split(" && ")
    ]
    commands = [command for command in commands if command.startswith(("mi-kh-tulu", "datasets-cli"))]
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    for command in commands:
        run = subprocess.run(command, shell=True, capture_output=True, text=True, env=environment)
        assert run.returncode == (shlex.split(command)[1] == "check"), f"{command}\n{run.stderr}"
    assert {shlex.split(command)[1] for command in commands} >= {"build", "init", "check", "clean", "score", "test"}
    assert tsv("clean.tsv") == pairs(9)
    for block in blocks("README.md", "python"):
        exec(block, {})


def test_the_python_example_of_the_manual():
    (example,) = blocks("docs/commands.md", "python")
    exec(example, {})


def test_the_recipe_page_has_a_valid_example_and_every_key():
    (example,) = blocks("docs/recipes.md", "toml")
    assert len(recipe.Recipe.model_validate(tomllib.loads(example)).configs) == 2
    page = (ROOT / "docs/recipes.md").read_text("utf-8")
    keys = {
        key for table in (recipe.Recipe, recipe.Config, recipe.Source, recipe.Filters) for key in table.model_fields
    }
    assert {key for key in keys if not re.search(rf"`{key}\b", page)} == set()


def test_the_criteria_page_lists_every_criterion_in_order():
    table = (ROOT / "docs/criteria.md").read_text("utf-8").split("| Criterion |")[1].split("\n\n")[0]
    assert re.findall(r"`(\w*leak\w*)`", table) == [criterion.name for criterion in CRITERIA]


@pytest.mark.parametrize("page", [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []
