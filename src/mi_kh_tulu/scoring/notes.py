"""Signs that a figure does not mean what its reader would take it to mean."""

import re
from collections.abc import Iterator, Sequence

from rapidfuzz.fuzz import ratio

from mi_kh_tulu.scoring.task import Entry, Task
from mi_kh_tulu.scoring.tokenizers import Tokenizer, sample

_BLEU_ORDER = 4
_SPACED_STOP = re.compile(r" [।۔]\s*$")


def about(task: Task, tokenizer: Tokenizer, baseline: str, *, has_bleu: bool) -> Iterator[str]:
    yield from task.notes
    if baseline not in task.entries:
        yield f"the baseline, {baseline}, has no output for {task.direction.name}, so there are no p-values for it"
    if has_bleu and (share := _share_too_short(task.references, tokenizer)) > 0.5:
        yield (
            f"the rows of {task.direction.name} are too short for BLEU: {share:.0%} have fewer than {_BLEU_ORDER} "
            "tokens, so even exact output may score 0; report chrF++"
        )
    leaves_stops_attached = len(tokenizer.tokens(["क।"])[0]) == 1
    for entry in task.entries.values():
        name = entry.reading.name
        if task.inputs and _likeness(entry.lines, task.inputs) > _likeness(entry.lines, task.references):
            fix = _way_to_reverse(task, entry)
            yield f"{name} is more like the other column; if the system translates into that language, {fix}"
        if leaves_stops_attached and abs(_share_spaced(entry.lines) - _share_spaced(task.references)) > 0.5:
            yield (
                f"{name} and the references differ in the space before । or ۔, which costs a word in each line; "
                'use `tokenize="indic"`'
            )
        pairs = zip(entry.lines, task.references, strict=True)
        if extra := sum(1 for line, reference in pairs if line.strip() and not reference.strip()):
            yield f"{name} has text opposite {extra:,} blank reference(s), which counts against it, as in sacreBLEU"


def _share_too_short(references: Sequence[str], tokenizer: Tokenizer) -> float:
    lengths = [len(tokens) for tokens in tokenizer.tokens(sample(references)) if tokens]
    return sum(length < _BLEU_ORDER for length in lengths) / max(len(lengths), 1)


def _share_spaced(lines: Sequence[str]) -> float:
    return sum(1 for line in lines if _SPACED_STOP.search(line)) / len(lines)


def _likeness(lines: Sequence[str], others: Sequence[str]) -> float:
    return sum(map(ratio, sample(lines), sample(others)))


def _way_to_reverse(task: Task, entry: Entry) -> str:
    if entry.is_named_by_direction:
        return "swap the languages in its name"
    return "leave out `reverse=True`" if task.direction.reverse else "use `reverse=True`"
