"""How to read a corpus, where its name and content do not say."""

import json
from dataclasses import dataclass, field

from mi_kh_tulu.corpus.formats.table import FORMATS
from mi_kh_tulu.errors import InputError, unknown

LONG_DELIMITERS = (" ||| ", "|||", "||")
ALL_SHEETS = "*"


@dataclass(frozen=True)
class Spelling:
    """How messages name options: as in a recipe or in Python. The command line has its own."""

    def name(self, option: str) -> str:
        return f"`{option}`"

    def setting(self, option: str, value: str | bool | list[str] | list[int]) -> str:
        return f"`{option} = {json.dumps(value, ensure_ascii=False)}`"

    def swap(self, file: str | None) -> str:
        """For one training file, or for all."""
        return f"`Input(..., swap={[file] if file else True})`"

    def trust_columns(self) -> str:
        return "`trust_columns=True`"

    @property
    def can_skip_lines(self) -> bool:
        return True


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """`None` leaves a choice to the reader, which says what it chose or stops if the file is ambiguous."""

    format: str | None = None
    delimiter: str | None = None
    columns: tuple[str | int, ...] | None = None
    """Names or dotted paths, in any letter case, or positions from 1."""
    header: bool | None = None
    quoting: bool | None = None
    sheet: str | None = None
    languages: tuple[str, ...] | None = None
    spelling: Spelling = field(default=Spelling(), repr=False)

    def __post_init__(self) -> None:
        if self.format not in (None, *FORMATS):
            raise InputError(unknown("format", str(self.format), FORMATS))
        delimiter = self.delimiter
        is_character = delimiter is None or (len(delimiter.encode()) == 1 and delimiter not in '"\r\n')
        if not is_character and delimiter not in LONG_DELIMITERS:
            raise InputError(f"the delimiter must be one ASCII character, '||' or ' ||| ', not {delimiter!r}")
        if isinstance(self.columns, str) or (self.columns is not None and not len(self.columns)):
            raise InputError(f"columns must be a list of names or positions, not {self.columns!r}")
        if isinstance(self.languages, str) or (self.languages is not None and len(self.languages) not in (1, 2)):
            raise InputError(f"languages must list one or two values, not {self.languages!r}")

    @property
    def is_verbatim(self) -> bool:
        """Whether the file is stated to be as we write it, so that nothing about it is guessed."""
        return (self.format, self.header, self.quoting) == ("tsv", False, False)

    def option(self, name: str) -> str:
        return self.spelling.name(name)

    def spell(self, option: str, value: str | bool | list[str] | list[int]) -> str:
        """An option as the user would type it."""
        return self.spelling.setting(option, value)
