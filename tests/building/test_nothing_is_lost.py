import itertools
import json
import resource
import shutil
import signal
from pathlib import Path

import pytest
from helpers import pairs, process, recipe, small_recipe, snapshot, write

import mi_kh_tulu
from mi_kh_tulu import InputError, build, verify
from mi_kh_tulu.building.install import locked

TRAIN = Path("out/TULU/ENG-TULU/train.tsv")


@pytest.mark.parametrize(
    "path", [TRAIN, "out/dataset_infos.json", "out/decontamination/en-tulu.test.jsonl", "out/release.json"]
)
def test_a_file_that_build_did_not_write_stops_it(cli, path):
    write(path, "precious\tdata\n")
    before, run = snapshot("out"), cli("build", small_recipe())
    assert (run.status, snapshot("out")) == (2, before)
    assert Path(path).name in run.err


def test_a_file_edited_by_hand_stays_its_editors_even_after_card():
    build(small_recipe())
    write(TRAIN, pairs(3, seed=9))
    edited = TRAIN.read_bytes()
    with pytest.raises(InputError, match=r"train\.tsv has been changed"):
        build()
    mi_kh_tulu.card("out")
    build()
    assert TRAIN.read_bytes() == edited


def test_build_never_overwrites_or_deletes_its_inputs():
    build(small_recipe())
    before = snapshot("out")
    with pytest.raises(InputError, match="is an input of this build"):
        build(small_recipe(train=str(TRAIN)))
    assert snapshot("out") == before
    build(recipe({"other": {"train": str(TRAIN)}}))
    assert TRAIN.exists()
    assert not TRAIN.with_name("val.tsv").exists()


def test_the_sample_never_replaces_a_real_release():
    build(small_recipe())
    before = snapshot("out")
    with pytest.raises(InputError, match="a sample may not replace"):
        build(mi_kh_tulu.init("new").recipe, out="out")
    assert snapshot("out") == before


def test_init_overwrites_nothing():
    write("new/raw/en-tulu/train.tsv", "precious\tdata\n")
    with pytest.raises(InputError, match=r"train\.tsv already exists"):
        mi_kh_tulu.init("new")
    assert len(snapshot("new")) == 1


def test_bad_input_leaves_the_old_release_untouched(cli):
    build(small_recipe())
    before = snapshot("out")
    write("raw/en-tulu.test.tsv", "a\tb\nc\td\ne\n")
    run = cli("build")
    assert (run.status, snapshot("out")) == (2, before)
    assert "raw/en-tulu.test.tsv, line 3" in run.err


def test_neither_a_link_nor_a_manifest_leads_out_of_the_folder():
    outside = write("outside/keep.tsv", "a\tb\n").parent
    Path("out").mkdir()
    Path("out/TULU").symlink_to(outside.absolute())
    with pytest.raises(InputError, match="outside"):
        build(small_recipe())
    Path("out/TULU").unlink()
    build()
    manifest = json.loads(Path("out/release.json").read_text())
    manifest["outputs"]["../outside/keep.tsv"] = {"sha256": "0" * 64}
    write("out/release.json", json.dumps(manifest))
    with pytest.raises(InputError, match="leaves the release folder"):
        build()
    assert snapshot(outside) == {"keep.tsv": b"a\tb\n"}


def test_a_second_build_into_the_same_folder_is_refused():
    small_recipe()
    with locked(Path("out")):
        run = process("build")
    assert run.status == 2
    assert "another build is writing" in run.err
    assert snapshot("out") == {}


STOPPED_BUILD = """
import os, sys
from mi_kh_tulu.cli.main import run
stop, steps = map(int, sys.argv[1:])

def count(event, arguments):
    global steps
    if event in ("os.rename", "os.remove") and (path := str(arguments[event == "os.rename"])).startswith("out/"):
        steps -= ".mi-kh-tulu" not in path
        if steps == 0:
            steps -= 1
            os.kill(os.getpid(), stop)

sys.addaudithook(count)
sys.argv[1:] = ["build"]
run()
"""


def test_a_kill_at_any_step_leaves_the_old_release_or_one_that_verify_rejects_and_build_repairs():
    build(small_recipe())
    old = snapshot(shutil.copytree("out", "old"))
    rows = pairs(20, seed=1)
    new = snapshot(build(recipe(train=rows[:15], test=rows[14:]), out="new").out)
    for step in itertools.count(1):
        status = process("-c", STOPPED_BUILD, int(signal.SIGKILL), step, module=None).status
        if status == 0:
            break
        assert status == -signal.SIGKILL
        left = {path: content for path, content in snapshot("out").items() if not path.startswith(".mi-kh-tulu")}
        assert left == old or not verify("out").ok
        assert all(content in (old.get(path), new.get(path)) for path, content in left.items() if "pending" not in path)
        build()
        assert snapshot("out") == new
        shutil.rmtree("out")
        shutil.copytree("old", "out")
    assert step > 8


def test_ctrl_c_half_way_is_a_message_and_can_be_repaired_with_other_inputs():
    small_recipe()
    run = process("-c", STOPPED_BUILD, int(signal.SIGINT), 3, module=None)
    assert (run.status, "Traceback" in run.err) == (130, False)
    assert "interrupted" in verify("out").problems[0]
    build(small_recipe(train=pairs(9, seed=2)))
    assert verify("out").ok


def test_a_full_disk_is_a_message_and_leaves_the_old_release():
    build(small_recipe())
    before = snapshot("out")
    small_recipe(train=pairs(9000, seed=1))
    run = process("build", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2**20, 2**20)))
    assert (run.status, snapshot("out")) == (2, before)
    assert run.err.endswith("train.tsv: File too large\n")
