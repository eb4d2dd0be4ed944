"""The cache of compiled code is never stale, and a broken one is only a miss."""

import os
import shutil
from pathlib import Path

import pytest
from helpers import ROOT, process, write

CALLER = """
from mi_kh_tulu.compiling import kernel
from mi_kh_tulu.callee import inner

@kernel
def outer(value):
    return inner(value)
"""
CALLEE = """
from mi_kh_tulu.compiling import kernel
from mi_kh_tulu.constants import STEP

@kernel
def inner(value):
    return value {} STEP
"""
PROGRAM = """
import logging
logging.basicConfig(level=logging.INFO)
from mi_kh_tulu.caller import outer
print(outer(10))
"""


@pytest.fixture(autouse=True)
def _package():
    write("mi_kh_tulu/__init__.py", "")
    shutil.copy(ROOT / "src/mi_kh_tulu/compiling.py", "mi_kh_tulu")
    write("mi_kh_tulu/caller.py", CALLER)
    write("mi_kh_tulu/callee.py", CALLEE.format("+"))
    write("mi_kh_tulu/constants.py", "STEP = 2")


def run(first=""):
    """The kernel's result, and whether it had to be compiled."""
    result = process("-B", "-c", first + PROGRAM, module=None, env=os.environ | {"NUMBA_CACHE_DIR": "cache"})
    assert result.status == 0, result.err
    return int(result.out), "Compiling" in result.err


def test_a_change_to_a_called_kernel_or_to_its_constant_is_compiled():
    assert [run(), run()] == [(12, True), (12, False)]
    write("mi_kh_tulu/callee.py", CALLEE.format("*"))
    assert run() == (20, True)
    write("mi_kh_tulu/constants.py", "STEP = 3")
    assert run() == (30, True)
    assert len(list(Path("cache").rglob("*.nbc"))) == 1


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
def test_a_damaged_cache_is_a_miss_and_is_mended(suffix):
    run()
    (path,) = Path("cache").rglob(f"*.{suffix}")
    content = bytearray(path.read_bytes())
    content[len(content) // 4] ^= 0xFF
    path.write_bytes(content)
    assert [run(), run()] == [(12, True), (12, False)]


def test_a_cache_with_no_room_is_a_miss():
    pytest.importorskip("resource")
    assert run("import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))") == (12, True)


def test_no_writable_cache_folder_is_a_miss():
    for blocked in ("cache", "mi_kh_tulu/__pycache__", ".cache"):
        write(blocked, "a file where the folder would be")
    assert [run(), run()] == [(12, True), (12, True)]
