"""The formats that we read. Detection, `--help` and the names of outputs follow from this table."""

from dataclasses import dataclass
from os.path import splitext

COMPRESSIONS = (".gz", ".xz", ".zst", ".bz2")
XML_PROLOGUE = rb"\s*(?:<\?[^>]*>\s*|<!--.*?-->\s*|<!DOCTYPE[^>\[]*(?:\[.*?\])?\s*>\s*)*+"


@dataclass(frozen=True)
class Format:
    name: str
    title: str
    reader: str
    """The module in this folder, and its subclass of `Corpus`."""
    suffixes: tuple[str, ...]
    """The first is for naming an output."""
    magic: bytes | None = None
    """A pattern that a file of this format starts with. It counts for more than the file's suffix."""
    compressible: bool = True


FORMATS = {
    format.name: format
    for format in (
        Format("tsv", "TSV", "delimited.Delimited", (".tsv", ".tab")),
        Format("csv", "CSV", "delimited.Delimited", (".csv",)),
        Format("text", "text", "plain.PlainText", (".txt",)),
        Format("jsonl", "JSON Lines", "jsonl.JsonLines", (".jsonl", ".ndjson")),
        Format("json", "JSON", "json_document.JsonDocument", (".json",)),
        Format("parquet", "Parquet", "parquet.Parquet", (".parquet", ".pq"), rb"PAR1[\x00-\x1f]", compressible=False),
        Format(
            "arrow", "Arrow", "arrow.Arrow", (".arrow", ".feather"), rb"ARROW1\x00|\xff{4}...\x00", compressible=False
        ),
        Format(
            "xlsx",
            "XLSX",
            "xlsx.Workbook",
            (".xlsx", ".xlsm"),
            rb"PK\x03\x04.*?xl/(?:workbook\.xml|worksheets/)[^/]",
            compressible=False,
        ),
        Format("tmx", "TMX", "tmx.Tmx", (".tmx",), XML_PROLOGUE + rb"<tmx[\s>]"),
        Format(
            "sgml",
            "WMT SGML",
            "sgml.Sgml",
            (".sgm", ".sgml"),
            XML_PROLOGUE + rb"(?i:<(?:mteval|(?:src|ref|tst)set)[\s>])",
        ),
        Format("xml", "WMT XML", "wmt_xml.WmtXml", (".xml",), XML_PROLOGUE + rb"<dataset[\s>]"),
    )
}
# People save every kind of table as `.txt`, so that suffix tells nothing.
FORMAT_OF_SUFFIX = {suffix: name for name, format in FORMATS.items() for suffix in format.suffixes if name != "text"}


def suffix_of(name: str) -> str:
    """The suffix that tells the format: `.tsv` for `a.TSV.gz`."""
    stem, suffix = splitext(name.lower())  # noqa: PTH122 (ten times quicker, for each of many files)
    return splitext(stem)[1] if suffix in COMPRESSIONS else suffix  # noqa: PTH122
