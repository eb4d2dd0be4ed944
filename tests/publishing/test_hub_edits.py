import json
import shutil
from pathlib import Path

import pytest
import yaml
from helpers import pairs, recipe, snapshot, tsv, write
from hypothesis import given
from hypothesis import strategies as st

from mi_kh_tulu import InputError, build, init, pull, push, verify
from mi_kh_tulu.cards import Readme
from mi_kh_tulu.publishing.merging import merge

pytestmark = pytest.mark.usefixtures("without_loading")
ROWS = pairs(60)
TRAIN, TEST, LOG = "TULU/ENG-TULU/train.tsv", "TULU/ENG-TULU/test.tsv", "decontamination/en-tulu.test.jsonl"


def release(rows=20, **config):
    return build(recipe(train=ROWS[:rows], test=[*ROWS[50:55], ROWS[0]], **config)).out


def lines(rows, end="\n"):
    return "".join("\t".join(row) + end for row in rows).encode()


def hub_readme(hub):
    return Readme.parse(hub.repo.files["README.md"])


def edit_readme(hub, keys, old="", new=""):
    """As the Hub's editor does, this rewrites the YAML in a style of its own."""
    readme = hub_readme(hub)
    metadata = {key: value for key, value in (readme.metadata | keys).items() if value is not None}
    hub.repo.edit({"README.md": f"---\n{yaml.safe_dump(metadata)}---\n{readme.body.replace(old, new)}".encode()})


@pytest.mark.parametrize("rows", [20, 25], ids=["as pushed", "rebuilt since"])
def test_edited_rows_stop_a_push_until_they_are_pulled(cli, hub, rows):
    push(release(), hub.repo_id)
    hub.repo.edit({TRAIN: lines([*ROWS[:3], ROWS[40], *ROWS[4:20]], "\r\n")})
    before = hub.repo.files
    run = cli("push", release(rows), "--repo", hub.repo_id, "--yes", "--new-benchmark")
    assert (run.status, TRAIN in run.err, hub.repo.files) == (2, True, before)
    pulled = cli(*run.err.split("`")[1].split()[1:])
    assert f"{TRAIN}: 1 row(s) added, 1 removed" in pulled.out
    expected = [*ROWS[:3], ROWS[40], *ROWS[4:rows]]
    assert (tsv(f"out/{TRAIN}"), pull("out", hub.repo_id).files) == (expected, [])
    assert push("out", hub.repo_id).ok
    assert hub.repo.files[TRAIN] == lines(expected)
    assert push(build().out, hub.repo_id).ok
    assert sorted(hub.repo.files[TRAIN].splitlines()) == sorted(lines(expected).splitlines())


def test_a_corrected_test_row_is_pulled_as_an_erratum(hub):
    push(release(), hub.repo_id)
    corrected = lines([(ROWS[50][0], ROWS[41][1]), *ROWS[51:55]])
    hub.repo.edit({TEST: corrected})
    pull("out", hub.repo_id)
    assert push(build().out, hub.repo_id).ok
    assert (hub.repo.files[TEST], "test, rows edited" in hub_readme(hub).body) == (corrected, True)


def test_an_edit_made_after_a_takeover_is_not_undone(hub):
    write("published/" + TRAIN, ROWS[:20]), write("published/" + TEST, ROWS[50:55])
    hub.add(snapshot("published"))
    init("mine", source=hub.repo_id)
    hub.repo.edit({TRAIN: lines(ROWS[:21])})
    with pytest.raises(InputError, match="would undo edits"):
        push(build("mine").out, hub.repo_id)
    pull("mine", hub.repo_id)
    assert push("mine", hub.repo_id).ok
    assert hub.repo.files[TRAIN] == lines(ROWS[:21])


def test_a_version_that_someone_else_has_pushed_is_not_undone(hub):
    push(release(top={"version": "1"}), hub.repo_id)
    shutil.copytree("out", "theirs")
    write("theirs/README.md", Path("out/README.md").read_text("utf-8") + "\nTheir words.\n")
    push(release(22, top={"version": "2", "out": "theirs"}), hub.repo_id)
    build(recipe(train=ROWS[:19], test=[*ROWS[50:55], ROWS[0]], top={"version": "3"}))
    with pytest.raises(InputError, match=f"would undo edits.*{TRAIN}"):
        push("out", hub.repo_id)
    pull("out", hub.repo_id)
    assert push("out", hub.repo_id).ok
    assert hub.repo.files[TRAIN] == lines([*ROWS[:19], *ROWS[20:22]])
    assert hub_readme(hub).body.endswith("<!-- card:end -->\n\nTheir words.\n")


def test_a_file_that_was_deleted_on_the_hub_stays_deleted(hub):
    push(release(), hub.repo_id)
    hub.repo.edit({LOG: None})
    with pytest.raises(InputError, match="deleted there"):
        push("out", hub.repo_id)
    pull("out", hub.repo_id)
    assert f"Left out: {LOG}, because it was deleted on the Hub" in push(release(21), hub.repo_id).notes
    assert (LOG in hub.repo.files, verify(f"hf://datasets/{hub.repo_id}").ok) == (False, True)
    push("out", hub.repo_id, overwrite_edits=True)
    push("out", hub.repo_id)
    assert LOG in hub.repo.files


def test_an_edit_that_cannot_be_read_changes_nothing_and_can_be_overwritten(hub):
    push(release(), hub.repo_id)
    hub.repo.edit({TRAIN: lines([*ROWS[:20], ["no tab"]])})
    before = snapshot(release(21))
    with pytest.raises(InputError, match=r"mend the Hub's edit first.*line 21"):
        pull("out", hub.repo_id)
    hub.repo.squash()
    with pytest.raises(InputError, match=r"history .* does not hold"):
        pull("out", hub.repo_id)
    assert snapshot("out") == before
    changed = [c for c in push("out", hub.repo_id, overwrite_edits=True).changes if c.path == TRAIN]
    assert [(c.rows_before, c.rows_after, c.rows_added, c.rows_removed) for c in changed] == [(21, 21, 1, 1)]


def test_text_and_metadata_from_the_hub_outlast_every_push(hub):
    write("out/README.md", "# Ours\n\nFirst.\n\nA phone number.\n\nLast.\n")
    push(release(), hub.repo_id)
    keys = {"extra_gated_prompt": "Be kind.\nAlways.", "tags": ["theirs"], "pretty_name": None}
    edit_readme(hub, keys, "A phone number.\n\n", "Written there.\n\n")
    edit_readme(hub, {}, "### Splits", "Among our tables.\n\n### Splits")
    infos = json.loads(hub.repo.files["dataset_infos.json"])
    infos["en-tulu"]["citation"] = "@misc{theirs}"
    hub.repo.edit({"dataset_infos.json": json.dumps(infos).encode()})
    for rows, first in ((21, "First."), (22, "First, reworded.")):
        readme = release(rows) / "README.md"
        write(readme, readme.read_text("utf-8").replace("First.", first))
        assert push("out", hub.repo_id).ok
        metadata, body = hub_readme(hub).metadata, hub_readme(hub).body
        assert {key: metadata.get(key) for key in keys} == keys
        assert body.startswith(f"# Ours\n\n{first}\n\nWritten there.\n\nLast.\n\n<!-- card:start")
        assert body.endswith("<!-- card:end -->\n\nAmong our tables.\n")
        assert (body.count("### Splits"), f"| {rows} | 5 |" in body, "@misc{theirs}" in body) == (1, True, True)
    assert push("out", hub.repo_id).changes == []


def test_an_edit_to_a_tagged_releases_card_needs_no_push(hub):
    push(release(top={"version": "1"}), hub.repo_id)
    edit_readme(hub, {"extra_gated_prompt": "Be kind."}, "<!-- card:end -->", "<!-- card:end -->\nThanks.")
    assert push("out", hub.repo_id).is_up_to_date


def test_a_licence_that_was_changed_on_the_hub_must_be_changed_in_the_recipe(hub):
    push(release(), hub.repo_id)
    edit_readme(hub, {"license": "cc-by-nc-4.0"})
    with pytest.raises(InputError, match="`license` was edited"):
        push(release(21), hub.repo_id)
    assert push(release(21, license="cc-by-nc-4.0"), hub.repo_id).ok


def test_a_wrong_size_that_was_typed_on_the_hub_is_named(hub):
    push(release(), hub.repo_id)
    edit_readme(hub, {}, "<!-- card:end -->", "<!-- card:end -->\n\nIt has 20 training rows.")
    (problem,) = push(release(21), hub.repo_id).verification.problems
    assert "written on the Hub" in problem and "is said to have 20 rows" in problem


HAND_TYPED = b"---\ntags: [old]\n---\n# Theirs\n\nAbout it.\n\n## Sizes\n\n|Pair|Train|\n|-|-|\n|en-tulu|7,605|\n"


def test_a_card_that_was_edited_on_both_sides_since_a_takeover_keeps_both_edits(hub):
    hub.add({"README.md": HAND_TYPED, TRAIN: lines(ROWS[:20])})
    init("mine", source=hub.repo_id)
    hub.repo.edit({"README.md": HAND_TYPED + b"\nAdded there.\n"})
    readme = Path("mine/README.md")
    write(readme, readme.read_text("utf-8").replace("About it.", "All about it.").replace("[old]", "[new]"))
    assert push("mine", hub.repo_id).ok
    body = hub_readme(hub).body
    order = ["# Theirs", "All about it.", f'load_dataset("{hub.repo_id}", "en-tulu")', "| 20 |", "Added there."]
    assert (sorted(order, key=body.index), "About it." in body, "7,605" in body) == (order, False, False)
    assert (hub_readme(hub).metadata["tags"], hub.repo.files["README.original.md"]) == (["new"], HAND_TYPED)
    assert push("mine", hub.repo_id).changes == []


def test_a_first_push_over_a_hand_typed_card_makes_one_card_of_both(hub):
    hub.add({"README.md": HAND_TYPED})
    assert push(release(), hub.repo_id).ok
    assert push("out", hub.repo_id).changes == []
    body = hub_readme(hub).body
    assert (body.startswith("# Theirs\n\nAbout it."), body.count("| Train |"), "7,605" in body) == (True, 1, False)
    assert (hub_readme(hub).metadata["tags"], hub.repo.files["README.original.md"]) == (["old"], HAND_TYPED)


@given(*[st.lists(st.integers(0, 9), unique=True)] * 3)
def test_a_merge_keeps_every_addition_and_removal_of_both_sides(base, theirs, ours):
    merged = merge(base, theirs, ours)
    assert sorted(merged) == sorted({*theirs} & {*ours} | {*theirs, *ours} - {*base})
    assert [item for item in merged if item in ours] == [item for item in ours if item in merged]


def test_a_merge_counts_repeats_and_keeps_an_edit_in_its_place():
    assert "".join(merge("abbcd", "abXd", "abbcdef")) == "abXdef"
