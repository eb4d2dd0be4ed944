"""Results go to standard output; progress and messages to standard error."""

import dataclasses
import json
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from mi_kh_tulu.corpus import Reading
    from mi_kh_tulu.log import Finding

_LONGEST_EXAMPLE = 200
# Corpus text must not be able to move the cursor or recolour the terminal.
_CONTROLS = {point: "\ufffd" for point in (*range(0x20), *range(0x7F, 0xA0)) if point != ord("\n")} | {9: " "}


def show(text: str = "") -> None:
    print(text.translate(_CONTROLS))


def tell(message: str) -> None:
    print(message.translate(_CONTROLS), file=sys.stderr)


def tell_readings(readings: Iterable["Reading"]) -> None:
    for reading in readings:
        tell(f"Read {reading.name}: {reading.rows:,} rows ({reading.description})")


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


def example(finding: "Finding") -> str:
    lines = [f"{finding.criterion} {finding.score:.2f}"]
    for row in filter(None, (finding.row, finding.match)):
        cells = (
            cell[:_LONGEST_EXAMPLE] + "…" * (len(cell) > _LONGEST_EXAMPLE) for cell in row[2:] if isinstance(cell, str)
        )
        lines.append(f"  {row.file}:{row.line}  " + "  |  ".join(" ".join(cell.split()) for cell in cells))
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
