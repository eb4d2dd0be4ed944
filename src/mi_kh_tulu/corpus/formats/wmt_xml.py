"""The XML of WMT's test sets and submissions since 2021: documents with a source, references and system outputs."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, BinaryIO

import numpy as np
from lxml import etree

from mi_kh_tulu.corpus.choosing.pairs import FieldChoice
from mi_kh_tulu.corpus.chunks import Kept
from mi_kh_tulu.corpus.units import XML_SETTINGS, Unit, UnitCorpus
from mi_kh_tulu.corpus.values.leaves import FieldPath, Leaves, dotted
from mi_kh_tulu.errors import InputError
from mi_kh_tulu.text import language

_AUTHORS = {"ref": "translator", "hyp": "system"}


class WmtXml(UnitCorpus):
    """A unit is a segment, with the fields `src`, `ref.TRANSLATOR` and `hyp.SYSTEM`."""

    _root: Any = None
    _picked: Sequence[FieldPath] = ()
    _languages: dict[FieldPath, str]

    def _units(self) -> Iterator[Sequence[Unit]]:
        parser, self._languages = etree.XMLParser(**XML_SETTINGS), {}
        with self._parsing_xml():
            for part in self.file.content():
                parser.feed(part)
            self._root = parser.close()
        units = [unit for document in self._root.iter("doc") for unit in self._segments(document)]
        self._elements = [unit.stored for unit in units]
        if self._root.tag != "dataset" or (self._root.find(".//doc/*[@lang]") is None and not units):
            raise InputError(
                f"{self.name} is XML with the root <{self._root.tag}> and no WMT segments; only TMX and WMT's XML can "
                "be read. Convert it to TSV or JSON Lines"
            )
        yield [Unit(unit.texts, number) for number, unit in enumerate(units)]

    def _segments(self, document: Any) -> list[Unit]:
        units: dict[str, Unit] = {}
        for version in document.iterchildren(etree.Element):
            author = version.get(_AUTHORS.get(version.tag, "name"))
            path = (version.tag, author) if author else (version.tag, "")
            self._languages.setdefault(path, version.get("lang") or version.get("language") or "")
            for number, segment in enumerate(version.iter("seg"), 1):
                unit = units.setdefault(segment.get("id", str(number)), Unit({}, []))
                holder = unit.texts.setdefault(version.tag, {}) if author else unit.texts
                holder.setdefault(author or version.tag, []).append("".join(segment.itertext()).strip())
                unit.stored.append(segment)
        return list(units.values())

    def _language_of(self, path: FieldPath) -> str:
        return language(self._languages.get((*path, "")[:2], "")).code

    def _choose(self, head: Leaves, paths: Sequence[FieldPath]) -> FieldChoice:
        """The source and the first reference, or the fields in the stated languages."""
        sides = sorted((path for path in paths if path[0] in ("src", "ref")), key=lambda path: path[0] != "src")
        codes = [language(label).code for label in self.options.languages or ()]
        stated = [next((path for path in sides if self._language_of(path) == code), None) for code in codes]
        chosen = list(filter(None, stated)) if stated and all(stated) else sides[:2]
        columns = self.options.columns or tuple(map(dotted, chosen)) or None
        choice = FieldChoice(self.name, head, paths, replace(self.options, columns=columns))
        self._picked = choice.picked
        return choice

    @property
    def languages(self) -> tuple[str | None, ...]:
        return self.options.languages or tuple(self._language_of(path) or None for path in self._picked)

    def write(self, kept: Kept, outputs: Sequence[BinaryIO]) -> None:
        for chunk, positions in kept:
            for number in np.delete(chunk.stored[0], positions).tolist():
                for segment in self._elements[number]:
                    segment.getparent().remove(segment)
        outputs[0].write(etree.tostring(self._root, encoding="UTF-8", xml_declaration=True) + b"\n")
