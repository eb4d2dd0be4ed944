"""The terms that a config inherits from its sources."""

import re
from collections.abc import Sequence

from mi_kh_tulu.release.manifest import Terms

_PUBLIC_DOMAIN = {"cc0-1.0", "pddl", "unlicense"}
_PERMISSIVE = {"mit", "apache-2.0", "bsd-2-clause", "bsd-3-clause", "odc-by", "cdla-permissive-2.0"}
_CREATIVE_COMMONS = re.compile(r"cc-by(-nc)?(-sa|-nd)?-(2\.0|2\.5|3\.0|4\.0)")


def licence_id(name: str) -> str:
    """The Hub's spelling: `CC BY 4.0` is `cc-by-4.0`."""
    name = re.sub(r"[\s_]+", "-", name.strip().lower())
    return "cc0-1.0" if name == "cc0" else name


def is_known(licence: str) -> bool:
    return licence in _PUBLIC_DOMAIN | _PERMISSIVE or bool(_CREATIVE_COMMONS.fullmatch(licence))


def combine(licences: Sequence[tuple[str, str | None]], *, redistribute: bool = True) -> Terms:
    """The terms of a mix of (source name, licence). Non-commercial and share-alike terms spread to the whole."""
    ids = [(source, licence and licence_id(licence)) for source, licence in licences]
    stated = sorted({licence for _, licence in ids if licence})
    terms = Terms(license=None, commercial=None, withheld=None if redistribute else "its recipe says so")
    if not stated:
        return terms
    non_commercial = [licence for licence in stated if is_known(licence) and "-nc-" in licence]
    share_alike = [licence for licence in stated if is_known(licence) and "-sa-" in licence]
    terms.license, terms.commercial = "unknown", False if non_commercial else None
    for source, licence in ids:
        if not licence or not is_known(licence):
            terms.withheld = f"the licence of {source} is " + (
                f"not one we know ({licence})" if licence else "not stated"
            )
            return terms
        if "-nd-" in licence:
            terms.withheld = f"the licence of {source} ({licence}) forbids changed copies"
            return terms
    if non_commercial and (free := set(share_alike) - set(non_commercial)):
        terms.withheld = f"no licence meets both {min(free)} and {non_commercial[0]}"
        return terms
    binding = [licence for licence in stated if licence not in _PUBLIC_DOMAIN] or stated[:1]
    mixed = f"cc-by{'-nc' * bool(non_commercial)}{'-sa' * bool(share_alike)}-4.0"
    terms.license, terms.commercial = binding[0] if len(binding) == 1 else mixed, not non_commercial
    return terms
