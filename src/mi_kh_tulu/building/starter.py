"""Write a first recipe for someone's spreadsheets and other corpora."""

import re
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import tomlkit

from mi_kh_tulu.corpus import COMPRESSIONS, Corpus, InputFile, ReadOptions, open_files, paths_in
from mi_kh_tulu.errors import InputError
from mi_kh_tulu.files import PathLike, write_whole
from mi_kh_tulu.release import KNOWN_CONFIGS, RAW, RECIPE, TEST, TRAIN, VALIDATION, is_released_file, languages_of
from mi_kh_tulu.remote import Fetcher, is_remote
from mi_kh_tulu.text import language, named_language

_SPLIT_OF_WORD = dict.fromkeys(("val", "valid", "validation", "dev"), VALIDATION)
_SPLIT_OF_WORD |= dict.fromkeys(("test", "devtest", "benchmark"), TEST)
_HELD_OUT = 0.05


class UnknownLanguagesError(InputError):
    """Callers add the option that states them."""


@dataclass(frozen=True)
class _Input:
    paths: list[Path]
    """One file, or two that are line-aligned."""
    languages: list[str]

    @property
    def split(self) -> str:
        words = set(re.findall("[a-z]+", self.paths[0].name.lower()))
        named = {_SPLIT_OF_WORD[word] for word in words & _SPLIT_OF_WORD.keys()}
        return named.pop() if len(named) == 1 and TRAIN not in words else TRAIN


def start_recipe(sources: Sequence[PathLike], languages: Sequence[str] | None, stage: Path, root: Path) -> list[str]:
    """Write the recipe, and copies of the files that are not in `root` already, into `stage`. Returns notes."""
    if languages is not None and (isinstance(languages, str) or len(languages) not in (1, 2)):
        raise InputError(f"give two languages, or one for monolingual text, not {languages!r}")
    stated = [language(label).code for label in languages or ()]
    configs: dict[str, tuple[list[str], list[_Input]]] = {}
    notes = []
    for paths in _corpora(sources, stated):
        try:
            found = _Input(paths, _languages_in(paths, stated))
        except InputError as error:
            if not stated or len(paths) > 2:
                raise UnknownLanguagesError(str(error)) from None
            found = _Input(paths, stated)
            notes.append(f"Before you build, mend this source in the recipe: {error}")
        codes = stated or _in_usual_order(found.languages, [order for order, _ in configs.values()])
        name = _config_name(codes)
        configs.setdefault(name, (codes, []))[1].append(found)
        role = "" if found.split == TRAIN else f", as its {found.split} split"
        notes.append(f"{' and '.join(path.name for path in paths)}: {name}{role}")
    tables = [_table(name, codes, inputs, stage, root) for name, (codes, inputs) in configs.items()]
    heading = f'name = {tomlkit.string(root.resolve().name).as_string()}\n# version = "1.0.0"\n'
    write_whole(stage / RECIPE, "\n".join([heading, *tables]).encode())
    return notes


def _corpora(sources: Sequence[PathLike], stated: list[str]) -> list[list[Path]]:
    """Files such as `a.en` and `a.tcy` are one corpus, even if a shell has listed them apart."""
    groups: dict[str, list[Path]] = {}
    for source in dict.fromkeys(map(str, sources)):
        addresses = [source] if is_remote(source) else map(str, paths_in(source))
        paths = [Fetcher().fetch(address) for address in addresses]
        bare = paths[0].with_suffix("") if paths[0].suffix.lower() in COMPRESSIONS else paths[0]
        is_side = len(paths) == 1 and named_language(bare.suffix[1:])
        groups.setdefault(str(bare.with_suffix("")) if is_side else source, []).extend(paths)
    corpora = list(groups.values())
    if len(stated) == len(corpora) == 2 and all(map(_is_one_column, corpora)):
        corpora = [corpora[0] + corpora[1]]
    return [_in_stated_order(paths, stated) for paths in corpora]


def _in_stated_order(paths: list[Path], stated: list[str]) -> list[Path]:
    named = {known.code: path for path in paths for known in map(named_language, path.name.split(".")) if known}
    ordered = [named[code] for code in stated if code in named]
    return ordered if stated and len(set(ordered)) == len(stated) else paths


def _opened(paths: list[Path], stated: list[str]) -> Corpus:
    corpus = open_files([InputFile(path) for path in paths], ReadOptions(languages=tuple(stated) or None))
    if next(corpus.chunks(), None) is None:
        raise corpus.empty()
    return corpus


def _is_one_column(paths: list[Path]) -> bool:
    try:
        return len(_opened(paths, []).languages) == 1
    except InputError:
        return False


def _languages_in(paths: list[Path], stated: list[str]) -> list[str]:
    corpus = _opened(paths, stated)
    if not stated and not all(corpus.languages):
        raise InputError(f"{corpus.name}: no header names the language of each column ({corpus.description})")
    return stated or list(filter(None, corpus.languages))


def _in_usual_order(codes: Sequence[str], taken: list[list[str]]) -> list[str]:
    """So that files with their columns either way round join one config, and English is the source."""
    orders = [*taken, *map(languages_of, KNOWN_CONFIGS), sorted(codes, key=lambda code: code != "en")]
    return next(order for order in orders if sorted(order) == sorted(codes))


def _config_name(codes: list[str]) -> str:
    known = (name for name in KNOWN_CONFIGS if languages_of(name) == codes)
    name = re.sub("[^a-z0-9]+", "_", language(codes[-1]).name.lower()).strip("_")
    return next(known, f"{codes[0] if len(codes) == 2 else 'mono'}-{name}")


def _table(name: str, codes: list[str], inputs: list[_Input], stage: Path, root: Path) -> str:
    lines = [f"[configs.{tomlkit.key(name).as_string()}]", f"languages = {tomlkit.item(codes).as_string()}"]
    lines += ['# license = "cc-by-4.0"  # `push` needs one.', '# credit = ""', "# filters = { dedup = true }"]
    is_split = any(found.split != TRAIN for found in inputs)
    for split in (TRAIN, VALIDATION, TEST):
        if entries := [f"  {_source(found, codes, stage, root)}," for found in inputs if found.split == split]:
            lines += [f"{split if is_split else 'sources'} = [", *entries, "]"]
    if not is_split:
        held_out = (VALIDATION, TEST) if len(codes) == 2 else (VALIDATION,)
        lines.append(f"split = {{ {', '.join(f'{split} = {_HELD_OUT}' for split in held_out)} }}")
    return "\n".join(lines) + "\n"


def _source(found: _Input, codes: list[str], stage: Path, root: Path) -> str:
    addresses = [_placed(path, stage, root) for path in found.paths]
    if len(addresses) == 2 and found.languages != codes:
        addresses.reverse()
    source = tomlkit.inline_table()
    source["path"] = addresses if len(addresses) == 2 else addresses[0]
    if is_released_file(found.paths[0]):  # Its copy would not be known for one.
        source.update(header=False, quoting=False)
    return f"{{ {source.as_string()[1:-1]} }}"


def _placed(path: Path, stage: Path, root: Path) -> str:
    """The file's address in the recipe."""
    if path.resolve().is_relative_to(root.resolve()):
        return path.resolve().relative_to(root.resolve()).as_posix()
    names = (f"{RAW}/{number}/{path.name}" if number > 1 else f"{RAW}/{path.name}" for number in count(1))
    address = next(name for name in names if not (stage / name).exists())
    (stage / address).parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(path, stage / address)
    return address
