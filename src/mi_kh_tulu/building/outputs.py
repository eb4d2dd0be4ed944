"""Turn a prepared build into a release's files and its manifest."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from mi_kh_tulu.building.config_rows import ConfigRows
from mi_kh_tulu.building.fixed_split import lines_of
from mi_kh_tulu.building.old_logs import without_erased
from mi_kh_tulu.building.prepare import Prepared
from mi_kh_tulu.building.private_rows import log_entry, parse_entry
from mi_kh_tulu.building.recipe import COPIED_KEYS
from mi_kh_tulu.building.source_records import terms_of
from mi_kh_tulu.files import whole_file, write_whole
from mi_kh_tulu.log import Finding, json_lines
from mi_kh_tulu.release import CHANGES, SPLITS, TRAIN, ConfigRecord, FileRecord, Manifest, SplitRecord, log_path

_ENTRIES_AT_ONCE = 10_000


def _in_pieces(entries: Iterator[dict[str, Any]]) -> Iterator[bytes]:
    return iter(lambda: json_lines(islice(entries, _ENTRIES_AT_ONCE)), b"")


class Outputs:
    """Writes the data files and logs into `stage`."""

    def __init__(self, stage: Path, prepared: Prepared) -> None:
        self._stage, self._prepared, self._private = stage, prepared, prepared.private_rows()
        recipe, old = prepared.recipe, prepared.previous.recorded
        policy = recipe.leak_policy()
        self.manifest = Manifest(
            **recipe.model_dump(include=COPIED_KEYS),
            policy=policy,
            signature=policy.signature,
            configs={},
            outside_tests=[source.record for source in prepared.outside.tests],
            outside_train=[source.record for source in prepared.outside.train],
            errata=list(old.errata) if old and old.sample == recipe.sample else [],
        )
        self.logs: dict[str, dict[str, list[Finding]]] = {}
        """By config and split, without private text."""
        for rows in prepared.configs:
            self._add(rows)
        for path, record in old.earlier_logs.items() if old else ():
            self._carry_over(path, record)

    def _write(self, path: str, pieces: Iterable[bytes]) -> None:
        digest, rows, last = hashlib.sha256(), 0, b""
        with whole_file(self._stage / path) as file:
            for last in filter(None, pieces):
                file.write(last)
                digest.update(last)
                rows += last.count(b"\n")
        if last:
            self.manifest.outputs[path] = FileRecord(sha256=digest.hexdigest(), rows=rows + (not last.endswith(b"\n")))
        else:  # An empty split would stop its config from loading, and an empty log says nothing.
            (self._stage / path).unlink()

    def _add(self, rows: ConfigRows) -> None:
        config, benchmark = rows.config, self._prepared.benchmarks[rows.name]
        splits = [split for split in SPLITS if rows.rows_in[split] or rows.size(split)]
        self.logs[rows.name] = {}
        self._write(log_path(rows.name, CHANGES), _in_pieces(self._public_changes(rows)))
        former = benchmark.record.former_sources if benchmark.record else []
        has_own_details = any(source.name or source.license or source.credit for _, source in config.inputs())
        self.manifest.errata += benchmark.errata
        self.manifest.configs[rows.name] = ConfigRecord(
            **config.model_dump(
                include={"languages", "description", "citation", "homepage", "frozen", "trust_columns"}
            ),
            credit="; ".join(dict.fromkeys(filter(None, [config.credit, *(s.credit for s in former)]))) or None,
            terms=terms_of(rows.name, config, former),
            splits={split: self._add_split(rows, split) for split in splits},
            sources=self._prepared.sources[rows.name],
            lists_sources=bool(config.sources or config.filters.model_fields_set or has_own_details),
            benchmark=benchmark.record,
        )

    def _public_changes(self, rows: ConfigRows) -> Iterator[dict[str, Any]]:
        """Erased rows are among the private ones."""
        changes = (change for _, source in rows.sources for change in source.changes)
        return (change for change in changes if not self._private.has_place(change["file"], change["line"]))

    def _add_split(self, rows: ConfigRows, split: str) -> SplitRecord:
        path, log = self._prepared.recipe.data_path(rows.name, split), log_path(rows.name, split)
        self._write(path, rows.content(split))
        if fixed := rows.fixed.get(split):
            content = without_erased(log, b"".join(self._private.redacted_log(fixed.log)), self._private.erased)
            self._write(log, [content])
            self.logs[rows.name][split] = list(filter(None, map(parse_entry, lines_of(content))))
            return fixed.record.model_copy(update={"path": path}) if fixed.record else SplitRecord(path=path)
        findings = self.logs[rows.name][split] = self._private.redacted(rows.log(split))
        if split != TRAIN and rows.config.sources:
            return SplitRecord(path=path)
        self._write(log, _in_pieces(map(log_entry, findings)))
        return SplitRecord(path=path, rows_in=rows.rows_in[split], removed=Counter(f.criterion for f in findings))

    def _carry_over(self, path: str, record: FileRecord) -> None:
        """An earlier log stays where it is, unless it holds an erased row."""
        if not self._prepared.previous.has(path):
            return
        if self._private.erased:
            content = self._prepared.previous.local(path).read_bytes()
            if (rest := without_erased(path, content, self._private.erased)) != content:
                write_whole(self._stage / path, rest)
                record = record.model_copy(update={"sha256": hashlib.sha256(rest).hexdigest()})
        self.manifest.earlier_logs[path] = record
