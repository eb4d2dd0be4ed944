"""What changed since the last release, and the card's line for each version."""

from mi_kh_tulu.building.difference import difference
from mi_kh_tulu.files import sha256_of
from mi_kh_tulu.release import SPLITS, Changes, LocalFolder, Manifest, RowChanges, VersionRecord


def changes_since(previous: LocalFolder, stage: LocalFolder) -> Changes | None:
    """None if there is no release to replace."""
    if not previous.recorded or (previous.recorded.sample and not stage.manifest.sample):
        return None
    changes: Changes = {}
    for config in {**stage.manifest.configs, **previous.recorded.configs}:
        for split in SPLITS:
            if (counts := _changes_in(previous, stage, config, split)) != RowChanges():
                changes.setdefault(config, {})[split] = counts
    return changes


def _changes_in(previous: LocalFolder, stage: LocalFolder, config: str, split: str) -> RowChanges:
    old, new = (
        folder.splits(config).get(split) if config in folder.manifest.configs else None for folder in (previous, stage)
    )
    before, after = previous.manifest.outputs.get(old or ""), stage.manifest.outputs.get(new or "")
    if before and after and before.sha256 == after.sha256:
        return RowChanges()
    if old and new and before and previous.has(old) and sha256_of(previous.local(old)) == before.sha256:
        with previous.local(old).open("rb") as old_lines, stage.local(new).open("rb") as new_lines:
            return difference(old_lines, new_lines).counts
    # With no file to compare with, only the number of rows is known.
    growth = (after.rows or 0 if after else 0) - (before.rows or 0 if before else 0)
    return RowChanges(added=max(growth, 0), removed=max(-growth, 0))


def version_lines(old: Manifest | None, new: Manifest, changes: Changes | None) -> list[VersionRecord]:
    lines = []
    if old and changes is not None:
        lines = list(old.versions)
        if old.version and not lines:  # Adopted, or built before versions were recorded.
            lines.append(VersionRecord(version=old.version, rows=_rows(old)))
    if new.version is None:
        return lines
    earlier = next((line for line in lines if line.version == new.version), None)
    if earlier and not changes and earlier is lines[-1]:
        return [*lines[:-1], earlier.model_copy(update={"rows": _rows(new)})]
    if earlier:
        lines.remove(earlier)
        total = None if earlier.changes is None else _sum(earlier.changes, changes or {})
        before = earlier.model_copy(update={"before_last_change": None, "last_change": None})
        line = VersionRecord(version=new.version, rows=_rows(new), changes=total)
        return [*lines, line.model_copy(update={"before_last_change": before, "last_change": changes})]
    if lines and not changes and (last := lines[-1]).before_last_change:
        # The usual order is to build, to learn from `push` that the version is taken, and to raise it.
        lines[-1], changes = last.before_last_change, last.last_change
    lines = [line.model_copy(update={"before_last_change": None, "last_change": None}) for line in lines]
    return [*lines, VersionRecord(version=new.version, rows=_rows(new), changes=changes)]


def _rows(manifest: Manifest) -> int:
    paths = (split.path for config in manifest.configs.values() for split in config.splits.values())
    return sum(manifest.outputs[path].rows or 0 for path in paths if path in manifest.outputs)


def _sum(earlier: Changes, later: Changes) -> Changes:
    total = {config: dict(splits) for config, splits in earlier.items()}
    for config, splits in later.items():
        for split, more in splits.items():
            counts = total.setdefault(config, {}).get(split, RowChanges())
            total[config][split] = RowChanges(**{name: count + getattr(more, name) for name, count in counts})
    return total
