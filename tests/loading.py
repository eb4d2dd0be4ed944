import json
import re

import datasets
from helpers import tsv

from mi_kh_tulu_dataset import load


def rows_of(split):
    return [tuple(row.values()) for row in split]


def assert_loads_three_ways(folder):
    """Through the YAML, the builder and the card's pandas snippet, cell for cell as in the files."""
    folder = folder.resolve()
    snippet = re.search(r"```python\n(import pandas.*?)```", (folder / "README.md").read_text("utf-8"), re.DOTALL)[1]
    for name, config in json.loads((folder / "release.json").read_text("utf-8"))["configs"].items():
        paths = {split: folder / record["path"] for split, record in config["splits"].items()}
        expected = {split: tsv(path) for split, path in paths.items()}
        columns = ["source", "target"] if len(config["languages"]) == 2 else ["text"]
        for streaming in (False, True):
            for loaded in (
                datasets.load_dataset(str(folder), name, streaming=streaming),
                load(name, folder, streaming=streaming),
            ):
                assert isinstance(loaded, datasets.IterableDatasetDict if streaming else datasets.DatasetDict)
                assert {split: rows_of(rows) for split, rows in loaded.items()} == expected
                assert list(loaded["train"].features) == columns
        for split, path in paths.items():
            names = {}
            exec(re.sub(r"names=\[.*?\]", f"names={columns}", re.sub(r'"\S+\.tsv"', repr(str(path)), snippet)), names)
            assert list(names["frame"].itertuples(index=False, name=None)) == expected[split]
