"""What the card says of leaks. Every claim is a comparison that was made, so none is about a split that is absent."""

from collections.abc import Iterable
from dataclasses import dataclass

from mi_kh_tulu.auditing import Audit, Comparison
from mi_kh_tulu.cards.markdown import code, in_words, table
from mi_kh_tulu.release import SPLITS, TRAIN, VALIDATION


@dataclass(frozen=True)
class Claims:
    audit: Audit
    configs: list[str]

    def within_configs(self) -> list[str]:
        """One sentence for each group of configs that have the same splits."""
        groups: dict[str, list[str]] = {}
        for name in self.configs:
            clean = [c for c in self.audit.comparisons if c.config == name and not c.leaks]
            clauses = [
                f"no {in_words(splits, 'or')} row leaks from the {reference} split"
                for reference in (TRAIN, VALIDATION)
                if (splits := [c.split for c in clean if c.reference == reference])
            ]
            if clauses:
                groups.setdefault(", and ".join(clauses), []).append(name)
        return [f"In {in_words(map(code, names))}, {clauses}." for clauses, names in groups.items()]

    def holds_across_configs(self) -> bool:
        has_compared = any(comparison.reference not in SPLITS for comparison in self.audit.comparisons)
        return has_compared and len(self.configs) > 1

    def overlaps(self) -> list[str]:
        return [
            f"In {code(c.config)}, {len(c.leaks):,} {c.split} row(s) overlap the {c.reference} split ({_kinds([c])}). "
            "That cannot be mended without moving the benchmark."
            for c in self.audit.comparisons
            if c.tolerated and c.leaks
        ]

    def failures(self) -> str:
        return _kinds(self.audit.failed)

    def verification(self) -> str:
        pairs = list(dict.fromkeys((c.split, c.reference) for c in self.audit.comparisons))
        counts = {(c.config, c.split, c.reference): len(c.leaks) for c in self.audit.comparisons}
        rows = [[code(name), *(counts.get((name, *pair)) for pair in pairs)] for name in self.configs]
        header = ["Config", *(f"{split} vs {reference}" for split, reference in pairs)]
        return table(header, (row for row in rows if any(count is not None for count in row[1:])))


def _kinds(comparisons: Iterable[Comparison]) -> str:
    comparisons = list(comparisons)
    return f"copies: {sum(c.copies for c in comparisons):,}, similar rows: {sum(c.similar for c in comparisons):,}"
