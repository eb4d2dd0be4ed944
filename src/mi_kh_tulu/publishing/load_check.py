"""Run as a program: does `load_dataset` give exactly the rows of a local release's files?"""

import sys
from pathlib import Path

import datasets
from datasets.commands import datasets_cli

from mi_kh_tulu.release import LocalFolder, column_names


def main(files: str, repo: str | None = None, revision: str | None = None) -> None:
    """Loads `repo` or else the files themselves, which must then pass `datasets-cli test` too."""
    if repo is None:
        # With a cache of its own, since `load_dataset` checks the declared sizes only when it builds one.
        sys.argv = ["datasets-cli", "test", files, "--all_configs", "--cache_dir", "test-cache"]
        datasets_cli.main()
    # The Hub's Parquet export lags behind a new commit, and it is the files themselves that are in question.
    datasets.config.USE_PARQUET_EXPORT = False
    folder = LocalFolder(Path(files))
    for config, record in folder.manifest.configs.items():
        loaded, splits = datasets.load_dataset(repo or files, config, revision=revision), folder.splits(config)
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
