"""The product's fold as data, so that the page searches and compares text without rules of its own."""

from html.entities import name2codepoint
from typing import Any

import pyarrow as pa

from mi_kh_tulu.text import Forms, fold_table, undo

_ESCAPES = ["▁", *(f"&{name};" for name in (*name2codepoint, "apos", "#34", "#39", "#91", "#93", "#124"))]
"""What tools leave in a line that a reader may paste: SentencePiece's mark, and HTML 4's and Moses's entities."""


def fold_data(texts: list[str]) -> dict[str, Any]:
    """`words` has what the fold makes of the page's own words. The rest serves for any that a reader types."""
    words = list(dict.fromkeys(word for text in texts for word in text.split()))
    keys = Forms(pa.array(map(undo, words), pa.large_string())).folded.to_strings()
    table = fold_table()
    return {
        "words": {word: key for word, key in zip(words, keys, strict=True) if key != word},
        "escapes": {escape: undo(escape) for escape in _ESCAPES},
        "characters": {key: value for key, value in table.items() if len(key) == 1},
        "sequences": [(key, value) for key, value in table.items() if len(key) > 1],
    }
