"""Start a recipe, with the sample or an existing release."""

import shlex
from argparse import ArgumentParser, Namespace

import mi_kh_tulu
from mi_kh_tulu.cli.display import progress, show, show_json, table, tell_readings
from mi_kh_tulu.cli.verification import overlaps


def add_arguments(command: ArgumentParser) -> None:
    command.add_argument("directory", metavar="DIR")
    command.add_argument("--from", dest="source", metavar="RELEASE", help="a folder or Hub repo to take over")


def run(arguments: Namespace) -> bool:
    with progress("Starting"):
        result = mi_kh_tulu.init(arguments.directory, source=arguments.source)
    adoption = result.adoption
    tell_readings(adoption.readings if adoption else ())
    if arguments.json:
        show_json(**vars(result))
        return True
    if adoption:
        sizes = [
            [name, split, found, stated, "differs" if stated not in (None, found) else ""]
            for name, splits in adoption.sizes.items()
            for split, (found, stated) in splits.items()
        ]
        show(table(["config", "split", "rows", "published", ""], sizes, text_columns=2))
        for audit in {audit.policy.name: audit for audit in (adoption.recorded, adoption.strict)}.values():
            show(f"\nUnder `{audit.policy.name}`:\n{overlaps(audit)}")
        show(
            f"\nThe release records `{adoption.recorded.policy.name}`. The recipe uses `strict` with frozen evaluation"
        )
        show("splits, so the next build drops the training rows that leak.")
        if adoption.unlicensed:
            show(f"No licence is stated for {', '.join(adoption.unlicensed)}; add `license` in the recipe.")
        show()
    show(f"Wrote {result.recipe}. Next: mi-kh-tulu build {shlex.quote(str(result.recipe))}")
    return True
