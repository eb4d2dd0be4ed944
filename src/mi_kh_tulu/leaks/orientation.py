"""Goes once all import these names from `quality`."""

from collections.abc import Sequence

from mi_kh_tulu.leaks.policy import Policy
from mi_kh_tulu.quality import Orientation as _Orientation
from mi_kh_tulu.quality import ReversedColumnsError, Votes
from mi_kh_tulu.rows import Rows

__all__ = ["Orientation", "ReversedColumnsError", "Votes"]


class Orientation(_Orientation):
    def __init__(self, standard: Sequence[Rows], policy: Policy) -> None:
        super().__init__(standard, finds_swapped_rows=policy.is_strict)
