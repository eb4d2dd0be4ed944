"""Show an audit and a verification."""

from typing import TYPE_CHECKING

from mi_kh_tulu.cli.display import example, show, table

if TYPE_CHECKING:
    from mi_kh_tulu.auditing import Audit
    from mi_kh_tulu.verifying import VerifyResult

_NAMED_ROWS = 20


def overlaps(audit: "Audit", *, only_leaks: bool = False) -> str:
    rows = [
        [c.config, f"{c.split} vs {c.reference}" + " (frozen)" * c.tolerated, len(c.leaks)]
        for c in sorted(audit.comparisons, key=lambda c: list(audit.lengths).index(c.config))
        if c.leaks or not only_leaks
    ]
    return table(["config", "comparison", "leaking rows"], rows, text_columns=2) if rows else "No leaking row."


def show_verification(result: "VerifyResult") -> None:
    show(result.verdict)
    for problem in result.problems:
        show(f"- {problem}")
    if result.audit.comparisons:
        show("\n" + overlaps(result.audit))
    for comparison in result.audit.failed:
        show(f"\n{comparison.config}, {comparison.split} vs {comparison.reference}:")
        show("\n".join(map(example, comparison.leaks[:_NAMED_ROWS])))
        if rest := comparison.leaks[_NAMED_ROWS:]:
            show(f"and lines {', '.join(str(leak.row.line) for leak in rest)} of {rest[0].row.file}")
    show(f"\n{result.audit.policy.signature}")
