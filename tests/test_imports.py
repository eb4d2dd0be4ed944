"""Imports point down the architecture page's table, and go through what each package exports."""

import ast
import re

import pytest
from helpers import ROOT, process

SOURCE = ROOT / "src" / "mi_kh_tulu"
MODULES = [path for path in SOURCE.rglob("*.py") if not path.name.startswith("__")]


def layers():
    table = (ROOT / "docs/architecture.md").read_text("utf-8").split("| Package |")[1].split("\n\n")[0]
    return re.findall(r"^\| `(\w+)` \|", table, re.MULTILINE)


def imported(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from ([*node.module.split("."), alias.name] for alias in node.names)


def exports(package):
    stub = ast.parse((SOURCE / package / "__init__.pyi").read_text("utf-8"))
    return {alias.name for node in stub.body for alias in node.names}


def test_the_table_lists_every_package():
    assert sorted(layers()) == sorted(path.parent.name for path in SOURCE.glob("*/__init__.py"))


def test_imports_point_down_and_go_through_exports():
    order, faults = layers(), []
    for path in MODULES:
        own = path.relative_to(SOURCE).parts[0]
        below = order[order.index(own) + 1 :] if own in order else []
        for top, *names in imported(path):
            if top != "mi_kh_tulu" or (own == "cli" and len(names) < 2):
                continue
            package, *inner = names or ["cli"]  # The public names gather every package.
            if package == own or (SOURCE / f"{package}.py").exists():
                continue
            if package not in below or (inner and (len(inner) > 1 or inner[0] not in exports(package))):
                faults.append(f"{path.relative_to(SOURCE)} imports {'.'.join(names)}")
    assert faults == []


@pytest.mark.parametrize("heavy", ["numba", "numpy", "pydantic"])
def test_help_imports_nothing_heavy(heavy):
    code = f"import sys; from mi_kh_tulu.cli.main import parser; parser(); sys.exit({heavy!r} in sys.modules)"
    assert process("-c", code, module=None).status == 0
