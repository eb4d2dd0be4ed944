"""Group the columns of several configs by language."""

from collections.abc import Mapping, Sequence

from mi_kh_tulu.text import language


def shared_languages(languages: Mapping[str, Sequence[str]]) -> dict[str, list[tuple[str, int]]]:
    """For each language that fills more than one column, those columns as (config, column).

    A language with one column needs no check of its own: its config's own check is the same one.
    """
    columns: dict[str, list[tuple[str, int]]] = {}
    for config, codes in languages.items():
        for column, code in enumerate(codes):
            columns.setdefault(language(code).code, []).append((config, column))
    return {code: places for code, places in columns.items() if len(places) > 1}
