"""A total or a signature under the last row of a file or sheet."""

import re

import numpy as np

from mi_kh_tulu.quality.sides import Hits, Sides

_LAST_ROWS, _MOST_WORDS = 3, 5
_COUNT = re.compile(r"(?:(?:grand |sub-?)?total|count|sum|(?:number|no\.?) of|rows|कुल|योग|ಒಟ್ಟು)(?!\w)", re.IGNORECASE)
_SIGNATURE = re.compile(
    r"(?:(?:translated|checked|reviewed|verified|prepared|approved|submitted) by|translator:|signature:|date:"
    r"|end of (?:file|sheet|list|batch|document))(?!\w)",
    re.IGNORECASE,
)
_FIGURE = re.compile(r"[\d,. ]+(?: (?:rows|lines|sentences|words|pairs))?", re.IGNORECASE)


def find(sides: Sides) -> Hits:
    rows = np.array([row for rows in sides.files() for row in rows[-_LAST_ROWS:]], np.int64)
    return Hits(rows[np.array([_is_footer(*pair) for pair in sides.pairs(rows)], np.bool_)])


def _is_footer(first: str, last: str) -> bool:
    if len(first.split()) > _MOST_WORDS:
        return False
    if _SIGNATURE.match(first):
        return True
    return bool(_COUNT.match(first) and _FIGURE.fullmatch(re.sub(r"^\D*", "", last)))
