"""The columns that each kind of trainer reads. A form is one row of `_FORMS`."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from string import Formatter
from typing import Any, ClassVar

from datasets import List, Translation, Value

from mi_kh_tulu.errors import InputError, unknown
from mi_kh_tulu.text import Language

Columns = dict[str, list[Any]]
Direction = tuple[Language, Language]
STRING = Value("string")
DEFAULT_FORMAT = "source_target"

# The languages are named inside a sentence. A bare `English:` would itself be a sentence, and match a word list.
_INSTRUCTION = "Translate from {source_language} into {target_language}:\n{source}"


@dataclass(frozen=True)
class Form(ABC):
    template: str = ""
    directions: tuple[Direction, ...] = ()
    """Of all the configs that are mixed."""
    default_template: ClassVar[str] = ""

    @abstractmethod
    def features(self) -> dict[str, Any]: ...

    @abstractmethod
    def columns(self, sources: list[str], targets: list[str], direction: Direction) -> Columns: ...

    def prompts(self, sources: list[str], direction: Direction) -> list[str]:
        source, target = direction
        names = {"source_language": source.name, "target_language": target.name}
        codes = {"src_lang": source.flores_code(), "tgt_lang": target.flores_code()}
        return [self.template.format(source=text, **names, **codes) for text in sources]


class _SourceTarget(Form):
    def features(self) -> dict[str, Any]:
        return {"source": STRING, "target": STRING}

    def columns(self, sources: list[str], targets: list[str], direction: Direction) -> Columns:
        return {"source": sources, "target": targets}


class _Translation(Form):
    def features(self) -> dict[str, Any]:
        if doubled := [source.code for source, target in self.directions if source == target]:
            raise InputError(f"the format 'translation' has one key for each language, but both sides are {doubled[0]}")
        return {"translation": Translation(list(self._empty_row()))}

    def columns(self, sources: list[str], targets: list[str], direction: Direction) -> Columns:
        first, second = (language.code for language in direction)
        empty = self._empty_row()
        return {"translation": [empty | {first: s, second: t} for s, t in zip(sources, targets, strict=True)]}

    def _empty_row(self) -> dict[str, str | None]:
        return dict.fromkeys(language.code for direction in self.directions for language in direction)


class _Messages(Form):
    default_template = _INSTRUCTION

    def features(self) -> dict[str, Any]:
        return {"messages": List({"role": STRING, "content": STRING})}

    def columns(self, sources: list[str], targets: list[str], direction: Direction) -> Columns:
        turns = zip(self.prompts(sources, direction), targets, strict=True)
        return {"messages": [[{"role": "user", "content": p}, {"role": "assistant", "content": t}] for p, t in turns]}


class _PromptCompletion(Form):
    default_template = _INSTRUCTION + "\n"  # TRL joins the two columns with nothing between them.

    def features(self) -> dict[str, Any]:
        return {"prompt": STRING, "completion": STRING}

    def columns(self, sources: list[str], targets: list[str], direction: Direction) -> Columns:
        return {"prompt": self.prompts(sources, direction), "completion": targets}


_FORMS: dict[str, type[Form]] = {
    DEFAULT_FORMAT: _SourceTarget,
    "translation": _Translation,
    "messages": _Messages,
    "prompt_completion": _PromptCompletion,
}


def form_of(name: str, template: str | None = None) -> Form:
    if name not in _FORMS:
        raise InputError(unknown("format", name, _FORMS))
    kind = _FORMS[name]
    if template is None:
        return kind(kind.default_template)
    if not kind.default_template:
        choices = " or ".join(repr(name) for name, kind in _FORMS.items() if kind.default_template)
        raise InputError(f"the format {name!r} has no prompt, so it takes no template; use {choices}")
    _check_template(template)
    return kind(template)


def _check_template(template: str) -> None:
    fields = ("source", "source_language", "target_language", "src_lang", "tgt_lang")
    try:
        used = {field for _, field, _, _ in Formatter().parse(template) if field is not None}
    except ValueError as error:
        raise InputError(f"the template is not valid ({error}); write a literal brace twice") from None
    if strange := sorted(used.difference(fields)):
        choices = ", ".join(f"{{{field}}}" for field in fields)
        raise InputError(f"the template has {{{strange[0]}}}; choose from {choices}, and write a literal brace twice")
    if "source" not in used:
        raise InputError("the template lacks {source}, the text to translate")
