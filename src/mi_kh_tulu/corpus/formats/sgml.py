"""The SGML of WMT's test sets and submissions until 2020. It is not XML: a bare `&` or `<` is text."""

import html
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import BinaryIO

import numpy as np

from mi_kh_tulu.corpus.choosing.pairs import FieldChoice
from mi_kh_tulu.corpus.chunks import Kept
from mi_kh_tulu.corpus.units import Unit, UnitCorpus
from mi_kh_tulu.corpus.values.leaves import FieldPath, Leaves
from mi_kh_tulu.errors import InputError

_FLAGS = re.IGNORECASE | re.DOTALL
_SEGMENT = re.compile(r"[ \t]*<seg\b[^>]*?(?:/>|>(?P<text>(?:(?!<seg\b).)*?)</seg\s*>)[ \t]*(?:\r?\n)?", _FLAGS)
_TAG = re.compile(r"<!--.*?-->|<(?!seg\b)[^<>]*>", _FLAGS)
_ENTITY = re.compile(r"&(?:amp|lt|gt|quot|apos|#\d+|#x[0-9a-fA-F]+);")


def _attribute(tag: str, name: str) -> str:
    found = re.search(rf"""\b{name}\s*=\s*["']?([^"'\s>]*)""", tag, _FLAGS)
    return found[1] if found else ""


class Sgml(UnitCorpus):
    """A file with several references or systems repeats each document. A unit is then one segment of them all."""

    _text = ""

    def _units(self) -> Iterator[Sequence[Unit]]:
        self._text = text = "".join(block.data.decode() for block in self.file.blocks())
        units: dict[tuple[str, int], Unit] = {}
        counts: Counter[tuple[str, str]] = Counter()
        at, document, version = 0, "", ""
        for segment in [*_SEGMENT.finditer(text), None]:
            between = text[at : segment.start() if segment else None]
            if stray := re.search(r"\S", _TAG.sub(lambda tag: " " * len(tag[0]), between)):
                line = text.count("\n", 0, at + stray.start()) + 1
                raise self.file.error(line, "text outside <seg>…</seg>, or a segment that is not closed")
            for tag in re.findall(r"<(?:doc|(?:src|ref|tst)set)\b[^>]*>", between, _FLAGS):
                document = _attribute(tag, "docid")
                version = _attribute(tag, "sysid") or _attribute(tag, "refid") or version
            if segment:
                counts[document, version] += 1
                unit = units.setdefault((document, counts[document, version]), Unit({}, []))
                unit.texts[version] = _ENTITY.sub(
                    lambda entity: html.unescape(entity[0]), segment["text"] or ""
                ).strip()
                unit.stored.append(segment.span())
                at = segment.end()
        if re.search(r"<(?:src|ref|tst)set\b", text, _FLAGS) and not re.search(
            r"</(?:src|ref|tst)set\s*>", text[at:], _FLAGS
        ):
            raise InputError(f"{self.name}: the file is cut short; its set of documents is not closed")
        if all(len(unit.texts) == 1 for unit in units.values()):
            yield [Unit({"text": next(iter(unit.texts.values()))}, unit.stored) for unit in units.values()]
        else:
            yield list(units.values())

    def _choose(self, head: Leaves, paths: Sequence[FieldPath]) -> FieldChoice:
        """Two references are not a pair."""
        if len(paths) > 1 and not self.options.columns:
            raise InputError(
                f"{self.name} has {len(paths)} versions of each segment ({', '.join(path[0] for path in paths)}); "
                f"choose one with {self.options.spell('columns', [paths[0][0]])}"
            )
        return FieldChoice(self.name, head, paths, self.options)

    def write(self, kept: Kept, outputs: Sequence[BinaryIO]) -> None:
        dropped = []
        for chunk, positions in kept:
            for unit in np.delete(np.arange(len(chunk.stored[0])), positions).tolist():
                dropped += chunk.stored[0][unit]
        at = 0
        for start, end in [*sorted(dropped), (len(self._text), 0)]:
            outputs[0].write(self._text[at:start].encode())
            at = end
