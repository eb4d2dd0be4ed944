"""The mi_kh_tulu dataset as a `datasets` builder, for a local release or one on the Hub.

`datasets` no longer runs loading scripts, so import this module and call `load`, or use the builder directly.
"""

import io
from collections.abc import Iterator, Sequence
from typing import Any

import datasets

from mi_kh_tulu.cards import describe_config, digest_of, in_listing_order
from mi_kh_tulu.errors import InputError
from mi_kh_tulu.files import PathLike
from mi_kh_tulu.loading import DEFAULT_FORMAT, Part, form_of, mix
from mi_kh_tulu.release import KNOWN_CONFIGS, REPO, Folder, column_names, open_folder
from mi_kh_tulu.remote import Token

__all__ = ["DEFAULT_BASE_PATH", "MiKhTuluDataset", "load"]

DEFAULT_BASE_PATH = f"hf://datasets/{REPO}"


class MiKhTuluDataset(datasets.GeneratorBasedBuilder):  # type: ignore[misc]
    """`base_path` is a release folder, a Hub repo id, or `hf://datasets/OWNER/NAME[@REVISION]`."""

    BUILDER_CONFIGS = [datasets.BuilderConfig(name) for name in KNOWN_CONFIGS]  # noqa: RUF012

    def __init__(
        self,
        config_name: str | None = None,
        base_path: PathLike | Folder | None = None,
        *,
        revision: str | None = None,
        token: Token = None,
        **kwargs: Any,
    ) -> None:
        self._folder = folder = base_path if isinstance(base_path, Folder) else _open(base_path, revision, token)
        self._name = config_name or in_listing_order(folder.manifest, folder.manifest.configs)[0]
        self._paths = folder.splits(self._name)
        self._arguments = {
            "config_name": config_name,
            "base_path": base_path,
            "revision": revision,
            "token": token,
            **kwargs,
        }
        self.languages = folder.manifest.configs[self._name].languages
        if self._name not in KNOWN_CONFIGS:
            self.BUILDER_CONFIGS = []  # `datasets` then makes a config of any name.
        super().__init__(config_name=self._name, base_path=folder.name, hash=self._digest(), token=token, **kwargs)

    def _digest(self) -> str:
        """The cache key. Without it `datasets` would serve the rows of any earlier files."""
        if missing := [path for path in self._paths.values() if not self._folder.has(path)]:
            raise InputError(f"{self._folder.name} lacks {missing[0]}")
        fingerprints = [f"{split}:{self._folder.fingerprint(path)}" for split, path in self._paths.items()]
        return digest_of([*fingerprints, repr(self._info())])

    def _follow_edits(self) -> bool:
        if self._digest() == self.hash:
            return False
        MiKhTuluDataset.__init__(self, **self._arguments)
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
        if not getattr(dl_manager, "is_streaming", False):
            for path in self._paths.values():
                self._folder.local(path)  # Into the Hub's cache, which `stream` reads first.
        return [datasets.SplitGenerator(split, {"path": path}) for split, path in self._paths.items()]

    def _generate_examples(self, path: str) -> Iterator[tuple[int, dict[str, str]]]:
        names = list(self.info.features)
        # Quotes are ordinary text: QUOTE_NONE.
        with io.TextIOWrapper(self._folder.stream(path), encoding="utf-8-sig", newline="\n") as file:
            for number, line in enumerate(file, 1):
                cells = line.removesuffix("\n").split("\t")
                if len(cells) != len(names) or "\r" in line:
                    where = f"{self._folder.name}/{path}, line {number}"
                    raise InputError(f"{where}: not {len(names)} cell(s) and an LF; run `verify`")
                yield number, dict(zip(names, cells, strict=True))


def load(
    config_name: str | Sequence[str] | None = None,
    base_path: PathLike | None = None,
    *,
    format: str = DEFAULT_FORMAT,
    template: str | None = None,
    both_directions: bool = False,
    streaming: bool = False,
    revision: str | None = None,
    token: Token = None,
    **kwargs: Any,
) -> datasets.DatasetDict | datasets.IterableDatasetDict:
    """All splits of one config, or of a list of them mixed. Other arguments, such as `cache_dir`, go to the builder.

    `format` is `source_target`, `translation`, `messages` or `prompt_completion`; the last two take a `template`.
    A list of configs, or `both_directions`, adds the columns `src_lang` and `tgt_lang`.
    """
    form = form_of(format, template)
    names = [config_name] if config_name is None or isinstance(config_name, str) else list(config_name)
    if not names:
        raise InputError("the list of configs is empty")
    folder = _open(base_path, revision, token)  # Once, so that all configs come from one commit.
    parts = [_part(MiKhTuluDataset(name, folder, **kwargs), streaming) for name in names]
    labelled = both_directions or names != [config_name]
    if labelled or format != DEFAULT_FORMAT:
        splits = mix(parts, form, both_directions=both_directions, labelled=labelled)
    else:
        splits = parts[0].splits
    return datasets.IterableDatasetDict(splits) if streaming else datasets.DatasetDict(splits)


def _open(base_path: PathLike | None, revision: str | None, token: Token) -> Folder:
    folder = open_folder(base_path or DEFAULT_BASE_PATH, allow_repo_id=True, revision=revision, token=token)
    folder.require_finished()
    return folder


def _part(builder: MiKhTuluDataset, streaming: bool) -> Part:
    if not streaming:
        builder.download_and_prepare()
    splits = builder.as_streaming_dataset() if streaming else builder.as_dataset()
    return Part(builder.config.name, builder.languages, splits)
