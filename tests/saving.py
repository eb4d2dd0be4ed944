"""Save rows in each format, and read them back."""

import bz2
import csv
import gzip
import io
import json
import lzma
from xml.sax.saxutils import escape

import numpy as np
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq

from mi_kh_tulu.corpus import Fields, InputFile, ReadOptions, open_files, paths_in

COMPRESSORS = {
    "gz": gzip.compress,
    "xz": lzma.compress,
    "bz2": bz2.compress,
    "zst": lambda data: pa.compress(data, "zstd", asbytes=True),
}


def as_csv(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def as_jsonl(objects, **how):
    return "".join(json.dumps(value, **how) + "\n" for value in objects)


def as_xlsx(*sheets):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for number, rows in enumerate(sheets):
        sheet = book.create_sheet(f"Part {number + 1}")
        for row in rows:
            sheet.append(row)
    book.save(content)
    return content.getvalue()


def as_table(objects):
    return objects if isinstance(objects, pa.Table) else pa.Table.from_struct_array(pa.array(objects))


def as_parquet(objects, **how):
    content = io.BytesIO()
    pq.write_table(as_table(objects), content, **how)
    return content.getvalue()


def as_arrow(objects, new_writer=pa.ipc.new_stream):
    table, content = as_table(objects), io.BytesIO()
    with new_writer(content, table.schema) as writer:
        writer.write_table(table)
    return content.getvalue()


def as_tmx(rows, languages=("en", "tcy"), source="en"):
    units = "".join(
        "<tu>\n"
        + "".join(
            f'<tuv xml:lang="{code}"><seg>{escape(text)}</seg></tuv>\n'
            for code, text in zip(languages, row, strict=True)
        )
        + "</tu>\n"
        for row in rows
    )
    return f'<?xml version="1.0"?>\n<tmx version="1.4"><header srclang="{source}"/><body>\n{units}</body></tmx>\n'


def segments(texts):
    return "".join(f'<seg id="{number}">{escape(text)}</seg>\n' for number, text in enumerate(texts, 1))


def as_wmt_xml(rows, **systems):
    sources, targets = zip(*rows, strict=True)
    outputs = "".join(f'<hyp system="{name}"><p>{segments(texts)}</p></hyp>' for name, texts in systems.items())
    return (
        f'<?xml version="1.0"?>\n<dataset id="x"><doc id="d"><src lang="en"><p>{segments(sources)}</p></src>'
        f'<ref lang="tcy" translator="A"><p>{segments(targets)}</p></ref>{outputs}</doc></dataset>'
    )


def as_sgml(**versions):
    documents = (
        f'<doc sysid="{name}" docid="d">\n<p>\n{segments(texts)}</p>\n</doc>\n' for name, texts in versions.items()
    )
    return f'<refset setid="x" trglang="tcy">\n{"".join(documents)}</refset>\n'


def opened(path, **options):
    return open_files(list(map(InputFile, paths_in(path))), ReadOptions(**options))


def read(path, *, lines=False, **options):
    """The pairs."""
    rows = opened(path, **options).read_all()
    return [row[1 if lines else 2 : 2 + len(rows.columns)] for row in rows.to_list() if any(row[2:])]


def by_row(rows):
    texts = rows.texts.to_pylist()
    return [texts[start:end] for start, end in zip(rows.offsets[:-1], rows.offsets[1:], strict=True)]


def texts_of(corpus):
    """Each row that has any text, as the set of its texts."""
    return [set(texts) for chunk in corpus.text_chunks() for texts in by_row(chunk.rows) if texts]


def texts(path, **options):
    return texts_of(opened(path, **options))


def reading(path, **options):
    corpus, fields = opened(path, **options), Fields()
    for chunk in corpus.text_chunks():
        fields |= chunk.fields
    return corpus.reading(0, fields=fields)


def without(corpus, *unwanted):
    """What the corpus writes, in one pass, less the rows that hold one of these texts."""
    outputs = [io.BytesIO() for _ in corpus.files]
    kept = (
        (chunk, np.flatnonzero([set(texts).isdisjoint(unwanted) for texts in by_row(chunk.rows)]))
        for chunk in corpus.text_chunks()
    )
    corpus.write(kept, outputs)
    return outputs[0].getvalue() if len(outputs) == 1 else [output.getvalue() for output in outputs]
