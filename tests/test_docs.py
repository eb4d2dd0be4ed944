"""The manual's examples run, and its links lead somewhere."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from helpers import ROOT, log, pairs, tsv, write

from mi_kh_tulu import push
from mi_kh_tulu.building import recipe
from mi_kh_tulu.cli.main import COMMANDS
from mi_kh_tulu.leaks import CRITERIA
from mi_kh_tulu.release.published import REPO


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text("utf-8"), re.DOTALL | re.MULTILINE)


def test_the_readmes_examples_run_in_a_clone_named_like_the_script(hub, sample):
    clone = Path(shutil.copytree(sample, "mi_kh_tulu_dataset"))
    for name in ("README.md", "mi_kh_tulu_dataset.py"):
        shutil.copy(ROOT / name, clone)
    os.chdir(clone)
    rows = pairs(60)
    paths = [f"TULU/ENG-TULU/{split}.tsv" for split in ("train", "val", "test")]
    splits = zip(paths, (rows[:40], rows[40:45], rows[45:50]), strict=True)
    hub.add({path: write("../split.tsv", part).read_bytes() for path, part in splits}, REPO)
    chats = [{"messages": [{"role": "user", "content": f"Translate: {source}"}]} for source, _ in rows[49:]]
    write("chat.jsonl", map(json.dumps, chats))
    for output in ("output.txt", "outputs/mine.en-tulu.txt"):
        write(output, [target for _, target in rows[45:50]])

    # `.ci/run` runs the set-up lines whole. Here they run without the parts that install, and without pytest.
    commands = [
        part for block in blocks("README.md", "sh") for line in block.splitlines() for part in line.split(" && ")
    ]
    commands = [command for command in commands if command.startswith(("mi-kh-tulu", "datasets-cli"))]
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    for command in commands:
        run = subprocess.run(command, shell=True, capture_output=True, text=True, env=environment)
        assert run.returncode == (shlex.split(command)[1] == "check"), f"{command}\n{run.stderr}"
    assert {shlex.split(command)[1] for command in commands} >= {"build", "init", "check", "clean", "score", "push"}
    assert (tsv(paths[2]), log("clean.jsonl")) == (rows[45:50], chats[1:])
    assert push(".", REPO).ok  # The card's example loads from the Hub.
    for block in blocks(Path("README.md").absolute(), "python"):
        exec(block, {})


def test_the_commands_page_lists_every_command():
    page = (ROOT / "docs/commands.md").read_text("utf-8")
    assert [command for command in COMMANDS if f"`{command}`" not in page] == []


def test_the_recipe_page_has_a_valid_example_and_every_key():
    example = blocks("docs/recipes.md", "toml")[0]
    assert len(recipe.Recipe.model_validate(tomllib.loads(example)).configs) == 2
    page = "".join((ROOT / f"docs/{name}.md").read_text("utf-8") for name in ("recipes", "quality"))
    keys = {
        key for table in (recipe.Recipe, recipe.Config, recipe.Source, recipe.Filters) for key in table.model_fields
    }
    assert {key for key in keys if not re.search(rf"[`[]{key}\b", page)} == set()


def test_the_criteria_page_lists_every_criterion_in_order():
    table = (ROOT / "docs/criteria.md").read_text("utf-8").split("| Criterion |")[1].split("\n\n")[0]
    assert re.findall(r"`(\w*leak\w*)`", table) == [criterion.name for criterion in CRITERIA]


@pytest.mark.parametrize("page", [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)", page.read_text("utf-8"))
    for link, anchor in links:
        target = page.parent / link if link else page
        assert target.exists(), link
        headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE) if anchor else [""]
        assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
