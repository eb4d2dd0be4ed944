"""The generated parts of a README: some keys of its front matter, and the text between two markers."""

import re
from dataclasses import dataclass
from typing import Any

import yaml

from mi_kh_tulu.errors import InputError
from mi_kh_tulu.release import README

START, END = "<!-- card:start (generated: edits up to card:end are lost) -->", "<!-- card:end -->"
_FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\r?\n(.*?)^---[ \t]*(?:\r?\n|\Z)", re.DOTALL | re.MULTILINE)
_TOP_LEVEL_KEY = re.compile(r"""["']?([^\s#'"-][^:"']*)["']?\s*:""")
_START, _END = (re.compile(rf"^<!-- card:{name}\b.*-->", re.MULTILINE) for name in ("start", "end"))


class _Dumper(yaml.SafeDumper):
    def choose_scalar_style(self) -> str:
        """A line break as `"\\n"`, not as blank lines between quotes that an editor may tidy away."""
        return '"' if "\n" in getattr(self.event, "value", "") else str(super().choose_scalar_style())


@dataclass(frozen=True)
class Readme:
    front_matter: str
    before: str
    generated: str | None
    after: str

    @classmethod
    def parse(cls, content: bytes) -> "Readme":
        try:
            text = content.decode("utf-8-sig")
        except UnicodeDecodeError:
            raise InputError(f"{README}: not UTF-8 text; save the file as UTF-8") from None
        front = _FRONT_MATTER.match(text)
        front_matter, body = (front[1], text[front.end() :]) if front else ("", text)
        starts, ends = list(_START.finditer(body)), list(_END.finditer(body))
        if not starts and not ends:
            return cls(front_matter, body, None, "")
        if len(starts) != 1 or len(ends) != 1 or starts[0].start() > ends[0].start():
            raise InputError(f"{README} must have one `card:start` marker and, after it, one `card:end` marker")
        generated = body[starts[0].end() : ends[0].start()].replace("\r\n", "\n").strip("\n")
        return cls(front_matter, body[: starts[0].start()], generated, body[ends[0].end() :])

    @property
    def metadata(self) -> dict[str, Any]:
        try:
            values = yaml.load(self.front_matter, getattr(yaml, "CSafeLoader", yaml.SafeLoader)) or {}
        except yaml.YAMLError as error:
            raise InputError(f"{README}: its front matter is not YAML: {' '.join(str(error).split())}") from None
        if not isinstance(values, dict):
            raise InputError(f"{README}: its front matter must be YAML keys and values")
        return values

    def rendered(self, metadata: dict[str, Any], generated: str) -> bytes:
        """With these keys and this text in place of the old. Every other line stays, comments included."""
        by_hand, is_ours = [], False
        for line in self.front_matter.splitlines(keepends=True):
            if key := _TOP_LEVEL_KEY.match(line):
                is_ours = key[1].strip() in metadata
            if not is_ours or line.lstrip().startswith("#"):
                by_hand.append(line)
        ours = yaml.dump(
            metadata, Dumper=_Dumper, default_flow_style=None, sort_keys=False, allow_unicode=True, width=1 << 20
        )
        before, after = self.before, self.after
        if self.generated is None:
            before, after = before + "\n" * (1 if before.endswith("\n") else 2), "\n"
        content = f"---\n{''.join(by_hand)}{ours}---\n{before}{START}\n\n{generated}\n\n{END}{after}".encode()
        if Readme.parse(content).metadata != self.metadata | metadata:
            raise InputError(f"{README}: write its front matter with one top-level key a line")
        return content
