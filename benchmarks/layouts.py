"""One list of sentence pairs, saved in each of the ways in which people keep training data."""

import csv
import json
import shutil
from pathlib import Path
from xml.sax.saxutils import escape

from xopen import xopen

RECORDS = {
    "translation": lambda s, t: {"translation": {"en": s, "hi": t}},
    "messages": lambda s, t: {
        "source": "news",
        "messages": [{"role": "user", "content": s}, {"role": "assistant", "content": t}],
    },
    "sharegpt": lambda s, t: {"conversations": [{"from": "human", "value": t}, {"from": "gpt", "value": s}]},
    "dpo": lambda s, t: {"prompt": s, "chosen": [{"role": "assistant", "content": t}], "rejected": None},
    "alpaca": lambda s, t: {"instruction": "Qzxv wvkj.", "input": s, "output": t},
    "sentences": lambda s, t: {"id": 7, "lang": "hi", "sentences": [t, s]},
}


def _lines(path, lines):
    path.parent.mkdir(parents=True, exist_ok=True)
    with xopen(path, "wt", newline="", compresslevel=1) as file:
        file.writelines(line + "\n" for line in lines)
    return path


def _separated(separator):
    return lambda path, pairs: _lines(path, map(separator.join, pairs))


def _quoted(delimiter, header=(), row=lambda number, pair: pair):
    def write(path, pairs):
        with path.open("w", encoding="utf-8", newline="") as file:
            rows = [row(number, pair) for number, pair in enumerate(pairs)]
            csv.writer(file, delimiter=delimiter).writerows([header, *rows] if header else rows)
        return path

    return write


def _records(shape, pairs):
    return [RECORDS[shape](*pair) for pair in pairs]


def _jsonl(shape, *, escaped=False):
    return lambda path, pairs: _lines(path, (json.dumps(row, ensure_ascii=escaped) for row in _records(shape, pairs)))


def _json(wrap):
    return lambda path, pairs: _lines(path, [json.dumps(wrap(_records("alpaca", pairs)), ensure_ascii=False, indent=1)])


def _table(shape, pairs):
    import pyarrow as pa

    return pa.Table.from_pylist(_records(shape, pairs))


def _parquet(shape):
    def write(path, pairs):
        import pyarrow.parquet as pq

        pq.write_table(_table(shape, pairs), path, row_group_size=20_000)
        return path

    return write


def _arrow(path, pairs):
    import pyarrow as pa

    table = _table("translation", pairs)
    with pa.ipc.new_file(path, table.schema) as writer:
        writer.write_table(table, 1000)
    return path


def _saved(path, pairs):
    import datasets

    datasets.disable_progress_bars()
    datasets.Dataset(_table("messages", pairs)).save_to_disk(path, num_shards=min(2, len(pairs)))
    return path


def _workbook(path, pairs):
    import openpyxl

    sheet = (book := openpyxl.Workbook(write_only=True)).create_sheet()
    for pair in pairs:
        sheet.append(pair)
    book.save(path)
    return path


def _tmx(path, pairs):
    unit = '<tu><tuv xml:lang="en"><seg>{}</seg></tuv><tuv xml:lang="hi"><seg>{}</seg></tuv></tu>'
    units = (unit.format(*map(escape, pair)) for pair in pairs)
    return _lines(path, ['<?xml version="1.0"?>\n<tmx version="1.4"><header/><body>', *units, "</body></tmx>"])


def _aligned(path, pairs):
    sides = [path.with_suffix(".en"), path.with_suffix(".hi")]
    return ",".join(str(_lines(side, (pair[n] for pair in pairs))) for n, side in enumerate(sides))


def _aligned_folder(path, pairs):
    _aligned(path / "train", pairs)
    return path


def _shards(path, pairs, count=8):
    step = len(pairs) // count + 1
    for start in range(0, len(pairs), step):
        _jsonl("messages")(path / f"{start:09}.jsonl.gz", pairs[start : start + step])
    return path


def _archive(kind):
    def write(path, pairs):
        folder = _aligned_folder(path.with_name("unpacked"), pairs)
        made = Path(shutil.make_archive(str(folder), kind, folder)).replace(path)
        shutil.rmtree(folder)
        return made

    return write


LAYOUTS = {
    "plain.tsv": _separated("\t"),
    "reversed.tsv": lambda path, pairs: _separated("\t")(path, [pair[::-1] for pair in pairs]),
    "quoted.tsv": _quoted("\t"),
    "plain.tsv.gz": _separated("\t"),
    "plain.tsv.zst": _separated("\t"),
    "plain.tsv.xz": _separated("\t"),
    "plain.csv": _quoted(","),
    "wide.csv": _quoted(",", ("id", "source", "Hindi", "English"), lambda n, pair: (n, "news", *pair[::-1])),
    "pipes.txt": _separated(" ||| "),
    "aligned": _aligned,
    **{f"{shape}.jsonl": _jsonl(shape) for shape in RECORDS},
    "escaped.jsonl": _jsonl("messages", escaped=True),
    "array.json": _json(lambda rows: rows),
    "wrapped.json": _json(lambda rows: {"version": 1, "data": rows}),
    "translation.parquet": _parquet("translation"),
    "messages.parquet": _parquet("messages"),
    "translation.arrow": _arrow,
    "save_to_disk": _saved,
    "memory.tmx": _tmx,
    "plain.xlsx": _workbook,
    "aligned-folder": _aligned_folder,
    "shards": _shards,
    "aligned.zip": _archive("zip"),
    "aligned.tar.gz": _archive("gztar"),
}
"""Each is called with a path of that name and the pairs, and returns what to give as `--train`."""
