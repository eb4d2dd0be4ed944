"""What a toolkit leaves in its output that is no part of a translation."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from mi_kh_tulu.errors import InputError

_SHARE_THAT_STOPS = 0.1
"""A model may write a stray mark itself. In more of the lines than this, the output was not decoded."""


class _Mark(NamedTuple):
    what: str
    pattern: str
    fix: str


_LOG = "the columns of a generation log"
_MARKS = (
    # fairseq writes each translation as subwords after `H-` and, in later versions, decoded after `D-`.
    _Mark(_LOG, r"^D-\d+\t", "take the text, in order, with `grep ^D- FILE | sort -V | cut -f3`"),
    _Mark(_LOG, r"^H-\d+\t", "take the text, in order, with `grep ^H- FILE | sort -V | cut -f3`"),
    _Mark("BPE subword marks (@@)", r"@@( |$)", "join them with `sed -E 's/@@( |$)//g' FILE`"),
    _Mark("SentencePiece subword marks (▁)", "▁", "join them with `sed 's/ //g; s/▁/ /g; s/^ //' FILE`"),
    _Mark("WordPiece subword marks (##)", r"\S ##\S", "join them with `sed 's/ ##//g' FILE`"),
    _Mark(
        "special tokens or language tags",
        r"</s>|<pad>|<\|\w+\|>|^(__\w+__|<2\w+>|[a-z]{3}_[A-Z][a-z]{3})\s",
        "decode with skip_special_tokens=True",
    ),
    _Mark(
        "the braces of a record", r"""^\{["']\w+["']\s*:""", "save it as JSON Lines, under a name that ends in .jsonl"
    ),
    _Mark("columns with tabs between them", r"\S\t+\S", "if it is a table, end its name in .tsv"),
)


def undecoded(name: str, lines: Sequence[str], references: Sequence[str], *, stop: bool) -> list[str]:
    """A note on the first kind of mark that the output has more often than the references, or an error."""
    for mark in _MARKS:
        search = re.compile(mark.pattern).search
        count = sum(1 for line in lines if search(line))
        if count and (excess := count - sum(1 for line in references if search(line))) > 0:
            message = f"{name} has {mark.what} in {count:,} of {len(lines):,} lines; {mark.fix}"
            if stop and excess > _SHARE_THAT_STOPS * len(lines):
                raise InputError(f"{message}. To score it as it is, use `clean=False`")
            return [message]
    return []
