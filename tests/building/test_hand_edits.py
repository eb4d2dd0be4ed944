import json
import shlex
import shutil
from pathlib import Path

import pytest
from helpers import log, pairs, recipe, small_recipe, snapshot, tsv, write
from hypothesis import given, settings
from hypothesis import strategies as st

from mi_kh_tulu import InputError, build, card, init, verify

ROWS, MORE = pairs(40), pairs(8, seed=1)
TRAIN, TEST = Path("out/TULU/ENG-TULU/train.tsv"), Path("out/TULU/ENG-TULU/test.tsv")
RAW, LOG = Path("raw/en-tulu.train.tsv"), Path("out/decontamination/en-tulu.test.jsonl")


def follow(cli, message):
    command = next(part for part in message.split("`") if part.startswith("mi-kh-tulu"))
    run = cli(*shlex.split(command)[1:])
    assert run.status == 0, run.err
    return run.out


def published():
    return b"".join(content for path, content in snapshot("out").items() if not path.startswith("raw/")).decode()


def given_splits():
    build(small_recipe())
    return "release.toml"


def drawn_splits():
    build(recipe(sources=[*ROWS, ROWS[0], ("lonely", "")], filters={"dedup": True}, split={"validation": 4, "test": 4}))
    return "release.toml"


def adopted():
    build(small_recipe(top={"out": "theirs"}))
    for path in ("release.json", "README.md"):
        Path("theirs", path).unlink()
    return init("out", source="theirs").recipe


def adopted_and_built():
    build(path := adopted())
    return path


RELEASES = pytest.mark.parametrize("release", [given_splits, drawn_splits, adopted, adopted_and_built])


@RELEASES
def test_the_advice_keeps_deleted_corrected_and_added_rows(cli, release):
    path = release()
    *rest, gone, wrong = tsv(TRAIN)
    edited = [*rest, (wrong[0], MORE[0][1]), MORE[1]]
    write(TRAIN, edited)
    with pytest.raises(InputError, match=r"`mi-kh-tulu card out`"):
        build(path)
    (problem,) = verify("out").problems
    assert "Kept the edit to TULU/ENG-TULU/train.tsv" in follow(cli, problem)
    assert verify("out").ok
    for _ in range(2):
        build(path)
        assert tsv(TRAIN) == edited
        assert verify("out").ok
    assert gone[0] not in published() + Path(path).read_text("utf-8")


@RELEASES
def test_an_edit_to_the_benchmark_is_an_erratum_that_builds_keep(release):
    path = release()
    gone, *rest = tsv(TEST)
    write(TEST, rest)
    card("out")
    assert verify("out").ok
    for _ in range(2):
        errata = build(path).manifest.errata
        assert [(erratum.split, erratum.reason) for erratum in errata] == [("test", "edited")]
        assert tsv(TEST) == rest
        assert gone not in tsv(TRAIN)
    assert errata[0].after[:12] in Path("out/README.md").read_text("utf-8")


@settings(max_examples=8)
@given(st.lists(st.lists(st.sampled_from(ROWS[:3] + MORE[:2]), min_size=1, max_size=6), min_size=2, max_size=3))
def test_any_series_of_edits_survives_a_build(edits):
    shutil.rmtree("out", ignore_errors=True)
    build(recipe(train=[*ROWS[:3], ROWS[0]]))
    for number, rows in enumerate(edits):
        write(TRAIN, rows)
        card("out")
        if number:
            build()
            assert sorted(tsv(TRAIN)) == sorted(rows)


def test_rows_appended_to_an_input_are_not_taken_for_deleted_ones():
    given_splits()
    write(TRAIN, ROWS[1:30])
    write(RAW, ROWS[:30] + MORE)
    card("out")
    build()
    assert tsv(TRAIN) == ROWS[1:30] + MORE


def test_an_edit_is_taken_in_by_the_build_if_card_had_no_recipe():
    given_splits()
    write(TRAIN, ROWS[1:30])
    shutil.move("release.toml", "aside")
    card("out")
    shutil.move("aside", "release.toml")
    build()
    assert tsv(TRAIN) == ROWS[1:30]


def test_card_downloads_nothing_and_leaves_a_remote_input_to_the_build(hub):
    hub.add({"train.tsv": write("train.tsv", ROWS).read_bytes()})
    build(recipe(train=f"hf://datasets/{hub.repo_id}@main/train.tsv"))
    write(TRAIN, ROWS[1:])
    assert "the next build writes the edit" in card("out").notes[0]
    build()
    assert tsv(TRAIN) == ROWS[1:]


@pytest.mark.parametrize("way", ["put the input back", "edit the input"])
def test_an_edit_that_cannot_be_told_from_a_changed_input_stops_the_build(way):
    given_splits()
    write(TRAIN, ROWS[1:30])
    write(RAW, MORE + ROWS[:30])
    assert "does not hold the edited rows yet" in card("out").notes[0]
    with pytest.raises(InputError, match=r"Put raw/en-tulu\.train\.tsv back"):
        build()
    if way == "put the input back":
        write(RAW, ROWS[:30])
        card("out")
        write(RAW, MORE + ROWS[:30])
    else:
        write(RAW, MORE + ROWS[1:30])
        TRAIN.unlink()
    build()
    assert tsv(TRAIN) == MORE + ROWS[1:30]


def test_the_recipe_keeps_its_comments():
    write(given_splits(), "# Mine\n" + Path("release.toml").read_text() + "# The end\n")
    write(TRAIN, ROWS[1:30])
    card("out")
    assert [line for line in Path("release.toml").read_text().splitlines() if "#" in line] == ["# Mine", "# The end"]


@pytest.mark.parametrize("edit", ["redact", "delete the line", "delete the file"])
def test_text_edited_out_of_a_log_never_comes_back(cli, edit):
    train_log = Path("out/decontamination/en-tulu.train.jsonl")
    rows = [("Ring 98765 43210", ""), ("lonely", ""), *ROWS[:30]]
    build(small_recipe(train=rows))
    first, second = train_log.read_text("utf-8").splitlines(keepends=True)
    write(train_log, first.replace("98765 43210", "me") + second if edit == "redact" else second)
    if edit == "delete the file":
        train_log.unlink()
    edited = log(train_log)
    follow(cli, *verify("out").problems)
    assert verify("out").ok
    build()
    assert log(train_log) == edited
    write(RAW, [*rows, ("another", "")])
    for _ in range(2):
        build()
        assert [entry["line"] for entry in log(train_log)] == [1, 2, 33]
        assert "98765" not in published()
        assert verify("out").ok


def test_an_edit_to_an_adopted_log_reaches_its_second_copy():
    build(small_recipe(top={"out": "theirs"}, train=[("Ring 98765 43210", ""), *ROWS[:30]]))
    path = init("out", source="theirs").recipe
    write("out/decontamination/en-tulu.train.jsonl", "{}\n")
    assert len(card("out").edits) == 2
    assert verify(build(path).out).ok
    assert "98765" not in published()


def test_a_citation_typed_into_the_metadata_is_not_lost():
    given_splits()
    infos = Path("out/dataset_infos.json")
    write(infos, json.dumps({"en-tulu": json.loads(infos.read_bytes())["en-tulu"] | {"citation": '@misc{a,\n"b"}'}}))
    for rewrite in (lambda: card("out"), build):
        with pytest.raises(InputError, match="would be lost") as stop:
            rewrite()
    write("release.toml", str(stop.value).split("`")[3] + "\n" + Path("release.toml").read_text())
    build()
    assert json.loads(infos.read_bytes())["en-tulu"]["citation"] == '@misc{a,\n"b"}'


def test_the_line_of_the_version_counts_rows_deleted_by_hand():
    build(small_recipe(top={"version": "1"}))
    write(TRAIN, ROWS[2:30])
    card("out")
    assert [(line.version, line.rows) for line in build().manifest.versions] == [("1", 38)]


def test_a_deleted_config_stays_out(sample):
    shutil.rmtree(sample / "GONDI")
    card(sample)
    assert verify(sample).ok
    with pytest.raises(InputError, match=r"remove `configs\.hi-gondi`"):
        build(sample)
    tables = (sample / "release.toml").read_text("utf-8").split("\n\n")
    write(sample / "release.toml", "\n\n".join(table for table in tables if "hi-gondi" not in table))
    assert verify(build(sample).out).ok
    assert not list(sample.glob("GONDI")) + list(sample.glob("decontamination/hi-gondi*"))


def test_deleting_an_edited_file_gives_the_edit_up_and_the_build_says_so():
    given_splits()
    write(TRAIN, ROWS[1:30])
    TRAIN.unlink()
    assert any("train.tsv was missing" in note for note in build().notes)
    assert tsv(TRAIN) == ROWS[:30]


def test_a_row_added_by_hand_that_leaks_is_dropped_by_the_advised_build(cli):
    given_splits()
    write(TRAIN, [*ROWS[:30], tsv(TEST)[0], MORE[0]])
    card("out")
    follow(cli, verify("out").advice)
    assert tsv(TRAIN) == [*ROWS[:30], MORE[0]]
    assert verify("out").ok
