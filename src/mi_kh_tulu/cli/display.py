"""Results go to standard output; progress and messages to standard error."""

import dataclasses
import json
import math
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mi_kh_tulu.files import is_standard_output

if TYPE_CHECKING:
    from mi_kh_tulu.corpus import Reading
    from mi_kh_tulu.log import Finding
    from mi_kh_tulu.rows import Row

_LONGEST_EXAMPLE = 200
_MOST_READINGS = 5
# Corpus text must not be able to move the cursor or recolour the terminal.
_CONTROLS = {point: "\ufffd" for point in (*range(0x20), *range(0x7F, 0xA0)) if point != ord("\n")} | {9: " "}


def show(text: str = "") -> None:
    print(text.translate(_CONTROLS))


def tell(message: str) -> None:
    print(message.translate(_CONTROLS), file=sys.stderr)


def tell_readings(readings: Iterable["Reading"]) -> None:
    """A line for each input or, where there are many, for each way in which they were read."""
    readings = list(readings)
    alike: dict[object, list[Reading]] = {}
    for number, reading in enumerate(readings):
        alike.setdefault(reading.description if len(readings) > _MOST_READINGS else number, []).append(reading)
    groups = list(alike.values())
    for first, *others in groups[:_MOST_READINGS]:
        name = f"{first.name} and {len(others):,} more" if others else first.name
        tell(f"Read {name}: {first.rows + sum(other.rows for other in others):,} rows ({first.description})")
    if rest := [reading for group in groups[_MOST_READINGS:] for reading in group]:
        tell(f"Read {len(rest):,} more in other ways: {sum(reading.rows for reading in rest):,} rows")


@contextmanager
def results_aside_from(outputs: Iterable[str | None]) -> Iterator[None]:
    """If one of these outputs is standard output, it carries that alone, and results go to standard error."""
    is_taken = any(is_standard_output(path) for output in outputs if output for path in output.split(","))
    with redirect_stdout(sys.stderr) if is_taken else nullcontext():
        yield


def show_json(**result: Any) -> None:
    def plain(value: Any) -> Any:
        if hasattr(value, "to_dict"):
            return value.to_dict()
        return (
            str(value)
            if isinstance(value, Path)
            else {f.name: getattr(value, f.name) for f in dataclasses.fields(value)}
        )

    print(json.dumps(result, indent=2, default=plain, ensure_ascii=sys.stdout.encoding.lower() != "utf-8"))


def table(header: Sequence[str], rows: Iterable[Sequence[object]], *, text_columns: int = 1) -> str:
    cells = [header, *([f"{v:,}" if isinstance(v, int) else "-" if v is None else str(v) for v in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    aligners = [str.ljust] * text_columns + [str.rjust] * len(header)
    return "\n".join(
        "  ".join(align(cell, width) for align, cell, width in zip(aligners, row, widths, strict=False)).rstrip()
        for row in cells
    )


def shortened(text: str, length: int = _LONGEST_EXAMPLE) -> str:
    return " ".join(text[:length].split()) + ("…" if len(text) > length else "")


def row_text(row: "Row", length: int = _LONGEST_EXAMPLE) -> str:
    cells = (shortened(cell, length) for cell in (row.source, row.target) if cell is not None)
    return f"{row.file}:{row.line}  {'  |  '.join(cells)}"


def example(finding: "Finding") -> str:
    """A test row and its match. Of a match with many texts, or long ones, it shows the stretch that matches."""
    score = math.floor((finding.score or 0) * 100 + 1e-9) / 100  # 0.997 is no copy, so it must not read 1.00.
    lines = [f"{finding.criterion} {score:.2f}", f"  {row_text(finding.row)}"]
    if finding.match and finding.stretches:
        places = (f"{s.field}: {shortened(s.before[-30:] + s.text + s.after[:30])}" for s in finding.stretches)
        lines.append(f"  {finding.match.file}:{finding.match.line}  {'  |  '.join(places)}")
    elif finding.match:
        lines.append(f"  {row_text(finding.match)}")
    return "\n".join(lines)


@contextmanager
def progress(activity: str) -> Iterator[Callable[[str, int], None] | None]:
    """A spinner, with a count of rows for jobs that report one. Nothing unless standard error is a terminal."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.text import Text

    with Console(stderr=True).status(activity) as status:
        yield lambda name, rows: status.update(Text(f"{activity} {name}: {rows:,} rows"))
