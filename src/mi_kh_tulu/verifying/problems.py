"""What can be wrong with a release other than a leak, and what mends it."""

import shlex
from contextlib import suppress

from mi_kh_tulu.auditing import DataFiles
from mi_kh_tulu.building import changed_inputs, changed_keys, find_recipe, read_recipe
from mi_kh_tulu.errors import InputError
from mi_kh_tulu.files import sha256_of
from mi_kh_tulu.release import MANIFEST, Folder, LocalFolder, Manifest


def command(*words: str) -> str:
    return f"`mi-kh-tulu {shlex.join(words)}`"


def file_problems(folder: LocalFolder) -> list[str]:
    """Those that take no scan to find."""
    return checksum_problems(folder, {}) + recipe_problems(folder)


def checksum_problems(folder: Folder, files: DataFiles) -> list[str]:
    """`files` are those that have been measured already."""
    measured = {file.path: file.sha256 for splits in files.values() for file in splits.values()}
    keeper = command("card", folder.name) if isinstance(folder, LocalFolder) else "`mi-kh-tulu pull`, in your own copy,"
    advice = f"If that was meant, {keeper} keeps the edit, in later builds too; if not, restore the file"
    problems = _signature_problems(folder.manifest)
    for path, record in folder.manifest.checksummed.items():
        if not folder.has(path):
            problems.append(f"{path} is missing. {advice}")
        elif (measured.get(path) or sha256_of(folder.local(path))) != record.sha256:
            problems.append(f"{path} has changed: its checksum is not the one in {MANIFEST}. {advice}")
    return problems


def _signature_problems(manifest: Manifest) -> list[str]:
    """Only the policy and its thresholds must agree. The other parts name the version that made the release."""

    def parts(signature: str) -> dict[str, str]:
        return dict(part.partition(":")[::2] for part in signature.split("|"))

    if not manifest.policy:
        return []
    stated, given = parts(manifest.signature or ""), parts(manifest.policy.signature)
    if all(stated[key] == given[key] for key in stated.keys() & given.keys() - {"rules", "criteria", "unicode"}):
        return []
    return [f"{MANIFEST}: its signature is {manifest.signature}, but its policy gives {manifest.policy.signature}"]


def recipe_problems(folder: LocalFolder) -> list[str]:
    """A release is not current if its recipe or local inputs are at hand, and differ from those of its build."""
    manifest = folder.recorded
    if not manifest or not (recipe := find_recipe(folder.root, manifest)):
        return []
    try:
        keys, inputs = changed_keys(manifest, recipe), changed_inputs(manifest, recipe)
    except InputError as error:
        return [f"the release cannot be compared with its recipe: {error}"]
    changes = [f"{recipe} ({', '.join(keys)})", *inputs] if keys else inputs
    if not changes:
        return []
    advice = f"{build_command(folder)} brings it up to date"
    if manifest.adopted and keys:
        advice += f"; for a licence, credit or version alone, so does {command('card', folder.name)}"
    return [f"the release is stale, because these have changed since it was made: {', '.join(changes)}. {advice}"]


def build_command(folder: Folder) -> str:
    """The command that builds this release again, as far as we know it."""
    if isinstance(folder, LocalFolder) and folder.recorded and (recipe := find_recipe(folder.root, folder.recorded)):
        arguments = [str(recipe)]
        with suppress(InputError):
            if (recipe.parent / read_recipe(recipe).out).resolve() != folder.root.resolve():
                arguments += ["--out", folder.name]
        return command("build", *arguments)
    return "`build`"
