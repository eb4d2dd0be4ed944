"""`verify`: recheck a release under today's rules."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from mi_kh_tulu.auditing import Audit, DataFiles, audit, is_copy, measure_each, readings_of
from mi_kh_tulu.cards import card_problems, has_card, wrong_sizes
from mi_kh_tulu.corpus import Reading
from mi_kh_tulu.errors import InputError
from mi_kh_tulu.files import PathLike
from mi_kh_tulu.leaks import RULES_VERSION, Policy
from mi_kh_tulu.release import MANIFEST, Folder, LocalFolder, open_folder
from mi_kh_tulu.verifying.problems import build_command, checksum_problems, command, recipe_problems


@dataclass(frozen=True)
class VerifyResult:
    release: str
    audit: Audit
    problems: list[str]
    """Faults other than leaks: format, checksums, a card that contradicts the files, a changed recipe."""
    unchecked: list[str]
    """Files that are damaged or missing, so that leaks could not be sought in them."""
    notes: list[str] = field(default_factory=list)
    advice: str = ""
    """What mends the leaks, if there are any."""
    rules_version: int | None = None
    """Of the rules that the release was made under."""
    readings: list[Reading] = field(default_factory=list, repr=False)
    files: list[Path] = field(default_factory=list, repr=False)

    @property
    def ok(self) -> bool:
        return not self.problems and not self.audit.failed

    @property
    def verdict(self) -> str:
        if self.ok:
            verdict = f"Verified under the {self.audit.policy.name} policy"
            fixed = sum(len(comparison.leaks) for comparison in self.audit.comparisons)
            return f"{verdict}; {fixed:,} frozen test row(s) overlap validation" if fixed else verdict
        leaks = [leak for comparison in self.audit.failed for leak in comparison.leaks]
        rows, copies = {leak.row[:2] for leak in leaks}, {leak.row[:2] for leak in leaks if is_copy(leak)}
        failures = []
        if rows:
            failures.append(f"{len(rows):,} leaking row(s) (copies: {len(copies):,}, similar: {len(rows - copies):,})")
        if self.problems:
            failures.append(f"{len(self.problems):,} {'other ' if rows else ''}problem(s)")
        if self.unchecked:
            where = "" if self.unchecked == [MANIFEST] else f" in {len(self.unchecked):,} file(s)"
            failures.append(f"leaks were not checked{where}")
        return f"Verification failed: {'; '.join(failures)}"


def verify(
    release: PathLike, *, policy: Policy | str | None = None, thresholds: Mapping[str, Any] | None = None
) -> VerifyResult:
    """Check a folder or `hf://datasets/...` under `policy`, or else the one that it records, or else `strict`.

    `thresholds`, such as `{"near": 0.8}`, change only the thresholds that they name.
    """
    folder = open_folder(release)
    try:
        folder.require_finished()
        recorded = folder.recorded.policy if folder.recorded else None
    except InputError as error:
        return VerifyResult(folder.name, Audit(Policy.of(policy or Policy())), [str(error)], [MANIFEST])
    # Naming the recorded policy means its recorded thresholds too.
    named = recorded if recorded and policy in (None, recorded.name) else Policy.of(policy or Policy())
    files, faults = measure_each(folder)
    return _verified(folder, files, faults, audit(folder, files, replace(named, **(thresholds or {}))))


def verify_folder(folder: Folder, checked: Audit) -> VerifyResult:
    """The same for a release that has just been audited."""
    return _verified(folder, *measure_each(folder), checked)


def _verified(folder: Folder, files: DataFiles, faults: dict[str, str], checked: Audit) -> VerifyResult:
    rules = folder.recorded.rules_version if folder.recorded else None
    problems, notes = [*faults.values(), *checksum_problems(folder, files)], _version_notes(folder, rules)
    if files and not problems:  # A card cannot agree with files that have changed, so that would only be noise.
        problems += _card_problems(folder, files)
        # The hand-typed tables of an older takeover are as that version left them.
        (problems if rules == RULES_VERSION else notes).extend(_wrong_sizes(folder, files))
    if isinstance(folder, LocalFolder):
        problems += recipe_problems(folder)
    paths = [path for config in folder.manifest.configs for path in folder.splits(config).values()]
    return VerifyResult(
        folder.name,
        checked,
        problems + checked.faults,
        [path for path in paths if path in faults or not folder.has(path)],
        notes,
        _advice(folder, checked) if checked.failed else "",
        rules,
        readings_of(files),
        folder.release_files() if isinstance(folder, LocalFolder) else [],
    )


def _card_problems(folder: Folder, files: DataFiles) -> list[str]:
    try:
        return card_problems(folder, files) if folder.recorded or has_card(folder) else []
    except InputError as error:
        return [str(error)]


def _wrong_sizes(folder: Folder, files: DataFiles) -> list[str]:
    try:
        return wrong_sizes(folder, files)
    except InputError:
        return []


def _version_notes(folder: Folder, rules: int | None) -> list[str]:
    if rules is None or rules == RULES_VERSION:
        return []
    made = f"The release was made under rules version {rules}, and is verified under version {RULES_VERSION}."
    if rules > RULES_VERSION:
        return [f"{made} Upgrade mi_kh_tulu to check it under its own rules."]
    return [f"{made} {build_command(folder)} brings it up to date."]


def _advice(folder: Folder, checked: Audit) -> str:
    if not folder.recorded:
        return f"{command('init', 'DIR', '--from', folder.name)} and then `build` drop the training rows that leak."
    if checked.policy != folder.recorded.policy and not folder.recorded.adopted:
        return f"To hold the release to this policy, state it in the recipe and run {build_command(folder)}."
    return f"{build_command(folder)} drops the training rows that leak, and keeps validation and test as they are."
