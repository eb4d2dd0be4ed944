import os
import subprocess
import sys

import pytest
from helpers import pairs, process, write

import mi_kh_tulu

COMMANDS = ["init", "build", "verify", "card", "check", "clean", "score", "push"]


@pytest.mark.parametrize("command", COMMANDS)
def test_help_imports_no_heavy_library(command):
    run = process("-X", "importtime", "-m", "mi_kh_tulu", command, "--help", module=None)
    assert (run.status, f"usage: mi-kh-tulu {command}" in run.out) == (0, True)
    assert not any(f" {name}\n" in run.err for name in ("numpy", "numba", "pyarrow", "datasets", "pydantic"))


def test_checking_a_tsv_imports_nothing_it_does_not_need():
    write("a.tsv", pairs(5))
    run = process("-X", "importtime", "-m", "mi_kh_tulu", "check", "--train", "a.tsv", "--test", "a.tsv", module=None)
    assert " numba\n" in run.err
    assert not any(f" {name}\n" in run.err for name in ("pandas", "datasets", "pydantic", "jinja2"))


def test_every_command_is_a_public_function():
    assert set(COMMANDS) < set(mi_kh_tulu.__all__)
    assert all(callable(getattr(mi_kh_tulu, name)) for name in mi_kh_tulu.__all__)


def test_a_closed_output_pipe_is_one_message():
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "mi_kh_tulu", "check", "--train", write("a.tsv", pairs(5)), "--test", "a.tsv"]
    run = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE, text=True)
    assert run.returncode == 2
    assert run.stderr.endswith("\nerror: the output was closed before all of it was written\n")


def test_output_survives_a_terminal_that_is_not_utf8():
    write("a.tsv", [("😀", "ಅ")])
    arguments, ascii_only = ("check", "--train", "a.tsv", "--test", "a.tsv"), os.environ | {"PYTHONIOENCODING": "ascii"}
    assert process(*arguments, env=ascii_only).status == 1
    assert process(*arguments, "--json", env=ascii_only).json["examples"][0]["source"] == "😀"


def test_a_crash_is_not_taken_for_a_leak(monkeypatch, capsys):
    from mi_kh_tulu.cli import main
    from mi_kh_tulu.cli.commands import card

    monkeypatch.setattr(card, "run", lambda _: 1 / 0)
    assert main.main(["card", "."]) == 2
    assert "ZeroDivisionError" in capsys.readouterr().err
