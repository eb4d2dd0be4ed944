"""An evaluation split that is released as it stands, and the corrections that it may still get."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from mi_kh_tulu.arrays import Array
from mi_kh_tulu.log import json_lines
from mi_kh_tulu.release import LocalFolder, SplitRecord, log_path
from mi_kh_tulu.rows import Rows
from mi_kh_tulu.text import Texts


def lines_of(content: bytes) -> list[bytes]:
    """With their ends. Only LF ends a line."""
    *lines, last = content.split(b"\n")
    return [line + b"\n" for line in lines] + ([last] if last else [])


@dataclass(frozen=True)
class FixedSplit:
    """Frozen, or kept from the last release. Train gives way to it."""

    content: bytes
    rows: Rows
    record: SplitRecord | None = None
    log: Sequence[bytes] = field(default_factory=list)
    """The record and the log of the build that made it."""

    @classmethod
    def of(cls, content: bytes, file: str, width: int) -> Self:
        cells = [line.removesuffix(b"\n").decode().split("\t") for line in lines_of(content)]
        columns = [Texts.from_strings([row[column] for row in cells]).to_arrow() for column in range(width)]
        return cls(content, Rows.of(columns, file, np.arange(len(cells)) + 1))

    @classmethod
    def released(cls, folder: LocalFolder, config: str, split: str) -> Self | None:
        """None if its file is gone. A split that had no row left never had a file."""
        manifest, log = folder.manifest, log_path(config, split)
        record = manifest.configs[config].splits[split]
        content = folder.read(record.path) if record.path in manifest.outputs else b""
        if content is None:
            return None
        entries = lines_of(folder.read(log) or b"") if log in manifest.outputs else []
        return replace(
            cls.of(content, record.path, len(manifest.configs[config].languages)), record=record, log=entries
        )

    @property
    def sha256(self) -> str | None:
        return hashlib.sha256(self.content).hexdigest() if self.content else None

    def without(self, unwanted: Array, reason: str) -> Self:
        content = b"".join(line for line, goes in zip(lines_of(self.content), unwanted, strict=True) if not goes)
        rest = replace(self, content=content, rows=self.rows.take(np.flatnonzero(~unwanted)))
        if not self.record or self.record.rows_in is None or not unwanted.any():
            return rest
        gone = self.rows.take(np.flatnonzero(unwanted)).to_list()
        entries = json_lines({"file": row.file, "line": row.line, "criterion": reason} for row in gone)
        removed = dict(Counter(self.record.removed) + Counter({reason: len(gone)}))
        record = self.record.model_copy(update={"removed": removed})
        return replace(rest, record=record, log=[*self.log, *lines_of(entries)])
