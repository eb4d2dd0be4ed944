"""What the report says about a `verify` or a `build`."""

from collections import Counter
from collections.abc import Iterable

from mi_kh_tulu.auditing import Audit
from mi_kh_tulu.building import BuildResult
from mi_kh_tulu.cards import SAMPLE_NOTICE
from mi_kh_tulu.corpus import Reading
from mi_kh_tulu.release import LOGS, SPLITS, Manifest
from mi_kh_tulu.report.content.wording import counted, limits_of, tool
from mi_kh_tulu.report.model import Commands, Content, Group, Link, Step, Table
from mi_kh_tulu.report.reasons import Reason
from mi_kh_tulu.verifying import VerifyResult


def of_verify(result: VerifyResult, commands: Commands) -> Content:
    policy = result.audit.policy
    comparisons = sorted(result.audit.comparisons, key=lambda c: (not c.leaks, c.tolerated))
    groups = [
        Group.of(c.config, f"{c.split} vs {c.reference}", c.leaks, policy, role=c.split, tolerated=c.tolerated)
        for c in comparisons
    ]
    rows = [
        [
            _link(group),
            "passes" if not c.leaks else "tolerated" if c.tolerated else "✗ fails",
            c.rows,
            c.copies,
            c.similar,
        ]
        for c, group in zip(comparisons, groups, strict=True)
    ]
    steps = [Step("Mend the problems named above, and verify again.")] if result.problems else []
    if result.audit.failed:
        steps.append(Step(result.advice))
    method = (
        f"We verified {result.release} with {tool(policy)}. In {counted(len(comparisons), 'comparison')} of its "
        "splits, no validation or test row leaked from training data."
    )
    quote = " ".join([method, *_overlap(result.audit), *limits_of(policy)])
    places = [leak.row[:2] for comparison in comparisons for leak in comparison.leaks]
    repeats = ["A row counts once for each comparison that finds it."] if len(set(places)) < len(places) else []
    return Content(
        ok=result.ok,
        verdict=result.verdict,
        subject=f"Verification of {result.release}",
        policies=policy.for_releases,
        groups=groups,
        totals=_totals(groups),
        steps=steps or [Step("Nothing needs mending. Keep this page as evidence.")],
        tables=[Table("Comparisons", ["Comparison", "Result", "Rows", "Copies", "Similar"], rows)],
        inputs={"Data files": result.readings},
        rest=Step("The full result has them all:", commands.json),
        quote=quote if result.ok and comparisons else "",
        problems=result.problems,
        warnings=result.notes,
        limits=repeats + limits_of(policy) if comparisons else [],
        lengths=result.audit.lengths,
        is_complete=not result.unchecked,
    )


def of_build(result: BuildResult, commands: Commands) -> Content:
    policy, manifest = result.audit.policy, result.manifest
    groups = [
        Group.of(config, split, logs.get(split, []), policy, role=split)
        for split in reversed(SPLITS)
        for config, logs in result.dropped.items()
        if logs.get(split) or split in result.sizes[config]
    ]
    sizes = [
        [_link(group), result.sizes[group.name].get(group.part, 0), *map(group.count, ("copy", "similar", "other"))]
        for group in groups
    ]
    changes = [
        [f"{config}: {split}", rows.added, rows.removed, rows.edited]
        for config, splits in (result.changes or {}).items()
        for split, rows in splits.items()
    ]
    remarks = [*result.notes, *result.slips, *result.unjudged, *result.doubts]
    return Content(
        ok=True,
        verdict=result.verdict,
        subject=f"Build of {manifest.name}",
        policies=policy.for_releases,
        groups=groups,
        totals=_totals(groups),
        steps=[
            Step("No dropped row is in the release. If one should be, edit the recipe and build again."),
            Step("To see what publishing would change:", commands.push),
        ],
        tables=[
            Table("Changes since the last release", ["Split", "Added", "Removed", "Edited"], changes),
            Table("Released and dropped", ["Split", "Released", "Copies", "Similar", "Other"], sizes),
        ],
        inputs=_inputs(manifest),
        rest=Step(f"The logs in {result.out / LOGS} have them all."),
        warnings=[*([SAMPLE_NOTICE] if manifest.sample else []), *map(str, remarks), *_overlap(result.audit)],
        limits=limits_of(policy),
        lengths=result.audit.lengths,
    )


def _inputs(manifest: Manifest) -> dict[str, list[Reading]]:
    inputs = {
        name: [Reading(i.file, i.read_as, i.rows, (i.sha256,)) for source in config.sources for i in source.inputs]
        for name, config in manifest.configs.items()
    }
    for role, records in (("Outside tests", manifest.outside_tests), ("Outside training data", manifest.outside_train)):
        inputs[role] = [Reading(r.name, "not released", r.rows, tuple(f.sha256 for f in r.files)) for r in records]
    return inputs


def _overlap(audit: Audit) -> list[str]:
    rows = sum(len(comparison.leaks) for comparison in audit.comparisons if comparison.tolerated)
    return [f"The frozen splits keep an overlap with validation in {counted(rows, 'test row')}."] if rows else []


def _link(group: Group) -> Link | str:
    text = f"{group.name}: {group.part}"
    return Link(text, {"group": group.name, "part": group.part}) if group.findings else text


def _totals(groups: Iterable[Group]) -> Counter[Reason]:
    return Counter(reason for group in groups for reason in group.reasons)
