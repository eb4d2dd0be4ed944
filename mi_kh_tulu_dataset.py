"""The mi_kh_tulu dataset as a `datasets` builder, for a local release or one on the Hub.

`datasets` no longer runs loading scripts, so import this module and call `load`, or use the builder directly.
"""

from collections.abc import Iterator
from typing import Any

import datasets

from mi_kh_tulu.cards import describe_config, digest_of, in_listing_order
from mi_kh_tulu.errors import InputError
from mi_kh_tulu.files import PathLike
from mi_kh_tulu.release import KNOWN_CONFIGS, REPO, column_names, open_folder

__all__ = ["DEFAULT_BASE_PATH", "MiKhTuluDataset", "load"]

DEFAULT_BASE_PATH = f"hf://datasets/{REPO}"


class MiKhTuluDataset(datasets.GeneratorBasedBuilder):  # type: ignore[misc]
    """`base_path` is a release folder, a Hub repo id, or `hf://datasets/OWNER/NAME[@REVISION]`."""

    BUILDER_CONFIGS = [datasets.BuilderConfig(name) for name in KNOWN_CONFIGS]  # noqa: RUF012

    def __init__(self, config_name: str | None = None, base_path: PathLike | None = None, **kwargs: Any) -> None:
        self._folder = folder = open_folder(base_path or DEFAULT_BASE_PATH, allow_repo_id=True)
        folder.require_finished()
        self._name = config_name or in_listing_order(folder.manifest, folder.manifest.configs)[0]
        self._paths, self._arguments = folder.splits(self._name), (config_name, base_path, kwargs)
        if self._name not in KNOWN_CONFIGS:
            self.BUILDER_CONFIGS = []  # `datasets` then makes a config of any name.
        super().__init__(config_name=self._name, base_path=folder.name, hash=self._digest(), **kwargs)

    def _digest(self) -> str:
        """The cache key. Without it `datasets` would serve the rows of any earlier files."""
        if missing := [path for path in self._paths.values() if not self._folder.has(path)]:
            raise InputError(f"{self._folder.name} lacks {missing[0]}")
        fingerprints = [f"{split}:{self._folder.fingerprint(path)}" for split, path in self._paths.items()]
        return digest_of([*fingerprints, repr(self._info())])

    def _follow_edits(self) -> bool:
        if self._digest() == self.hash:
            return False
        config_name, base_path, kwargs = self._arguments
        MiKhTuluDataset.__init__(self, config_name, base_path, **kwargs)
        return True

    def download_and_prepare(self, *args: Any, **kwargs: Any) -> None:
        self._follow_edits()
        super().download_and_prepare(*args, **kwargs)

    def as_dataset(self, *args: Any, **kwargs: Any) -> Any:
        if self._follow_edits():
            super().download_and_prepare()
        return super().as_dataset(*args, **kwargs)

    def _info(self) -> datasets.DatasetInfo:
        config = self._folder.manifest.configs[self._name]
        return datasets.DatasetInfo(
            description=describe_config(self._folder.manifest, self._name),
            features=datasets.Features(
                {name: datasets.Value("string") for name in column_names(len(config.languages))}
            ),
            license=config.terms.license or "",
        )

    def _split_generators(self, dl_manager: datasets.DownloadManager) -> list[datasets.SplitGenerator]:
        is_streaming = getattr(dl_manager, "is_streaming", False)
        locate = self._folder.address if is_streaming else self._folder.local
        return [datasets.SplitGenerator(split, {"path": str(locate(path))}) for split, path in self._paths.items()]

    def _generate_examples(self, path: str) -> Iterator[tuple[int, dict[str, str]]]:
        names = list(self.info.features)
        # `datasets` replaces this module's `open` with one that streams. Quotes are ordinary text: QUOTE_NONE.
        with open(path, encoding="utf-8-sig", newline="\n") as file:  # noqa: PTH123
            for number, line in enumerate(file, 1):
                cells = line.removesuffix("\n").split("\t")
                if len(cells) != len(names) or "\r" in line:
                    raise InputError(f"{path}, line {number}: not {len(names)} cell(s) and an LF; run `verify`")
                yield number, dict(zip(names, cells, strict=True))


def load(
    config_name: str | None = None, base_path: PathLike | None = None, *, streaming: bool = False, **kwargs: Any
) -> datasets.DatasetDict | datasets.IterableDatasetDict:
    """All splits of one config. Other arguments, such as `cache_dir`, go to the builder."""
    builder = MiKhTuluDataset(config_name, base_path, **kwargs)
    if streaming:
        return datasets.IterableDatasetDict(builder.as_streaming_dataset())
    builder.download_and_prepare()
    return builder.as_dataset()
