"""Turn hand edits to data files into recipe keys, so that every later build makes the same edits."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from mi_kh_tulu.building.private_rows import cells_of, parse_entry
from mi_kh_tulu.building.recipe import AddedRows, Config
from mi_kh_tulu.building.recipe_record import record_keys
from mi_kh_tulu.building.sources import SourceRows, read_source
from mi_kh_tulu.errors import InputError
from mi_kh_tulu.files import write_whole
from mi_kh_tulu.release import RAW, SPLITS, TRAIN, LocalFolder, log_path
from mi_kh_tulu.remote import Fetcher
from mi_kh_tulu.text import Forms

_ADDED_ROWS = RAW + "/added-by-hand/{}.tsv"


def pending_edits(folder: LocalFolder) -> dict[str, list[str]]:
    """By config: the splits whose accepted edits are not in the recipe yet."""
    edits, pending = folder.manifest.edits, defaultdict(list)
    for name in folder.manifest.configs:
        for split, path in folder.splits(name).items():
            if path in edits and not edits[path].in_recipe and folder.has(path):
                pending[name].append(split)
    return dict(pending)


def take_into_recipe(folder: LocalFolder, recipe: Path, name: str, config: Config, fetcher: Fetcher) -> None:
    """The pending edits of one config. The caller saves the manifest."""
    splits = pending_edits(folder)[name]
    _EditedConfig(folder, name, config, fetcher).write_into(recipe, splits)
    record_keys(folder.manifest, recipe, ("removed_rows", "added_rows"))
    for split in splits:
        folder.manifest.edits[folder.splits(name)[split]].in_recipe = True


class _EditedConfig:
    """The file as it was built is gone. But it held each input row that is in no log, so the edit can be worked out.

    A row is its cleaned cells, joined by a tab.
    """

    def __init__(self, folder: LocalFolder, name: str, config: Config, fetcher: Fetcher) -> None:
        self._folder, self._name, self._config, self._fetcher = folder, name, config, fetcher
        self._files, manifest = folder.splits(name), folder.manifest
        self._built = {record.sha256 for path in self._files.values() if (record := manifest.as_built(path))}
        self._inputs = {file.file: file.sha256 for source in manifest.configs[name].sources for file in source.inputs}
        for path in self._files.values() if manifest.adopted else ():
            self._inputs[f"{RAW}/{path}"] = (manifest.as_built(path) or manifest.outputs[path]).sha256
        logs = (folder.read(log_path(name, split)) or b"" for split in SPLITS)
        self._logged = [entry.row for log in logs for entry in map(parse_entry, log.splitlines()) if entry]
        self._unknown: list[str] = []
        """Inputs that have changed since the build, so that we do not know which rows they gave."""

    def write_into(self, recipe: Path, edited: Collection[str]) -> None:
        config, removed, added = self._config, set(self._config.removed_rows), None
        for splits in [SPLITS] if config.sources else [[split] for split in edited]:
            rows = [row for split in splits for row in self._released(split)]
            expected, found = Counter(self._expected(splits)), Counter(rows)
            # A digest removes every copy of a row, so the copies that remain count as added.
            removed |= {_digest(row) for row in expected - found}
            expected = Counter({row: count for row, count in expected.items() if _digest(row) not in removed})
            if self._unknown and (expected != found or removed != set(config.removed_rows)):
                raise self._cannot_tell(edited)
            if TRAIN in splits:
                added = [*_beyond(rows, expected), *self._added_and_dropped(recipe, found)]
        _save(recipe, self._name, config, removed, added)

    def _released(self, split: str) -> Iterator[str]:
        if split in self._files and self._folder.has(self._files[split]):
            for chunk in self._folder.corpus(self._name, split).chunks():
                columns = (Forms(column).cleaned.to_strings() for column in chunk.rows.columns)
                yield from map("\t".join, zip(*columns, strict=True))

    def _expected(self, splits: Collection[str]) -> Iterator[str]:
        config, places = self._config, {row[:2] for row in self._logged}
        for split, source in config.inputs():
            if split in splits and not isinstance(source, AddedRows):
                read = read_source(
                    source, config.languages, self._fetcher, frozen=bool(config.frozen) and split != TRAIN
                )
                is_copy = read.inputs[0].sha256 in self._built  # Then the logs, if any, are about other files.
                last_line = float("inf") if is_copy else self._last_line_built(read)
                for row in read.rows.to_list():
                    if row.line <= last_line and (is_copy or row[:2] not in places):
                        yield "\t".join(cells_of(row))

    def _last_line_built(self, read: SourceRows) -> float:
        """How much of a source the build saw: all of it, none of it, or the lines before those appended since."""
        last_lines = []
        for file, path in zip(read.inputs, read.paths, strict=True):
            if file.file not in self._inputs:
                return 0
            if file.sha256 != self._inputs[file.file]:
                if lines := _lines_with_checksum(path, self._inputs[file.file]):
                    last_lines.append(lines)
                else:
                    self._unknown.append(file.file)
        return last_lines[0] if last_lines else float("inf")

    def _added_and_dropped(self, recipe: Path, found: Collection[str]) -> list[str]:
        """Rows that were added earlier, and that a build dropped. They stay inputs, and so stay logged."""
        if not self._config.added_rows:
            return []
        logged = {"\t".join(cells_of(row)) for row in self._logged}
        rows = (recipe.parent / self._config.added_rows).read_bytes().decode().split("\n")[:-1]
        return [row for row in rows if row in logged and row not in found]

    def _cannot_tell(self, edited: Collection[str]) -> InputError:
        source = self._unknown[0]
        files = " and ".join(str(self._folder.local(self._files[split])) for split in edited)
        return InputError(
            f"both {files} and its input {source} have changed since the build, so the rows that were edited by hand "
            f"cannot be told from the others. Put {source} back as it was, run `card`, and change it again; or make "
            f"the same edit in {source}, delete {files}, and build"
        )


def _digest(row: str) -> str:
    return hashlib.sha256(row.encode()).hexdigest()


def _beyond(rows: Sequence[str], expected: Counter[str]) -> Iterator[str]:
    """The rows that `expected` does not account for, in order."""
    seen: Counter[str] = Counter()
    for row in rows:
        seen[row] += 1
        if seen[row] > expected[row]:
            yield row


def _lines_with_checksum(path: Path, checksum: str) -> int:
    """How many first lines of a file have this SHA-256 together, or 0."""
    digest = hashlib.sha256()
    with path.open("rb") as file:
        for count, line in enumerate(file, 1):
            digest.update(line)
            if digest.hexdigest() == checksum:
                return count
    return 0


def _save(recipe: Path, name: str, config: Config, removed: set[str], added: list[str] | None) -> None:
    import tomlkit

    document = tomlkit.parse(recipe.read_bytes().decode("utf-8-sig"))
    table = document.item("configs")[name]  # type: ignore[index]
    if removed:
        table["removed_rows"] = tomlkit.item(sorted(removed)).multiline(True)
    if added:
        table["added_rows"] = file = config.added_rows or _ADDED_ROWS.format(name)
        write_whole(recipe.parent / file, "".join(f"{row}\n" for row in added).encode())
    elif added is not None:
        table.pop("added_rows", None)
    write_whole(recipe, tomlkit.dumps(document).encode())
