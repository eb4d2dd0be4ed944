"""Which test set each output translates, and which way."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from mi_kh_tulu.checking import TestSet
from mi_kh_tulu.errors import InputError
from mi_kh_tulu.scoring.outputs import Output
from mi_kh_tulu.text import language, named_language


class _Way(NamedTuple):
    test: int
    reverse: bool


@dataclass(frozen=True)
class Direction:
    name: str
    test: TestSet
    number: int
    """The place of its test set among all."""
    reverse: bool
    outputs: dict[str, Output]
    """By the name of the system."""

    @property
    def language(self) -> str | None:
        """The code of the references' language, if the test set or the outputs' names tell it."""
        if self.test.languages:
            return self.test.languages[0 if self.reverse else -1]
        is_stated = any(output.label == self.name for output in self.outputs.values())
        return language(self.name.rpartition("-")[2]).code if is_stated else None


class Assignment(NamedTuple):
    directions: list[Direction]
    systems: list[str]
    """In the order in which they were given."""
    notes: list[str]


def assign(outputs: Sequence[Output], tests: Sequence[TestSet], *, reverse: bool) -> Assignment:
    """`reverse` is for the outputs whose names do not give their way."""
    labels = [output.label if output.label and _is_direction(output.label, tests) else None for output in outputs]
    stated = list(dict.fromkeys(filter(None, labels)))
    is_unlabelled_test = len(tests) == 1 and not tests[0].languages
    if is_unlabelled_test and len(stated) > 1:
        raise InputError(
            f"the outputs are for {' and '.join(stated)}, but the languages of {tests[0].name} are not known; "
            "state them, in the order of its columns, with `Input(test, languages=…)`"
        )
    placed, notes = [], []
    for output, label in zip(outputs, labels, strict=True):
        if label and not is_unlabelled_test:
            way, problem = _way_of(label, tests), f"no test set is for {label}"
        else:
            is_stray = output.is_listed and stated and not label
            way = _Way(0, reverse) if len(tests) == 1 and not is_stray else None
            problem = "its name is not like SYSTEM.SRC-TGT.txt"
        if way:
            placed.append((output, label, way))
        elif output.is_listed:
            notes.append(f"{output.name} was not scored: {problem}")
        else:
            raise InputError(f"{output.name}: {problem}. {_choices(tests)}")
    if not placed:
        raise InputError(f"{notes[0]}, nor was any other file. {_choices(tests)}")
    systems = _system_names(placed)
    by_way: dict[_Way, dict[str, Output]] = defaultdict(dict)
    for system, (output, _, way) in zip(systems, placed, strict=True):
        by_way[way][system] = output
    names = {way: label for _, label, way in reversed(placed) if label}
    directions = [
        Direction(names.get(way) or _name(tests[way.test], way.reverse), tests[way.test], *way, by_way[way])
        for way in sorted(by_way)
    ]
    return Assignment(directions, list(dict.fromkeys(systems)), notes)


def _is_direction(label: str, tests: Sequence[TestSet]) -> bool:
    """`en-tcy` is one, and `beam-5` is not."""
    sides = label.split("-")
    return bool(_ways(label, tests)) or (len(sides) == 2 and all(map(named_language, sides)))


def _ways(label: str, tests: Sequence[TestSet]) -> list[_Way]:
    sides = label.lower().split("-")
    ways = [_Way(number, reverse) for reverse in (False, True) for number in range(len(tests))]

    def ordered(values: list[str], way: _Way) -> list[str]:
        return values[::-1] if way.reverse else values

    if by_config := [way for way in ways if ordered((tests[way.test].config or "").lower().split("-"), way) == sides]:
        return by_config[:1]
    codes = [language(side).code for side in sides]
    by_pair = [way for way in ways if len(codes) == 2 and ordered(tests[way.test].languages, way) == codes]
    # References alone tell only the target language.
    by_target = [_Way(n, False) for n, test in enumerate(tests) if not test.config and test.languages == codes[1:]]
    return by_pair or by_target


def _way_of(label: str, tests: Sequence[TestSet]) -> _Way | None:
    ways = _ways(label, tests)
    names = list(dict.fromkeys(tests[way.test].config or tests[way.test].name for way in ways))
    if len(names) > 1:
        raise InputError(
            f"{label} fits {' and '.join(names)}; give one of them only, or name the output after its config"
        )
    return ways[0] if ways else None


def _system_names(placed: Sequence[tuple[Output, str | None, _Way]]) -> list[str]:
    """The shortest names that tell apart the outputs of each direction."""
    ways = [way for _, _, way in placed]
    for names in zip(*(output.system_names(has_direction=bool(label)) for output, label, _ in placed), strict=True):
        keys = list(zip(names, ways, strict=True))
        if len(set(keys)) == len(keys):
            return list(names)
    doubled = [
        output.name for (output, _, _), key in zip(placed, keys, strict=True) if key == max(keys, key=keys.count)
    ]
    raise InputError(f"{' and '.join(doubled)} are the same system in the same direction")


def _name(test: TestSet, reverse: bool) -> str:
    if len(test.languages) == 2:
        return "-".join(test.languages[::-1] if reverse else test.languages)
    return f"{test.name} reversed" if reverse else test.name


def _choices(tests: Sequence[TestSet]) -> str:
    listed = ", ".join(_name(test, reverse=False) for test in tests)
    return f"The test sets are {listed}: put a direction in each output's name, or choose one test set or `config`"
