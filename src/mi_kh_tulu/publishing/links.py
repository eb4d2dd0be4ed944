"""Links in a README to files that stay behind."""

import re
from collections.abc import Collection
from urllib.parse import unquote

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
