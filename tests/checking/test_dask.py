import os
import shutil
import signal
import sys
from functools import partial
from pathlib import Path

import fsspec
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from helpers import log, pairs, snapshot, write

from mi_kh_tulu import check, clean
from mi_kh_tulu.checking import units

ROWS = pairs(3000)
TRAIN = ROWS[:2900] + ROWS[:100]


@pytest.fixture(scope="module")
def cluster():
    import distributed

    # No dashboard, and Dask's remaining status pages stay on the loopback address too.
    with distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
    ) as cluster:
        yield cluster


@pytest.fixture(autouse=True)
def _corpora(monkeypatch):
    monkeypatch.setattr("mi_kh_tulu.checking.units.MOST_PIECE_BYTES", 60_000)
    write("train.tsv", TRAIN)
    edits = (lambda s: s, lambda s: s + " x", lambda s: s[: len(s) // 2], lambda s: " ".join(s.split()[::-1]))
    write("test.tsv", [(edits[n % 4](source), "ಅ") for n, (source, _) in enumerate(ROWS[::30])])


def shards():
    for start in range(0, len(TRAIN), 100):
        write(f"shards/{start:04}.tsv", TRAIN[start : start + 100])
    return "shards"


def row_groups():
    pq.write_table(pa.table(list(zip(*TRAIN, strict=True)), ["en", "kn"]), "train.parquet", row_group_size=300)
    return "train.parquet"


def same_as_local(cli, cluster, *arguments):
    def run(folder, *flags):
        out = ["--out", f"{folder}/"] if arguments[0] == "clean" else []
        result = cli(*arguments, *out, "--test", "test.tsv", "--log", f"{folder}/log", "--json", *flags).json
        return result | {"outputs": None}, snapshot(folder)

    local = run("local")
    assert run("dask", "--scheduler", cluster.scheduler_address) == local
    assert len(log("local/log")) > 60


@pytest.mark.parametrize("command", ["check", "clean"])
@pytest.mark.parametrize("train", [lambda: "train.tsv", shards, row_groups], ids=["ranges", "shards", "row groups"])
def test_workers_read_and_write_and_the_result_is_the_local_one(cli, cluster, command, train, monkeypatch):
    ways, plan = set(), units.Plan.units

    def spy(self, *arguments):
        yield from plan(self, *arguments)
        ways.clear(), ways.update(self.ways.values())

    monkeypatch.setattr(units.Plan, "units", spy)
    same_as_local(cli, cluster, command, "--train", train())
    assert ways == {units.Way.WHOLE if train is shards else units.Way.PIECES}


@pytest.mark.parametrize("command", ["check", "clean"])
def test_published_too(cli, cluster, command):
    same_as_local(cli, cluster, command, "--train", shards(), "--policy", "published")


@pytest.mark.parametrize("command", ["check", "clean"])
def test_what_workers_cannot_reach_is_sent(cli, cluster, command):
    # This file system is the client's own memory.
    fsspec.filesystem("memory").pipe("/only/here.tsv", Path("train.tsv").read_bytes())
    same_as_local(cli, cluster, command, "--train", "memory://only/here.tsv")


def test_workers_open_addresses_and_archives(cli, cluster, hub):
    hub.add({"a.parquet": Path(row_groups()).read_bytes(), "b.tsv": Path("train.tsv").read_bytes()})
    web = f"{hub.url}/datasets/{hub.repo_id}/resolve/main/b.tsv"
    trains = f"hf://datasets/{hub.repo_id}/*.parquet", web, shutil.make_archive("packed", "zip", shards())
    same_as_local(cli, cluster, "clean", "--train", *trains)


def test_a_workers_error_names_the_true_line(cli, cluster):
    write("train.tsv", Path("train.tsv").read_bytes() + b"\xff\tx\n")
    run = cli("check", "--train", "train.tsv", "--test", "test.tsv", "--scheduler", cluster.scheduler_address)
    assert (run.status, "train.tsv, line 3001" in run.err) == (2, True)


@pytest.mark.parametrize("job", [check, partial(clean, out="out/")], ids=["check", "clean"])
def test_the_log_is_identical_when_workers_are_killed_mid_run(cluster, job, monkeypatch):
    monkeypatch.setattr(units, "GROUP_BYTES", 0)
    cluster.wait_for_workers(2)
    victims, trains = [worker.pid for worker in cluster.workers.values()], ["train.tsv", shards()]

    def kill_a_worker(name, rows):
        if (len(victims) == 2 and rows > 1000) or (victims and name == "shards/1000.tsv"):
            os.kill(victims.pop(), signal.SIGKILL)

    job(trains, "test.tsv", log="dask.jsonl", scheduler=cluster.scheduler_address, progress=kill_a_worker)
    written = {name: content for name, content in snapshot("out").items() if ".mi-kh-tulu" not in name}
    job(trains, "test.tsv", log="local.jsonl")
    assert not victims
    assert Path("dask.jsonl").read_bytes() == Path("local.jsonl").read_bytes()
    assert written.items() <= snapshot("out").items()


def test_a_missing_extra_prints_the_command_that_installs_it(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    run = cli("check", "--train", "train.tsv", "--test", "test.tsv", "--scheduler", "127.0.0.1:1")
    assert (run.status, 'pip install ".[dask]"' in run.err) == (2, True)
