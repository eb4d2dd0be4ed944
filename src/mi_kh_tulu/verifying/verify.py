"""`verify`: recheck a release from its files alone."""

from dataclasses import dataclass, field
from pathlib import Path

from mi_kh_tulu.auditing import Audit, DataFiles, audit, measure_each, readings_of
from mi_kh_tulu.cards import make_card
from mi_kh_tulu.corpus import Reading
from mi_kh_tulu.errors import InputError
from mi_kh_tulu.files import PathLike, sha256_of
from mi_kh_tulu.leaks import Policy
from mi_kh_tulu.release import INFOS, MANIFEST, README, Folder, LocalFolder, open_folder


@dataclass(frozen=True)
class VerifyResult:
    release: str
    audit: Audit
    problems: list[str]
    """Faults other than leaks: format, checksums, a stale card."""
    readings: list[Reading] = field(repr=False)
    files: list[Path] = field(repr=False)

    @property
    def ok(self) -> bool:
        return not self.problems and not self.audit.failed

    @property
    def verdict(self) -> str:
        leaking = {leak.row[:2] for comparison in self.audit.failed for leak in comparison.leaks}
        if not self.ok:
            return f"Verification failed: {len(leaking):,} leaking row(s), {len(self.problems):,} other problem(s)"
        frozen = sum(len(comparison.leaks) for comparison in self.audit.comparisons)
        overlap = f"; {frozen:,} frozen test row(s) overlap validation" * bool(frozen)
        return f"Verified under the {self.audit.policy.name} policy{overlap}"


def verify(release: PathLike, *, policy: Policy | str | None = None) -> VerifyResult:
    """Check a folder or `hf://datasets/...` under `policy`, or else the one that it records, or else `strict`."""
    folder = open_folder(release)
    try:
        folder.require_finished()
        folder.recorded  # noqa: B018 (a damaged manifest is a failed verification, not bad usage)
    except InputError as error:
        return VerifyResult(folder.name, Audit(Policy.of(policy or Policy())), [str(error)], [], [])
    recorded = folder.manifest.policy
    # Naming the recorded policy means its recorded thresholds too.
    wanted = recorded if recorded and policy in (None, recorded.name) else Policy.of(policy or Policy())
    files, faults = measure_each(folder)
    problems = faults + _checksum_problems(folder, files)
    checked = None
    if files and not faults and (folder.recorded or b"<!-- card:start" in (folder.read(README) or b"")):
        card = make_card(folder, files)
        checked = card.audit
        try:
            problems += [f"{path} is stale; `card` or `build` regenerates it" for path in card.stale_files(folder)]
        except InputError as error:
            problems.append(str(error))
    if checked is None or checked.policy != wanted:
        checked = audit(folder, files, wanted)
    inputs = folder.release_files() if isinstance(folder, LocalFolder) else []
    return VerifyResult(folder.name, checked, problems + checked.faults, readings_of(files), inputs)


def _checksum_problems(folder: Folder, files: DataFiles) -> list[str]:
    manifest, problems = folder.manifest, []
    if manifest.policy and manifest.signature != manifest.policy.signature:
        problems.append(
            f"{MANIFEST}: its signature is {manifest.signature}, but its policy gives {manifest.policy.signature}"
        )
    measured = {file.path: file.sha256 for splits in files.values() for file in splits.values()}
    for path, record in (manifest.outputs | manifest.earlier_logs).items():
        if not folder.has(path):
            problems.append(f"{path} is missing")
        elif path != INFOS and (measured.get(path) or sha256_of(folder.local(path))) != record.sha256:
            problems.append(f"{path} has changed: its checksum is not the one in {MANIFEST}")
    return problems
