"""The rows that a page lists, as data for its script."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from mi_kh_tulu.log import Finding
from mi_kh_tulu.report.charts import rounded_down
from mi_kh_tulu.report.folding import fold_data
from mi_kh_tulu.report.model import Content, Group
from mi_kh_tulu.report.reasons import Reason

MOST_LISTED_ROWS = 100_000


def listed_positions(groups: Sequence[Group]) -> list[list[int]]:
    """For each group, the rows that fit. The groups share the room evenly, and so do the reasons within each."""
    listed = []
    for group, room in zip(groups, _shares([len(group.findings) for group in groups], MOST_LISTED_ROWS), strict=True):
        by_reason: dict[str, list[int]] = defaultdict(list)
        for position, reason in enumerate(group.reasons):
            by_reason[reason.name].append(position)
        shares = zip(by_reason.values(), _shares(list(map(len, by_reason.values())), room), strict=True)
        listed.append(sorted(position for positions, share in shares for position in positions[:share]))
    return listed


def _shares(sizes: Sequence[int], room: int) -> list[int]:
    """Equal shares of the room, where what a small one leaves goes to the larger."""
    shares = [0] * len(sizes)
    for served, at in enumerate(sorted(range(len(sizes)), key=sizes.__getitem__)):
        shares[at] = min(sizes[at], room // (len(sizes) - served))
        room -= shares[at]
    return shares


class _Numbering(dict[Any, int]):
    """Numbers each distinct value as it is first looked up."""

    def __missing__(self, value: Any) -> int:
        self[value] = len(self)
        return self[value]


def page_data(content: Content) -> dict[str, Any]:
    """Rows as arrays of numbers, so that a text which a row shares with its match is stored once."""
    names, texts, reasons = _Numbering(), _Numbering(), _Numbering()

    def pack(number: int, finding: Finding, reason: Reason) -> list[Any]:
        row, match, is_shown = finding.row, finding.match, finding.shows_match_text
        # The stretches lie in the training row, which is the match unless the group is of training rows.
        stretches = finding.stretches if is_shown or content.groups[number].role == "train" else ()
        return [
            number,
            reasons[reason],
            finding.score and rounded_down(finding.score),
            names[finding.limit or ""],
            [names[row.file], row.line, *(texts[cell] for cell in row[2:] if cell is not None)],
            match
            and [names[match.file], match.line, *(texts[cell] for cell in match[2:] if is_shown and cell is not None)],
            [
                [s.side, names[s.field], s.start, s.end, texts[s.before], texts[s.text], texts[s.after]]
                for s in stretches
            ],
        ]

    rows = [
        pack(number, group.findings[position], group.reasons[position])
        for number, (group, positions) in enumerate(zip(content.groups, listed_positions(content.groups), strict=True))
        for position in positions
    ]
    return {
        "groups": [{"name": group.name, "part": group.part, "role": group.role} for group in content.groups],
        "reasons": list(map(asdict, reasons)),
        "names": list(names),
        "texts": list(texts),
        "rows": rows,
        "phraseLength": content.policies[0].ngram_length,
        "fold": fold_data(list(texts)),
    }
