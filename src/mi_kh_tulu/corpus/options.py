"""How to read a corpus, where its name and content do not say."""

import json
from dataclasses import dataclass, field

from mi_kh_tulu.errors import InputError, unknown

FORMATS = ("tsv", "csv", "text", "jsonl", "parquet", "xlsx")


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """`None` leaves a choice to the reader, which says what it chose or stops if the file is ambiguous."""

    format: str | None = None
    delimiter: str | None = None
    columns: tuple[str | int, ...] | None = None
    """One or two names, in any letter case, or positions from 1."""
    header: bool | None = None
    quoting: bool | None = None
    sheet: str | None = None
    languages: tuple[str, ...] | None = None
    flag_prefix: str | None = field(default=None, repr=False)
    """`train` or `test` on the command line, so that messages can name the right flag."""

    def __post_init__(self) -> None:
        if self.format not in (None, *FORMATS):
            raise InputError(unknown("format", str(self.format), FORMATS))
        if self.delimiter is not None and (len(self.delimiter.encode()) != 1 or self.delimiter in '"\r\n'):
            raise InputError(f"the delimiter must be one ASCII character, not {self.delimiter!r}")
        for name, values in (("columns", self.columns), ("languages", self.languages)):
            if isinstance(values, str) or (values is not None and len(values) not in (1, 2)):
                raise InputError(f"{name} must list one or two values, not {values!r}")

    def spell(self, option: str, value: str | bool | list[str] | list[int]) -> str:
        """An option as the user would type it: as a flag, or as in a recipe."""
        if self.flag_prefix is None:
            return f"`{option} = {json.dumps(value, ensure_ascii=False)}`"
        if isinstance(value, bool):
            return f"--{'' if value else 'no-'}{self.flag_prefix}-{option}"
        text = value if isinstance(value, str) else ",".join(map(str, value))
        return f"--{self.flag_prefix}-{option} {text if text.replace(',', '').isalnum() else repr(text)}"
