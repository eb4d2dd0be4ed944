"""The terms that a config inherits from its sources."""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from mi_kh_tulu.release.manifest import Terms

UNKNOWN = "unknown"
_AND = " AND "
_PUBLIC_DOMAIN = {
    "cc0-1.0": "https://creativecommons.org/publicdomain/zero/1.0/",
    "pddl": "https://opendatacommons.org/licenses/pddl/1-0/",
    "unlicense": "https://unlicense.org/",
}
_PERMISSIVE = {
    "mit": "https://spdx.org/licenses/MIT.html",
    "apache-2.0": "https://www.apache.org/licenses/LICENSE-2.0",
    "bsd-2-clause": "https://spdx.org/licenses/BSD-2-Clause.html",
    "bsd-3-clause": "https://spdx.org/licenses/BSD-3-Clause.html",
    "odc-by": "https://opendatacommons.org/licenses/by/1-0/",
    "cdla-permissive-2.0": "https://cdla.dev/permissive-2-0/",
}
_CREATIVE_COMMONS = {
    f"cc-{kind}-{version}": f"https://creativecommons.org/licenses/{kind}/{version}/"
    for kind in ("by", "by-sa", "by-nd", "by-nc", "by-nc-sa", "by-nc-nd")
    for version in ("2.0", "2.5", "3.0", "4.0")
}
_KNOWN = _PUBLIC_DOMAIN | _PERMISSIVE | _CREATIVE_COMMONS


class Grant(NamedTuple):
    """What a recipe says of one source's licence."""

    source: str
    license: str | None
    name: str | None = None
    link: str | None = None
    redistribute: bool | None = None

    @property
    def label(self) -> str | None:
        """The id of a licence that we know, or else its name as it was given."""
        if self.license and licence_id(self.license) in _KNOWN:
            return licence_id(self.license)
        return self.name or self.license

    def parts(self) -> list["Grant"]:
        """One for each licence of a mix, such as `apache-2.0 AND mit`."""
        return [self._replace(license=part) for part in self.license.split(_AND)] if self.license else [self]


def licence_id(name: str) -> str:
    """The Hub's spelling: `CC BY 4.0` is `cc-by-4.0`."""
    name = re.sub(r"[\s_]+", "-", name.strip().lower())
    return "cc0-1.0" if name == "cc0" else name


def combine(grants: Sequence[Grant], *, redistribute: bool | None = None) -> Terms:
    """The terms of a mix of sources. It is never named after a licence that none of them grants."""
    grants = [part for grant in grants for part in grant.parts()]
    links: dict[str, str | None] = {}
    for grant in grants:
        if grant.label:
            links[grant.label] = _KNOWN.get(grant.label) or links.get(grant.label) or grant.link
    links = dict(sorted(links.items()))
    is_refused = redistribute is False or any(grant.redistribute is False for grant in grants)
    refusal = "its recipe says so" if is_refused else None
    if not links:
        return Terms(withheld=refusal)
    commercial = False if _with_term("nc", links) else True if links.keys() <= _KNOWN.keys() else None
    obstacles = [_obstacle(grant, links, bool(redistribute)) for grant in grants] + [_clash(links)]
    if obstacle := next(filter(None, obstacles), None):
        return Terms(license=UNKNOWN, commercial=None if commercial else commercial, withheld=obstacle, links=links)
    return Terms(license=_AND.join(_binding(links)), commercial=commercial, withheld=refusal, links=links)


def licence_links(terms: Terms) -> dict[str, str | None]:
    """Every licence of a config's sources, with the address of its text."""
    if terms.links or terms.license in (None, UNKNOWN):
        return terms.links
    return {str(terms.license): _KNOWN.get(str(terms.license))}


def binding_licences(terms: Terms) -> list[str]:
    """The licences that `terms.license` names."""
    return [UNKNOWN] if terms.license == UNKNOWN else _binding(licence_links(terms))


def _with_term(term: str, licences: Collection[str]) -> list[str]:
    return [licence for licence in licences if licence in _CREATIVE_COMMONS and f"-{term}-" in licence]


def _obstacle(grant: Grant, links: dict[str, str | None], config_allows: bool) -> str | None:
    licence = grant.label
    if not licence:
        return f"the licence of {grant.source} is not stated"
    if _with_term("nd", [licence]):
        return f"the licence of {grant.source} ({licence}) forbids changed copies"
    if licence in _KNOWN:
        return None
    needed = {
        "`license_name`": licence_id(licence) in ("other", UNKNOWN),
        "`license_link`": not links[licence],
        "`redistribute = true`": not (grant.redistribute or config_allows),
    }
    if missing := [key for key, is_missing in needed.items() if is_missing]:
        return (
            f"the licence of {grant.source} is not one we know ({licence}); "
            f"if it allows publishing, add {' and '.join(missing)} to the recipe"
        )
    return None


def _clash(licences: Collection[str]) -> str | None:
    non_commercial = _with_term("nc", licences)
    free_share_alike = [licence for licence in _with_term("sa", licences) if licence not in non_commercial]
    if non_commercial and free_share_alike:
        return f"no licence meets both {free_share_alike[0]} and {non_commercial[0]}"
    return None


def _binding(licences: Collection[str]) -> list[str]:
    """Without those that add no condition: the public domain, and Creative Commons terms that another repeats."""

    def conditions(licence: str) -> set[str]:
        return set(licence.split("-")[1:-1])

    creative = [licence for licence in licences if licence in _CREATIVE_COMMONS]
    repeated = {weak for weak in creative for strong in creative if conditions(weak) < conditions(strong)}
    return [licence for licence in licences if licence not in {*_PUBLIC_DOMAIN, *repeated}] or list(licences)
