import ast
import json
import os
import random
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import planted
import pytest
import tomli_w
from workloads import CORPORA, ROOT

__all__ = ["CORPORA", "ROOT"]


class Run(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


def require(available, reason):
    """Skip where something optional is missing, except in CI, which installs everything."""
    if not available:
        (pytest.fail if os.environ.get("MI_KH_TULU_ALL_TESTS") else pytest.skip)(reason)


def require_corpora():
    require(CORPORA.is_dir(), f"needs the real corpora in {CORPORA}")


def outer_environment():
    """The settings from before the stand-in Hub's, for a process that downloads a model by name."""
    outer = os.environ | ast.literal_eval(os.environ["MI_KH_TULU_OUTER_SETTINGS"]) | {"XDG_CACHE_HOME": None}
    return {name: value for name, value in outer.items() if value is not None}


def process(*arguments, module="mi_kh_tulu", **how):
    command = [sys.executable, *(["-m", module] if module else []), *map(str, arguments)]
    run = subprocess.run(command, capture_output=True, **how)
    return Run(run.returncode, run.stdout.decode(), run.stderr.decode())


def write(path, content):
    """Bytes, text, or rows as TSV."""
    if not isinstance(content, str | bytes):
        content = "".join((row if isinstance(row, str) else "\t".join(row)) + "\n" for row in content)
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def tsv(path):
    return [tuple(line.split("\t")) for line in Path(path).read_bytes().decode().split("\n")[:-1]]


def log(path):
    return [json.loads(line) for line in Path(path).read_text("utf-8").splitlines()] if Path(path).exists() else []


def snapshot(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()
    }


def pairs(count, seed=0):
    """Sentences of invented words, none of them like another, with lengths that go together."""
    rng = random.Random(seed)
    source, target = (_WRITERS[script] for script in ("latin", "kannada"))
    _RNG.seed(seed)
    return [(source(length), target(length)) for length in rng.choices(range(5, 25), k=count)]


_RNG = random.Random(0)
_WRITERS = {script: planted.writer(_RNG, script) for script in ("latin", "kannada")}


def recipe(configs=None, *, top=None, path="release.toml", **config):
    """Write a recipe for `en-tulu`, or for several configs. Splits given as rows are written to raw files."""
    tables = {}
    for name, table in (configs or {"en-tulu": config}).items():
        tables[name] = {"languages": ["en", "tcy"], "license": "cc-by-4.0"} | table
        for key, value in list(tables[name].items()):
            if value is None:
                del tables[name][key]
            elif key in ("train", "validation", "test", "sources") and isinstance(
                value[0] if isinstance(value, list) else 0, tuple
            ):
                tables[name][key] = str(write(f"raw/{name}.{key}.tsv", value))
    return write(path, tomli_w.dumps({"out": "out"} | (top or {}) | {"configs": tables}))


def small_recipe(top=None, **config):
    rows = pairs(40)
    return recipe(top=top, **{"train": rows[:30], "validation": rows[30:35], "test": [*rows[35:], rows[0]]} | config)


def card_table(readme, title):
    """The rows of the card's table under a heading, by their first cell."""
    section = Path(readme).read_text("utf-8").split(f"### {title}\n")[1].split("\n### ")[0]
    rows = [[cell.strip("`") for cell in line[2:-2].split(" | ")] for line in section.split("\n") if line[:1] == "|"]
    return {row[0]: row[1:] for row in rows[2:]}
