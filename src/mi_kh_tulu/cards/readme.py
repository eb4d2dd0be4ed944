"""A README's parts: front matter, the maintainer's prose, the tool's manual, and the text between our markers."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

from mi_kh_tulu.cards.front_matter import Metadata, parse_yaml, short_digest
from mi_kh_tulu.errors import InputError
from mi_kh_tulu.release import README

START, END = "<!-- card:start (generated: edits up to card:end are lost) -->", "<!-- card:end -->"
_MARKER = re.compile(r"^<!-- (?:card|generated):.*-->", re.MULTILINE)


def _between(start: str, end: str) -> re.Pattern[str]:
    return re.compile(rf"^<!-- {start}\b[^\n]*-->.*?^<!-- {end}\b[^\n]*-->", re.MULTILINE | re.DOTALL)


_CARD = _between("card:start", "card:end")
_SECTION = _between(r"generated:(?!end\b)(?P<name>\w+)", "generated:end")
_MANUAL = _between("manual:start", "manual:end")
_DEFAULTS = re.compile(r"^<!-- card:defaults\b(.*)-->", re.MULTILINE)
_FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\r?\n(.*?)^---[ \t]*(?:\r?\n|\Z)", re.DOTALL | re.MULTILINE)


def placed(name: str, text: str = "") -> str:
    """A section of the card that stands among the prose."""
    return "\n\n".join(filter(None, [f"<!-- generated:{name} -->", text, "<!-- generated:end -->"]))


class Paragraph(NamedTuple):
    text: str
    is_between_markers: bool = False


@dataclass(frozen=True)
class Readme:
    front_matter: str
    body: str

    @classmethod
    def parse(cls, content: bytes | None) -> Self:
        try:
            text = (content or b"").decode("utf-8-sig")
        except UnicodeDecodeError:
            raise InputError(f"{README}: not UTF-8 text; save the file as UTF-8") from None
        front = _FRONT_MATTER.match(text)
        return cls(front[1], text[front.end() :]) if front else cls("", text)

    def __post_init__(self) -> None:
        """A marker that lost its partner would let a rewrite swallow the prose after it."""
        for kind in ("card", "manual"):
            if re.findall(rf"(?m)^<!-- {kind}:(start|end)\b.*-->", self.body) not in ([], ["start", "end"]):
                raise InputError(f"{README} must have one `{kind}:start` marker and, after it, one `{kind}:end` marker")
        names = re.findall(r"(?m)^<!-- generated:(\w+).*-->", self.body)
        if [name == "end" for name in names] != [False, True] * (len(names) // 2):
            raise InputError(f"{README} must have one `generated:end` marker after each `generated:NAME` marker")

    def to_bytes(self) -> bytes:
        return (f"---\n{self.front_matter}---\n{self.body}" if self.front_matter else self.body).encode()

    @cached_property
    def metadata(self) -> Metadata:
        return parse_yaml(self.front_matter)

    @property
    def has_card(self) -> bool:
        return bool(_CARD.search(self.body))

    @property
    def defaults(self) -> dict[str, str] | None:
        """The digest of each key that we wrote because it was absent. None if no card has been merged in yet."""
        found = _DEFAULTS.search(self.body)
        return dict(re.findall(r"(\w+)=(\w+)", found[1])) if found else None

    @property
    def placed_sections(self) -> list[str]:
        return [section["name"] for section in _SECTION.finditer(self.body)]

    @property
    def generated(self) -> str:
        return "\n\n".join(part[0] for pattern in (_CARD, _SECTION) for part in pattern.finditer(self.body))

    @property
    def prose(self) -> str:
        """The body with the manual and all that we generate blanked out, so that each line keeps its number."""
        text = self.body
        for pattern in (_MANUAL, _CARD, _SECTION):
            text = pattern.sub(lambda part: re.sub(r"[^\r\n]", " ", part[0]), text)
        return text

    @property
    def card_start(self) -> int:
        card = _CARD.search(self.body)
        return card.start() if card else len(self.body)

    def filled(self, card: str, sections: Mapping[str, str], defaults: Metadata) -> Self:
        """With this text between the markers."""
        digests = "".join(f" {key}={short_digest(value)}" for key, value in defaults.items())
        block = f"{START}\n<!-- card:defaults{digests} -->\n\n{card}\n\n{END}"
        body = _SECTION.sub(lambda old: placed(old["name"], sections.get(old["name"], "")), self.body)
        if self.has_card:
            return replace(self, body=_CARD.sub(lambda _: block, body))
        gap = "\n" if body.endswith("\n") else "\n\n"
        return replace(self, body=f"{body}{gap}{block}\n")

    def paragraphs(self) -> list[Paragraph]:
        """Each generated part as its bare markers, and then the paragraphs that stand between them."""
        parts = sorted((*_CARD.finditer(self.body), *_SECTION.finditer(self.body)), key=lambda part: part.start())
        paragraphs, end = [], 0
        for part in parts:
            markers = placed(part["name"]) if part.re is _SECTION else f"{START}\n{END}"
            paragraphs += [Paragraph(text) for text in [*_split(self.body[end : part.start()]), markers]]
            paragraphs += [Paragraph(text, is_between_markers=True) for text in _split(_MARKER.sub("", part[0]))]
            end = part.end()
        return paragraphs + [Paragraph(text) for text in _split(self.body[end:])]

    def with_paragraphs(self, paragraphs: list[str]) -> Self:
        """These in place of the body, with the record of our defaults back in the card."""
        body, defaults = "\n\n".join(paragraphs) + "\n", _DEFAULTS.search(self.body)
        return replace(self, body=body.replace(START, f"{START}\n{defaults[0]}") if defaults else body)

    def without_manual(self) -> Self:
        return replace(self, body=_MANUAL.sub("", self.body).lstrip("\r\n"))


def with_manual(readme: bytes | None, clone_readme: bytes | None) -> bytes:
    """A README that is taken over, below the manual of the clone that takes it over."""
    taken, manual = Readme.parse(readme).without_manual(), _MANUAL.search(Readme.parse(clone_readme).body)
    return (replace(taken, body=f"{manual[0]}\n\n{taken.body}") if manual else taken).to_bytes()


def _split(markdown: str) -> list[str]:
    """At blank lines, except within fenced code."""
    blocks = re.finditer(r"(?m)(?:^```.*\n(?s:.*?)^```.*\n?|^[^\S\n]*\S.*\n?)+", markdown.replace("\r\n", "\n"))
    return [block[0].rstrip() for block in blocks]
