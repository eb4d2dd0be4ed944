"""Translation memories."""

import copy
from collections.abc import Iterator, Sequence
from typing import Any, BinaryIO

from lxml import etree

from mi_kh_tulu.corpus.choosing.pairs import FieldChoice
from mi_kh_tulu.corpus.chunks import Kept
from mi_kh_tulu.corpus.units import XML_SETTINGS, Unit, UnitCorpus
from mi_kh_tulu.corpus.values.leaves import FieldPath, Leaves
from mi_kh_tulu.errors import InputError
from mi_kh_tulu.text import language

_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"
_FORMATTING = ("bpt", "ept", "it", "ph", "ut")
_REMARKS = ("note", "prop")


def _name(element: Any) -> str:
    """Without its namespace. A comment has none."""
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def _sentence(element: Any, asides: list[str]) -> str:
    """Without the original document's formatting codes, whose own texts, such as footnotes, go to `asides`."""
    text: str = element.text or ""
    for child in element:
        if _name(child) in _FORMATTING:
            asides += ("".join(sub.itertext()) for sub in child)
        elif _name(child):
            text += _sentence(child, asides)
        text += child.tail or ""
    return text


def _texts(unit: Any) -> dict[str, Any]:
    texts: dict[str, Any] = {}
    asides: list[str] = []
    for element in unit.iter("{*}seg", "{*}note", "{*}prop"):
        name = _name(element)
        if name == "seg":
            variant = element.getparent()
            code = variant.get(_LANGUAGE) or variant.get("lang") or "seg"
            texts.setdefault(code.lower(), []).append(_sentence(element, asides) if len(element) else element.text)
        elif name == "prop":
            texts.setdefault("prop", {}).setdefault(element.get("type", "text"), []).append(element.text)
        else:
            asides.append(element.text)
    return texts | {"note": asides} if asides else texts


class Tmx(UnitCorpus):
    _root: Any = None

    def _units(self) -> Iterator[Sequence[Unit]]:
        parser = etree.XMLPullParser(tag="{*}tu", **XML_SETTINGS)
        with self._parsing_xml():
            for part in self.file.content():
                parser.feed(part)
                yield self._taken([element for _, element in parser.read_events()])
            self._set_root(parser.close())

    def _set_root(self, root: Any) -> None:
        if _name(root) != "tmx":
            raise InputError(f"{self.name} is XML with the root <{_name(root)}>, not TMX")
        self._root = root

    def _taken(self, elements: list[Any]) -> list[Unit]:
        """They leave the tree, so that memory stays flat. The parser may still be adding to the last."""
        units = [Unit(_texts(unit), etree.tostring(unit, encoding="utf-8", with_tail=False)) for unit in elements]
        if elements:
            self._set_root(elements[0].getroottree().getroot())
            body = elements[-1].getparent()
            del body[: body.index(elements[-1])]
        return units

    def _choose(self, head: Leaves, paths: Sequence[FieldPath]) -> FieldChoice:
        header = self._root.find("{*}header")
        source = language("" if header is None else header.get("srclang", ""))
        sides = [path for path in paths if path[0] not in _REMARKS]
        sides.sort(key=lambda path: language(path[0]) != source)
        return FieldChoice(self.name, head, paths, self.options, sides)

    def _frame(self) -> tuple[bytes, bytes]:
        """What comes before and after the units."""
        root = etree.Element(self._root.tag, self._root.attrib, self._root.nsmap)
        root.extend(copy.deepcopy(header) for header in self._root.findall("{*}header"))
        etree.SubElement(root, self._root.tag.removesuffix("tmx") + "body").text = "\n"
        whole = etree.tostring(root, encoding="UTF-8", xml_declaration=True) + b"\n"
        place = whole.rindex(b">\n</") + len(b">\n")
        return whole[:place], whole[place:]

    def write(self, kept: Kept, outputs: Sequence[BinaryIO]) -> None:
        frame = None
        for chunk, positions in kept:
            if frame is None:
                frame = self._frame()
                outputs[0].write(frame[0])
            outputs[0].writelines(chunk.stored[0][position] + b"\n" for position in positions.tolist())
        outputs[0].write(frame[1] if frame else b"".join(self._frame()))
