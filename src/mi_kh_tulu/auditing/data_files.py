"""Measure a release's data files, and check their format."""

from dataclasses import dataclass

import numpy as np

from mi_kh_tulu.corpus import InputFile, Reading, Records
from mi_kh_tulu.errors import InputError
from mi_kh_tulu.release import Folder
from mi_kh_tulu.rows import has_text
from mi_kh_tulu.text import main_script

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
            "starts with a byte-order mark": [1] * file.has_bom,
        }
        for byte, fault in ((b"\r", "has a CR; lines must end in LF alone"), (b"\0", "has a NUL character")):
            if (at := block.data.find(byte)) >= 0:
                faults[fault] = [block.first_line + block.data.count(b"\n", 0, at)]
        if found := [(lines[0], order, fault) for order, (fault, lines) in enumerate(faults.items()) if len(lines)]:
            raise InputError("{0}, line {1}: {3}".format(file.name, *min(found)))
        scripts = scripts or tuple(map(main_script, map("".join, zip(*records.head(_ROWS_FOR_SCRIPT), strict=True))))
        cells = int(np.sum(records.widths))
        rows += len(records)
        cell_bytes += len(block.data) + (not block.data.endswith(b"\n")) - cells + _CELL_OVERHEAD * cells
    if not rows:
        raise InputError(f"{file.name} is empty, which would stop its whole config from loading")
    return DataFile(file.name, file.sha256, rows, file.path.stat().st_size, cell_bytes, scripts)


def measure_each(folder: Folder) -> tuple[DataFiles, list[str]]:
    """The well-formed data files that exist, and the faults of the others."""
    files: DataFiles = {}
    faults = []
    for name, config in folder.manifest.configs.items():
        for split, path in folder.splits(name).items():
            if folder.has(path):
                try:
                    measured = measure(InputFile(folder.local(path), path), len(config.languages))
                    files.setdefault(name, {})[split] = measured
                except InputError as error:
                    faults.append(str(error))
    return files, faults


def measure_files(folder: Folder) -> DataFiles:
    """For jobs that cannot go on past a malformed file or with none."""
    files, faults = measure_each(folder)
    if faults or not files:
        raise InputError(faults[0] if faults else f"{folder.name} has none of its data files")
    return files


def readings_of(files: DataFiles) -> list[Reading]:
    return [
        Reading(file.path, f"release TSV, {config} {split}", file.rows, (file.sha256,))
        for config, splits in files.items()
        for split, file in splits.items()
    ]


Survey = DataFiles
