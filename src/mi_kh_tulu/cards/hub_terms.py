"""Licences and sizes in the words that the Hub accepts."""

import re
from collections.abc import Iterable

from mi_kh_tulu.cards.front_matter import Metadata
from mi_kh_tulu.release import Terms, binding_licences, licence_id, licence_links

# The Hub's ids that are used for data. Any other licence is `other` there, as some old Creative Commons ones are.
_LICENCES = """
    afl-3.0 agpl-3.0 apache-2.0 bsd-2-clause bsd-3-clause c-uda cc0-1.0 cc-by-2.0 cc-by-2.5 cc-by-3.0 cc-by-4.0
    cc-by-sa-3.0 cc-by-sa-4.0 cc-by-nc-2.0 cc-by-nc-3.0 cc-by-nc-4.0 cc-by-nc-sa-2.0 cc-by-nc-sa-3.0 cc-by-nc-sa-4.0
    cdla-permissive-1.0 cdla-permissive-2.0 cdla-sharing-1.0 etalab-2.0 gfdl gpl-2.0 gpl-3.0 lgpl-3.0 lgpl-lr mit
    mpl-2.0 odbl odc-by pddl unlicense unknown
""".split()  # noqa: SIM905
_SIZES = ("1K", "10K", "100K", "1M", "10M", "100M", "1B", "10B")


def hub_licence(name: str) -> str:
    return licence_id(name) if licence_id(name) in _LICENCES else "other"


def hub_licences(all_terms: Iterable[Terms]) -> list[str]:
    return sorted({hub_licence(name) for terms in all_terms for name in binding_licences(terms)})


def other_licence(all_terms: Iterable[Terms]) -> Metadata:
    """What `other` stands for. The Hub has room for one link, so the card's text links them all."""
    links = {
        name: licence_links(terms)[name]
        for terms in all_terms
        for name in binding_licences(terms)
        if hub_licence(name) == "other"
    }
    if not links:
        return {}
    name = re.sub(r"[^a-z0-9.]+", "-", " and ".join(links).lower()).strip("-") or "other"
    address, *more = links.values()
    return {"license_name": name} | ({"license_link": address} if address and not more else {})


def size_category(rows: int) -> str:
    passed = sum(rows >= 1000 * 10**power for power in range(len(_SIZES) - 1))
    return f"{_SIZES[passed - 1]}<n<{_SIZES[passed]}" if passed else "n<1K"
