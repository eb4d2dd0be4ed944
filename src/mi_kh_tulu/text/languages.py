"""Language codes and names. `langcodes` is imported late, since most commands need little or nothing of it."""

import re
from dataclasses import dataclass, field
from functools import lru_cache

# No library has families. These are the languages that the package is meant for.
_FAMILIES = {
    "Germanic": "en",
    "Austroasiatic": "hoc kha pbv sat unr",
    "Dravidian": "gon kfa kn kru ml ta tcy te",
    "Indo-Aryan": "anp as awa bgc bhb bho bn bpy doi gbm gu hi hne kfy kok ks mag mai mr mwr ne or pa raj sa sd ur",
    "Tibeto-Burman": "brx grt hmr lep lus mjw mni njz trp",
}
_FAMILY_OF = {code: family for family, codes in _FAMILIES.items() for code in codes.split()}
# `langcodes` takes only one variety of a macrolanguage for the whole. Corpora use these codes for it too.
_VARIETIES = {"gom": "kok", "wsg": "gon", "esg": "gon"}
_USUAL_NAMES = {"bn": "Bengali", "trp": "Kokborok"}
# FLORES names a variety of these macrolanguages.
_FLORES_VARIETIES = {"ar": "arb", "fa": "pes", "kok": "gom", "ms": "zsm", "ne": "npi", "or": "ory", "sw": "swh"}
_NO_LANGUAGE = ("und", "mul", "mis", "zxx")
# Codes and names of major languages that are more often something else.
_ORDINARY_WORDS = """
    am an be id ie in io is it he lb ln lo mt my na nb no nr os pi rm rn sl sn so sr st to ts
    alb arg arm ave bis cat cos div est ewe fin fry hat her ice iii ind kin lat lim lin lit lug mac may mon nav nor
    per run sag sin src sun ton ven vol dan fat ido pus rum iron latin mahal myanmar
""".split()  # noqa: SIM905


@dataclass(frozen=True)
class Language:
    code: str
    """The shortest ISO 639 code, or else the label as it was given."""
    script: str = field(default="", compare=False)
    """The ISO 15924 code that the label states, as `kas_Deva` does."""

    @property
    def iso_code(self) -> str | None:
        """None for a label that ISO 639 does not have, or leaves for private use."""
        is_private = len(self.code) == 3 and "qaa" <= self.code <= "qtz"
        return self.code if _is_code(self.code) and not is_private and self.code not in _NO_LANGUAGE else None

    @property
    def name(self) -> str:
        """In English. The first call takes 0.1 s."""
        import langcodes

        if not self.iso_code:
            return self.code
        return _USUAL_NAMES.get(self.code) or langcodes.get(self.code).language_name()

    @property
    def family(self) -> str:
        return _FAMILY_OF.get(self.code, "")

    @property
    def usual_script(self) -> str:
        """The stated script, or else the likeliest. That is only a guess: Gondi, for one, has four."""
        import langcodes

        if self.script or not self.iso_code:
            return self.script
        return langcodes.get(self.code).maximize().script or ""

    def flores_code(self, script: str = "") -> str:
        """Such as `eng_Latn`. Give the ISO 15924 code of the script that the text is in, where it is known."""
        import langcodes

        code = self.code
        if self.iso_code:
            code = _FLORES_VARIETIES.get(code) or langcodes.get(code).to_alpha3()
        return "_".join(filter(None, [code, self.script or script or self.usual_script]))


@lru_cache(maxsize=4096)
def language(label: str) -> Language:
    """`en`, `ENG`, `eng_Latn` and `English` are one language, so a leak cannot hide behind a spelling."""
    import langcodes

    first, *subtags = re.split("[-_]", label.strip().lower())
    script = next((subtag.title() for subtag in subtags if _is_script(subtag)), "")
    code = first if _is_code(first) else _code_of_name(first)
    if not code:
        return Language(first, script)
    code = langcodes.get(code).prefer_macrolanguage().language or code
    return Language(_VARIETIES.get(code, code), script)


def named_language(label: str) -> Language | None:
    """The language that a label surely names, where it might as well be an ordinary word.

    Half of all three-letter words are the code of some language, and `Label` is the name of one. So without a script,
    as in `the_Deva`, a label counts only for a language of India or one with a two-letter code.
    """
    first, *subtags = re.split("[-_]", label.strip().lower())
    if not all(_is_script(subtag) or re.fullmatch("[a-z]{2}", subtag) for subtag in subtags) or "id" in subtags:
        return None
    named = language(label)
    if not named.iso_code:
        return None
    is_well_known = bool(named.family) or len(named.code) == 2
    return named if named.script or (is_well_known and first not in _ORDINARY_WORDS) else None


def _is_code(word: str) -> bool:
    import langcodes

    return bool(re.fullmatch("[a-z]{2,3}", word)) and langcodes.tag_is_valid(word)


def _is_script(word: str) -> bool:
    import langcodes

    return bool(re.fullmatch("[a-z]{4}", word)) and langcodes.tag_is_valid(f"und-{word}")


def _code_of_name(name: str) -> str | None:
    """A name in Latin letters must be the English one: other languages' names are too often English words."""
    code = _find(name)
    # `langcodes` also accepts a name with anything after it, such as `Germany`.
    if code and _find(name[:-1]) == code and name != Language(code).name.lower():
        return None
    return code


def _find(name: str) -> str | None:
    import langcodes

    try:
        return langcodes.find(name, "en" if name.isascii() else None).language
    except LookupError:
        return None
