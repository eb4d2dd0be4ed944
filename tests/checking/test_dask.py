import os
import signal
import sys
from pathlib import Path

import pytest
from helpers import pairs, write

from mi_kh_tulu import check

ROWS = pairs(3000)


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
    monkeypatch.setattr("mi_kh_tulu.corpus.input_file.BATCH_BYTES", 30_000)
    write("train.tsv", ROWS[:2900] + ROWS[:100])
    edits = (lambda s: s, lambda s: s + " x", lambda s: s[: len(s) // 2], lambda s: " ".join(s.split()[::-1]))
    write("test.tsv", [(edits[n % 4](source), "ಅ") for n, (source, _) in enumerate(ROWS[::30])])


@pytest.mark.parametrize("command", [["check"], ["clean", "--out", "out.tsv"]])
def test_the_log_is_identical_to_the_local_one(cli, cluster, command):
    arguments = *command, "--train", "train.tsv", "--test", "test.tsv", "--log"
    local = cli(*arguments, "local.jsonl")
    assert cli(*arguments, "dask.jsonl", "--scheduler", cluster.scheduler_address).out == local.out
    assert Path("dask.jsonl").read_bytes() == Path("local.jsonl").read_bytes()
    assert Path("dask.jsonl").read_bytes().count(b"\n") > 80


def test_the_log_is_identical_when_workers_are_killed_mid_run(cluster):
    victims = [worker.pid for worker in cluster.workers.values()]

    def kill_a_worker(_, rows):
        if victims and rows > 2500 - 800 * len(victims):
            os.kill(victims.pop(), signal.SIGKILL)

    check("train.tsv", "test.tsv", log="local.jsonl")
    check("train.tsv", "test.tsv", log="dask.jsonl", scheduler=cluster.scheduler_address, progress=kill_a_worker)
    assert not victims
    assert Path("dask.jsonl").read_bytes() == Path("local.jsonl").read_bytes()


def test_a_missing_extra_prints_the_command_that_installs_it(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    run = cli("check", "--train", "train.tsv", "--test", "test.tsv", "--scheduler", "127.0.0.1:1")
    assert (run.status, 'pip install ".[dask]"' in run.err) == (2, True)
