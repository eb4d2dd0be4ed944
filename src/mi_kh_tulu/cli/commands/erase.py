"""Take every row that holds a piece of text out of a release, its logs and all later builds."""

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from mi_kh_tulu import building
from mi_kh_tulu.cli.building import add_places, build_json, show_changes
from mi_kh_tulu.cli.display import progress, show, show_json, tell
from mi_kh_tulu.errors import InputError

if TYPE_CHECKING:
    from mi_kh_tulu.building import EraseResult

# The newest tag goes too, since the commit that it names has all the older ones behind it.
_PURGE = """\
If the text was ever pushed, the Hub's history and old tags still hold it. To purge them, raise `version`, build, push,
and run this in Python. It cannot be undone, and does not reach pull requests, or the copies that others have made.

    from huggingface_hub import HfApi
    hub, repo = HfApi(), {{"repo_id": "{repo}", "repo_type": "dataset"}}
    for tag in hub.list_repo_refs(**repo).tags:
        hub.delete_tag(**repo, tag=tag.name)
    hub.super_squash_history(**repo)

Then push once more, to put back the tag of the current version."""


def add_arguments(command: ArgumentParser) -> None:
    command.add_argument("recipe", metavar="RECIPE")
    command.add_argument("text", metavar="TEXT", help="a name, a phone number or any other part of a row")
    command.add_argument("--yes", action="store_true", help="do not ask")
    add_places(command)


def run(arguments: Namespace) -> bool:
    result = _erase(arguments, yes=arguments.yes)
    list_rows = tell if arguments.json else show
    for row in result.rows:
        list_rows(f"{row.file}:{row.line}  " + "  |  ".join(" ".join(text.split()) for text in row.texts))
    if result.rows and not arguments.yes:
        _confirm(len(result.rows))
        result = _erase(arguments, yes=True)
    if arguments.json:
        show_json(
            rows=[{"file": row.file, "line": row.line, "texts": row.texts} for row in result.rows],
            erased=result.erased,
            raw_files=result.raw_files,
            other_files=result.other_files,
            build=result.build and build_json(result.build),
        )
    elif not result.rows:
        show("No row of the inputs, the release or its logs holds that text, so nothing was erased.")
    else:
        rebuilt = ", and the release was built again without them" if result.build else ""
        show(f"\nErased. {result.recipe} records the rows by their hashes{rebuilt}.")
        if result.build:
            show_changes(result.build)
    list_rows(_where_it_remains(result))
    return True


def _erase(arguments: Namespace, *, yes: bool) -> "EraseResult":
    with progress("Erasing" if yes else "Searching"):
        return building.erase(arguments.recipe, arguments.text, yes=yes, out=arguments.out, mirror=arguments.mirror)


def _confirm(count: int) -> None:
    tell(f"\nThe text is in {count:,} place(s). Erase these rows, and build the release again? [y/N]")
    try:
        answer = input()
    except EOFError:
        raise InputError("nothing was erased, because there was no answer; add --yes to go on without one") from None
    if answer.strip().lower() not in ("y", "yes"):
        raise InputError("nothing was erased")


def _where_it_remains(result: "EraseResult") -> str:
    lines = []
    if result.raw_files:
        lines.append(f"These raw files, and their Git history, still hold it: {', '.join(result.raw_files)}")
    if result.other_files:
        lines.append(f"These files hold it outside any row, so edit them by hand: {', '.join(result.other_files)}")
    if result.build and result.build.errata:
        lines.append("A validation or test file has changed, so `push` will need --new-benchmark. `build` does not.")
    lines.append(_PURGE.format(repo=result.repo or "OWNER/NAME"))
    return "\n" + "\n".join(lines)
