"""The card's lines on versions, errata and outside data."""

from collections.abc import Collection

from mi_kh_tulu.cards.markdown import code, escape
from mi_kh_tulu.release import SHORT_HASH, Erratum, OutsideRecord, VersionRecord

_MOST_LINES = 10


def version_line(record: VersionRecord) -> str:
    changes = [
        f"{code(config)} {split}: "
        + ", ".join(f"{rows:,} {what}" for what, rows in counts.model_dump().items() if rows)
        for config, splits in (record.changes or {}).items()
        for split, counts in splits.items()
    ]
    summary = "First release" if record.changes is None else "; ".join(changes) or "No row changed"
    return f"{code(record.version)}, {record.rows:,} rows. {summary}."


def erratum_line(erratum: Erratum) -> str:
    after = code(erratum.after[:SHORT_HASH]) if erratum.after else "no file"
    lines = {"edited": erratum.edited, "removed": erratum.removed, "added": erratum.added}
    details = "".join(f" Lines {what}: {_numbers(numbers)}." for what, numbers in lines.items() if numbers)
    subject = f"{code(erratum.config)} {escape(erratum.split)}"
    return f"{subject}, rows {erratum.reason}: {code(erratum.before[:SHORT_HASH])} became {after}.{details}"


def outside_line(record: OutsideRecord) -> str:
    files = ", ".join(f"{escape(file.file)} (SHA-256 {code(file.sha256)})" for file in record.files)
    credit = f" Credit: {escape(record.credit)}." if record.credit else ""
    leaking = "".join(
        f" **{rows:,} evaluation row(s) of {code(config)} still leak from it**, since their split may not change."
        for config, rows in record.still_leaking.items()
    )
    return f"{escape(record.name)}, {record.rows:,} rows: {files}.{credit}{leaking}"


def _numbers(numbers: Collection[int]) -> str:
    shown = ", ".join(map(str, list(numbers)[:_MOST_LINES]))
    return f"{shown} and {len(numbers) - _MOST_LINES:,} more" if len(numbers) > _MOST_LINES else shown
