"""Tell a file's format from its content and its name, and refuse what is no corpus."""

import json
import re
from collections.abc import Iterable

from mi_kh_tulu.corpus.cells.dialect import table_format
from mi_kh_tulu.corpus.formats.table import FORMAT_OF_SUFFIX, FORMATS, XML_PROLOGUE, suffix_of
from mi_kh_tulu.corpus.input_file import HEAD_BYTES, InputFile
from mi_kh_tulu.corpus.options import ReadOptions
from mi_kh_tulu.corpus.values.texts import LONGEST_ROW
from mi_kh_tulu.errors import InputError

_ARCHIVES = {"zip": rb"PK(?:\x03\x04|\x05\x06)", "tar": rb".{257}ustar(?:\x00|  \x00)"}
_NOT_CORPORA = {
    rb"version https://git-lfs\S*\s+oid sha256:": "a Git LFS pointer, not the data; fetch that with `git lfs pull`",
    rb"\xd0\xcf\x11\xe0": "an old or password-protected Office file; save it as XLSX without a password",
    rb"%PDF-\d": "a PDF file; save its text as UTF-8",
    rb"7z\xbc\xaf|Rar!\x1a": "a 7z or RAR archive; unpack it",
    rb"SQLite format 3\x00": "an SQLite database; export its table as CSV",
}
_HTML = (
    XML_PROLOGUE.replace(b"<!DOCTYPE", rb"<!DOCTYPE(?!\s+html)")
    + rb"(?:<!DOCTYPE\s+html|<html[^>]*>\s*<(?:head|body|meta|title))"
)
_JSON_RECORD = rb'\s*(?:\[\s*)?\{\s*"(?:[^"\\\n]|\\.)*"\s*:|\s*\[\s*\[\s*"|\s*\[\r?\n\s*"'


class ArchiveError(InputError):
    def __init__(self, name: str, kind: str) -> None:
        super().__init__(f"{name} is a {kind} archive; unpack it, and name the file in it")
        self.name, self.kind = name, kind

    def __reduce__(self) -> tuple[type, tuple[str, str]]:
        return ArchiveError, (self.name, self.kind)


def _starts(head: bytes, pattern: bytes | None, flags: int = 0) -> bool:
    return pattern is not None and bool(re.match(pattern, head, flags | re.DOTALL))


def _any_of(patterns: Iterable[bytes | None]) -> re.Pattern[bytes]:
    return re.compile(b"|".join(filter(None, patterns)), re.DOTALL)


# Most files are none of these, which one match can tell.
_SPECIAL = _any_of(
    [*(format.magic for format in FORMATS.values()), *_ARCHIVES.values(), *_NOT_CORPORA, rb"\s*<|\xff\xfe|\xfe\xff"]
)


def format_of(file: InputFile, options: ReadOptions) -> str:
    head, named = file.peek(), FORMAT_OF_SUFFIX.get(suffix_of(file.name))
    found = _by_content(file, head, named, options) if _SPECIAL.match(head) else None
    if stated := options.format or found:
        return stated
    if named in ("json", "jsonl"):
        return _json_format(file, head, named)
    if named not in (None, "tsv", "csv"):
        return str(named)
    if _starts(head, _JSON_RECORD) and not options.delimiter and _is_json(head):
        return _json_format(file, head, named)
    return table_format(file, head, named, options)


def _by_content(file: InputFile, head: bytes, named: str | None, options: ReadOptions) -> str | None:
    # An XML file may be UTF-16, and its parser knows that.
    start = head.decode("utf-16", "ignore").encode() if head[:2] in (b"\xff\xfe", b"\xfe\xff") else head
    found = next((name for name, format in FORMATS.items() if _starts(start, format.magic)), None)
    if "xlsx" not in (found, options.format or named):
        refuse_archive(file, head)
    refuse_other_files(file, head, options)
    if not (found or options.format or named == "tmx") and (root := _xml_root(start, is_whole=len(head) < HEAD_BYTES)):
        raise InputError(
            f"{file.name} is XML with the root <{root}>, and only TMX and WMT's XML can be read. Convert it to TSV "
            "or JSON Lines"
        )
    return found


def refuse_archive(file: InputFile, head: bytes) -> None:
    for kind, pattern in _ARCHIVES.items():
        if _starts(head, pattern):
            raise ArchiveError(file.name, kind)


def refuse_other_files(file: InputFile, head: bytes, options: ReadOptions) -> None:
    for pattern, what in _NOT_CORPORA.items():
        if _starts(head, pattern):
            raise InputError(f"{file.name} is {what}")
    if options.format != "text" and _starts(head, _HTML, re.IGNORECASE):
        raise InputError(
            f"{file.name} is an HTML page, not a corpus; a download may have saved a sign-in or error page"
        )


def _xml_root(head: bytes, *, is_whole: bool) -> str | None:
    """Sentences may start with `<2hi>` or lie between `<s>` and `</s>`, but do not make one tree of elements."""
    tag = re.match(XML_PROLOGUE + rb"<([A-Za-z_][\w:.-]*)[^<>]*>\s*(<|$)?", head, re.DOTALL)
    if tag is None or head.lstrip().startswith(b"<?xml "):
        return tag[1].decode() if tag else None
    if tag[2] != b"<" or b"</" not in head:
        return None
    from lxml import etree

    parser = etree.XMLPullParser(resolve_entities=False)
    try:
        parser.feed(head)
        if is_whole:
            parser.close()
    except etree.XMLSyntaxError:
        return None
    return tag[1].decode()


def _is_json(head: bytes) -> bool:
    """A table's first cell may be JSON too."""
    text = head.decode(errors="replace").strip()
    try:
        end = json.JSONDecoder(strict=False).raw_decode(text)[1]
    except (ValueError, RecursionError):
        return True  # It goes on past the head, or is broken, which its reader will say.
    return not text[end:].partition("\n")[0].strip()


def _json_format(file: InputFile, start: bytes, named: str | None) -> str:
    """JSON Lines if the first line is a whole value, and either more follow or the name says so."""
    size = HEAD_BYTES
    is_array = named != "jsonl" and start.lstrip().startswith(b"[")
    while not is_array and len(start) == size < LONGEST_ROW and not start.lstrip().partition(b"\n")[2].strip():
        size *= 8
        start = file.peek(size)
    first, _, rest = start.strip().partition(b"\n")
    if not rest:
        return "jsonl" if not first or (named == "jsonl" and not re.match(rb"\[\s*[{[]", first)) else "json"
    is_open = first.rstrip().endswith((b"{", b"[", b",", b":")) or (
        named != "jsonl" and rest.lstrip().startswith((b",", b"]", b"}"))
    )
    return "json" if is_open else "jsonl"
