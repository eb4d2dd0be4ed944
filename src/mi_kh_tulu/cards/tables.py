"""The card's tables, in Markdown. Text from a recipe is escaped here, so that it stays text."""

import html
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from mi_kh_tulu.auditing import Audit, Survey
from mi_kh_tulu.leaks import CRITERIA
from mi_kh_tulu.release import SHORT_HASH, SPLITS, TEST, TRAIN, VALIDATION, Manifest, SplitRecord, log_paths
from mi_kh_tulu.text import language

_FROM_VALIDATION, _SURPLUS = "val_*_leak", "surplus"
_BEFORE_LEAKS = (
    "skipped_line",
    "excluded",
    "empty",
    "duplicate",
    "length",
    "target_script",
    "identical",
    "length_ratio",
)
_REASONS = (*_BEFORE_LEAKS, *(c.name for c in CRITERIA), _FROM_VALIDATION, "intra_dup", "cross_leak")


class Markdown(str):
    """Text that we wrote, which is not escaped."""


def escape(text: str) -> str:
    text = html.escape(" ".join(text.split()), quote=False)
    return re.sub(r"[\\`*\[\]|~$#{}]|(?<![^\W_])_|_(?![^\W_])|^[-+=]", r"\\\g<0>", text)


def code(name: str) -> Markdown:
    return Markdown(f"`{name}`")


def _cell(value: object) -> str:
    if value is None:
        return "–"
    return value if isinstance(value, Markdown) else f"{value:,}" if isinstance(value, int) else escape(str(value))


def table(header: Sequence[object], rows: Iterable[Sequence[object]]) -> str:
    """Empty if there are no rows."""
    lines = [f"| {' | '.join(map(_cell, row))} |" for row in (header, *rows)]
    return "\n".join([lines[0], "| --- " * len(header) + "|", *lines[1:]]) if len(lines) > 1 else ""


@dataclass(frozen=True)
class Tables:
    manifest: Manifest
    files: Survey
    audit: Audit | None
    test_lengths: dict[str, list[float]]

    def _configs(self, width: int) -> list[str]:
        return [name for name in self.files if len(self.manifest.configs[name].languages) == width]

    def _rows(self, config: str, split: str) -> int | None:
        return self.files[config][split].rows if split in self.files[config] else None

    def languages(self) -> str:
        rows = []
        for name, files in self.files.items():
            spoken = [language(label) for label in self.manifest.configs[name].languages]
            names = " → ".join(f"{known.name} ({known.code})" for known in spoken)
            scripts = " → ".join(script or "–" for script in next(iter(files.values())).scripts)
            rows.append([code(name), names, scripts, " → ".join(known.family or "–" for known in spoken)])
        return table(["Config", "Languages", "Script", "Family"], rows)

    def splits(self) -> str:
        def mean_lengths(name: str) -> str | None:
            return " / ".join(f"{mean:.1f}" for mean in self.test_lengths.get(name, ())) or None

        rows = ([code(name), *(self._rows(name, s) for s in SPLITS), mean_lengths(name)] for name in self._configs(2))
        return table(["Config", "Train", "Validation", "Test", "Mean test tokens (source / target)"], rows)

    def monolingual(self) -> str:
        splits = [s for s in SPLITS if s != TEST or any(TEST in self.files[name] for name in self._configs(1))]
        rows = ([code(name), *(self._rows(name, split) for split in splits)] for name in self._configs(1))
        return table(["Config", *map(str.title, splits)], rows)

    def hashes(self) -> str:
        def short(name: str, split: str) -> Markdown | None:
            return code(self.files[name][split].sha256[:SHORT_HASH]) if split in self.files[name] else None

        rows = [[code(name), short(name, VALIDATION), short(name, TEST)] for name in self.files]
        return table(["Config", "Validation", "Test"], (row for row in rows if any(row[1:])))

    def criteria(self) -> str:
        policy = self.manifest.policy
        rows = [[code(criterion.name), policy.describe(criterion)] for criterion in policy.criteria] if policy else []
        return table(["Criterion", "A row leaks when"], rows)

    def _removals(self, split: str) -> dict[str, SplitRecord]:
        """The recorded removals that still describe the files."""
        records = {}
        for name, files in self.files.items():
            record = self.manifest.configs[name].splits.get(split)
            if record and record.rows_in is not None:
                built = self.manifest.outputs.get(record.path)
                if (built and built.sha256) == (files[split].sha256 if split in files else None):
                    records[name] = record
        return records

    def _by_reason(self, records: dict[str, SplitRecord], always: Sequence[str] = ()) -> list[list[object]]:
        counts: list[Counter[str]] = [Counter() for _ in records]
        for count, record in zip(counts, records.values(), strict=True):
            for reason, rows in record.removed.items():
                count[_FROM_VALIDATION if reason.startswith("val_") else reason] += rows
        shown = [reason for reason in _REASONS if reason in always or any(count[reason] for count in counts)]
        return [[code(reason), *(count[reason] for count in counts)] for reason in shown]

    def test_removals(self) -> str:
        records, policy = self._removals(TEST), self.manifest.policy
        if not records or not policy:
            return ""
        removed = [sum(record.removed.values()) - record.removed.get(_SURPLUS, 0) for record in records.values()]
        rows = self._by_reason(records, [*(c.name for c in policy.criteria), _FROM_VALIDATION, "intra_dup"])
        rows.append(["total removed", *removed])
        rows.append(["clean", *((r.rows_in or 0) - count for r, count in zip(records.values(), removed, strict=True))])
        rows.append(["released", *(self._rows(name, TEST) or 0 for name in records)])
        return table(["Criterion", *map(code, records)], rows)

    def validation_removals(self) -> str:
        rows = (
            [code(name), record.rows_in, sum(record.removed.values()), self._rows(name, VALIDATION) or 0]
            for name, record in self._removals(VALIDATION).items()
        )
        return table(["Config", "Original", "Removed", "Released"], rows)

    def train_removals(self) -> str:
        records = {name: record for name, record in self._removals(TRAIN).items() if record.removed}
        return table(["Reason", *map(code, records)], self._by_reason(records))

    def verification(self) -> str:
        comparisons = self.audit.comparisons if self.audit else []
        pairs = list(dict.fromkeys((comparison.split, comparison.reference) for comparison in comparisons))
        counts = {(c.config, c.split, c.reference): len(c.leaks) for c in comparisons}
        rows = [[code(name), *(counts.get((name, *pair)) for pair in pairs)] for name in self.files]
        header = ["Config", *(f"{split} vs {reference}" for split, reference in pairs)]
        return table(header, (row for row in rows if any(count is not None for count in row[1:])))

    def layout(self) -> str:
        rows = (
            [code(name), Markdown(", ".join(code(file.path) for file in files.values()))]
            for name, files in self.files.items()
        )
        return table(["Config", "Files"], rows)

    def has_logs(self) -> bool:
        return any(path in self.manifest.outputs for name in self.files for path in log_paths(name))

    def licences(self) -> str:
        rows = []
        for name in self.files:
            config = self.manifest.configs[name]
            commercial = {True: "allowed", False: "not allowed", None: "not known"}[config.terms.commercial]
            licence = config.terms.license or "none stated"
            if config.terms.withheld:
                licence += f"; not redistributable, because {config.terms.withheld}"
            rows.append([code(name), licence, commercial, config.full_credit or None])
        return table(["Config", "Licence", "Commercial use", "Credit"], rows)

    def sources(self) -> str:
        rows = (
            [code(name), source.name, source.rows, source.kept, source.license, source.credit]
            for name, config in self.manifest.configs.items()
            if name in self.files and config.lists_sources
            for source in config.sources
        )
        return table(["Config", "Source", "Rows", "After filters", "Licence", "Credit"], rows)
