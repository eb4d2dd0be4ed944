"""Merge the card into one that was typed by hand, so that a reader meets each subject once."""

import re
from collections.abc import Mapping
from dataclasses import replace

from mi_kh_tulu.cards.outline import Outline, Table, lines_of
from mi_kh_tulu.cards.readme import Readme, placed
from mi_kh_tulu.cards.sizes import Configs, sizes_in_table, split_named
from mi_kh_tulu.release import config_named

# A section goes under the maintainer's own heading on its subject.
_HEADINGS = {
    "loading": "(data )?format|loading|usage|how to (use|load).*",
    "decontamination": "decontamination",
    "layout": "(repository )?(layout|structure)|files",
    "licences": "licen[cs](e|es|ing)( and .*| information)?",
    "citation": "citation( information)?|citing|how to cite",
}


def superseded_tables(readme: Readme, sections: Mapping[str, str], configs: Configs) -> dict[str, range]:
    """The lines of each hand-typed table that a generated one replaces, by the name of its section.

    Only the first card does this. A table that the maintainer adds beside a generated one is meant to be there.
    """
    found: dict[str, range] = {}
    if readme.defaults is None:
        for table in Outline(readme.prose).tables:
            name = _subject_of(table, configs)
            if name and sections.get(name) and name not in readme.placed_sections:
                found.setdefault(name, table.lines)
    return found


def with_sections_placed(readme: Readme, sections: Mapping[str, str], configs: Configs) -> Readme:
    places = superseded_tables(readme, sections, configs)
    if not places:
        return readme
    headings, card_line = Outline(readme.prose).headings, _card_line(readme)
    ends = [*(heading.lines.start for heading in headings[1:]), len(lines_of(readme.body))]
    for heading, end in zip(headings, ends, strict=False):
        end = min(end, card_line) if heading.lines.start < card_line else end
        for name, pattern in _HEADINGS.items():
            if re.fullmatch(pattern, heading.text.lower()) and name not in readme.placed_sections:
                places.setdefault(name, range(end, end))
    return _with_markers(readme, places)


def with_intro_first(readme: Readme) -> Readme:
    """After the title and the opening paragraphs, if the maintainer's own sections stand before the card."""
    outline = Outline(readme.prose)
    sections = outline.headings[1:] if outline.title else outline.headings
    if "intro" in readme.placed_sections or not sections or sections[0].lines.start > _card_line(readme):
        return readme
    return _with_markers(readme, {"intro": range(sections[0].lines.start, sections[0].lines.start)})


def _card_line(readme: Readme) -> int:
    return len(lines_of(readme.body[: readme.card_start]))


def _with_markers(readme: Readme, places: Mapping[str, range]) -> Readme:
    lines = lines_of(readme.body)
    for name, place in sorted(places.items(), key=lambda entry: entry[1].start, reverse=True):
        previous = lines[place.start - 1] if place.start else "\n"
        gap = "" if not previous.strip() else "\n" if previous.endswith("\n") else "\n\n"
        is_followed_by_text = "".join(lines[place.stop : place.stop + 1]).strip()
        lines[place.start : place.stop] = [gap + placed(name) + ("\n\n" if is_followed_by_text else "\n")]
    return replace(readme, body="".join(lines))


def _subject_of(table: Table, configs: Configs) -> str | None:
    """None for a table that holds anything more than the generated one would."""
    header, *rows = ([cell.lower() for cell in row] for row in table.rows)
    labels = [row[0] for row in rows]

    def has_only(columns: list[str], words: str) -> bool:
        return bool(columns) and all(re.fullmatch(rf"(?:\W|{words})+", column) for column in columns)

    if sizes := list(sizes_in_table(table, configs)):
        others = [label for label in header[1:] if not split_named(label) and not config_named(label, configs)]
        if others and not has_only(others, "total|rows|pairs|sentences|examples|size|(?:mean|avg|average).*"):
            return None
        return "splits" if any(len(configs[size.config].languages) == 2 for size in sizes) else "monolingual"
    if labels and all(re.fullmatch(r"(test|val\w*|dev) vs\.? (train|val\w*|dev)", label) for label in labels):
        return "verification"
    if "total removed" in labels and "test" in table.heading.lower():
        return "test_removals"
    if not any(config_named(label, configs) for label in labels):
        return None
    if header[1:] == ["original", "removed", "released"] and "val" in table.heading.lower():
        return "validation_removals"
    is_of_languages = has_only(header[1:], "source|target|languages?|scripts?|family|iso|code")
    return "languages" if is_of_languages and header[1:] != ["source"] else None
