"""Turn finished pools into a release's files and its manifest."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from mi_kh_tulu.building.config_rows import ConfigRows
from mi_kh_tulu.building.recipe import Config, Recipe
from mi_kh_tulu.corpus import tsv_bytes
from mi_kh_tulu.files import write_whole
from mi_kh_tulu.log import json_lines
from mi_kh_tulu.release import (
    CHANGES,
    SPLITS,
    TRAIN,
    ConfigRecord,
    FileRecord,
    LocalFolder,
    Manifest,
    SourceRecord,
    SplitRecord,
    Terms,
    combine,
    licence_id,
    log_path,
)
from mi_kh_tulu.remote import public_name


def file_record(content: bytes) -> FileRecord:
    return FileRecord(sha256=hashlib.sha256(content).hexdigest(), rows=content.count(b"\n") + (content[-1:] != b"\n"))


def terms_of(name: str, config: Config) -> Terms:
    licences = [
        (source.name or public_name(source.path[0]), source.license or config.license) for _, source in config.inputs()
    ]
    return combine(licences + [(name, config.license)] * bool(config.license), redistribute=config.redistribute)


def source_records(pool: ConfigRows) -> list[SourceRecord]:
    """Counts the rows that are kept at this point."""
    return [
        SourceRecord(
            name=read.name,
            license=(licence := read.source.license or pool.config.license) and licence_id(licence),
            credit=read.source.credit,
            rows=len(read.rows),
            kept=int(pool.kept[start : start + len(read.rows)].sum()),
            inputs=read.inputs,
        )
        for (_, read), start in zip(pool.sources, pool.source_offsets, strict=False)
    ]


class Outputs:
    def __init__(self, stage: Path, recipe: Recipe, previous: LocalFolder) -> None:
        self._stage, self._recipe, self._previous = stage, recipe, previous
        policy, earlier = recipe.leak_policy(), previous.recorded.earlier_logs if previous.recorded else {}
        self.manifest = Manifest(
            **recipe.model_dump(include={"name", "version", "repo", "description", "sample", "seed"}),
            policy=policy,
            signature=policy.signature,
            configs={},
            earlier_logs={path: record for path, record in earlier.items() if previous.has(path)},
        )

    def _write(self, path: str, content: bytes) -> None:
        """An empty split would stop its config from loading, and an empty log says nothing."""
        if content:
            write_whole(self._stage / path, content)
            self.manifest.outputs[path] = file_record(content)

    def add(self, pool: ConfigRows, sources: Sequence[SourceRecord]) -> None:
        splits, config = {}, pool.config
        for split in (split for split in SPLITS if pool.rows_in[split] or len(pool.positions(split))):
            record = splits[split] = SplitRecord(path=self._recipe.data_path(pool.name, split))
            self._write(record.path, pool.frozen.get(split) or tsv_bytes(pool.rows(split).columns))
            if split in pool.frozen:
                splits[split] = self._history(pool.name, split, record)
            elif split == TRAIN or not config.sources:
                log = pool.log(split)
                record.rows_in, record.removed = pool.rows_in[split], dict(Counter(entry.criterion for entry in log))
                self._write(log_path(pool.name, split), json_lines(entry.to_dict() for entry in log))
        changes = (change for _, source in pool.sources for change in source.changes)
        self._write(log_path(pool.name, CHANGES), json_lines(changes))
        has_own_details = any(source.name or source.license or source.credit for _, source in config.inputs())
        self.manifest.configs[pool.name] = ConfigRecord(
            **config.model_dump(include={"languages", "description", "credit", "frozen", "trust_columns"}),
            terms=terms_of(pool.name, config),
            splits=splits,
            sources=list(sources),
            lists_sources=bool(config.sources or config.filters.model_fields_set or has_own_details),
        )

    def _history(self, config: str, split: str, record: SplitRecord) -> SplitRecord:
        """A frozen split that the last release had too keeps that release's removal figures and log."""
        previous, log = self._previous.recorded, log_path(config, split)
        old = previous and config in previous.configs and previous.configs[config].splits.get(split)
        if not previous or not old or previous.outputs.get(old.path) != self.manifest.outputs[record.path]:
            return record
        if log in previous.outputs:
            self._write(log, self._previous.read(log) or b"")
        return old.model_copy(update={"path": record.path})
