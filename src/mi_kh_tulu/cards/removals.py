"""The card's tables of removed rows. They show every reason that a manifest holds, whether we still know it or not."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass

from mi_kh_tulu.auditing import DataFiles
from mi_kh_tulu.cards.markdown import code, table
from mi_kh_tulu.drop_reasons import AFTER_CRITERIA, BEFORE_FILTERS, INTRA_DUP, SURPLUS
from mi_kh_tulu.leaks import CRITERIA, Policy
from mi_kh_tulu.quality import FILTERS
from mi_kh_tulu.release import SPLITS, TEST, TRAIN, VALIDATION, Manifest, SplitRecord

_FROM_VALIDATION = "val_*_leak"
_IS_COPY = {name: c.is_copy for c in CRITERIA for name in (c.name, c.validation_name)}
# Releases that were made under rules version 1 hold these too.
_IS_COPY |= {"swapped_leak": True, "val_swapped_leak": True, "ngram_tgt_leak": False, "val_ngram_tgt_leak": False}


@dataclass(frozen=True)
class Removals:
    manifest: Manifest
    files: DataFiles

    def _records(self, split: str) -> dict[str, SplitRecord]:
        """The recorded removals that still describe the files."""
        records = {}
        for name, files in self.files.items():
            record = self.manifest.configs[name].splits.get(split)
            if record and record.rows_in is not None:
                built = self.manifest.outputs.get(record.path)
                if (built and built.sha256) == (files[split].sha256 if split in files else None):
                    records[name] = record
        return records

    def _released(self, config: str, split: str) -> int:
        return self.files[config][split].rows if split in self.files[config] else 0

    def _meanings(self) -> dict[str, str | None]:
        """Of the reasons that we know, in the order in which a build meets them."""
        policy = self.manifest.policy
        return {
            **BEFORE_FILTERS,
            **{each.name: each.meaning for each in FILTERS},
            **{each.name: policy.describe(each) if policy else None for each in CRITERIA},
            _FROM_VALIDATION: "It meets a criterion against the validation split",
            **AFTER_CRITERIA,
        }

    def _in_order(self, reasons: Collection[str]) -> list[str]:
        known = [reason for reason in self._meanings() if reason in reasons]
        return known + sorted(set(reasons).difference(known))

    def _by_reason(self, counts: list[Counter[str]], always: Collection[str] = ()) -> list[list[object]]:
        reasons = self._in_order({*always, *(reason for count in counts for reason in count)})
        return [[code(reason), *(count[reason] for count in counts)] for reason in reasons]

    def test(self) -> str:
        if not (records := self._records(TEST)):
            return ""
        counts = [_counts(record) for record in records.values()]
        for count in counts:
            del count[SURPLUS]  # It is the difference between the last two lines.
        always = [INTRA_DUP]
        if any(TRAIN in self.files[name] for name in records):
            always += [criterion.name for criterion in Policy("published").criteria]
        if any(VALIDATION in self.files[name] for name in records):
            always.append(_FROM_VALIDATION)
        rows = self._by_reason(counts, always)
        rows.append(["total removed", *(count.total() for count in counts)])
        rows.append(["clean", *((r.rows_in or 0) - c.total() for r, c in zip(records.values(), counts, strict=True))])
        rows.append(["released", *(self._released(name, TEST) for name in records)])
        return table(["Criterion", *map(code, records)], rows)

    def validation(self) -> str:
        rows = (
            [code(name), record.rows_in, sum(record.removed.values()), self._released(name, VALIDATION)]
            for name, record in self._records(VALIDATION).items()
        )
        return table(["Config", "Original", "Removed", "Released"], rows)

    def reasons(self, split: str) -> str:
        counts = {name: _counts(record) for name, record in self._records(split).items() if record.removed}
        return table([f"{split.title()} rows removed as", *map(code, counts)], self._by_reason(list(counts.values())))

    def copies(self) -> str:
        """Rows that a criterion removed, as copies and similar rows."""
        rows = []
        for split in SPLITS:
            for name, record in self._records(split).items():
                kinds: Counter[bool | None] = Counter()
                for reason, count in record.removed.items():
                    kinds[_IS_COPY.get(reason)] += count
                if kinds[True] or kinds[False]:
                    rows.append([code(f"{name}/{split}"), kinds[True], kinds[False], kinds[None]])
        return table(["Split", "Copies", "Similar rows", "Other reasons"], rows)

    def meanings(self) -> str:
        used = {reason for split in SPLITS for record in self._records(split).values() for reason in _counts(record)}
        meanings, retired = self._meanings(), "a rule of an earlier version of the tool held"
        rows = ([code(reason), _as_sentence(meanings.get(reason) or retired)] for reason in self._in_order(used))
        return table(["Reason", "Why the row was removed"], rows)


def _counts(record: SplitRecord) -> Counter[str]:
    counts: Counter[str] = Counter()
    for reason, rows in record.removed.items():
        counts[_FROM_VALIDATION if reason.startswith("val_") else reason] += rows
    return +counts


def _as_sentence(text: str) -> str:
    return text[0].upper() + text[1:].removesuffix(".")
