"""Show an audit and a verification."""

from typing import TYPE_CHECKING

from mi_kh_tulu.cli.display import example, show, table

if TYPE_CHECKING:
    from mi_kh_tulu.auditing import Audit
    from mi_kh_tulu.log import Finding
    from mi_kh_tulu.verifying import VerifyResult

_EXAMPLES, _LISTED_LINES = 5, 10


def overlaps(audit: "Audit") -> str:
    """The comparisons in which a row leaks."""
    rows = [
        [c.config, f"{c.split} vs {c.reference}" + (" (frozen)" if c.tolerated else ""), c.rows, c.copies, c.similar]
        for c in audit.comparisons
        if c.leaks
    ]
    if rows:
        return table(["config", "comparison", "rows", "copies", "similar"], rows, text_columns=2)
    if not audit.comparisons:
        return "There was no pair of splits to compare."
    configs = ", ".join(dict.fromkeys(comparison.config for comparison in audit.comparisons))
    return f"No leaking row in {len(audit.comparisons):,} comparison(s) of {configs}."


def show_verification(result: "VerifyResult") -> None:
    show(result.verdict)
    for problem in result.problems:
        show(f"- {problem}")
    if result.audit.comparisons or result.ok:
        show("\n" + overlaps(result.audit))
    for comparison in result.audit.failed:
        shown = max(1, _EXAMPLES // len(result.audit.failed))
        show(f"\n{comparison.config}, {comparison.split} vs {comparison.reference}:")
        show("\n".join(map(example, comparison.leaks[:shown])))
        if rest := comparison.leaks[shown:]:
            show(_other_lines(rest))
    if remarks := [remark for remark in (result.advice, *result.notes) if remark]:
        show("\n" + "\n".join(remarks))
    show(f"\n{result.audit.policy.signature}")


def _other_lines(leaks: list["Finding"]) -> str:
    lines = ", ".join(str(leak.row.line) for leak in leaks[:_LISTED_LINES])
    if len(leaks) > _LISTED_LINES:
        return f"and {len(leaks):,} more, at lines {lines}, …; `verify --report FILE.html` lists them all"
    return f"and {len(leaks):,} more, at line(s) {lines}"
