"""Recipes: the TOML file that says how a release is built."""

import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from mi_kh_tulu.errors import InputError, unknown
from mi_kh_tulu.leaks import Policy
from mi_kh_tulu.release import SPLITS, TEST, TRAIN, VALIDATION, DataPath, Name, RepoId, layout


def _listed(value: Any) -> Any:
    return value if isinstance(value, list) else [value]


def _ascending(bounds: list[int]) -> list[int]:
    if len(bounds) != 2 or bounds[0] > bounds[1]:
        raise ValueError("must be two numbers, the smaller first")
    return bounds


def _script(name: str) -> str:
    from mi_kh_tulu.text import script_pattern

    script_pattern(name)
    return name


def _size(size: float) -> float:
    if size <= 0 or (isinstance(size, float) and size >= 1):
        raise ValueError("must be a count of rows, or a fraction between 0 and 1")
    return size


Count = Annotated[int, Field(ge=1)]
Bounds = Annotated[list[Annotated[int, Field(ge=0)]], AfterValidator(_ascending)]
Checksum = Annotated[str, Field(pattern="^[0-9a-fA-F]{64}$"), AfterValidator(str.lower)]
Size = Annotated[int | float, AfterValidator(_size)]


class Table(BaseModel):
    model_config = ConfigDict(strict=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, data: Any) -> Any:
        for key in data if isinstance(data, dict) else ():
            if key not in cls.model_fields:
                raise ValueError(unknown("key", key, cls.model_fields))
        return data


class Expected(Table):
    rows: int | None = None
    kept: int | None = None


class Source(Table):
    path: Annotated[list[str], BeforeValidator(_listed), Field(min_length=1, max_length=2)]
    name: str | None = None
    sha256: Annotated[list[Checksum], BeforeValidator(_listed)] = []
    license: str | None = None
    credit: str | None = None
    format: str | None = None
    delimiter: str | None = None
    columns: Annotated[list[str | int], BeforeValidator(_listed)] | None = None
    header: bool | None = None
    quoting: bool | None = None
    sheet: str | None = None
    skip_lines: dict[str, list[Count]] | list[Count] = []
    skip_blank_lines: bool = False
    exclude_rows: list[Bounds] = []
    expected: Expected = Expected()

    @model_validator(mode="after")
    def _fits_its_files(self) -> Self:
        if self.sha256 and len(self.sha256) != len(self.path):
            raise ValueError("give one sha256 for each path")
        for path in self.path:
            if path.startswith("hf://") and "@" not in path and not self.sha256:
                raise ValueError(f"pin {path} with a revision (hf://datasets/OWNER/NAME@REVISION/FILE) or a sha256")
        return self


def _sources(value: Any) -> Any:
    return [{"path": source} if isinstance(source, str) else source for source in _listed(value)]


Sources = Annotated[list[Source], BeforeValidator(_sources)]


class ScriptShare(Table):
    name: Annotated[str, AfterValidator(_script)]
    above: Annotated[float, Field(ge=0, lt=1)] = 0.2


class Filters(Table):
    dedup: bool = False
    length: Bounds | None = None
    target_script: ScriptShare | None = None
    identical: bool = False
    length_ratio: Annotated[float, Field(ge=1, allow_inf_nan=False)] | None = None


class SplitSizes(Table):
    validation: Size | None = None
    test: Size | None = None


class Config(Table):
    languages: Annotated[list[Name], Field(min_length=1, max_length=2)]
    description: str | None = None
    license: str | None = None
    credit: str | None = None
    redistribute: bool = True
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

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        given = bool(self.train or self.validation or self.test)
        if given == bool(self.sources):
            raise ValueError("give either `sources`, or `train`, `validation` and `test`")
        if self.split and given:
            raise ValueError("`split` divides `sources`; it cannot be used with `train`, `validation` or `test`")
        if self.test_size and not self.test:
            raise ValueError("`test_size` needs a `test` file; with `split`, give the size there")
        if len(self.languages) == 1 and (self.filters.identical or self.filters.length_ratio or self.alignment_model):
            raise ValueError("`identical`, `length_ratio` and `alignment_model` need two languages")
        return self

    def inputs(self) -> list[tuple[str, Source]]:
        """Each source, with the split that its rows start in."""
        splits = {TRAIN: self.train + self.sources, VALIDATION: self.validation, TEST: self.test}
        return [(split, source) for split, sources in splits.items() for source in sources]


class Thresholds(Table):
    near: float = Policy.near
    ngram: float = Policy.ngram
    jaccard: float = Policy.jaccard
    ngram_length: int = Policy.ngram_length


class Recipe(Table):
    name: str = "mi_kh_tulu_dataset"
    version: Name | None = None
    repo: RepoId | None = None
    description: str | None = None
    sample: bool = False
    out: str = "."
    seed: int = 42
    policy: str = Policy.name
    thresholds: Thresholds = Thresholds()
    frozen: bool = False
    configs: Annotated[dict[Name, Config], Field(min_length=1)]

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        self.leak_policy()
        owners = {name.lower(): "the release itself" for name in (layout.README, layout.INFOS, layout.MANIFEST)}
        owners |= dict.fromkeys((layout.PENDING, layout.RECIPE, layout.LOGS), "the release itself")
        for name, config in self.configs.items():
            config.frozen = self.frozen if config.frozen is None else config.frozen
            if config.frozen and (
                config.split or config.test_size or len(config.validation) > 1 or len(config.test) > 1
            ):
                raise ValueError(
                    f"{name} is frozen, so it takes one validation file and one test file as they are, "
                    "with no `split` or `test_size`"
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
