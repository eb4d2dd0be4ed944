"""Copy exactly what may be uploaded into a folder of its own, with a card that describes just that."""

import re
import shutil
from collections.abc import Collection
from pathlib import Path
from urllib.parse import unquote

from mi_kh_tulu.building import check_stays_inside, complete
from mi_kh_tulu.errors import InputError
from mi_kh_tulu.publishing.plan import deletable
from mi_kh_tulu.release import INFOS, LOGS, MANIFEST, README, HubFolder, LocalFolder, Manifest
from mi_kh_tulu.text import language

_CODE = r"(?P<code>^```.*?^```|`[^`\n]+`)"
_INLINE = r"!?\[(?P<text>(?:[^\[\]]|!\[[^\]]*\]\([^)]*\))*)\]\(\s*<?(?P<inline>[^\s)>]*)[^)]*\)"
_DEFINITION = r"^ {0,3}\[[^\]^]+\]:[ \t]*<?(?P<defined>[^\s>]+)[^\n]*\n?"
_TAG = r"""<(?:img|a)\b[^>]*?\b(?:src|href)=["'](?P<attribute>[^"']*)["'][^>]*>"""
_LINK = re.compile("|".join([_CODE, _INLINE, _DEFINITION, _TAG]), re.DOTALL | re.MULTILINE)


def without_dead_links(markdown: str, paths: Collection[str]) -> str:
    """Reduce links to files that are not in `paths` to their text."""

    def mend(link: re.Match[str]) -> str:
        if link["code"]:
            return link[0]
        text, address = (
            without_dead_links(link["text"] or "", paths),
            link["inline"] or link["defined"] or link["attribute"] or "",
        )
        target = unquote(re.split("[#?]", address)[0]).removeprefix("./").rstrip("/")
        is_elsewhere = not target or re.match("[A-Za-z][A-Za-z0-9+.-]*:|/", target)
        if is_elsewhere or any(path == target or path.startswith(f"{target}/") for path in paths):
            return link[0].replace(link["text"], text, 1) if link["text"] else link[0]
        return text

    return _LINK.sub(mend, markdown)


def _mentions(path: str, manifest: Manifest, config: str) -> bool:
    known = language(manifest.configs[config].languages[-1])
    words = {language(word).code for word in re.split(r"[\W_]+", path.removeprefix(LOGS))}
    return config in path or known.code in words


def stage(folder: LocalFolder, manifest: Manifest, into: Path, repo: str, remote: HubFolder | None) -> dict[str, str]:
    """Returns the configs that were withheld, each with the reason."""
    withheld = {name: config.terms.withheld for name, config in manifest.configs.items() if config.terms.withheld}
    public = manifest.model_copy(deep=True, update={"repo": repo})
    public.configs = {name: config for name, config in public.configs.items() if name not in withheld}
    if not public.configs:
        reasons = "; ".join(f"{name}, because {reason}" for name, reason in withheld.items())
        raise InputError(f"nothing to push: no config may be redistributed ({reasons})")
    public.outputs = {path: manifest.outputs[path] for name in public.configs for path in manifest.files_of(name)}
    # An earlier log's format is unknown, so only its name can show that it holds no withheld text.
    public.earlier_logs = {
        path: record
        for path, record in manifest.earlier_logs.items()
        if not any(_mentions(path, manifest, name) for name in withheld)
        and (not withheld or any(_mentions(path, manifest, name) for name in public.configs))
    }
    paths = [*public.outputs, *public.earlier_logs]
    for path in paths:
        if not folder.has(path):
            raise InputError(f"{folder.local(path)} is missing; run `build` again")
        check_stays_inside(folder.root, path)
        (into / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(folder.local(path), into / path)
    complete(into, public, folder.read(README))
    on_hub = set(remote.paths()) - deletable(remote) if remote else set()
    readme = (into / README).read_bytes().decode()
    (into / README).write_bytes(without_dead_links(readme, [*paths, *on_hub, README, INFOS, MANIFEST]).encode())
    return withheld
