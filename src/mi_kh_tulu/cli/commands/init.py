"""Start a recipe: with the sample, from your files, or by taking over a release."""

import shlex
from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

import mi_kh_tulu
from mi_kh_tulu.cli.display import progress, show, show_json, table
from mi_kh_tulu.cli.verification import overlaps
from mi_kh_tulu.drop_reasons import CROSS_LEAK
from mi_kh_tulu.errors import InputError
from mi_kh_tulu.release import SPLITS

if TYPE_CHECKING:
    from mi_kh_tulu.building import Adoption


def add_arguments(command: ArgumentParser) -> None:
    command.add_argument("directory", metavar="DIR")
    command.add_argument(
        "--from", dest="source", nargs="+", action="extend", metavar="SOURCE",
        help="a release to take over (a folder or Hub repo), or spreadsheets and other corpora",
    )  # fmt: skip
    command.add_argument("--languages", metavar="A,B", help="of the files' columns, if no header names them")


def run(arguments: Namespace) -> bool:
    from mi_kh_tulu.building import UnknownLanguagesError

    languages = [label.strip() for label in arguments.languages.split(",")] if arguments.languages else None
    try:
        with progress("Starting"):
            result = mi_kh_tulu.init(arguments.directory, source=arguments.source, languages=languages)
    except UnknownLanguagesError as error:
        advice = "To start a recipe, state the languages in the order of the columns, as in --languages en,tcy"
        raise InputError(f"{error}\n{advice}") from None
    if arguments.json:
        show_json(**vars(result))
        return True
    if result.adoption:
        _show_sizes(result.adoption)
        _show_leaks(result.adoption)
        _show_forecast(result.adoption)
        if result.adoption.unlicensed:
            show(f"No licence is stated for {', '.join(result.adoption.unlicensed)}; add `license` in the recipe.")
    for note in result.notes:
        show(note)
    wrote = f"Wrote {result.recipe}" + (" in place of the sample" if result.replaced_sample else "")
    show(f"{wrote}. Next: mi-kh-tulu build {shlex.quote(str(result.recipe))}")
    return True


def _show_sizes(adoption: "Adoption") -> None:
    rows = []
    for name, splits in adoption.sizes.items():
        sizes = [splits[split][0] if split in splits else None for split in SPLITS]
        rows.append([name, *sizes, _beside_published(splits)])
    show(table(["config", *SPLITS, "published"], rows))


def _beside_published(splits: dict[str, tuple[int, int | None]]) -> str | None:
    published = {split: stated for split, (_, stated) in splits.items() if stated is not None}
    if others := [f"{split} {stated:,}" for split, stated in published.items() if stated != splits[split][0]]:
        return f"differs: {', '.join(others)}"
    return "the same" if published else None


def _show_leaks(adoption: "Adoption") -> None:
    for audit in {audit.policy.name: audit for audit in (adoption.recorded, adoption.strict)}.values():
        show(f"\nUnder `{audit.policy.name}`:\n{overlaps(audit)}")


def _show_forecast(adoption: "Adoption") -> None:
    if total := sum(reasons.total() for reasons in adoption.forecast.values()):
        show(f"\nValidation and test are frozen, so the first build will drop {total:,} training row(s):")
    elif adoption.forecast:
        show("\nThe first build will drop no training row.")
    for name, reasons in adoption.forecast.items():
        if rows := reasons.total():
            why = ", ".join(f"{count:,} {reason}" for reason, count in reasons.most_common())
            show(f"- {name}: {rows:,} ({rows / adoption.sizes[name]['train'][0]:.1%} of train): {why}")
    if any(CROSS_LEAK in reasons for reasons in adoption.forecast.values()):
        show("`cross_leak` rows leak another config's evaluation rows. `cross_leak = false` in the recipe keeps them.")
    if adoption.forecast:
        show("It also cleans the text of train (Unicode form, quotes, spaces), so some rows may count as edited.")
    show()
