"""Choose the one or two columns that hold a table's sentences, by their names and by what they hold."""

from collections.abc import Callable, Sequence

from mi_kh_tulu.corpus.choosing.contents import TEXT, Content, content_of
from mi_kh_tulu.corpus.options import ReadOptions
from mi_kh_tulu.corpus.values import names as vocabulary
from mi_kh_tulu.corpus.values.leaves import numbered
from mi_kh_tulu.errors import InputError, unknown
from mi_kh_tulu.text import language, main_script, script_code

HEAD_ROWS = 200
_SHOWN_COLUMNS, _SHOWN_CHARACTERS = 20, 60
_ALIGNED = "A tab separates columns, and two line-aligned files are written as one path, `a.en,a.tcy`"
_PARTNERS = ({"source", "target"}, {"src", "tgt"}, {"src", "trg"}, {"input", "output"})


class Choice:
    """`picks` are the positions, from 0, of the source and target columns, or of the one column of text.

    A column without a name has an empty one. `among` limits the guess, and `paths` are further names for `columns`.
    """

    def __init__(
        self,
        corpus: str,
        names: Sequence[str],
        samples: Sequence[Sequence[str]],
        options: ReadOptions,
        among: Sequence[int] | None = None,
        paths: Sequence[str] | None = None,
    ) -> None:
        self.corpus, self._names, self._samples, self._options = corpus, list(names), samples, options
        self._full_names = paths or names
        self._contents = list(map(content_of, names, samples))
        self._codes = [language(label).code for label in options.languages or ()]
        given = tuple(map(self._find, options.columns or ()))
        if len(set(given)) < len(given):
            raise InputError(f"{corpus}: the same column is named twice")
        if options.is_verbatim and len(names) <= 2:
            given = given or tuple(range(len(names)))
        self.picks = given or self._guess(self._candidates(among or range(len(names)), keeps_all=bool(among)))
        needed = (len(self._codes),) if self._codes else (1, 2)
        if len(self.picks) not in needed:
            raise self._ambiguous(" or ".join(map(str, needed)))

    @property
    def description(self) -> str:
        labels = [repr(self._names[column]) if self._names[column] else str(column + 1) for column in self.picks]
        return f"{'columns' if len(labels) > 1 else 'column'} {' and '.join(labels)}"

    @property
    def passed_over(self) -> list[str]:
        """The other columns of text."""
        others = [column for column, content in enumerate(self._contents) if content in TEXT]
        return [self._names[column] or numbered(column) for column in others if column not in self.picks]

    @property
    def languages(self) -> tuple[str | None, ...]:
        named = [vocabulary.language_in(self._names[column]) for column in self.picks]
        return tuple(known.code if known else None for known in named)

    @property
    def empty(self) -> list[int]:
        """The other columns that have held nothing so far."""
        return [n for n, content in enumerate(self._contents) if content is Content.NOTHING and n not in self.picks]

    def add_column(self, name: str) -> None:
        self._names.append(name)
        self._contents.append(Content.NOTHING)

    def watch(self, sample_of: Callable[[int], Sequence[str]]) -> None:
        """Look at later rows: a column of corrections is mostly empty."""
        for column in self.empty:
            self._contents[column] = content_of(self._names[column], sample_of(column))

    def _find(self, column: str | int) -> int:
        if isinstance(column, int):
            if not 1 <= column <= len(self._names):
                count = len(self._names)
                raise InputError(f"{self.corpus} has no column {column}: its columns are numbered 1 to {count}")
            return column - 1
        wanted = column.strip().lower()
        paths = [path.lower() for path in self._full_names]
        matching = [n for n, path in enumerate(paths) if path == wanted]
        matching = matching or [n for n, path in enumerate(paths) if f".{wanted}." in f".{path}." and "." in path]
        if len(matching) != 1:
            several = f"{column!r} names several columns ({', '.join(self._full_names[n] for n in matching)})"
            problem = several if matching else unknown("column", column, filter(None, self._names))
            raise InputError(f"{self.corpus}: {problem}")
        return matching[0]

    def _candidates(self, columns: Sequence[int], *, keeps_all: bool) -> list[int]:
        names, contents = self._names, self._contents
        if keeps_all:
            return list(columns)
        plausible = [n for n in columns if vocabulary.last_word(names[n]) not in vocabulary.NOTES]
        plausible = [
            n for n in plausible if contents[n] is Content.SENTENCES or not vocabulary.is_bookkeeping(names[n])
        ]
        # Beside a named column of sentences, another may be empty for now, or hold a short list of numbers.
        named = [n for n in plausible if vocabulary.names_sentences(names[n])]
        texts = [n for n in plausible if contents[n] in TEXT or (n in named and self._is_trusted(n, named))]
        has_sentences = any(contents[n] is Content.SENTENCES for n in texts)
        if len(texts) >= 2 or (has_sentences and (len(columns) > 2 or self._has_rows(3))):
            return texts
        # In so few or such short rows, text cannot be told from ids and labels.
        filled = [n for n in plausible if contents[n] is not Content.NOTHING]
        if len(columns) <= 2 and not any(names):
            return plausible
        return filled if len(filled) <= 2 or not texts else texts

    def _has_rows(self, count: int) -> bool:
        return max(map(len, self._samples)) >= count

    def _is_trusted(self, column: int, named: list[int]) -> bool:
        """A lone `source` that holds labels says where the text is from."""
        name = self._names[column].strip().lower()
        others = {self._names[n].strip().lower() for n in named}
        return name not in ("source", "src") or any(name in pair and pair <= others for pair in _PARTNERS)

    def _guess(self, columns: list[int]) -> tuple[int, ...]:
        words = {n: set(vocabulary.words_of(self._names[n])) for n in columns}

        def only(found: list[int]) -> list[int]:
            return found if len(found) == 1 else []

        in_language = [only([n for n in columns if self._is_in(n, code)]) for code in self._codes]
        plain = only([n for n in columns if words[n] and words[n] <= vocabulary.TEXT])
        if len(self._codes) == 1:
            return tuple(in_language[0] or plain or self._with_sentences(columns, 1))
        if in_language and all(in_language) and in_language[0] != in_language[1]:
            return *in_language[0], *in_language[1]
        roles = [only([n for n in columns if words[n] & role]) for role in (vocabulary.SOURCE, vocabulary.TARGET)]
        source, target = (known or role for known, role in zip(in_language or [[], []], roles, strict=True))
        named = [n for n in columns if vocabulary.names_sentences(self._names[n])]
        if source and target and source != target:
            are_partners = any(pair <= words[source[0]] | words[target[0]] for pair in _PARTNERS)
            if are_partners or set(named) <= {*source, *target}:
                return *source, *target
        if plain and not self._codes and set(columns) == {*plain, *source}:
            return tuple(plain)  # Beside "text" alone, "source" tells where the text is from.
        if len(named) == 2:
            columns = named
        return tuple(sorted(self._with_sentences(columns, 2), key=lambda n: (n in target) - (n in source)))

    def _is_in(self, column: int, code: str) -> bool:
        name = self._names[column]
        return any(language(word).code == code for word in (name, *vocabulary.words_of(name)) if word)

    def _with_sentences(self, columns: list[int], count: int) -> list[int]:
        """Leave out columns of single ASCII words, such as topics, if just enough columns of sentences remain."""
        sentences = [n for n in columns if self._contents[n] is Content.SENTENCES]
        others = [cell for n in columns if n not in sentences for cell in self._samples[n]]
        are_tags = all(cell.isascii() and len(cell.split()) <= 1 for cell in others)
        has_names = any(vocabulary.names_sentences(self._names[n]) for n in columns if n not in sentences)
        return sentences if len(sentences) == count == 2 and are_tags and not has_names else columns

    def _ambiguous(self, needed: str) -> InputError:
        lines = [f"{self.corpus}: found {len(self.picks)} column(s) of text where {needed} are needed:"]
        for column, (name, sample) in enumerate(zip(self._names[:_SHOWN_COLUMNS], self._samples, strict=False)):
            cell = " ".join(next((cell for cell in sample if cell.strip()), "").split())
            shown = cell if len(cell) <= _SHOWN_CHARACTERS else f"{cell[:_SHOWN_CHARACTERS]}…"
            lines.append(f"  {column + 1}{f' {name!r}' if name else ''}: {shown or '(empty)'}")
        count = len(self._codes) or 2
        if len(self.picks) > count:
            example = self._options.spell("columns", [column + 1 for column in self._likeliest(count)])
            lines.append(f"Say which to read{', the source first' if count == 2 else ''}; for example, {example}")
        elif len(self._names) < count:
            lines.append(_ALIGNED)
        else:
            lines.append(f"If these are the sentences after all, name them with {self._options.option('columns')}")
        return InputError("\n".join(lines))

    def _likeliest(self, count: int) -> list[int]:
        """By language, then by script: two sides of a translation are less alike than a side and a remark on it."""
        left = sorted(self.picks, key=lambda n: (not vocabulary.names_sentences(self._names[n]), n))
        scripts = {n: script_code(name) if (name := main_script(" ".join(self._samples[n]))) else "" for n in left}
        chosen: list[int] = []
        for label in self._options.languages or [None] * count:
            if label:
                usual = language(label).usual_script
                fitting = [n for n in left if self._is_in(n, language(label).code)]
                fitting = fitting or [n for n in left if scripts[n] == usual]
            else:
                fitting = [n for n in left if all(scripts[n] != scripts[other] for other in chosen)]
            chosen.append((fitting or left)[0])
            left.remove(chosen[-1])
        return chosen
