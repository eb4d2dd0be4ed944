"""Measure a release's data files, and check their format."""

from dataclasses import dataclass, field, replace

import numpy as np

from mi_kh_tulu.corpus import InputFile, Reading, Records
from mi_kh_tulu.errors import InputError
from mi_kh_tulu.release import TRAIN, Folder
from mi_kh_tulu.rows import Rows, has_text
from mi_kh_tulu.text import Forms, main_script

_CELL_OVERHEAD = 4  # What `datasets` adds to the size of each string.
_ROWS_FOR_SCRIPT = 500


@dataclass(frozen=True)
class DataFile:
    path: str
    sha256: str
    rows: int
    size: int
    cell_bytes: int
    scripts: tuple[str, ...]
    content: Rows | None = field(default=None, repr=False, compare=False)
    """The rows of an evaluation split. A train split is streamed instead."""

    @property
    def mean_tokens(self) -> list[float]:
        """For each column of an evaluation split."""
        return [float(Forms(column).token_counts.mean()) for column in self.content.columns] if self.content else []


DataFiles = dict[str, dict[str, DataFile]]
"""By config and split."""


def measure(file: InputFile, width: int) -> DataFile:
    """Raises `InputError` for whatever `load_dataset` would misread without a word."""
    rows = cell_bytes = 0
    scripts: tuple[str, ...] = ()
    for block in file.blocks():
        records = Records(block, "\t", quoted=False)
        faults = {
            "is blank": records.lines[~has_text(records.stored)],
            f"must have exactly {width - 1} tab(s)": records.lines[records.widths != width],
            "starts with a byte-order mark": [1] if file.has_bom else [],
        }
        for byte, fault in ((b"\r", "has a CR; lines must end in LF alone"), (b"\0", "has a NUL character")):
            if (at := block.data.find(byte)) >= 0:
                faults[fault] = [block.first_line + block.data.count(b"\n", 0, at)]
        if found := [(lines[0], order, fault) for order, (fault, lines) in enumerate(faults.items()) if len(lines)]:
            line, _, fault = min(found)
            raise InputError(f"{file.name}, line {line}: {fault}")
        scripts = scripts or tuple(map(main_script, map("".join, zip(*records.head(_ROWS_FOR_SCRIPT), strict=True))))
        cells = int(np.sum(records.widths))
        rows += len(records)
        cell_bytes += len(block.data) + (not block.data.endswith(b"\n")) - cells + _CELL_OVERHEAD * cells
    if not rows:
        raise InputError(f"{file.name} is empty, which would stop its whole config from loading; delete it")
    return DataFile(file.name, file.sha256, rows, file.path.stat().st_size, cell_bytes, scripts)


def measure_each(folder: Folder) -> tuple[DataFiles, dict[str, str]]:
    """The well-formed data files that exist, and the fault of each of the others, by its path."""
    files: DataFiles = {}
    faults = {}
    for name, config in folder.manifest.configs.items():
        for split, path in folder.splits(name).items():
            if folder.has(path):
                try:
                    measured = measure(InputFile(folder.local(path), path), len(config.languages))
                    if split != TRAIN:
                        measured = replace(measured, content=folder.corpus(name, split).read_all())
                    files.setdefault(name, {})[split] = measured
                except InputError as error:
                    faults[path] = str(error)
    return files, faults


def measure_files(folder: Folder) -> DataFiles:
    """For jobs that cannot go on past a malformed file or with none."""
    files, faults = measure_each(folder)
    if faults or not files:
        raise InputError(next(iter(faults.values()), f"{folder.name} has none of its data files"))
    return files


def readings_of(files: DataFiles) -> list[Reading]:
    return [
        Reading(file.path, f"release TSV, {config} {split}", file.rows, (file.sha256,))
        for config, splits in files.items()
        for split, file in splits.items()
    ]
