"""Time whole processes."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import NamedTuple

COMMAND = str(Path(sys.executable).with_name("mi-kh-tulu"))
# A child's peak memory starts from its parent's, so it is launched from a process that holds no corpus.
_LAUNCHER = """
import os, sys
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[2], sys.argv[2:], os.environ), 0)
open(sys.argv[1], "w").write(f"{usage.ru_maxrss} {usage.ru_utime + usage.ru_stime}")
os._exit(os.waitstatus_to_exitcode(status))
"""


class Timing(NamedTuple):
    seconds: float
    megabytes: float
    cpu_seconds: float
    output: str

    def __str__(self):
        return f"{self.seconds:.2f} s, {self.megabytes:.0f} MB"


def timed(*command, runs=3, stdin=None, environment=None):
    """The median wall and CPU time, and the highest peak memory. Status 1 only means that leaks were found."""
    seconds, peaks, cpu_seconds = [], [], []
    for _ in range(runs):
        with tempfile.NamedTemporaryFile("r") as peak, Path(stdin or os.devnull).open("rb") as source:
            start = time.perf_counter()
            run = subprocess.run(
                [sys.executable, "-S", "-c", _LAUNCHER, peak.name, *map(str, command)],
                stdin=source,
                capture_output=True,
                text=True,
                env=os.environ | (environment or {}),
            )
            seconds.append(time.perf_counter() - start)
            if run.returncode not in (0, 1) or "Traceback" in run.stderr:
                sys.exit(f"{command} failed:\n{run.stderr}")
            kibibytes, cpu = map(float, peak.read().split())
            peaks.append(kibibytes * 1024 / 1e6)
            cpu_seconds.append(cpu)
    return Timing(median(seconds), max(peaks), median(cpu_seconds), run.stdout)


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def heading(*cells):
    print()
    row(*cells)
    row(*["---"] * len(cells))
