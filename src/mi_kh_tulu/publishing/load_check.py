"""Run as a program: does `load_dataset` give exactly the rows of a local release's files?"""

import sys
from pathlib import Path

import datasets

from mi_kh_tulu.release import LocalFolder, column_names


def main(files: str, location: str, revision: str | None = None) -> None:
    # The Hub's Parquet export lags behind a new commit, and it is the files themselves that are in question.
    datasets.config.USE_PARQUET_EXPORT = False
    folder = LocalFolder(Path(files))
    for config, record in folder.manifest.configs.items():
        loaded, splits = datasets.load_dataset(location, config, revision=revision), folder.splits(config)
        if set(loaded) != set(splits):
            sys.exit(f"{config} has the splits {sorted(loaded)}, not {sorted(splits)}")
        for split, path in splits.items():
            names = column_names(len(record.languages))
            rows = (row for batch in loaded[split].iter(10_000) for row in zip(*map(batch.get, names), strict=True))
            with folder.local(path).open(encoding="utf-8", newline="\n") as file:
                for number, (line, row) in enumerate(zip(file, rows, strict=True), 1):
                    if tuple(line.removesuffix("\n").split("\t")) != row:
                        sys.exit(f"{path}, line {number} loads as {row}")


if __name__ == "__main__":
    main(*sys.argv[1:])
