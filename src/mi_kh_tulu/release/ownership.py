"""The config that an adopted log belongs to. Its format is unknown, so its name must tell."""

import re
from collections.abc import Mapping

from mi_kh_tulu.release.layout import LOGS
from mi_kh_tulu.release.manifest import ConfigRecord
from mi_kh_tulu.text import language


def owner_of(path: str, configs: Mapping[str, ConfigRecord]) -> str | None:
    return config_named(path.removeprefix(f"{LOGS}/"), configs) if path.startswith(f"{LOGS}/") else None


def config_named(text: str, configs: Mapping[str, ConfigRecord]) -> str | None:
    """The one config that a file name or label fits best. None if it fits none, or several equally well."""
    words = _words(text)
    named = {language(word).code for word in words}
    says_monolingual = any(word.startswith("mono") for word in words)

    def fit(name: str) -> tuple[int, bool, int] | None:
        codes = [language(label).code for label in configs[name].languages]
        is_spelt_out = f" {' '.join(_words(name))} " in f" {' '.join(words)} "
        if not is_spelt_out and codes[-1] not in named:
            return None
        return len(_words(name)) if is_spelt_out else 0, (len(codes) == 1) == says_monolingual, len(named & {*codes})

    fits = {name: score for name in configs if (score := fit(name))}
    best = [name for name, score in fits.items() if score == max(fits.values())]
    return best[0] if len(best) == 1 else None


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", name.lower())
