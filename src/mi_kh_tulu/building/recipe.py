"""Recipes: the TOML file that says how a release is built."""

# ruff: noqa: RUF012 (pydantic copies a default for each instance)

import re
import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, ValidationError, model_validator

from mi_kh_tulu.corpus import ALL_SHEETS
from mi_kh_tulu.errors import InputError
from mi_kh_tulu.files import PathLike
from mi_kh_tulu.leaks import Policy
from mi_kh_tulu.quality import Filters
from mi_kh_tulu.release import SPLITS, TEST, TRAIN, VALIDATION, About, DataPath, Name, layout
from mi_kh_tulu.settings import Bounds, Table


def _listed(value: Any) -> Any:
    return value if isinstance(value, list) else [value]


def _link(address: str) -> str:
    if not re.fullmatch(r"https?://\S+", address):
        raise ValueError("must be an address that starts with https://")
    return address


def _size(size: float) -> float:
    if size <= 0 or (isinstance(size, float) and size >= 1):
        raise ValueError("must be a count of rows, or a fraction between 0 and 1")
    return size


Count = Annotated[int, Field(ge=1)]
Checksum = Annotated[str, Field(pattern="^[0-9a-fA-F]{64}$"), AfterValidator(str.lower)]
Link = Annotated[str, AfterValidator(_link)]
Size = Annotated[int | float, AfterValidator(_size)]


class Expected(Table):
    rows: int | None = None
    kept: int | None = None


class Licensed(Table):
    license: str | None = None
    license_name: str | None = None
    license_link: Link | None = None
    redistribute: bool | None = None
    credit: str | None = None


class Source(Licensed):
    path: Annotated[list[str], BeforeValidator(_listed), Field(min_length=1, max_length=2)]
    name: str | None = None
    sha256: Annotated[list[Checksum], BeforeValidator(_listed)] = []
    format: str | None = None
    delimiter: str | None = None
    columns: Annotated[list[str | int], BeforeValidator(_listed)] | None = None
    header: bool | None = None
    quoting: bool | None = None
    sheet: str | None = None
    skip_lines: dict[str, list[Count]] | list[Count] = []
    skip_blank_lines: bool = False
    exclude_rows: dict[str, list[Bounds]] | list[Bounds] = []
    filters: Filters = Filters()
    expected: Expected = Expected()

    @model_validator(mode="after")
    def _fits_its_files(self) -> Self:
        if self.sha256 and len(self.sha256) != len(self.path):
            raise ValueError("give one sha256 for each path")
        for path in self.path:
            if path.startswith("hf://") and "@" not in path and not self.sha256:
                raise ValueError(f"pin {path} with a revision (hf://datasets/OWNER/NAME@REVISION/FILE) or a sha256")
        return self


class AddedRows(Source):
    """The rows that were added to a released file by hand."""


def _sources(value: Any) -> Any:
    return [{"path": source} if isinstance(source, str) else source for source in _listed(value)]


Sources = Annotated[list[Source], BeforeValidator(_sources)]


class SplitSizes(Table):
    validation: Size | None = None
    test: Size | None = None


class Config(Licensed):
    languages: Annotated[list[Name], Field(min_length=1, max_length=2)]
    description: str | None = None
    citation: str | None = None
    homepage: str | None = None
    train: Sources = []
    validation: Sources = []
    test: Sources = []
    sources: Sources = []
    filters: Filters = Filters()
    alignment_model: str | None = None
    split: SplitSizes | None = None
    test_size: Count | None = None
    frozen: bool | None = None
    trust_columns: bool = False
    expected: Expected = Expected()
    files: dict[Literal["train", "validation", "test"], DataPath] = {}
    removed_rows: list[Checksum] = []
    added_rows: str | None = None

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        given = bool(self.train or self.validation or self.test)
        if given == bool(self.sources):
            raise ValueError("give either `sources`, or `train`, `validation` and `test`")
        if self.split and given:
            raise ValueError("`split` divides `sources`; it cannot be used with `train`, `validation` or `test`")
        if self.test_size and not self.test:
            raise ValueError("`test_size` needs a `test` file; with `split`, give the size there")
        if len(self.languages) == 1 and self.alignment_model:
            raise ValueError("`alignment_model` needs two languages")
        for filters in (self.filters, *(source.filters for _, source in self.inputs())):
            filters.check_width(len(self.languages))
        return self

    def inputs(self) -> list[tuple[str, Source]]:
        """Each source, with the split that its rows start in."""
        train = self.train + self.sources
        if self.added_rows:
            train.append(AddedRows(path=[self.added_rows], format="tsv", header=False, quoting=False))
        splits = {TRAIN: train, VALIDATION: self.validation, TEST: self.test}
        return [(split, source) for split, sources in splits.items() for source in sources]


class Thresholds(Table):
    near: float = Policy.near
    ngram: float = Policy.ngram
    jaccard: float = Policy.jaccard
    ngram_length: int = Policy.ngram_length


COPIED_KEYS = {*About.model_fields, "sample", "seed", "cross_leak"}
"""Those that a recipe and its manifest both have."""


class Recipe(Table, About):
    name: str = "mi_kh_tulu_dataset"
    sample: bool = False
    out: str = "."
    seed: int = 42
    policy: str = Policy.name
    thresholds: Thresholds = Thresholds()
    frozen: bool = False
    cross_leak: bool = True
    outside_tests: Sources = []
    outside_train: Sources = []
    erased: list[Checksum] = []
    configs: Annotated[dict[Name, Config], Field(min_length=1)]

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        self.leak_policy()
        for source in self.outside_tests + self.outside_train:
            if source.filters.model_fields_set:
                raise ValueError("`outside_tests` and `outside_train` are used whole, so they take no `filters`")
            if source.exclude_rows and (source.sheet == ALL_SHEETS or isinstance(source.exclude_rows, dict)):
                raise ValueError("to leave out rows of an outside workbook, give each sheet as a source of its own")
        owners = {name.lower(): "the release itself" for name in (layout.README, layout.INFOS, layout.MANIFEST)}
        owners |= dict.fromkeys((layout.PENDING, layout.RECIPE, layout.LOGS), "the release itself")
        for name, config in self.configs.items():
            config.frozen = self.frozen if config.frozen is None else config.frozen
            if config.frozen and (config.test_size or len(config.validation) > 1 or len(config.test) > 1):
                raise ValueError(
                    f"{name} is frozen, so it takes one validation file and one test file as they are, "
                    "with no `test_size`. Leave `frozen` out: every rebuild keeps the released splits anyway"
                )
            for path in (self.data_path(name, split).lower() for split in SPLITS):
                if owner := owners.get(path) or owners.get(path.split("/")[0]):
                    raise ValueError(f"{name} would write {path}, which clashes with {owner}")
                owners[path] = name
        return self

    def leak_policy(self) -> Policy:
        return Policy(self.policy, **self.thresholds.model_dump())

    def data_path(self, config: str, split: str) -> str:
        return {str(key): path for key, path in self.configs[config].files.items()}.get(split) or layout.data_path(
            config, split
        )


def recipe_file(recipe: PathLike) -> Path:
    return Path(recipe, layout.RECIPE) if Path(recipe).is_dir() else Path(recipe)


def read_recipe(path: Path) -> Recipe:
    if not path.is_file():
        raise InputError(f"{path}: no such recipe; `mi-kh-tulu init DIR` starts one")
    try:
        return Recipe.model_validate(tomllib.loads(path.read_text("utf-8-sig")))
    except ValidationError as error:
        fault = error.errors()[0]
        where = ".".join(str(part) for part in fault["loc"] if "[" not in str(part))
        problem = fault["msg"].removeprefix("Value error, ")
        if fault["type"] == "string_pattern_mismatch" and layout.NAME in problem:
            problem = f"{fault['input']!r} must be a plain name of letters, digits, '.', '-' and '_'"
        raise InputError(f"{path}: {where and where + ': '}{problem}") from None
    except UnicodeDecodeError:
        raise InputError(f"{path}: not UTF-8 text; save the file as UTF-8") from None
    except (tomllib.TOMLDecodeError, InputError) as error:
        raise InputError(f"{path}: {error}") from None
